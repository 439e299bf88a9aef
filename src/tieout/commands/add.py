"""Load a new feed from its files: draft it, ask what they cannot tell, write its models, and run.

It sets up the project if need be, and builds only that feed and what follows from it. Without a terminal,
the questions that --set leaves open are written into the declaration: answer them there, and run this
again. The files of a feed that is declared already are only copied to its inbox and loaded.

example:
  tieout add ~/Downloads/orders_2026-03-*.csv
  tieout add stock_2026-03.xlsx --set delivers=snapshots --set publish=history
"""

import argparse
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.commands import draft as draft_command
from tieout.commands import run as run_command
from tieout.commands.options import add_project_options, project_of
from tieout.errors import TieoutError

if TYPE_CHECKING:
    from tieout.draft.result import Draft


def add_arguments(parser: argparse.ArgumentParser) -> None:
    draft_command.add_sample_options(parser)
    parser.add_argument(
        "--set", metavar="NAME=VALUE", action="append", default=[],
        help="a setting, or a column's as COLUMN.NAME; with no value, leave it out",
    )  # fmt: skip
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.draft.files import feed_name, inbox_names
    from tieout.operate.add import declare, deliver
    from tieout.project.layout import Project
    from tieout.project.scaffold import scaffold

    if missing := [path for path in args.files if not path.is_file()]:
        raise TieoutError(f"There is no file {missing[0]}.")
    project = Project((args.project_dir or Path()).resolve())
    with suppress(TieoutError):
        project = project_of(args)
    name = args.name or feed_name(inbox_names(args.files))
    if path := declare(project, name, lambda: _answered(args)):
        print(f"The feed is declared in {path}.", file=sys.stderr)
    elif args.set:
        raise TieoutError(f"The feed {name} is declared already, so edit that in place of --set.")
    if made := scaffold(project.root, target=args.target or "dev"):
        places = sorted({Path(os.path.relpath(path, project.root)).parts[0] for path in made})
        print(f"Its models and set-up were added to: {', '.join(places)}\n", file=sys.stderr)
    deliver(project_of(args), name, args.files)
    return run_command.run_selected(args, [name])


def _answered(args: argparse.Namespace) -> "Draft":
    from tieout.draft.asking import answer, ask, settle
    from tieout.draft.render import as_summary
    from tieout.text import printable

    draft = draft_command.draft_of(args)
    for given in args.set:
        answer(draft, given)
    settle(draft)
    for note in draft.notes:
        print(printable(note), file=sys.stderr)
    if sys.stdin.isatty():
        ask(draft)
    print(f"\n{printable(as_summary(draft))}", file=sys.stderr)
    return draft

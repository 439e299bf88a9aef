"""Bring a project's models, and a target's archive and warehouse, from an earlier release to this one.

It rewrites the generated files that you have not edited, and says what to do about the others. Then
it dates and reads every archived file again, derives the facts and dimensions from the archive, and
prints each delivery that now reads differently and each figure that moves. Logs, decisions and signed
figures stay, and nothing is taken from the inbox. A feed with a loaded delivery that would now be
refused keeps its tables until you have settled that. It is safe to kill and to repeat, and exits 1 if
a file needs you or a table could not be derived.

example:
  tieout upgrade
  tieout upgrade --target prod --owner prod
"""

import argparse
import sys
from functools import partial
from pathlib import Path

from tieout.commands.options import add_project_options, project_of, show
from tieout.errors import TieoutError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--owner", metavar="TARGET", help="the target that keeps an archive which several could use"
    )
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.upgrade.lines import upgrade_lines
    from tieout.upgrade.run import finish, upgrade

    project = project_of(args)
    print("Upgrading. That takes as long as loading the whole archive.", file=sys.stderr)
    done = upgrade(project, partial(_owner, args.owner))
    show(args, done, upgrade_lines)
    sys.stdout.flush()
    finish(project, done)
    return int(bool(done.files.to_do or (done.run and done.run.errors)))


def _owner(given: str | None, archive: Path, targets: list[str], is_evident: bool) -> str:
    if is_evident and given is None:
        return targets[0]
    question = f"The archive {archive} can belong to one target. Is it {' or '.join(targets)}?"
    if given is None and sys.stdin.isatty():
        print(question, end=" ", file=sys.stderr, flush=True)
        given = sys.stdin.readline().strip()
    if given not in targets:
        raise TieoutError(
            f"{question} Nothing was changed. Name it with: tieout upgrade --owner TARGET\n"
            "If it belongs to a target of another machine, upgrade there first."
        )
    return given

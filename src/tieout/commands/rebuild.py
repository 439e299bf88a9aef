"""Derive the facts and dimensions again from the archive.

With --verify this happens in a scratch warehouse, after every archived file's hash is checked,
and any row that differs from the live one is reported. It then exits 1 on a difference,
and 2 if the archive is damaged or incomplete.

example:
  tieout rebuild --verify
"""

import argparse

from tieout.commands import run as run_command
from tieout.commands.options import add_project_options, project_of, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--verify", action="store_true", help="compare, and change nothing")
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    project = project_of(args)
    if not args.verify:
        return run_command.run_selected(args, project.feed_names(), "--full-refresh")

    from tieout.operate.verify import comparison_lines, verify_rebuild

    comparisons = verify_rebuild(project)
    show(args, comparisons, comparison_lines)
    return int(any(found.examples for found in comparisons))

"""Show what loading a file would do: its verdict, outcomes and changes. Nothing is written.

The file is read, labelled and judged as a landing would, and dbt is not started.
It exits 1 if the file would be quarantined.

example:
  tieout check orders ~/Downloads/orders_2026-03-02.csv
"""

import argparse
from pathlib import Path

from tieout.commands.options import add_project_options, project_of, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="a declared feed")
    parser.add_argument(
        "files",
        metavar="FILE",
        type=Path,
        nargs="+",
        help="the file, or all the parts of one delivery",
    )
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.operate.check import check_files, check_lines

    check = check_files(project_of(args), args.feed, args.files)
    show(args, check, check_lines)
    return {"quarantined": 1, "failed": 2}.get(check.status, 0)

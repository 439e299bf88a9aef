"""Show what loading a file would do: its verdict, outcomes and changes. Nothing is written.

The file is read, labelled and judged as a landing would, and dbt is not started.
It exits 1 if the file would be quarantined. With --against it takes no file, and shows which rows
and totals the project's declarations move, against those of another checkout.

example:
  tieout check orders ~/Downloads/orders_2026-03-02.csv
  tieout check --against ../main
"""

import argparse
from pathlib import Path

from tieout.commands.options import add_project_options, project_of, show
from tieout.errors import TieoutError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", nargs="?", help="a declared feed")
    parser.add_argument(
        "files",
        metavar="FILE",
        type=Path,
        nargs="*",
        help="the file, or all the parts of one delivery",
    )
    parser.add_argument(
        "--against", metavar="DIR", type=Path, help="another checkout of the project"
    )
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.against and not args.feed:
        from tieout.operate.against import moves_against, moves_lines

        show(args, moves_against(project_of(args), args.against.resolve()), moves_lines)
        return 0
    if args.against or not args.files:
        raise TieoutError("Give a feed and a file, or else --against alone.")

    from tieout.operate.check import check_files, check_lines

    check = check_files(project_of(args), args.feed, args.files)
    show(args, check, check_lines)
    return {"quarantined": 1, "failed": 2}.get(check.status, 0)

"""List where a fact does not tie with what its `reconcile` names, the largest differences first.

It compares both sides as they are now. It exits 1 if there are breaks, and 2 if it cannot tell.

example:
  tieout breaks invoices
  tieout breaks invoices bank --period 2026-03 --csv breaks.csv
"""

import argparse
from pathlib import Path

from tieout.commands.options import add_project_options, project_of, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="a fact that declares `reconcile`")
    parser.add_argument("name", metavar="NAME", nargs="?", help="one of its reconciliations")
    parser.add_argument(
        "--period", metavar="PERIOD", help="only the breaks that a close of this period would meet"
    )
    parser.add_argument("--csv", metavar="FILE", type=Path, help="write every break to this file")
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.reconciling.lines import breaks_lines
    from tieout.reconciling.listing import list_breaks

    found = list_breaks(project_of(args), args.feed, args.name, args.period, args.csv)
    show(args, found, breaks_lines)
    if any(breaks.error for breaks in found):
        return 2
    if args.csv and not args.json:
        print(f"\nWrote every break to {args.csv}")
    return int(any(breaks.count for breaks in found))

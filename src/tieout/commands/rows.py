"""List the rows behind a figure, each with its file and line, and their totals by file.

It lists what is published now, unless an option says otherwise. The rows of a period also have the
groups of their lookups, which --where can name.

example:
  tieout rows work_orders 2026-03 --revision 1 --where technicians.region=North --csv north.csv
  tieout rows work_orders --rejected
"""

import argparse
from pathlib import Path

from tieout.commands.options import add_project_options, project_of, show

_KINDS = {
    "rejected": "the rejected records that nothing has corrected, as they were sent",
    "held": "the records that wait for their updated_at",
    "unmatched": "the facts that point at an Unknown member",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="a feed")
    parser.add_argument(
        "period", metavar="PERIOD", nargs="?", help="2026-03, 2026-Q1, or a name that was signed"
    )
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--revision", metavar="N", type=int, help="the rows that this close signed")
    for kind, words in _KINDS.items():
        which.add_argument(f"--{kind}", dest="kind", action="store_const", const=kind, help=words)
    parser.add_argument(
        "--where", metavar="COLUMN=VALUE", action="append", default=[],
        help="only rows with this value, or a blank if none is given; may be repeated",
    )  # fmt: skip
    parser.add_argument("--csv", metavar="FILE", type=Path, help="write every row to this file")
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.operate.rows import Choice, list_rows, listing_lines

    choice = Choice(args.kind or "published", args.period, args.revision, args.where)
    show(args, list_rows(project_of(args), args.feed, choice, args.csv), listing_lines)
    return 0

"""Read one record with other cells than the sender's. The next build acts on it.

The file stays in the archive as it came, beside who changed what and why. The record keeps its
place in the ranking, so the sender's next version still wins. A correction that would leave its
record rejected is refused. Write a value as the sender would, or a date in ISO 8601.

example:
  tieout correct orders_2026-03-02.csv:17 --set amount=50.00 --reason "a letter for a zero"
  tieout correct orders_2026-03-02.csv:17 --withdraw --reason "the sender was right"
  tieout correct --csv rejects.csv --reason "from the paper invoices"
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.archive.corrections import changed_cells
from tieout.commands.options import add_project_options, add_reason_options, project_of, show
from tieout.errors import TieoutError
from tieout.text import counted, printable

if TYPE_CHECKING:
    from tieout.correcting.correct import Corrected


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "place", metavar="FILE:LINE", nargs="?", help="a file's name or a delivery's id, and a line"
    )
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument(
        "--set", metavar="COLUMN=VALUE", action="append", default=[],
        help="the text of a cell, or a blank if none is given; may be repeated",
    )  # fmt: skip
    what.add_argument(
        "--withdraw", action="store_true", help="read the record as it was sent again"
    )
    what.add_argument(
        "--csv", metavar="FILE", type=Path,
        help="many corrections: what `tieout rows --rejected --csv` wrote, with cells edited",
    )  # fmt: skip
    add_reason_options(parser, "each record")
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.correcting.correct import correct
    from tieout.correcting.wishes import listed_wishes, typed_wish

    if bool(args.csv) == bool(args.place):
        raise TieoutError("Give FILE:LINE with --set or --withdraw, and none with --csv.")
    wishes = listed_wishes(args.csv) if args.csv else [typed_wish(args.place, args.set)]
    show(args, correct(project_of(args), wishes, args.reason, args.by), _lines)
    return 0


def _lines(done: list["Corrected"]) -> list[str]:
    lines = []
    for one in done:
        cells = changed_cells(one.before, one.after)
        said = f"{cells}, and is {one.outcome}" if cells else "as it was sent"
        lines.append(printable(f"{one.file_name}:{one.line} now reads {said}."))
    return [*lines, f"Recorded {counted(len(done), 'decision')}. To publish, run: tieout run"]

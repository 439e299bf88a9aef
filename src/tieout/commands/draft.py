"""Print a first declaration for a feed, from a sample of its files.

Where the files cannot settle something, the draft asks: replace each ANSWER_ME, using the comment
beside it. A feed does not load while one is left. Several files settle more than one does.

example:
  tieout draft inbox/orders_2026-03-01.csv > models/orders.yml
  tieout draft inbox/stock_*.xlsx --sheet Detail > models/stock.yml
"""

import argparse
import io
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.commands.options import print_json

if TYPE_CHECKING:
    from tieout.draft.result import Draft


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sample_options(parser)
    parser.add_argument("--json", action="store_true", help="print the draft as JSON")


def add_sample_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", type=Path, metavar="FILE", nargs="+", help="files of one feed, in any format"
    )
    parser.add_argument("--name", metavar="FEED", help="the feed's name (default: from the files')")
    parser.add_argument(
        "--encoding", metavar="CODEC", default="utf-8", help="such as cp1252 (default: utf-8)"
    )
    parser.add_argument(
        "--sheet", metavar="NAME", help="of a workbook (default: the largest table)"
    )
    parser.add_argument(
        "--records-at", metavar="PATH", help="of a JSON document (default: the largest array)"
    )
    parser.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the files have a header (default: judged from their first lines)",
    )


def draft_of(args: argparse.Namespace) -> "Draft":
    from tieout.draft.propose import draft_feed
    from tieout.draft.shapes.shape import Options

    options = Options(args.encoding, args.header, args.sheet, args.records_at)
    return draft_feed(args.files, args.name, options)


def run(args: argparse.Namespace) -> int:
    from tieout.declaration.faults import UNANSWERED
    from tieout.draft.render import as_yaml

    draft = draft_of(args)
    if args.json:
        print_json(draft)
        return 0
    # dbt reads YAML as UTF-8, whatever the encoding of the console.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    print(as_yaml(draft), end="", flush=True)
    print(f"Save this under models/ and replace each {UNANSWERED}.", file=sys.stderr)
    return 0

"""Print a first declaration for a feed, from a sample of its files.

Where the file cannot settle something, the draft asks: replace each ANSWER_ME, using the comment
beside it. A feed does not load while one is left.

example:
  tieout draft inbox/orders_2026-03-01.csv > models/orders.yml
"""

import argparse
import sys
from pathlib import Path

from tieout.commands.options import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="delimited text, Parquet or JSON Lines; may be .gz"
    )
    parser.add_argument("--name", metavar="FEED", help="the feed's name (default: from the file's)")
    parser.add_argument(
        "--encoding", metavar="CODEC", default="utf-8", help="such as cp1252 (default: utf-8)"
    )
    parser.add_argument("--json", action="store_true", help="print the draft as JSON")


def run(args: argparse.Namespace) -> int:
    from tieout.declaration.faults import UNANSWERED
    from tieout.draft.propose import draft_feed
    from tieout.draft.render import as_yaml

    draft = draft_feed(args.file, args.name, args.encoding)
    if args.json:
        print_json(draft)
        return 0
    # dbt reads YAML as UTF-8, whatever the encoding of the console.
    sys.stdout.flush()
    sys.stdout.buffer.write(as_yaml(draft).encode())
    sys.stdout.buffer.flush()
    print(f"Save this under models/ and replace each {UNANSWERED}.", file=sys.stderr)
    return 0

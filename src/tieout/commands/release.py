"""Accept a quarantined delivery. The next build loads it.

A released second snapshot or re-delivery replaces the earlier file, unless --add is given.
Later deliveries in quarantine for VOLUME or TOO_MANY_RETIRED are then judged again.

example:
  tieout release orders_2026-03-02.csv --reason "the sender confirms that it is whole"
"""

import argparse

from tieout.commands.options import add_decision_options, project_of
from tieout.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_decision_options(parser)
    parser.add_argument(
        "--add", action="store_true", help="count it together with the earlier file"
    )
    parser.add_argument(
        "--new-normal", action="store_true", help="start the volume baseline afresh from it"
    )


def run(args: argparse.Namespace) -> int:
    from tieout.operate.decisions import decide

    delivery = decide(
        project_of(args), args.file, "release", args.reason, args.by, args.add, args.new_normal
    )
    print(f"Released {printable(delivery.name)} ({delivery.id}). To load it, run: tieout run")
    return 0

"""Refuse a delivery for good. If it was loaded, the next build backs it out.

The file stays in the archive. A delivery that it had replaced counts again.

example:
  tieout discard orders_2026-03-02.csv --reason "a test export"
"""

import argparse

from tieout.commands.options import add_decision_options, project_of
from tieout.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_decision_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.operate.decisions import decide

    delivery = decide(project_of(args), args.file, "discard", args.reason, args.by)
    name = printable(delivery.name)
    print(f"Discarded {name} ({delivery.id}). To bring the warehouse in line, run: tieout run")
    return 0

"""Bridge a period's signed figure to today's, cause by cause, down to keys and files.

A period that was never closed is bridged from the load before the last. It exits 1 if anything is
unexplained, which means that the table does not follow from its records.

example:
  tieout explain work_orders 2026-03
  tieout explain work_orders 2026-03 --since work_orders_2026-04-02.csv
"""

import argparse

from tieout.commands.options import add_project_options, project_of, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="a fact with a business date")
    parser.add_argument(
        "period", metavar="PERIOD", help="2026-03, 2026-Q1, or a name that was signed"
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--revision", metavar="N", type=int, help="the close to start from (default: the latest)"
    )
    start.add_argument(
        "--since",
        metavar="FILE",
        help="start from the table as this file name or delivery id left it",
    )
    parser.add_argument("--all", action="store_true", help="list every key, not the largest ten")
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.closing.explain import explain
    from tieout.closing.lines import bridge_lines

    bridge = explain(project_of(args), args.feed, args.period, args.revision, args.since, args.all)
    show(args, bridge, bridge_lines)
    return 0 if bridge.is_explained else 1

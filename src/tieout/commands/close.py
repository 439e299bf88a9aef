"""Sign a month of a fact: its rows and totals, and the deliveries and rules behind them.

The close is stored in the archive and never changes. Closing again makes a new revision. It
refuses while the feed, or one that it looks up, has a blocking item or a file that waits. It
exits 1, and signs nothing, if an outside figure does not tie.

example:
  tieout close work_orders 2026-03 --by controller --expect revenue=1005.00
"""

import argparse
from dataclasses import asdict

from tieout.commands.options import add_project_options, print_json, project_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="a fact with a business date")
    parser.add_argument("period", metavar="PERIOD", help="a month, such as 2026-03")
    parser.add_argument("--by", metavar="NAME", required=True, help="who signs")
    parser.add_argument(
        "--expect", metavar="TOTAL=AMOUNT", action="append", default=[],
        help="an outside figure, which must equal the published, rejected and excluded amounts together",
    )  # fmt: skip
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.closes.period import Period
    from tieout.closing.lines import signing_lines
    from tieout.closing.sign import sign

    project = project_of(args)
    project.access.insist_on_owning()
    signing = sign(project, args.feed, Period(args.period), args.by, args.expect)
    if args.json:
        print_json({"is_signed": signing.is_signed, **asdict(signing.close)})
    else:
        print("\n".join(signing_lines(signing)))
    return 0 if signing.is_signed else 1

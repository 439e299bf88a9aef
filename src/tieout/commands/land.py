"""Archive, read, label and judge new deliveries, and store their records in the warehouse.

It does not start dbt, and publishes nothing: `dbt build` does that next. It exits as a build does,
with 1 while a feed has failed or an item of one blocks.

example:
  tieout land && dbt build
  tieout land --select orders --full-refresh
"""

import argparse

from tieout.commands.options import (
    add_alert_option,
    add_project_options,
    add_reload_option,
    project_of,
    show,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--select", "-s", metavar="FEED", nargs="+", action="extend", help="land these feeds only"
    )
    parser.add_argument(
        "--full-refresh", action="store_true", help="read every ok delivery again from the archive"
    )
    add_reload_option(parser)
    add_alert_option(parser)
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.alerts.watching import alerting
    from tieout.health.items import Item, items_of
    from tieout.operate.land import landed_lines
    from tieout.operate.run import land_alone

    with alerting("land", args.alert) as ending:
        ending.project = project_of(args)
        landed = land_alone(ending.project, args.select, args.full_refresh, args.reload)
        ending.items = [
            (feed.feed, item) for feed in landed for item in items_of(feed.blocking, None)
        ]
        ending.items += [(f.feed, Item("LOAD_FAILED", True, f.error)) for f in landed if f.error]
        ending.has_failed = False
        show(args, landed, landed_lines)
    return int(ending.needs_attention)

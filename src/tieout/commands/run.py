"""Land and run `dbt build`, then summarise each feed: records, money, changes and controls.

Other options go to dbt, as --full-refresh and --select do. It exits as `dbt build` does.

example:
  tieout run
  tieout run --alert
  tieout run --reload orders_2026-03-02.csv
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
    add_reload_option(parser)
    add_alert_option(parser)
    add_project_options(parser)
    parser.set_defaults(dbt_options=[])


def run_selected(args: argparse.Namespace, feeds: list[str], *options: str) -> int:
    """For another command: those feeds, what follows from them, and the logs."""
    selection = ["--select", "tag:tieout_ops", *(f"landed_{name}+" for name in feeds)]
    args.dbt_options, args.reload, args.alert = [*options, *(selection if feeds else [])], [], None
    return run(args)


def run(args: argparse.Namespace) -> int:
    from tieout.alerts.watching import alerting, items_after_run
    from tieout.operate.run import run_feeds
    from tieout.operate.summary import summary_lines

    with alerting("run", args.alert) as ending:
        ending.project = project = project_of(args)
        summary = run_feeds(project, args.dbt_options, args.reload)
        ending.items = items_after_run(project) if args.alert else []
        ending.has_failed = not summary.succeeded
        show(args, summary, summary_lines)
    return 0 if summary.succeeded else 1

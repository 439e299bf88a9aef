"""Show how each feed stands: its last good load, what needs a person, and the next command.

It compares the tables with their records if the warehouse has changed, and works during a build.
It exits 1 when something blocks or is overdue, and after a failed run.

example:
  tieout status --json
"""

import argparse

from tieout.commands.options import add_alert_option, add_project_options, project_of, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_alert_option(parser)
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.alerts.watching import alerting, status_items
    from tieout.archive.source_date import utc_now
    from tieout.health.inspection import inspect
    from tieout.health.status import status_lines, status_of

    with alerting("status", args.alert) as ending:
        ending.project = project = project_of(args)
        status = status_of(project, utc_now(), inspect(project))
        ending.items, ending.has_failed = status_items(status), False
        show(args, status, status_lines)
    return int(status.needs_attention)

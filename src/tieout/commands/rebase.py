"""Read a feed's whole table afresh, show how it differs from what was delivered, and load that.

Unlike a run, this also loads rows that were discarded. Earlier deliveries and versions stay. It
exits as `dbt build` does.

example:
  tieout rebase orders --dry-run
  tieout rebase orders
"""

import argparse
import json
import os
from dataclasses import asdict

from tieout.commands.options import add_project_options, print_json, project_of
from tieout.errors import TieoutError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="a feed that reads a table in windows")
    parser.add_argument("--dry-run", action="store_true", help="show the difference only")
    add_project_options(parser)
    parser.set_defaults(dbt_options=[])


def run(args: argparse.Namespace) -> int:
    from tieout.capture.difference import difference_lines, difference_path, read_difference
    from tieout.declaration.validate import declared_feed
    from tieout.operate.run import run_feeds
    from tieout.operate.summary import summary_lines

    project = project_of(args)
    feed = declared_feed(project.root, args.feed)
    if not (feed.table and feed.has_windows):
        raise TieoutError(
            f"The feed {feed.name} does not read a table in windows, so a rebase has nothing to "
            "add. To load a full extract, as a file or from a table that is read whole, run: "
            "tieout run"
        )
    path = difference_path(project.state, feed.name)
    path.unlink(missing_ok=True)
    os.environ["TIEOUT_REBASE"] = json.dumps({feed.name: args.dry_run})
    models = f"+landed_{feed.name}{'' if args.dry_run else '+'}"
    summary = run_feeds(project, ["--select", "+tieout_open_items", models, *args.dbt_options], [])
    difference = read_difference(path)
    if args.json:
        print_json({"difference": difference and asdict(difference), "run": summary})
    else:
        lines = [*difference_lines(feed, difference), ""] if difference else []
        is_quiet = args.dry_run and summary.succeeded
        print("\n".join(lines + ([] if is_quiet else summary_lines(summary))).rstrip())
    return 0 if summary.succeeded else 1

"""Print a feed's next window, for an extractor outside tieout. It changes nothing.

Extract the rows whose updated_at is at or after `read_from` and before `end`. The start moves only
when a delivery is ok, so a failed extract is covered by the next window.

example:
  tieout window orders --json
"""

import argparse

from tieout.commands.options import add_project_options, print_json, project_of
from tieout.text import table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="a feed of changes that has updated_at")
    parser.add_argument("--cutoff", metavar="TIME", help="the window's end (default: now)")
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.archive.manifest import Manifest
    from tieout.archive.source_date import utc_now
    from tieout.capture.windows import cutoff_of, next_window
    from tieout.declaration.validate import declared_feed

    project, now = project_of(args), utc_now()
    feed = declared_feed(project.root, args.feed)
    manifest = Manifest(project.archive, feed.name, feed.zone)
    # A file's name holds whole seconds, while a table's cut-off may have been a moment ago.
    present = now if feed.table else now.replace(microsecond=0)
    window = next_window(feed, manifest, cutoff_of(args.cutoff or str(present), now))
    times = {"start": window.start, "end": window.end, "read_from": window.read_from}
    shown = {name: time and f"{time.isoformat()}Z" for name, time in times.items()}
    if args.json:
        print_json({"feed": feed.name} | shown)
    else:
        rows = [(name, time or "the beginning") for name, time in shown.items()]
        print("\n".join([feed.name, *table(rows, left=2)]))
    return 0

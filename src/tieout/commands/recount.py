"""Derive each feed again from the raw archive, with other code, and compare it with the warehouse.

It compares key by key and total by total, and exits 1 on any difference. For history it checks
every key's current version, and every version of a repeatable sample of 1,000 keys.
With --pack it derives a signed figure from an evidence pack, and needs no project.

example:
  tieout recount work_orders
  tieout recount --pack march.zip
"""

import argparse
import sys
from pathlib import Path

from tieout.commands.options import add_project_options, print_json, project_of, show
from tieout.errors import TieoutError

NOTICEABLE_RECORDS = 50_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("feed", metavar="FEED", nargs="?", help="a feed (default: all of them)")
    what.add_argument(
        "--pack", metavar="FILE.zip", type=Path, help="what `tieout close --pack` wrote"
    )
    parser.add_argument("--all", action="store_true", help="check every version of every key")
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.recount.result import recount_lines
    from tieout.recount.run import recount

    if args.pack:
        from tieout.packs.recount import recount_pack

        packed = recount_pack(args.pack)
        show(args, packed, recount_lines)
        return int(not packed.agrees)

    project = project_of(args)
    names = [args.feed] if args.feed else project.feed_names()
    if not names:
        raise TieoutError(f"The archive {project.archive} has no feed to recount. Run: tieout run")
    results = []
    for name in names:
        records = sum(delivery.figures.rows for delivery in project.manifest(name).ok)
        if records >= NOTICEABLE_RECORDS:
            print(f"{name}: reading {records:,} records from the archive", file=sys.stderr)
        results.append(recount(project, name, args.all))
    if args.json:
        print_json(results)
    else:
        print("\n\n".join("\n".join(recount_lines(result)) for result in results))
    return int(not all(result.agrees for result in results))

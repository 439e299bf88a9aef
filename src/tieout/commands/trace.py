"""Tell one key's story: each record with its file, line, hash and outcome, and what is published now.

Give one value for each key column, written as in a file, or for each column if the feed has no key.
Or give FILE:LINE, for the story of the record there. It exits 1 if nothing has that key.

example:
  tieout trace work_orders WO-1001
  tieout trace payments payments_2026-03-02.csv:17
"""

import argparse

from tieout.commands.options import add_project_options, project_of, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="a feed")
    parser.add_argument(
        "key",
        metavar="KEY",
        nargs="+",
        help="one value for each key column; '' is a blank. Or FILE:LINE",
    )
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.trace.run import trace
    from tieout.trace.story import story_lines

    story = trace(project_of(args), args.feed, args.key)
    show(args, story, story_lines)
    return int(not (story.records or story.published))

"""Tell one key's story: each record with its file, line, hash and outcome, and what is published now.

Give one value for each key column, written as in a file. It exits 1 if nothing has that key.

example:
  tieout trace work_orders WO-1001
"""

import argparse

from tieout.commands.options import add_project_options, project_of, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FEED", help="a feed")
    parser.add_argument(
        "key", metavar="KEY", nargs="+", help="one value for each key column; '' is a blank"
    )
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.trace.run import trace
    from tieout.trace.story import story_lines

    story = trace(project_of(args), args.feed, args.key)
    show(args, story, story_lines)
    return int(not (story.records or story.published))

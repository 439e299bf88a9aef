"""Write one self-contained, printable HTML page on the state of the books.

It works after a failed run too, and with the warehouse missing or locked. `tieout run` and
`tieout close` refresh report.html in the project, but spare large tables the joins that this makes.

example:
  tieout report --output march.html
"""

import argparse
from dataclasses import asdict
from pathlib import Path

from tieout.commands.options import add_project_options, print_json, project_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output", metavar="FILE", type=Path, help="the page (default: report.html in the project)"
    )
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.archive.source_date import utc_now
    from tieout.health.inspection import inspect
    from tieout.report.page import page_of
    from tieout.report.verdict import verdict_of
    from tieout.report.write import write_page

    project = project_of(args)
    page = page_of(project, utc_now(), inspect(project))
    path, verdict = write_page(page, args.output, project), verdict_of(page)
    if args.json:
        print_json({"output": path, "verdict": verdict, **asdict(page)})
    else:
        print(f"{verdict.sentence}\nWrote {path}")
    return 0

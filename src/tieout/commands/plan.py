"""Run a query and say what it read: whether each filter scans or skips, and how many rows.

It takes one SELECT, and opens the warehouse read-only. With --try-index it also measures the query
with and without that index on a scratch copy, and what the index costs to store and to write to.

example:
  tieout plan "select sum(revenue) from fct_orders where order_date = '2026-03-02'"
  tieout plan "select * from fct_orders where customer_id = 'C-01'" --try-index customer_id
"""

import argparse
from dataclasses import replace

from tieout.commands.options import add_project_options, print_json, project_of
from tieout.errors import TieoutError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sql", metavar="SQL", help="one SELECT")
    parser.add_argument(
        "--try-index", metavar="COLUMNS", type=_columns, help="columns of one table, with commas"
    )
    add_project_options(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.query_plan.index_trial import try_index
    from tieout.query_plan.measure import plan_of
    from tieout.query_plan.words import plan_lines, trial_lines
    from tieout.warehouses.ops_schema import output_setting
    from tieout.warehouses.reader import DuckFile, Warehouse

    project = project_of(args)
    if project.is_served:
        raise TieoutError(
            f"This command reads DuckDB's plans, and the target {project.target} is on a server. "
            "There, run the query with `explain analyze` before it."
        )
    file = replace(DuckFile.of(project), schema=output_setting(project, "schema", ""))
    report: object
    if args.try_index:
        report = trial = try_index(file, args.sql, args.try_index)
        lines = trial_lines(trial)
    else:
        with file.connect() as connection:
            report = plan = plan_of(Warehouse(connection), args.sql)
        lines = plan_lines(plan)
    if args.json:
        print_json(report)
    else:
        print("\n".join(lines))
    return 0


def _columns(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    if not all(names):
        raise argparse.ArgumentTypeError("name one column, or several as in region,status")
    return names

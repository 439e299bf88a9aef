"""Stock dbt: an incremental model by delete and insert, or a snapshot, and singular tests."""

from typing import ClassVar

from benchmarks.tools.peer_sql import TABLE, checks, clean_rows
from benchmarks.tools.tool import Peer
from benchmarks.workloads.workload import Workload

PROJECT = """\
name: stock
profile: stock
flags: {send_anonymous_usage_stats: false}
"""

PROFILE = """\
stock:
  target: dev
  outputs:
    dev: {type: duckdb, path: warehouse.duckdb, schema: main, threads: 2}
"""

FACT = """\
{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key='order_id') }}

select * from {{ ref('stg_orders') }}
"""

SNAPSHOT = """\
snapshots:
  - name: dim_accounts
    relation: ref('stg_accounts')
    config:
      unique_key: account_id
      strategy: timestamp
      updated_at: updated_at
      hard_deletes: invalidate
"""


class StockDbt(Peer):
    name = "dbt"
    command: ClassVar = {"stock dbt": ["dbt", "build"]}

    def files(self, workload: Workload) -> dict[str, str]:
        if workload.feeds[1:]:
            return {"dbt_project.yml": PROJECT, "profiles.yml": PROFILE, **_many_facts(workload)}
        table = f"{{{{ ref('{TABLE[workload.kind]}') }}}}"
        tests = checks(workload, table, "dbt_valid_from", "dbt_valid_to")
        return {
            "dbt_project.yml": PROJECT,
            "profiles.yml": PROFILE,
            f"models/stg_{workload.kind}.sql": clean_rows(workload),
            **(
                {"models/fct_orders.sql": FACT}
                if workload.kind == "orders"
                else {"snapshots/dim_accounts.yml": SNAPSHOT}
            ),
            **{f"tests/{name}.sql": sql for name, sql in tests.items()},
        }

    def seed(self, workload: Workload) -> str:
        if workload.kind == "orders":
            return workload.first_table
        return f"""
            select
                * exclude (valid_to),
                md5(account_id || '|' || updated_at) as dbt_scd_id,
                updated_at as dbt_updated_at,
                updated_at as dbt_valid_from,
                valid_to as dbt_valid_to
            from ({workload.first_table})
        """

    def rows(self, workload: Workload, feed: str) -> str:
        if workload.kind == "orders":
            return f"from fct_{feed}"
        return "select *, dbt_valid_to is null as is_current from dim_accounts"


def _many_facts(workload: Workload) -> dict[str, str]:
    """One incremental model and one test for each feed."""
    files = {}
    for name in (table["name"] for table in workload.feeds):
        config = FACT.partition("\n")[0]
        files[f"models/fct_{name}.sql"] = config + clean_rows(workload, f"{name}_*")
        [test] = checks(workload, f"{{{{ ref('fct_{name}') }}}}", "", "").values()
        files[f"tests/no_duplicate_keys_{name}.sql"] = test
    return files

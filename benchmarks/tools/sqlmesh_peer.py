"""SQLMesh: a model that is incremental by unique key, or SCD type 2 by time, and audits."""

from typing import ClassVar

from benchmarks.tools.peer_sql import TABLE, checks, clean_rows
from benchmarks.tools.tool import Peer
from benchmarks.workloads.workload import Workload

CONFIG = """\
gateways:
  local:
    connection: {type: duckdb, database: warehouse.duckdb}
model_defaults: {dialect: duckdb, start: 2024-12-30}
disable_anonymized_analytics: true
"""

KIND = {
    "orders": "INCREMENTAL_BY_UNIQUE_KEY (unique_key order_id)",
    "accounts": "SCD_TYPE_2_BY_TIME (unique_key account_id, invalidate_hard_deletes true)",
}


class SqlMesh(Peer):
    name = "sqlmesh"
    command: ClassVar = {"SQLMesh": ["sqlmesh", "run"]}

    @property
    def first_command(self) -> list[str]:
        """Dated in the past, so that `sqlmesh run` finds an interval to load."""
        return ["sqlmesh", "plan", "--auto-apply", "--no-prompts", "--execution-time", "2025-01-01"]

    def files(self, workload: Workload) -> dict[str, str]:
        table = TABLE[workload.kind]
        audits = checks(workload, "@this_model", "valid_from", "valid_to")
        model = f"name marts.{table}, kind {KIND[workload.kind]}, audits ({', '.join(audits)})"
        return {
            "config.yaml": CONFIG,
            f"models/{table}.sql": f"MODEL ({model});\n{clean_rows(workload)}",
            **{
                f"audits/{name}.sql": f"AUDIT (name {name});\n{sql}" for name, sql in audits.items()
            },
        }

    def seed(self, workload: Workload) -> str:
        if workload.kind == "orders":
            return workload.first_table
        return f"select *, updated_at as valid_from from ({workload.first_table})"

    def rows(self, workload: Workload, feed: str) -> str:
        if workload.kind == "orders":
            return "from marts.fct_orders"
        return "select *, valid_to is null as is_current from marts.dim_accounts"

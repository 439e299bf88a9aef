"""dlt: a merge by delete and insert, or its scd2 strategy."""

import json
from pathlib import Path
from typing import ClassVar

from benchmarks.tools.peer_sql import TABLE, checks, clean_rows
from benchmarks.tools.tool import Peer
from benchmarks.workloads.workload import Workload

ROW_HASH = "md5(account_id || '|' || updated_at) as row_hash"
"""dlt does not hash Arrow rows itself."""

RESOURCE: dict[str, dict[str, object]] = {
    "orders": {
        "primary_key": "order_id",
        "write_disposition": {
            "disposition": "merge",
            "strategy": "delete-insert",
            "deduplicated": True,
        },
    },
    "accounts": {
        "write_disposition": {
            "disposition": "merge",
            "strategy": "scd2",
            "row_version_column_name": "row_hash",
        },
    },
}


class Dlt(Peer):
    name = "dlt"
    command: ClassVar = {"dlt": ["python", "pipeline.py"]}

    def files(self, workload: Workload) -> dict[str, str]:
        table, sql = TABLE[workload.kind], clean_rows(workload)
        settings = {
            "sql": sql if workload.kind == "orders" else f"select *, {ROW_HASH} from ({sql})",
            "resource": {"name": table, **RESOURCE[workload.kind]},
            "checks": checks(workload, f"marts.{table}", "_dlt_valid_from", "_dlt_valid_to"),
        }
        return {
            "pipeline.py": Path(__file__).with_name("dlt_pipeline.py").read_text(),
            "load.json": json.dumps(settings, indent=2),
        }

    def seed(self, workload: Workload) -> str:
        if workload.kind == "orders":
            return workload.first_table
        return f"""
            select
                * exclude (valid_to),
                {ROW_HASH},
                updated_at as _dlt_valid_from,
                valid_to as _dlt_valid_to
            from ({workload.first_table})
        """

    def rows(self, workload: Workload, feed: str) -> str:
        if workload.kind == "orders":
            return "from marts.fct_orders"
        return "select *, _dlt_valid_to is null as is_current from marts.dim_accounts"

"""What a load must leave, worked out from the generated CSV files and by none of the tools."""

import json
from pathlib import Path

from benchmarks.process import BenchmarkError
from benchmarks.tools.tool import Tool
from benchmarks.workloads.workload import File, Workload, connect, fingerprint

FIGURES = {
    "orders": {
        "rows": "count(*)",
        "revenue": "sum(revenue::decimal(18,2))",
        "cost": "sum(cost::decimal(18,2))",
        "checksum": "sum(hash(order_id, customer_id, status, updated_at::timestamp))",
    },
    "accounts": {
        "current rows": "count(*)",
        "balance": "sum(balance::decimal(18,2))",
        "checksum": "sum(hash(account_id, owner_id, status, updated_at::timestamp))",
    },
}


def check(tool: Tool, workload: Workload, folder: Path) -> None:
    """Raise unless every feed's table is right after the day."""
    with tool.published(workload, folder) as warehouse:
        for feed in (table["name"] for table in workload.feeds):
            wanted = expected(workload, feed, tool.data, tool.keeps_every_version)
            rows = tool.rows(workload, feed)
            sql = _figures(workload, rows)
            if workload.kind == "accounts":
                current = _figures(workload, f"from ({rows}) where is_current::boolean")
                sql = f"select *, (select count(*) from ({rows})) from ({current})"
            found = dict(zip(wanted, map(str, warehouse.execute(sql).fetchall()[0]), strict=True))
            if found != wanted:
                raise BenchmarkError(
                    f"{tool.name} left {found} in {feed}. The files give {wanted}."
                )


def expected(workload: Workload, feed: str, data: Path, every_version: bool) -> dict[str, str]:
    """A tool that does not keep `every_version` stores only a key's last change of the day."""
    first, *later = [
        file for file in workload.past + workload.day if file.name.startswith(f"{feed}_")
    ]
    names = list(FIGURES[workload.kind])

    def read(*files: File) -> str:
        paths = ", ".join("'" + str(file.written(data)).replace("'", "''") + "'" for file in files)
        return f"read_csv([{paths}], header = true, all_varchar = true)"

    if workload.kind == "orders":
        rows = f"""
            with latest as (
                from {read(*later)}
                qualify row_number() over (partition by order_id order by updated_at desc) = 1
            )
            from latest where customer_id is not null and try_cast(revenue as decimal(18,2)) >= 0
            union all
            select old.* from {read(first)} as old anti join latest using (order_id)
        """
        if workload.whole_from:
            rows = f"""
                from ({rows}) where order_date::date < '{workload.whole_from}'
                union all from {read(later[-1])}
            """
        queries = [_figures(workload, rows)]
    else:
        yesterday, today = later
        rows = f"""
            from {read(today)}
            qualify row_number() over (partition by account_id order by updated_at desc) = 1
        """
        names.append("versions")
        added = "count(*)" if every_version else "count(distinct account_id)"
        queries = [
            _figures(workload, rows),
            f"""
            select (select count(*) from {read(first)}) + {added}
            from {read(today)} as today
            anti join {read(yesterday)} as yesterday using (account_id, updated_at)
            """,
        ]
    return dict(zip(names, [value for sql in queries for value in _answer(sql, data)], strict=True))


def _figures(workload: Workload, rows: str) -> str:
    return f"select {', '.join(FIGURES[workload.kind].values())} from ({rows})"


def _answer(sql: str, data: Path) -> list[str]:
    """A query's one row. A file's path follows from its content, so the answer can be kept."""
    kept = data / f"{fingerprint(sql)}.json"
    if not kept.exists():
        with connect() as database:
            kept.write_text(
                json.dumps([str(value) for value in database.execute(sql).fetchall()[0]])
            )
    answer: list[str] = json.loads(kept.read_text())
    return answer

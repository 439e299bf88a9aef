"""Subqueries that read one stretch of a table's rows, however large the table is."""

from tieout.errors import TieoutError
from tieout.warehouse import Warehouse, quoted

STRETCH = 50_000
LONG_STRETCH = 1_000_000
"""For queries that filter on the outcome, which reads far less than the rows."""


class Stretches:
    """Row ids let DuckDB skip everything else. Each subquery has them as `_row`."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.rows = warehouse.rows
        tables = self.rows(
            "select schema_name, table_name, estimated_size from duckdb_tables() "
            "order by schema_name = (select target_schema from ops._warehouse)"
        )
        self._tables = {table["table_name"]: table for table in tables}
        loads = self.rows(
            "select delivery_id, load_id from ops._stage_loads where stage = 'published' and is_in_force"
        )
        self._loads = {load["delivery_id"]: load["load_id"] for load in loads}

    def records(self, feed: str, deliveries: list[str]) -> tuple[str, str, bool]:
        """A short and a long stretch of some deliveries' stored records, and whether that is all."""
        table, size = self._table(f"records_{feed}")
        loads = [self._loads[id] for id in deliveries if id in self._loads] or [0]
        records = (
            f"{table} where _load_id >= {min(loads)} and _load_id in ({', '.join(map(str, loads))})"
        )
        first = self.rows(f"select _row from ({records}) limit 1") if size > STRETCH else []
        start = first[0]["_row"] if first else 0
        short, long = (
            f"({records} and rowid >= {start} and rowid < {start + length})"
            for length in (STRETCH, LONG_STRETCH)
        )
        rest = f"select 1 from ({records} and rowid >= {start + LONG_STRETCH}) limit 1"
        return short, long, size <= LONG_STRETCH or not self.rows(rest)

    def newest(self, name: str) -> tuple[str, bool]:
        """A table's last written rows, and whether they are all."""
        table, size = self._table(name)
        return f"({table} where rowid >= {max(0, size - STRETCH)})", size <= STRETCH

    def _table(self, name: str) -> tuple[str, int]:
        if name not in self._tables:
            raise TieoutError(f"The warehouse has no {name} yet. Run: tieout run")
        table = self._tables[name]
        relation = f"{quoted(table['schema_name'])}.{quoted(name)}"
        return f"select rowid as _row, * from {relation}", table["estimated_size"]

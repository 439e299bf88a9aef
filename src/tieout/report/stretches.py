"""Subqueries that read one stretch of a table's rows, however large the table is."""

from tieout.errors import TieoutError
from tieout.warehouse import Warehouse, quoted

STRETCH = 50_000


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

    def records(self, feed: str, deliveries: list[str]) -> tuple[str, bool]:
        """The first stored records of some deliveries, and whether they are all."""
        table, size = self._table(f"records_{feed}")
        loads = [self._loads[id] for id in deliveries if id in self._loads] or [0]
        records = (
            f"{table} where _load_id >= {min(loads)} and _load_id in ({', '.join(map(str, loads))})"
        )
        first = self.rows(f"select _row from ({records}) limit 1") if size > STRETCH else []
        if not first:
            return f"({records})", True
        start, end = first[0]["_row"], first[0]["_row"] + STRETCH
        more = self.rows(f"select 1 from ({records} and rowid >= {end}) limit 1")
        return f"({records} and rowid >= {start} and rowid < {end})", not more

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

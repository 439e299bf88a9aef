"""Subqueries that read one stretch of a table's rows, however large the table is."""

from functools import cached_property

from tieout.sql import quoted
from tieout.warehouses.reader import Warehouse

STRETCH = 50_000
LONG_STRETCH = 1_000_000
"""For queries that filter on the outcome, which reads far less than the rows."""
COPIED = 10_000
"""The rows of a table that are fetched from Trino."""


class Stretches:
    """Row ids let DuckDB skip everything else. Each subquery has them as `_row`."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse, self.rows = warehouse, warehouse.rows

    def records(self, feed: str, deliveries: list[str]) -> tuple[str, str, bool]:
        """A short and a long stretch of some deliveries' stored records, and whether that is all."""
        table, size = self._table(f"records_{feed}")
        records = f"{table} where {self._of(deliveries)}"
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

    def _of(self, deliveries: list[str]) -> str:
        """A condition on records."""
        loads = [self._loads[id] for id in deliveries if id in self._loads] or [0]
        return f"_load_id >= {min(loads)} and _load_id in ({', '.join(map(str, loads))})"

    @cached_property
    def _loads(self) -> dict[str, int]:
        loads = self.warehouse.engine.rows(
            f"select delivery_id, load_id from {self.warehouse.engine.ops}_stage_loads "
            "where stage = 'published' and is_in_force"
        )
        return {load["delivery_id"]: load["load_id"] for load in loads}

    @cached_property
    def _sizes(self) -> dict[str, int]:
        tables = self.rows(
            "select database_name, schema_name, table_name, estimated_size from duckdb_tables()"
        )
        return {".".join(map(quoted, name)): size for *name, size in map(dict.values, tables)}

    def _table(self, name: str) -> tuple[str, int]:
        relation = self.warehouse.located(name)
        return f"select rowid as _row, * from {relation}", self._sizes.get(relation, 0)


class Copies(Stretches):
    """Trino has no row ids and no order of writing, so there a stretch is a copy of some rows."""

    def __init__(self, warehouse: Warehouse) -> None:
        super().__init__(warehouse)
        self._newest: dict[str, tuple[str, bool]] = {}

    def records(self, feed: str, deliveries: list[str]) -> tuple[str, str, bool]:
        records = f"{self.warehouse.located(f'records_{feed}')} where {self._of(deliveries)}"
        order = "order by _load_id, _file_name, _line"
        first, is_whole = self._copy(records, order)
        if is_whole:
            return first, first, True
        beaten = f"select _key from {records} and _outcome = 'superseded' limit 100"
        troubled = f"{records} and (_outcome = 'rejected' or _key in ({beaten}))"
        return first, *self._copy(troubled, order)

    def newest(self, name: str) -> tuple[str, bool]:
        if name not in self._newest:
            self._newest[name] = self._copy(self.warehouse.located(name))
        return self._newest[name]

    def _copy(self, rows: str, order: str = "") -> tuple[str, bool]:
        copy = self.warehouse.engine.readable(f"(select * from {rows} {order} limit {COPIED + 1})")
        size = self.rows(f"select count(*) as size from {copy}")[0]["size"]
        return f"(select row_number() over ({order}) as _row, * from {copy})", size <= COPIED

"""A private warehouse on top of a real one, whose records it reads but never copies whole."""

import duckdb

from tieout.warehouses.duck import DuckDb
from tieout.warehouses.engine import Among, Engine

CATALOG = "tieout_rehearsal"


class Overlay(DuckDb):
    """A feed's records are no relation here, so they are read only through `records`."""

    def __init__(self, local: duckdb.DuckDBPyConnection) -> None:
        super().__init__(local, CATALOG)
        self._beneath: dict[str, tuple[Engine, int]] = {}

    def lay_over(self, real: Engine, feed: str, last_load: int) -> None:
        """It must share its `local`."""
        self._beneath[f"records_{feed}"] = real, last_load

    def tables(self) -> set[str]:
        return super().tables() | self._beneath.keys()

    def append(self, table: str, query: str, replaces: bool = False) -> None:
        if replaces:
            self._beneath.pop(table, None)
        super().append(table, query, replaces or table not in super().tables())

    def records(
        self, feed: str, where: str = "true", columns: str = "*", among: Among | None = None
    ) -> str:
        parts, table = [], f"records_{feed}"
        if table in self._beneath:
            real, last = self._beneath[table]
            parts.append(real.records(feed, f"_load_id <= {last} and ({where})", columns, among))
        if table in super().tables():
            parts.append(super().records(feed, where, columns, among))
        return f"({' union all '.join(f'select * from {part}' for part in parts)})"

"""DuckDB's SQL on a Trino warehouse: each relation that it names is first copied to this process."""

import re

from duckdb import DuckDBPyConnection

from tieout.engines.trino.engine import Trino
from tieout.warehouse import Warehouse

_TEXT_OR_OPS = re.compile(r"""'[^']*'|"[^"]*"|\bops\.(\w+)""")


class Mirror(Warehouse):
    def __init__(self, engine: Trino) -> None:
        super().__init__(engine.local)
        self.engine = engine
        self._shown: set[str] = set()

    def execute(self, sql: str, *values: object) -> DuckDBPyConnection:
        for name in set(filter(None, _TEXT_OR_OPS.findall(sql))) - self._shown:
            copy = self.engine.readable(self.engine.ops + name)
            self.connection.execute(f"create view ops.{name} as from {copy}")
            self._shown.add(name)
        return super().execute(sql, *values)

"""DuckDB's SQL on a server's warehouse: each relation that it names is first copied to this process."""

import re

import duckdb

from tieout.warehouses.engine import Engine
from tieout.warehouses.reader import TEXT, Warehouse


class Mirror(Warehouse):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine.local, engine)
        self._copies: dict[tuple[str, str], str] = {}
        self._in_ops: set[str] = set()
        self._named = re.compile(rf"(?:{re.escape(engine.ops)}|(?<![\w.])ops\.)(\w+)|{TEXT}", re.I)

    def execute(self, sql: str, *values: object) -> duckdb.DuckDBPyConnection:
        for name in set(filter(None, self._named.findall(sql))) - self._in_ops:
            copy = self.engine.readable(self.engine.ops + name)
            self.connection.execute(f"create view {self.engine.ops}{name} as from {copy}")
            self._in_ops.add(name)
        return super().execute(sql, *values)

    def relation(self, name: str, where: str = "true") -> str:
        if (name, "true") in self._copies:
            where = "true"
        if (name, where) not in self._copies:
            rows = f"(select * from {self.located(name)} where {where})"
            self._copies[name, where] = self.engine.readable(rows)
        return self._copies[name, where]

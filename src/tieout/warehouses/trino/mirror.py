"""DuckDB's SQL on a Trino warehouse: each relation that it names is first copied to this process."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager

import duckdb

from tieout.project.layout import Project
from tieout.warehouses.ops_schema import landing_schema, ops_schemas, own_schema
from tieout.warehouses.reader import TEXT, Warehouse
from tieout.warehouses.trino.client import Client
from tieout.warehouses.trino.engine import Trino
from tieout.warehouses.trino.lock import build_lock, reading_lock
from tieout.warehouses.trino.shared import SharedFolder


class Mirror(Warehouse):
    def __init__(self, engine: Trino) -> None:
        super().__init__(engine.local, engine)
        self._copies: dict[tuple[str, str], str] = {}
        self._in_ops: set[str] = set()
        # Commands write `ops.`, and macros the schema's whole name.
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


@contextmanager
def mirror_of(project: Project, client: Client, ops: str) -> Iterator[Mirror]:
    shared = SharedFolder.of(client, project.root, project.state, project.trino_settings)
    with duckdb.connect() as local, closing(Trino(local, shared, ops)) as engine:
        yield Mirror(engine)


@contextmanager
def open_mirror(project: Project, writes: bool, ops: str | None) -> Iterator[Mirror]:
    with (build_lock if writes else reading_lock)(project):
        client = Client.of(project)
        if ops is None:
            ops = own_schema(project, ops_schemas(lambda sql: client.run(sql).rows, client.catalog))
        with mirror_of(project, client, ops) as mirror:
            yield mirror


@contextmanager
def connect_trino(project: Project) -> Iterator[Trino]:
    """The caller holds the build lock."""
    client = Client.of(project)
    ops = landing_schema(
        project, lambda: ops_schemas(lambda sql: client.run(sql).rows, client.catalog)
    )
    shared = SharedFolder.of(client, project.root, project.state, project.trino_settings)
    with duckdb.connect() as local, closing(Trino(local, shared, ops)) as engine:
        yield engine

"""A DuckDB warehouse, which is also the local connection."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection

from tieout.sql import Row, literal, quoted, rows_of
from tieout.warehouses.engine import Engine


class DuckDb(Engine):
    has_threads = True

    def __init__(self, connection: DuckDBPyConnection, catalog: str, schema: str = "ops") -> None:
        super().__init__(connection, catalog, schema)
        [(self._search_path,)] = connection.sql("select current_setting('search_path')").fetchall()

    @contextmanager
    def beside(self) -> Iterator["DuckDb"]:
        with self.local.cursor() as connection:
            connection.execute("set search_path = ?", [self._search_path])
            connection.execute("set enable_progress_bar = false")
            yield DuckDb(connection, self.catalog, self.schema)

    def view_hashes(self) -> dict[str, str]:
        views = self.rows(
            "select lower(schema_name || '.' || view_name) as place, md5(sql) as md5 "
            f"from duckdb_views() where database_name = {literal(self.catalog)} and not internal"
        )
        return {view["place"]: view["md5"] for view in views}

    def rows(self, sql: str) -> list[Row]:
        return rows_of(self.local.execute(sql))

    def execute(self, sql: str) -> None:
        self.local.execute(sql)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("begin")
        try:
            yield
        except BaseException:
            self.execute("rollback")
            raise
        self.execute("commit")

    def insert(self, ledger: str, rows: Sequence[Row]) -> None:
        """Rows travel as one JSON text, which is far quicker than binding each value."""
        if not rows:
            return
        described = self.local.execute(f"select * from {self.ops}{ledger} limit 0").description
        shape = json.dumps([{column[0]: str(column[1]) for column in described}])
        self.local.execute(
            f"insert into {self.ops}{ledger} "
            f"select unnest(entry) from (select unnest(from_json(?, {literal(shape)})) as entry)",
            [json.dumps(rows, default=str)],
        )

    def readable(self, relation: str) -> str:
        return relation

    def _is_among(self, column: str, query: str) -> str:
        return f"{column} in ({query})"

    def check_zone(self, zone: ZoneInfo) -> None:
        """DuckDB is installed along with Python's rules."""

    def append(self, table: str, query: str, replaces: bool = False) -> None:
        head = "create or replace table {} as" if replaces else "insert into {}"
        self.execute(f"{head.format(self.ops + table)} {query}")

    def show_archived(self, name: str, query: str, is_changed: bool) -> None:
        """A view, so that no statement can change the rows. It follows an archive that has moved."""
        self.execute(f"create or replace view {self.ops}{name} as {query}")
        self.execute(f"drop table if exists {self.ops}_{name}")

    def copy_archived(self, name: str, query: str) -> None:
        self.append(f"_{name}", query, replaces=True)
        # With no database in its name, the view can be read from a copy of the warehouse's file.
        copy = f"{quoted(self.schema)}.{quoted(f'_{name}')}"
        self.execute(f"create or replace view {self.ops}{name} as from {copy}")

    def has_copied(self, name: str) -> bool:
        return {name.lower(), f"_{name.lower()}"} <= self.tables()

    def move_in(self, source: str, name: str, kind: str) -> None:
        if kind == "table":
            self.execute(f"create table {self.ops}{name} as from {source}{name}")
        self.execute(f"drop {kind} {source}{name}")

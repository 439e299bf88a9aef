"""A PostgreSQL warehouse. Rows travel both ways by COPY."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection
from psycopg2.extensions import Column
from psycopg2.extras import execute_values

from tieout.sql import Row, literal, quoted, render
from tieout.warehouses.engine import EngineError
from tieout.warehouses.postgres import values
from tieout.warehouses.postgres.locks import Locks
from tieout.warehouses.served import Served

NAME_BYTES = 63
FEED_NAME_BYTES = 40
"""That leaves room for what tieout and dbt put around it."""

_BUFFER_BYTES = 1 << 20
_LINE_BYTES = 1 << 28


class PostgreSQL(Served):
    def __init__(self, local: DuckDBPyConnection, locks: Locks, schema: str) -> None:
        super().__init__(local, locks.session.database, schema)
        self.ops = f"{quoted(schema)}."  # DuckDB would not take every database's name.
        self.session, self._locks = locks.session, locks
        self.maps = {kind: f"{self.ops}{domain}" for domain, kind in values.DOMAINS.items()}

    def make_schema(self) -> None:
        """Even `if not exists` needs the right to create schemas, which an owner of them may lack."""
        found = f"select nspname from pg_namespace where nspname = {literal(self.schema)}"
        if not self.rows(found):
            making = f"create schema {quoted(self.schema)}"
            [role] = self.rows(
                "select current_user, has_database_privilege(current_database(), 'create') as may"
            )
            if not role["may"]:
                raise EngineError(
                    f"The role {role['current_user']} may not create schemas. Have the database's "
                    "owner run this, and the same for the target's schema: "
                    f"{making} authorization {quoted(role['current_user'])}"
                )
            self.execute(making)
        for domain in self.maps.values():
            if self.rows(f"select 1 as lacking where to_regtype({literal(domain)}) is null"):
                self.execute(f"create domain {domain} as jsonb")

    def check_names(self, feed: str, columns: Sequence[str]) -> None:
        limits = [(feed, FEED_NAME_BYTES), *((name, NAME_BYTES) for name in columns)]
        for name, limit in limits:
            if len(name.encode()) > limit:
                raise EngineError(
                    f"PostgreSQL would cut the name {name} short, in the feed {feed}. Give it one of "
                    f"at most {limit} bytes. A column's `aliases` can hold the name in the file."
                )

    def view_hashes(self) -> dict[str, str]:
        views = self.rows(
            "select lower(schemaname || '.' || viewname) as place, md5(definition) from pg_views "
            "where viewowner = current_user and schemaname not in ('pg_catalog', 'information_schema')"
        )
        return {view["place"]: view["md5"] for view in views}

    def rows(self, sql: str) -> list[Row]:
        return self.session.rows(sql)

    def execute(self, sql: str) -> None:
        self.session.execute(sql)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.session.transaction():
            self._locks.take_turn()
            yield

    def insert(self, ledger: str, rows: Sequence[Row]) -> None:
        if rows:
            columns = self._described(self.ops + ledger)
            cells = [
                [values.ledger_value(row.get(column.name), kind) for column, kind in columns]
                for row in rows
            ]
            with self.session.cursor() as cursor:
                table = (self.ops + ledger).replace("%", "%%")
                execute_values(cursor, f"insert into {table} values %s", cells, page_size=1000)

    def append(self, table: str, query: str, replaces: bool = False) -> None:
        name = self.ops + table
        feed = table.removeprefix("records_") if table.startswith("records_") else None
        if replaces:
            described = self.local.execute(f"describe {query}").fetchall()
            columns = (f"{quoted(c[0])} {values.postgres_type(c[0], c[1])}" for c in described)
            # The keys of the last batch have the type of the records that go.
            going = f"{name}, {self.ops}_contested_{feed}" if feed else name
            self.execute(
                f"drop table if exists {going} cascade; create table {name} ({', '.join(columns)})"
            )
        with _scratch_file() as path, self.session.cursor() as cursor:
            [(added,)] = self.local.execute(
                f"copy ({query}) to {literal(path)} (format csv, header false, force_quote *)"
            ).fetchall()
            with path.open("rb") as file:
                cursor.copy_expert(f"copy {name} from stdin (format csv)", file, _BUFFER_BYTES)
        if feed and replaces:
            self.execute(render("warehouses/postgres/sql/indexes.sql", records=name))
        [table_has] = self.rows(
            f"select reltuples from pg_class where oid = {literal(name)}::regclass"
        )
        if added > table_has["reltuples"] / 4:  # dbt follows before autovacuum would come.
            self.execute(f"analyze {name}")

    def readable(self, relation: str) -> str:
        described = self._described(relation)
        types = {column.name: values.duckdb_type(column, kind) for column, kind in described}
        sent = (f"to_json({quoted(c)})" if "[]" in kind else quoted(c) for c, kind in types.items())
        name, texts = (
            self._copy_name(),
            dict.fromkeys(["_", *map(str, range(len(types)))], "varchar"),
        )
        with _scratch_file() as path:
            with path.open("wb") as file, self.session.cursor() as cursor:
                # With a first cell, a row of one null is no blank line.
                cursor.copy_expert(
                    f"copy (select 1, {', '.join(sent)} from {relation} as copied) "
                    "to stdout (format csv)",
                    file,
                )
            rows = (
                f"read_csv({literal(path)}, columns = {texts}, auto_detect = false, header = false, "
                "delim = ',', quote = '\"', escape = '\"', new_line = '\\n', "
                f"allow_quoted_nulls = false, parallel = false, {_sizes(path)})"
            )
            cells = (
                f"{self._typed(quoted(str(place)), kind, rows)} as {quoted(column)}"
                for place, (column, kind) in enumerate(types.items())
            )
            self.local.execute(f"create table {name} as select {', '.join(cells)} from {rows}")
        return name

    def clocks(self, zone: ZoneInfo, last_day: date, days: int) -> list[Row]:
        return self.rows(f"""
            select instant, timezone({literal(zone.key)}, timezone('UTC', instant)) as clock
            from generate_series(0, {days}) as back,
                lateral (select timestamp '{last_day} 12:00' - back * interval '1 day') as noon (instant)
        """)

    def move_in(self, source: str, name: str, kind: str) -> None:
        self.execute(f"alter {kind} {source}{name} set schema {quoted(self.schema)}")

    def _is_among(self, column: str, query: str) -> str:
        """A constant, which the planner can take to an index, even beneath a view's windows."""
        texts, kind = self._values_of(query)
        return f"{column} = any({values.array(texts, values.postgres_type('', kind))})"

    def _typed(self, text: str, kind: str, rows: str) -> str:
        if kind == values.WIDEST:
            fits = f"regexp_full_match({text}, '-?\\d{{1,28}}(\\.\\d{{1,10}}0*)?')"
            if self.local.execute(f"select 1 from {rows} where not {fits} limit 1").fetchall():
                return text
        is_nested = kind.startswith("map") or "[]" in kind
        return f"cast({f'cast({text} as json)' if is_nested else text} as {kind})"

    def _described(self, relation: str) -> list[tuple[Column, str]]:
        """Each column with the name of its type, which for a domain only `pg_typeof` tells."""
        with self.session.cursor() as cursor:
            cursor.execute(f"select * from {relation} as described limit 0")
            columns = list(cursor.description or [])
            types = ", ".join(f"pg_typeof(none_of.{quoted(c.name)})::text" for c in columns)
            cursor.execute(
                f"select {types} from (select) as one "
                f"left join (select * from {relation} as described limit 0) as none_of on true"
            )
            return list(zip(columns, cursor.fetchall()[0], strict=True))


def _sizes(path: Path) -> str:
    """DuckDB sets aside room for the longest line that it is to take."""
    longest = min(max(path.stat().st_size, 1024) + 1024, _LINE_BYTES)
    return f"max_line_size = {longest}, buffer_size = {longest + 1024}"


@contextmanager
def _scratch_file() -> Iterator[Path]:
    with TemporaryDirectory(prefix="tieout-") as folder:
        yield Path(folder, "rows.csv")

"""A Trino warehouse, with an empty local DuckDB for copies of what Python must read."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

import pyarrow as pa
from duckdb import DuckDBPyConnection

from tieout.sql import Row, among, literal, parquet, quoted
from tieout.warehouses.engine import EngineError
from tieout.warehouses.served import Served
from tieout.warehouses.trino import values
from tieout.warehouses.trino.shared import SharedFolder

ROWS_BY_CLIENT = 20_000
"""A larger result comes through the shared folder."""
TEXT_BY_CLIENT = 300_000
"""And so do longer ledger rows go: Trino takes statements of up to a million characters."""

Texts = list[list[str | None]]


class Trino(Served):
    ledger_options = "with (partitioning = array['feed'])"

    def __init__(
        self, local: DuckDBPyConnection, shared: SharedFolder, schema: str = "ops"
    ) -> None:
        catalog = quoted(shared.client.catalog)
        local.execute(f"attach if not exists ':memory:' as {catalog}; use {catalog}")
        super().__init__(local, shared.client.catalog, schema)
        self.shared, self.client = shared, shared.client
        self._copies: list[Path] = []

    def rows(self, sql: str) -> list[Row]:
        return self.client.run(sql).rows

    def execute(self, sql: str) -> None:
        self.client.run(sql)

    def transaction(self) -> AbstractContextManager[None]:
        return nullcontext()

    def insert(self, ledger: str, rows: Sequence[Row]) -> None:
        if rows:
            types = self.client.run(f"select * from {self.ops}{ledger} limit 0").types
            self.execute(
                f"insert into {self.ops}{ledger} {self._query_of(_texts(rows, types), types)}"
            )

    def replace(self, ledger: str, rows: Sequence[Row], where: str) -> None:
        """One statement, about the deliveries whose rows differ, or none."""
        table = f"{self.ops}{ledger}"
        standing = self.client.run(f"select * from {table} where {where}")
        types = standing.types
        before, after = _by_delivery(standing.rows, types), _by_delivery(rows, types)
        changed = [id for id in before | after if before.get(id) != after.get(id)]
        new = [row for id in changed for row in after.get(id, [])]
        leaving = [id for id in changed if id in before]
        if len(leaving) < len(before):
            where = f"({where}) and coalesce(delivery_id, '') in {among(leaving)}"
        if new and leaving:
            names = ", ".join(f"_{number}" for number in range(len(types)))
            self.execute(f"""
                merge into {table}
                using (
                    select true, * from ({self._query_of(new, types)})
                    union all
                    select false{", null" * len(types)}
                ) as offered (_is_new, {names})
                on not _is_new and ({where})
                when matched then delete
                when not matched and _is_new then insert values ({names})
            """)
        elif new:
            self.execute(f"insert into {table} {self._query_of(new, types)}")
        elif leaving:
            self.execute(f"delete from {table} where {where}")

    def readable(self, relation: str) -> str:
        """A table, or if it is large a view on files of the shared folder."""
        query = f"select * from {relation}"
        name = self._copy_name()
        found = self.client.run(f"{query} limit {ROWS_BY_CLIENT + 1}")
        cells = ", ".join(
            f"{values.value_in_duckdb(f'c{number}', kind)} as {quoted(column)}"
            for number, (column, kind) in enumerate(found.types.items())
        )
        if len(found.rows) <= ROWS_BY_CLIENT:
            self._register(_texts(found.rows, found.types), len(found.types))
            self.local.execute(f"create table {name} as select {cells} from tieout_texts")
            return name

        texts = ", ".join(
            f"{values.text_in_trino(quoted(column), kind)} as c{number}"
            for number, (column, kind) in enumerate(found.types.items())
        )
        batch = self._new_copy()
        written = self.shared.receive(batch, f"select {texts} from {relation}")
        files = " union all ".join(f"from {parquet(path)}" for path in sorted(batch.glob("[!.]*")))
        if not files or self.local.execute(f"select count(*) from ({files})").fetchone() != (
            written,
        ):
            raise self.shared.unshared(f"Not all of the {written:,} rows that it wrote are there.")
        self.local.execute(f"create view {name} as select {cells} from ({files})")
        return name

    def clocks(self, zone: ZoneInfo, last_day: date, days: int) -> list[Row]:
        return self.rows(f"""
            select
                instant,
                cast(at_timezone(with_timezone(instant, 'UTC'), {literal(zone.key)}) as timestamp(0)) as clock
            from (
                select date_add('day', -back, timestamp '{last_day} 12:00:00') as instant
                from unnest(sequence(0, {days})) as days (back)
            )
        """)

    def local_clock(self, utc: str, zone: str) -> str:
        return f"cast(at_timezone(with_timezone({utc}, 'UTC'), {literal(zone)}) as timestamp(6))"

    def append(self, table: str, query: str, replaces: bool = False) -> None:
        described = self.local.execute(f"describe {query}").fetchall()
        types = {row[0]: values.trino_type(row[1]) for row in described}
        head = "create or replace table {} as" if replaces else "insert into {}"
        self.execute(f"{head.format(self.ops + table)} {self._sent(query, types)}")

    def move_in(self, source: str, name: str, kind: str) -> None:
        moved = f"alter table {source}{name} rename to {self.ops}{name}"
        self.execute(f"drop view {source}{name}" if kind == "view" else moved)

    def close(self) -> None:
        while self._copies:
            with suppress(EngineError):
                self.shared.remove(self._copies.pop())

    def _is_among(self, column: str, query: str) -> str:
        texts, kind = self._values_of(query)
        listed = self._query_of([[text] for text in texts], {"listed": values.trino_type(kind)})
        return f"{column} in ({listed})"

    def _query_of(self, texts: Texts, types: dict[str, str]) -> str:
        """A query for Trino that gives these rows."""
        written = json.dumps(texts)
        if len(written) > TEXT_BY_CLIENT:
            self._register(texts, len(types))
            return self._sent("from tieout_texts", types)
        cells = [
            values.value_in_trino(f"cells[{n}]", k) for n, k in enumerate(types.values(), start=1)
        ]
        listed = f"cast(json {literal(written)} as array(array(varchar)))"
        return f"select {', '.join(cells)} from unnest({listed}) as listed (cells)"

    def _sent(self, query: str, types: dict[str, str]) -> str:
        """A query for Trino that gives the rows of a local one, from the shared folder."""
        batch = self._new_copy()
        batch.mkdir()
        names = [f"c{number}" for number in range(len(types))]
        [(rows,)] = self.local.execute(
            f"copy (select columns(*)::varchar from ({query}) as sent ({', '.join(names)})) "
            f"to {literal(batch / 'rows.parquet')}"
        ).fetchall()
        self.shared.offer(batch, [f"{name} varchar" for name in names], rows)
        cells = [
            f"{values.value_in_trino(name, kind)} as {quoted(column)}"
            for name, (column, kind) in zip(names, types.items(), strict=True)
        ]
        return f"select {', '.join(cells)} from {self.shared.table(batch)}"

    def _register(self, texts: Texts, width: int) -> None:
        columns = {f"c{n}": pa.array([row[n] for row in texts], pa.string()) for n in range(width)}
        self.local.register("tieout_texts", pa.table(columns))

    def _new_copy(self) -> Path:
        self._copies.append(self.shared.new())
        return self._copies[-1]


def _texts(rows: Sequence[Row], types: dict[str, str]) -> Texts:
    return [[values.text_of(row.get(name), kind) for name, kind in types.items()] for row in rows]


def _by_delivery(rows: Sequence[Row], types: dict[str, str]) -> dict[str, Texts]:
    groups = defaultdict(list)
    for row, texts in zip(rows, _texts(rows, types), strict=True):
        groups[row.get("delivery_id") or ""].append(texts)
    return {id: sorted(group, key=repr) for id, group in groups.items()}

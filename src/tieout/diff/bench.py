"""A private DuckDB in which files are read, and their spellings settled."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import duckdb
import pyarrow as pa

from tieout.declaration.feed import Column, Feed
from tieout.diff.sides import Side
from tieout.reading.read import read_file
from tieout.reading.records import schema_of
from tieout.reading.result import Reading
from tieout.recount.values import INVALID, value_reader
from tieout.sql import literal, parquet, quoted
from tieout.warehouses.reader import Warehouse

_SPELLINGS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Sheet:
    """A side that has been read."""

    side: Side
    readings: list[Reading]
    view: str
    """Each record's cells as text, with `_file`, `_line`, `_row` (its position) and `_key`."""
    folder: Path

    @property
    def rows(self) -> int:
        return sum(reading.rows for reading in self.readings)

    @property
    def is_readable(self) -> bool:
        return all(reading.problem in (None, "EMPTY_FILE") for reading in self.readings)


class Bench(Warehouse):
    def __init__(self, connection: duckdb.DuckDBPyConnection, feed: Feed, scratch: Path) -> None:
        super().__init__(connection)
        self.feed, self.scratch = feed, scratch
        self.names = [column.name for column in feed.columns]
        self._numbers = count(1)
        connection.register("no_records", schema_of(feed).empty_table())

    def keep(self, name: str, query: str) -> None:
        self.connection.execute(f"create or replace table {name} as {query}")

    def count_keys(self, rows: str) -> int:
        return int(self.rows(f"select count(distinct _key) as n from {rows}")[0]["n"])

    def read(self, side: Side) -> Sheet:
        view = f"sheet_{next(self._numbers)}"
        folder = self.scratch / view
        folder.mkdir()
        readings: list[Reading] = []
        parts = ["select *, '' as _file, 0 as _row from no_records"]
        for number, (name, path) in enumerate(side.paths.items()):
            out, above = folder / f"{number}.parquet", sum(reading.rows for reading in readings)
            readings.append(read_file(path, name, self.feed, out))
            if readings[-1].rows:
                parts.append(
                    f"select *, {literal(name)}, file_row_number + {above} from {parquet(out)}"
                )
        records = f"({' union all '.join(parts)})"
        unreadable = ["_malformed is not null"]
        for column in map(self.feed.column, self.feed.key):
            if not column.nullable:
                unreadable.append(f"{quoted(column.name)} is null")
            if column.type != "varchar":
                unreadable.append(f"starts_with({quoted(column.name)}, '{INVALID}')")
        self.connection.execute(
            f"create view {view} as select *, "
            f"if({' or '.join(unreadable)}, null, {key_of(self.feed.key)}) as _key "
            f"from {self.settled(records, self.feed.key)}"
        )
        return Sheet(side, readings, view, folder)

    def release(self, sheet: Sheet) -> None:
        for path in sheet.folder.iterdir():
            path.unlink()

    def settled(self, source: str, names: Iterable[str]) -> str:
        """The source with one spelling for each value of these columns. Do this only once to each."""
        replaced, joins = [], []
        for column in map(self.feed.column, dict.fromkeys(names)):
            cell = quoted(column.name)
            if column.fold:
                replaced.append(f"{column.fold}({cell}) as {cell}")
            elif column.type != "varchar" and (spellings := self._spellings(source, column)):
                replaced.append(f"coalesce({spellings}._value, {cell}) as {cell}")
                joins.append(f"left join {spellings} on {cell} = {spellings}._text")
        if not replaced:
            return source
        return f"(select _sent.* replace ({', '.join(replaced)}) from {source} as _sent {' '.join(joins)})"

    def _spellings(self, source: str, column: Column) -> str | None:
        """A table of the column's unusual spellings with their values, if it has any."""
        feed, cell = self.feed, quoted(column.name)
        is_local = (
            column.formats
            or (column.type == "timestamp" and feed.timezone != "UTC")
            or (column.is_numeric and feed.decimal_mark != ".")
        )
        # Text that DuckDB writes back unchanged is settled already, unless the feed reads it otherwise.
        unusual = f"cast(try_cast({cell} as {column.type}) as varchar) is distinct from {cell}"
        texts: pa.Table = self.connection.sql(
            f"select distinct {cell} from {source} "
            f"where {cell} is not null and {'true' if is_local else unusual}"
        ).to_arrow_table()
        if not texts.num_rows:
            return None
        read = value_reader(column, feed)
        values = [
            pa.array(map(read, batch[0].to_pylist()), pa.string())
            for batch in texts.to_batches(_SPELLINGS_AT_ONCE)
        ]
        name = f"_spellings_{next(self._numbers)}"
        self.connection.register(
            "found", pa.table({"_text": texts[0], "_value": pa.chunked_array(values)})
        )
        self.keep(name, "from found")
        self.connection.unregister("found")
        return name


@contextmanager
def open_bench(feed: Feed) -> Iterator[Bench]:
    with (
        tempfile.TemporaryDirectory(prefix="tieout-") as scratch,
        duckdb.connect(config={"temp_directory": f"{scratch}/spill"}) as connection,
    ):
        connection.execute("set enable_progress_bar = false")
        yield Bench(connection, feed, Path(scratch))


def listed(names: Iterable[str], prefix: str = "") -> str:
    return ", ".join(prefix + quoted(name) for name in names)


def alike(names: Iterable[str]) -> str:
    """The condition that the rows `a` and `b` agree in these columns."""
    same = [f"a.{name} is not distinct from b.{name}" for name in map(quoted, names)]
    return "(" + " and ".join(same or ["true"]) + ")"


def key_of(names: tuple[str, ...]) -> str:
    """A key's texts as one text. No cell is empty, so an empty text can stand for a blank."""
    return (
        f"coalesce({listed(names)}, '')"
        if len(names) == 1
        else f"to_json([{listed(names)}])::varchar"
    )

"""A private DuckDB in which files are read, and their spellings settled."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import duckdb

from tieout.declaration.feed import Column, Feed
from tieout.diff.sides import Side
from tieout.reading.cells import (
    SETTLED,
    is_unfit,
    landed,
    packed_columns,
    read_cell,
    read_key,
    rule,
    unpacked,
)
from tieout.reading.functions import define_functions
from tieout.reading.read import read_file
from tieout.reading.records import schema_of
from tieout.reading.result import Reading
from tieout.reading.stored import stored
from tieout.sql import literal, parquet, quoted, scratch_duckdb
from tieout.warehouses.reader import Warehouse


@dataclass(frozen=True)
class Sheet:
    """A side that has been read."""

    side: Side
    readings: list[Reading]
    view: str
    """Each record's cells as they are kept, with `_file`, `_line`, `_row` (its position) and `_key`.

    A record that `_is_ignored` has no key.
    """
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
        no_records = stored(schema_of(feed).empty_table(), packed_columns(feed))
        self.kept_as = no_records.column_names[2:]
        """The columns of a sheet that hold the cells, some of which may be packed."""
        connection.register("no_records", no_records)
        define_functions(connection)

    def keep(self, name: str, query: str) -> None:
        self.connection.execute(f"create or replace table {name} as {query}")

    def count_keys(self, rows: str) -> int:
        return int(self.rows(f"select count(distinct _key) as n from {rows}")[0]["n"])

    def read(self, side: Side, is_corrected: bool = False) -> Sheet:
        """As it was sent, unless its delivery's corrections are asked for."""
        view = f"sheet_{next(self._numbers)}"
        folder = self.scratch / view
        folder.mkdir()
        readings: list[Reading] = []
        parts = ["select *, '' as _file, 0 as _row from no_records"]
        for number, (name, path) in enumerate(side.paths.items()):
            out, above = folder / f"{number}.parquet", sum(reading.rows for reading in readings)
            corrections = side.corrections.get(name) if is_corrected else None
            readings.append(read_file(path, name, self.feed, out, corrections))
            if readings[-1].rows:
                facts = f"{literal(name)} as _file, file_row_number + {above} as _row"
                parts.append(f"select *, {facts} from {parquet(out)}")
        keyed = self._keyed(f"({' union all by name '.join(parts)})")
        is_plain = all(self.feed.column(name).type == "varchar" for name in self.feed.key)
        if self.feed.ignore or not (self.feed.key and is_plain):
            # The view is read many times, and such a key is typed once.
            typed = folder / "typed.parquet"
            self.connection.execute(f"copy {keyed} to {literal(typed)} (compression uncompressed)")
            keyed = parquet(typed)
        self.connection.execute(f"create view {view} as from {keyed}")
        return Sheet(side, readings, view, folder)

    def release(self, sheet: Sheet) -> None:
        for path in sheet.folder.iterdir():
            path.unlink()

    def unpacked(self, rows: str) -> str:
        """Some rows of a sheet, with a column for each cell."""
        return unpacked(self.feed, rows)

    def settled(self, source: str, names: Iterable[str]) -> str:
        """The source with one spelling for each value of these columns. Do this only once to each.

        A cell that does not fit its type is `!` and its text.
        """
        columns = map(self.feed.column, dict.fromkeys(names))
        replaced = [f"{self._settled(column)} as {quoted(column.name)}" for column in columns]
        if not replaced:
            return source
        return f"(select * replace ({', '.join(replaced)}) from {source} as landed)"

    def _keyed(self, records: str) -> str:
        """Without a declared key, a row is known by its values and by which occurrence of them it is."""
        feed, is_ignored, key = self.feed, "false", read_key(self.feed)
        if feed.ignore:
            values = ", ".join(
                f"{read_cell(feed, c, landed(c))} as {quoted(c.name)}" for c in feed.columns
            )
            typed = f"(select _row, _malformed, {values} from {self.unpacked(records)} as landed)"
            is_ignored = (
                f"_row in (select _row from {typed} "
                f"where _malformed is null and ({' or '.join(map(rule, feed.ignore.values()))}))"
            )
        if not feed.key:
            pieces = ", ".join(f"piece({self._settled(column)})" for column in feed.columns)
            key = f"if(landed._malformed is null, md5(concat({pieces})), null)"
        keyed = (
            f"(select *, if(_is_ignored, null, ({key})::varchar) as _key "
            f"from (select *, {is_ignored} as _is_ignored from {records}) as landed)"
        )
        if feed.key:
            return self.settled(keyed, feed.key)
        occurrence = "row_number() over (partition by _key order by _row)"
        return f"(select * replace (_key || '-' || {occurrence} as _key) from {keyed})"

    def typed(self, source: str, names: Iterable[str]) -> str:
        """Rows of a sheet with one spelling in these columns too. Its key has one already."""
        return self.settled(source, [name for name in names if name not in self.feed.key])

    def _settled(self, column: Column) -> str:
        text = landed(column)
        value, unfit = f"({read_cell(self.feed, column, text)})::varchar", f"'!' || {as_sent(text)}"
        if column.type == "varchar":
            return f"if({is_unfit(self.feed, column, text, value)}, {unfit}, {value})"
        return f"coalesce({value}, {unfit})"


@contextmanager
def open_bench(feed: Feed) -> Iterator[Bench]:
    with (
        tempfile.TemporaryDirectory(prefix="tieout-") as scratch,
        scratch_duckdb(f"{scratch}/spill") as connection,
    ):
        yield Bench(connection, feed, Path(scratch))


def as_sent(text: str) -> str:
    """SQL for a cell's text without what the reader has noted beside it."""
    return f"split_part({text}, '{SETTLED}', 1)"


def listed(names: Iterable[str], prefix: str = "") -> str:
    return ", ".join(prefix + quoted(name) for name in names)


def alike(names: Iterable[str]) -> str:
    """The condition that the rows `a` and `b` agree in these columns."""
    same = [f"a.{name} is not distinct from b.{name}" for name in map(quoted, names)]
    return "(" + " and ".join(same or ["true"]) + ")"

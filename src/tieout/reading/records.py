"""The shape in which every format hands over its records."""

from bisect import bisect_right
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from tieout.declaration.feed import Feed
from tieout.reading.cleaning import cleaned, refuse_placeholders
from tieout.reading.problems import MissingColumn


@dataclass(frozen=True)
class Written:
    """What only the format knows about one record."""

    text: str | None = None
    """Without its line end. None where the format has no lines."""
    cells: dict[str, str] = field(default_factory=dict)
    """Those that are not blank, by declared name or else by position."""
    fills_first_cell: bool = False
    is_short: bool = False
    is_long: bool = False
    last_column: str | None = None
    """The declared column of its last cell, if a cut there would leave a well-formed record."""


@dataclass(frozen=True)
class Batch:
    """One or more consecutive records."""

    table: pa.Table
    written: Callable[[int], Written] = lambda line: Written()

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        starts = [batch.table["_line"][0].as_py() for batch in batches]
        return cls(
            pa.concat_tables(batch.table for batch in batches),
            lambda line: batches[bisect_right(starts, line) - 1].written(line),
        )


Batches = Generator[Batch, None, None]


@dataclass
class Notes:
    """What a format learns about the whole file while it hands over the records."""

    supplied: frozenset[str] = frozenset()
    """The columns that folders supply, which the format is told."""
    lines: int = 0
    ends_with_line_end: bool | None = None
    extra_columns: list[str] = field(default_factory=list)
    typed: set[str] = field(default_factory=set)
    """The columns that held a fraction as a number, and not as text."""
    missing: MissingColumn | None = None
    """Holds unless every record is a delete."""
    left_out: dict[str, list[pa.Array]] = field(default_factory=dict)
    """By total, the lines of the JSON records that lack it."""

    def note_extra(self, names: list[str]) -> None:
        self.extra_columns = list(dict.fromkeys([*self.extra_columns, *names]))


def schema_of(feed: Feed) -> pa.Schema:
    texts = ["_malformed", *(column.name for column in feed.columns)]
    return pa.schema([("_line", pa.int64()), *((name, pa.string()) for name in texts)])


def table_of(lines: pa.Array, cells: Mapping[str, pa.Array], feed: Feed) -> pa.Table:
    """Well-formed records, from columns of text as it was written."""
    nulls = pa.nulls(len(lines), pa.string())
    columns = [cleaned(cells[c.name], c, feed) if c.name in cells else nulls for c in feed.columns]
    if not feed.is_snapshots:
        refuse_placeholders(lines, columns)
    return pa.table([lines, nulls, *columns], schema=schema_of(feed))


def with_malformed(table: pa.Table, texts: Mapping[int, str], feed: Feed) -> pa.Table:
    """The records and, in their places by line, those of which only the text is kept."""
    if not texts:
        return table
    nulls = [pa.nulls(len(texts), pa.string())] * len(feed.columns)
    malformed = pa.table([list(texts), list(texts.values()), *nulls], schema=table.schema)
    return pa.concat_tables([table, malformed]).sort_by("_line")


def with_cells(table: pa.Table, name: str, cells: pa.Array | pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, cells)


def one_array(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()

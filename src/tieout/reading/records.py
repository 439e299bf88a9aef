"""The shape in which every format hands over its records."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Feed

_ASCII_SPACES = [code for code in range(128) if chr(code).isspace()]
_NULL = pa.scalar(None, pa.string())


@dataclass(frozen=True)
class Batch:
    """One or more consecutive records, and what only the format knows about the last of them."""

    table: pa.Table
    last_text: str | None = None
    """As written, without its line end. None where the format has no lines."""
    last_is_short: bool = False
    last_column: str | None = None
    """The declared column of its last cell, if a cut there would leave a well-formed record."""


Batches = Generator[Batch, None, None]


@dataclass
class Notes:
    """What a format learns about the whole file while it hands over the records."""

    lines: int = 0
    ends_with_line_end: bool | None = None
    extra_columns: list[str] = field(default_factory=list)


def schema_of(feed: Feed) -> pa.Schema:
    texts = ["_malformed", *(column.name for column in feed.columns)]
    return pa.schema([("_line", pa.int64()), *((name, pa.string()) for name in texts)])


def table_of(lines: pa.Array, cells: Mapping[str, pa.Array], feed: Feed) -> pa.Table:
    """Well-formed records, from columns of text in which an empty cell is null."""
    nulls = pa.nulls(len(lines), pa.string())
    columns = [_trimmed(cells[c.name]) if c.name in cells else nulls for c in feed.columns]
    return pa.table([lines, nulls, *columns], schema=schema_of(feed))


def table_of_rows(rows: Sequence[Sequence[int | str | None]], feed: Feed) -> pa.Table:
    """Records from rows that are already trimmed and in the order of `schema_of`."""
    return pa.table(list(zip(*rows, strict=True)), schema=schema_of(feed))


def blank_to_null(cells: pa.Array) -> pa.Array:
    lengths = pc.binary_length(cells)
    if pc.min(lengths).as_py() != 0:
        return cells
    return pc.if_else(lengths.cast(pa.bool_()), cells, _NULL)


def _trimmed(cells: pa.Array) -> pa.Array:
    # Searching a column's bytes for white space is several times cheaper than trimming it.
    data = bytes(cells.buffers()[2] or b"")
    if data.isascii() and not any(space in data for space in _ASCII_SPACES):
        return cells
    return blank_to_null(pc.utf8_trim_whitespace(cells))

"""Read the key that the user typed, as the reader would read it in a file."""

from dataclasses import replace

import pyarrow as pa

from tieout.declaration.feed import Column, Feed
from tieout.diff.bench import Bench, open_bench
from tieout.errors import TieoutError
from tieout.reading.cells import is_unfit, read_cell
from tieout.reading.cleaning import cleaned
from tieout.trace.story import Cells


def typed_key(feed: Feed, texts: list[str]) -> Cells:
    if len(texts) != len(feed.identity):
        raise TieoutError(
            f"Give one value for each {'key column' if feed.key else 'column'} of {feed.name}, in this "
            f"order: {', '.join(feed.identity)}. Or give FILE:LINE, with a file that it has archived."
        )
    with open_bench(feed) as bench:
        pairs = zip(map(feed.column, feed.identity), texts, strict=True)
        return {column.name: _typed(bench, column, text) for column, text in pairs}


def _typed(bench: Bench, column: Column, text: str) -> str | None:
    """ISO 8601 will do whatever the formats, since a typed cell is not written in any of them."""
    cell = cleaned(pa.array([text.encode(errors="replace").decode()]), column, bench.feed)[
        0
    ].as_py()
    if cell is None and (column.nullable or not bench.feed.key):
        return None
    formatted = {_read(bench, replace(column, formats=(f,)), cell) for f in column.formats} - {None}
    values = formatted or {_read(bench, replace(column, formats=()), cell)} - {None}
    if not values:
        raise TieoutError(
            f"{text!r} is not a valid {column.name} ({column.type}). Write it as a file would."
        )
    if len(values) > 1:
        raise TieoutError(
            f"The formats of {column.name} read {text!r} in several ways. Write it as YYYY-MM-DD."
        )
    return values.pop()


def _read(bench: Bench, column: Column, cell: str | None) -> str | None:
    value = read_cell(bench.feed, column, "cell")
    unfit = is_unfit(bench.feed, column, "cell", value)
    [row] = bench.rows(
        f"select if({unfit}, null, ({value})::varchar) as value from (select ?::varchar as cell)",
        cell,
    )
    return None if row["value"] is None else str(row["value"])

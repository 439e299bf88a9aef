"""Work out the columns that have `from`, and write them as text like any other."""

from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Column, Feed
from tieout.reading.cells import SETTLED, is_unfit, landed, read_cell
from tieout.reading.cleaning import cleaned
from tieout.reading.formats.native import as_text
from tieout.reading.records import one_array, with_cells
from tieout.sql import quoted, render

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_FAILED = f"(its `from` raised an error){SETTLED}"


def with_derived(table: pa.Table, feed: Feed, session: "DuckDBPyConnection") -> pa.Table:
    """Each may use those declared before it. It is blank where a cell that it uses is invalid."""
    for column in (column for column in feed.columns if column.derived):
        inputs = {c: read_cell(feed, c, landed(c)) for c in feed.inputs_of(column)}
        session.register("batch", table.select(["_malformed", *(c.name for c in inputs)]))
        query = render(
            "reading/sql/derived.sql",
            values={quoted(c.name): value for c, value in inputs.items()},
            unfit=[is_unfit(feed, c, landed(c), f"({value})") for c, value in inputs.items()],
            expression=f"({column.derived}\n)",
        )
        found = session.sql(query).to_arrow_table()
        text = _text_of(one_array(found["result"]), column, feed)
        table = with_cells(table, column.name, pc.if_else(found["has_failed"], _FAILED, text))
    return table


def _text_of(values: pa.Array, column: Column, feed: Feed) -> pa.Array:
    if pa.types.is_timestamp(values.type) and column.type == "timestamp":
        values = values.cast(pa.timestamp(values.type.unit, "UTC"))
    return cleaned(as_text(values, column, feed), column, feed)

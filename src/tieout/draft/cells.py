"""Try a sample's cells with the functions that landing would read them with."""

from functools import cache
from typing import Any

import duckdb
import pyarrow as pa

from tieout.declaration.feed import Column, Feed
from tieout.reading.cells import read_cell
from tieout.reading.functions import define_functions


def fitting(texts: list[str], column: Column, **settings: Any) -> dict[str, Any]:
    """The texts that the column reads under these settings of a feed, each with its value."""
    if not texts:
        return {}
    value = read_cell(Feed("sample", (), (), **settings), column, "cell")
    cells = _session().from_arrow(pa.table({"cell": texts}))
    read = cells.select(f"cell, {value}").fetchall()
    return {text: value for text, value in read if value is not None}


@cache
def _session() -> duckdb.DuckDBPyConnection:
    session = duckdb.connect(config={"temp_directory": ""})
    define_functions(session)
    return session

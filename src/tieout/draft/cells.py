"""Try a sample's cells with the functions that landing would read them with."""

from functools import cache
from typing import Any

import duckdb
import pyarrow as pa

from tieout.declaration.feed import Column, Feed
from tieout.reading.cells import read_cell
from tieout.reading.functions import define_functions
from tieout.sql import quoted


def fitting(texts: list[str], column: Column, **settings: Any) -> dict[str, Any]:
    """The texts that the column reads under these settings of a feed, each with its value."""
    if not texts:
        return {}
    value = read_cell(Feed("sample", (), (), **settings), column, "cell")
    cells = _session().from_arrow(pa.table({"cell": texts}))
    read = cells.select(f"cell, {value}").fetchall()
    return {text: value for text, value in read if value is not None}


def in_sql(name: str) -> str:
    """A column's name for a rule that a person will read: in quotes only if it is a keyword."""
    return quoted(name) if name in _keywords() else name


@cache
def _keywords() -> set[str]:
    return {
        word
        for (word,) in _session()
        .table_function("duckdb_keywords")
        .project("keyword_name")
        .fetchall()
    }


@cache
def _session() -> duckdb.DuckDBPyConnection:
    session = duckdb.connect(config={"temp_directory": ""})
    define_functions(session)
    return session

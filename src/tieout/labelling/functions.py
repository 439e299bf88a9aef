"""The SQL functions that read a cell's text exactly, or give null."""

from duckdb import DuckDBPyConnection

from tieout.sql import render

_FILES = ("texts", "numbers", "zones", "times", "hints")
"""Each may call the functions of those before it."""


def define_functions(session: DuckDBPyConnection) -> None:
    """They are temporary, so each connection and cursor needs its own."""
    session.execute("".join(render(f"labelling/sql/functions/{file}.sql") for file in _FILES))

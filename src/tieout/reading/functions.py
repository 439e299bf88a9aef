"""The SQL functions that read a cell's text exactly, or give null."""

from duckdb import DuckDBPyConnection

from tieout.reading.amounts import LOOKALIKES, STANDING_FOR
from tieout.sql import render

_FILES = ("texts", "numbers", "zones", "times", "formats")
"""Each may call the functions of those before it."""


def define_functions(session: DuckDBPyConnection) -> None:
    """They are temporary, so each connection and cursor needs its own."""
    names = {"lookalikes": LOOKALIKES, "standing_for": STANDING_FOR}
    session.execute("".join(render(f"reading/sql/functions/{f}.sql", **names) for f in _FILES))

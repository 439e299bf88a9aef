"""Trino with Iceberg tables. Nothing here is imported for a DuckDB target."""

from importlib.util import find_spec

from tieout.errors import TieoutError

if find_spec("trino") is None:
    raise TieoutError(
        "This target is on Trino, and dbt-trino is not installed. Install tieout with its `trino` "
        "extra, or run: pip install dbt-trino"
    )

"""Trino with Iceberg tables. Nothing here is imported for a DuckDB target."""

import logging
from importlib.util import find_spec

from tieout.errors import TieoutError

# On import it remarks on each optional package that is missing.
logging.getLogger("trino.auth").setLevel(logging.WARNING)

if find_spec("trino") is None:
    raise TieoutError(
        "This target is on Trino, and dbt-trino is not installed. Install tieout with its `trino` "
        "extra, or run: pip install dbt-trino"
    )

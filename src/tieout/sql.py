"""Text for SQL, and the `.sql` files that Python runs."""

import glob
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import jinja2
    from duckdb import DuckDBPyConnection

Row = dict[str, Any]


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def typed(text: object, kind: str) -> str:
    """A value of a declared type, for any engine. Trino's plain timestamp has only milliseconds."""
    names = {"timestamp": "timestamp(6)", "double": "double precision"}
    return f"cast({literal(text)} as {names.get(kind.lower(), kind)})"


def among(values: Sequence[str]) -> str:
    """A bracketed list for SQL's `in`, which matches nothing when there are no values."""
    return "(" + ", ".join(map(literal, values or [""])) + ")"


def joined(texts: Sequence[str]) -> str:
    """DuckDB's SQL for one text that no other texts give, and in which a null differs from all."""
    return f"to_json([{', '.join(texts)}])::varchar" if texts else "''"


def parquet(path: Path) -> str:
    return f"read_parquet({literal(glob.escape(str(path)))}, hive_partitioning = false)"


def scratch_duckdb(spill: Path | str) -> "DuckDBPyConnection":
    """In memory, and in that folder past its limit."""
    import duckdb

    session = duckdb.connect(config={"temp_directory": str(spill)})
    return session.execute("set enable_progress_bar = false")


def rows_of(found: "DuckDBPyConnection") -> list[Row]:
    names = [column[0] for column in found.description]
    return [dict(zip(names, row, strict=True)) for row in found.fetchall()]


def render(file: str, **names: object) -> str:
    """A file below this package, such as `landing/sql/ledgers.sql`, with its names filled in."""
    return _environment().get_template(file).render(**names)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), undefined=jinja2.StrictUndefined
    )
    environment.filters.update(literal=literal, quoted=quoted)
    return environment

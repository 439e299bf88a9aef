"""Open a target's warehouse for landing, from its profile and without dbt."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import duckdb

from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.sql import literal, quoted
from tieout.warehouses.duck import DuckDb
from tieout.warehouses.engine import Engine, EngineError
from tieout.warehouses.ops_schema import landing_schema, ops_schemas
from tieout.warehouses.reader import DuckFile
from tieout.warehouses.servers import server_of


def connect(
    project: Project, variables: dict[str, Any] | None = None
) -> AbstractContextManager[Engine]:
    """No other build or command can write until it is closed. `variables` are those of --vars."""
    if not project.is_served:
        return _duckdb(project)
    return server_of(project).connect(project, variables)


@contextmanager
def _duckdb(project: Project) -> Iterator[Engine]:
    output, catalog = project.rendered(project.output), DuckFile.of(project).catalog
    path = project.root / output.get("path", ":memory:")
    if not project.has_warehouse_file:
        raise TieoutError(f"The target {project.target} names no DuckDB file. Run: tieout run")
    try:
        config = output.get("config_options") or {}
        connection = duckdb.connect(":memory:" if ":" in path.name else path, config=config)
    except duckdb.IOException as error:
        raise EngineError(
            f"{error}\nAnother build, or someone's open connection, holds the warehouse. Nothing "
            "was changed. Wait for that process or have it closed, and run this again."
        ) from error
    with connection:
        connection.execute("set enable_progress_bar = false")
        for name, value in (output.get("settings") or {}).items():
            connection.execute(f"set {quoted(name)} = {literal(value)}")
        for other in output.get("attach") or []:
            alias = f" as {quoted(other['alias'])}" if other.get("alias") else ""
            options = [f"read_only {bool(other.get('read_only'))}"]
            options += [f"type {quoted(other['type'])}"] if other.get("type") else []
            place = other["path"] if ":" in other["path"] else project.root / other["path"]
            connection.execute(f"attach {literal(place)}{alias} ({', '.join(options)})")
        connection.execute(f"use {quoted(catalog)}")
        ask = DuckDb(connection, catalog).rows
        yield DuckDb(
            connection, catalog, landing_schema(project, lambda: ops_schemas(ask, catalog))
        )

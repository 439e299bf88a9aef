"""Read-only access to a project's warehouse."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from tieout.engines.duck import rows_of
from tieout.errors import TieoutError


class WarehouseUnavailableError(TieoutError):
    """The warehouse is missing, or a build holds it."""


class Warehouse:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection

    def execute(self, sql: str, *values: object) -> duckdb.DuckDBPyConnection:
        return self.connection.execute(sql, values)

    def rows(self, sql: str, *values: object) -> list[dict[str, Any]]:
        return rows_of(self.execute(sql, *values))

    def relation(self, name: str) -> str:
        """The full, quoted name of a feed's model, in whichever schema the project put it."""
        found = self.rows(
            "select table_catalog, table_schema, table_name from information_schema.tables "
            "where table_name = ? and table_catalog = current_database() "
            "order by table_schema <> (select target_schema from ops._warehouse)",
            name,
        )
        if not found:
            raise TieoutError(f"The warehouse has no {name} yet. Run: tieout run")
        return ".".join(map(quoted, found[0].values()))


@contextmanager
def open_warehouse(path: Path) -> Iterator[Warehouse]:
    """A build cannot start while this is open, so keep it short."""
    if not path.exists():
        raise WarehouseUnavailableError(f"There is no warehouse at {path}. Run: tieout run")
    try:
        connection = duckdb.connect(path, read_only=True)
    except duckdb.IOException as error:
        raise WarehouseUnavailableError(
            f"The warehouse cannot be opened. If a build holds it, try again when that ends. {error}"
        ) from error
    with connection:
        connection.execute("set enable_progress_bar = false")
        yield Warehouse(connection)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'

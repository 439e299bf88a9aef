"""How commands read a project's warehouse: with DuckDB's SQL, whichever engine holds it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path

import duckdb

from tieout.engines.duck import DuckDb, rows_of
from tieout.engines.engine import Engine, EngineError, Row
from tieout.errors import TieoutError
from tieout.ledgers import literal
from tieout.project.layout import Project


class WarehouseMissingError(EngineError):
    """No build has made the warehouse yet."""


class Warehouse:
    """A query may name any relation as `ops.<name>`, and a feed's models through `relation`."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, engine: Engine | None = None) -> None:
        self.connection, self.engine = connection, engine or DuckDb(connection)

    def execute(self, sql: str, *values: object) -> duckdb.DuckDBPyConnection:
        return self.connection.execute(sql, values)

    def rows(self, sql: str, *values: object) -> list[Row]:
        return rows_of(self.execute(sql, *values))

    def relation(self, name: str, where: str = "true") -> str:
        """What a query calls a feed's model.

        `where`, in SQL that both engines share, says which rows are worth fetching from Trino.
        The query must still filter them.
        """
        return self.located(name)

    def located(self, name: str) -> str:
        """A model's full name in the warehouse, in whichever schema the project put it."""
        if name not in self._schemas:
            raise TieoutError(f"The warehouse has no {name} yet. Run: tieout run")
        return ".".join(map(quoted, [self.catalog, self._schemas[name], name]))

    @cached_property
    def catalog(self) -> str:
        return str(self.rows("select current_database() as name")[0]["name"])

    @cached_property
    def _schemas(self) -> dict[str, str]:
        """By model. The target's own schema comes last, and so wins."""
        found = self.engine.rows(
            "select table_name, table_schema from information_schema.tables "
            f"where table_catalog = {literal(self.catalog)} "
            "order by table_schema = (select max(target_schema) from ops._warehouse)"
        )
        return {row["table_name"]: row["table_schema"] for row in found}


def open_warehouse(project: Project, writes: bool = False) -> AbstractContextManager[Warehouse]:
    """A build cannot start while this is open, so keep it short. One that `writes` is alone."""
    if not project.is_on_trino:
        return open_file(project.warehouse, writes)
    from tieout.engines.trino.mirror import open_mirror

    return open_mirror(project, writes)


@contextmanager
def open_file(path: Path, writes: bool = False) -> Iterator[Warehouse]:
    if not path.exists():
        raise WarehouseMissingError(f"There is no warehouse at {path}. Run: tieout run")
    try:
        connection = duckdb.connect(path, read_only=not writes)
    except duckdb.IOException as error:
        raise EngineError(
            "The warehouse cannot be opened. If a build holds it, try again when that ends. "
            f"An open connection also holds the warehouse, until it is closed. {error}"
        ) from error
    with connection:
        connection.execute("set enable_progress_bar = false")
        yield Warehouse(connection)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'

"""How commands read a project's warehouse: with DuckDB's SQL, whichever engine holds it."""

import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.sql import Row, literal, quoted, rows_of
from tieout.warehouses.duck import DuckDb
from tieout.warehouses.engine import Engine, EngineError
from tieout.warehouses.ops_schema import WarehouseMissingError as WarehouseMissingError
from tieout.warehouses.ops_schema import ops_schemas, output_setting, own_schema
from tieout.warehouses.servers import server_of

TEXT = r"""(?:--.*|'[^']*'|"[^"]*")"""
"""The parts of a query in which `ops.` names nothing."""
_OPS = re.compile(rf"{TEXT}|(?<![\w.])(ops\.)")


class Warehouse:
    """A query may name any relation as `ops.<name>`, and a feed's models through `relation`.

    That holds whatever the project calls the schema. SQL for `engine` must use `engine.ops`.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, engine: Engine | None = None) -> None:
        self.connection = connection
        self.engine = engine or DuckDb(
            connection, connection.execute("select current_database()").fetchall()[0][0]
        )
        self.catalog = self.engine.catalog

    def execute(self, sql: str, *values: object) -> duckdb.DuckDBPyConnection:
        placed = _OPS.sub(lambda found: self.engine.ops if found[1] else found[0], sql)
        return self.connection.execute(placed, values)

    def rows(self, sql: str, *values: object) -> list[Row]:
        return rows_of(self.execute(sql, *values))

    def relation(self, name: str, where: str = "true") -> str:
        """What a query calls a feed's model.

        `where`, in SQL that the engines share, says which rows are worth fetching from a server.
        The query must still filter them.
        """
        return self.located(name)

    def located(self, name: str) -> str:
        """A model's full name in the warehouse, in whichever schema the project put it."""
        if name.lower() not in self._places:
            raise TieoutError(f"The warehouse has no {name} yet. Run: tieout run")
        return ".".join(map(quoted, [self.catalog, *self._places[name.lower()]]))

    @cached_property
    def _places(self) -> dict[str, tuple[str, str]]:
        """By name, the relations of `ops` and the models that this target's last build placed."""
        engine = self.engine
        found = engine.rows(
            "select table_name as name, table_schema as place "
            f"from information_schema.tables where table_catalog = {literal(self.catalog)} "
            f"order by table_schema = (select max(target_schema) from {engine.ops}_warehouse)"
        )
        standing = {
            (row["place"].lower(), row["name"].lower()): (row["place"], row["name"])
            for row in found
        }
        places = {
            name: place
            for (schema, name), place in standing.items()
            if schema == engine.schema.lower()
        }
        if "_target" not in places:
            # As 0.2.0 left it. The target's own schema comes last, and so wins.
            return {name: place for (_, name), place in standing.items()} | places
        for row in engine.rows(f"select * from {engine.ops}_target"):
            if place := standing.get((row["table_schema"], row["table_name"])):
                places[row["model_name"].lower()] = place
        return places


@dataclass(frozen=True)
class DuckFile:
    path: Path
    alias: str = ""
    """The name under which the profile attaches it. Its views refer to that."""
    schema: str = ""
    """Where a name without a schema is looked for first."""

    @classmethod
    def of(cls, project: Project) -> "DuckFile":
        return cls(project.warehouse, output_setting(project, "database", ""))

    @property
    def catalog(self) -> str:
        return self.alias or self.path.name.lstrip(".").partition(".")[0]

    @contextmanager
    def connect(self, writes: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
        """What does not fit in memory goes to a private folder, and not beside the file."""
        if not self.path.exists():
            raise WarehouseMissingError(f"There is no warehouse at {self.path}. Run: tieout run")
        with TemporaryDirectory(prefix="tieout-") as spill, self._open(writes) as connection:
            connection.execute("set enable_progress_bar = false")
            connection.execute(f"set temp_directory = {literal(spill)}")
            if self.schema:
                with suppress(duckdb.CatalogException):  # No model may be in it.
                    connection.execute(f"use {quoted(self.catalog)}.{quoted(self.schema)}")
            yield connection

    def copy(self, path: Path) -> "DuckFile":
        """No build can change it meanwhile."""
        with self.connect():
            for ending in ("", ".wal"):
                if Path(f"{self.path}{ending}").exists():
                    shutil.copyfile(f"{self.path}{ending}", f"{path}{ending}")
        return replace(self, path=path, alias=self.catalog)

    def _open(self, writes: bool) -> duckdb.DuckDBPyConnection:
        try:
            if self.catalog == DuckFile(self.path).catalog:
                return duckdb.connect(self.path, read_only=not writes)
            name, mode = quoted(self.catalog), "" if writes else "(read_only)"
            return duckdb.connect().execute(
                f"attach {literal(self.path)} as {name} {mode}; use {name}"
            )
        except duckdb.IOException as error:
            raise EngineError(
                "The warehouse cannot be opened. If a build holds it, try again when that ends. "
                f"An open connection also holds the warehouse, until it is closed. {error}"
            ) from error


def open_warehouse(
    project: Project, writes: bool = False, ops: str | None = None
) -> AbstractContextManager[Warehouse]:
    """A build cannot start while this is open, so keep it short. One that `writes` is alone.

    `ops` names that schema, for a caller who knows it.
    """
    if not project.is_served:
        return _opened(DuckFile.of(project), writes, project, ops)
    return server_of(project).open_mirror(project, writes, ops)


def watch_server(project: Project) -> AbstractContextManager[Warehouse]:
    """It keeps no build out, and raises BusyError if one has written by the time that it is closed."""
    return server_of(project).watch_mirror(project)


def open_file(path: Path) -> AbstractContextManager[Warehouse]:
    """A scratch warehouse."""
    return _opened(DuckFile(path), False, None, None)


@contextmanager
def _opened(
    file: DuckFile, writes: bool, project: Project | None, ops: str | None
) -> Iterator[Warehouse]:
    with file.connect(writes) as connection:
        if project:  # A view may read a file by its path in the project.
            connection.execute(f"set file_search_path = {literal(project.root)}")
        plain = Warehouse(connection)
        if ops is None:
            found = ops_schemas(plain.engine.rows, plain.catalog)
            ops = own_schema(project, found) if project else found[0].name
        yield Warehouse(connection, DuckDb(connection, plain.catalog, ops))

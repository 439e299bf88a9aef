"""What landing and the commands ask of a warehouse. An engine is one class of this kind."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from tieout.errors import TieoutError
from tieout.sql import Row, literal, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class EngineError(TieoutError):
    """The warehouse could not be reached, or it refused a statement."""


class BusyError(EngineError):
    """A build, or someone's connection, may be writing."""


class StatementError(EngineError):
    """A server found a statement, or the data that it met, at fault."""


class MissingTableError(StatementError):
    """A server lacks a table or view that a statement names."""


MAPS = {
    "amounts": "map(varchar, decimal(38, 10))",
    "texts": "map(varchar, varchar)",
    "movements": "map(varchar, row(opening decimal(38, 10), inserted decimal(38, 10), "
    "updated decimal(38, 10), removed decimal(38, 10), closing decimal(38, 10)))",
}
"""The kinds of map that ledgers hold, as DuckDB and Trino name them."""

Among = tuple[str, str]
"""A column, and a query of `local` that gives values of its type."""


class Engine(ABC):
    """SQL that is sent to the warehouse must be in the dialect that the engines share."""

    ledger_options = ""
    """What follows the columns in the `create table` of a ledger."""
    has_threads = False
    """Whether several feeds can land at once."""

    def __init__(self, local: "DuckDBPyConnection", catalog: str, schema: str) -> None:
        self.local = local
        """A DuckDB in this process: the warehouse itself, or an empty one for copies."""
        self.catalog, self.schema = catalog, schema
        self.ops = f"{quoted(catalog)}.{quoted(schema)}."
        """What to put before the name of a table of the `ops` schema."""
        self.maps = MAPS

    def make_schema(self) -> None:
        self.execute(f"create schema if not exists {self.ops.removesuffix('.')}")

    def check_names(self, feed: str, columns: Sequence[str]) -> None:  # noqa: B027
        """Refuse names that the warehouse cannot hold."""

    def tables(self) -> set[str]:
        """The names of the tables and views of `ops`, in lower case."""
        listed = self.rows(
            "select lower(table_name) as name from information_schema.tables where table_catalog = "
            f"{literal(self.catalog)} and lower(table_schema) = {literal(self.schema.lower())}"
        )
        return {row["name"] for row in listed}

    def view_hashes(self) -> dict[str, str]:
        """By `schema.name`, a hash of each view's definition, where asking is quick."""
        return {}

    def beside(self) -> AbstractContextManager["Engine"]:
        """One for another thread, if it `has_threads`."""
        return nullcontext(self)

    def local_clock(self, utc: str, zone: str) -> str:
        """SQL for a timestamp in UTC as the clocks of a zone show it."""
        return f"timezone({literal(zone)}, timezone('UTC', {utc}))"

    @abstractmethod
    def rows(self, sql: str) -> list[Row]: ...

    @abstractmethod
    def execute(self, sql: str) -> None: ...

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """Trino commits each write on its own, so put last the one that says the others are done."""

    @abstractmethod
    def insert(self, ledger: str, rows: Sequence[Row]) -> None:
        """A column that a row lacks is null. Times and amounts may be given as text."""

    def replace(self, ledger: str, rows: Sequence[Row], where: str) -> None:
        """Put rows in place of those that a condition finds."""
        self.execute(f"delete from {self.ops}{ledger} where {where}")
        self.insert(ledger, rows)

    @abstractmethod
    def append(self, table: str, query: str, replaces: bool = False) -> None:
        """Add the rows of a query of `local` to a table of `ops`, or make that anew of them."""

    @abstractmethod
    def readable(self, relation: str) -> str:
        """What `local` calls a relation of the warehouse, or a query on it in brackets."""

    def picked(
        self, relation: str, where: str = "true", columns: str = "*", among: Among | None = None
    ) -> str:
        """What `local` calls some rows of a relation. The warehouse picks them out."""
        listed = f" and {self._is_among(*among)}" if among else ""
        return self.readable(f"(select {columns} from {relation} where ({where}){listed})")

    def records(
        self, feed: str, where: str = "true", columns: str = "*", among: Among | None = None
    ) -> str:
        """The same, of a feed's stored records."""
        return self.picked(f"{self.ops}records_{feed}", where, columns, among)

    @abstractmethod
    def _is_among(self, column: str, query: str) -> str:
        """A condition for the warehouse, from a query of `local`."""

    @abstractmethod
    def check_zone(self, zone: ZoneInfo) -> None:
        """Refuse a time zone in which the warehouse would tell days wrongly."""

    @abstractmethod
    def show_archived(self, name: str, query: str, is_changed: bool) -> None:
        """Make a relation in `ops` from a DuckDB query on files of the archive."""

    @abstractmethod
    def copy_archived(self, name: str, query: str) -> None:
        """The same from downloads, which will soon be gone."""

    @abstractmethod
    def has_copied(self, name: str) -> bool:
        """Whether that relation is there, and needs no file."""

    @abstractmethod
    def move_in(self, source: str, name: str, kind: str) -> None:
        """Move a `table` from another schema into `ops`. A `view` may be dropped instead."""

"""What steps and commands ask of a warehouse."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from tieout.errors import TieoutError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Row = dict[str, Any]


class EngineError(TieoutError):
    """The warehouse could not be reached, or it refused a statement."""


@dataclass(frozen=True)
class LandedFile:
    """One file's records as Parquet text, and what landed_<feed> says of each of them."""

    path: Path
    rows: int
    delivery_id: str
    name: str
    future_after: datetime
    is_neighbour: bool
    has_anchor: bool


class Engine(ABC):
    """SQL that is sent to the warehouse must be in the dialect that both engines share."""

    local: "DuckDBPyConnection"
    """A DuckDB in this process: the warehouse itself, or an empty one for copies."""
    ops: str
    """What to put before the name of a table of the `ops` schema."""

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

    @abstractmethod
    def replace(self, ledger: str, rows: Sequence[Row], where: str) -> None:
        """Put rows in place of those that a condition finds."""

    @abstractmethod
    def readable(self, relation: str) -> str:
        """What `local` calls a relation of the warehouse, or a query on it in brackets."""

    @abstractmethod
    def check_zone(self, zone: ZoneInfo) -> None:
        """Refuse a time zone in which the warehouse would read times wrongly."""

    @abstractmethod
    def show_landed(
        self, view: str, feed: str, columns: list[str], files: list[LandedFile]
    ) -> None:
        """Make landed_<feed>, with these quoted columns first."""

    @abstractmethod
    def show_archived(self, name: str, query: str, is_changed: bool) -> None:
        """Make a relation in `ops` from a DuckDB query on files of the archive."""

    @abstractmethod
    def close(self) -> None:
        """Remove any copies. The connections stay open."""


def no_landed_rows(columns: list[str]) -> str:
    """The columns of landed_<feed>. Only `_line - _position` means anything of the latter."""
    types = dict.fromkeys(columns, "varchar") | {
        "_delivery_id": "varchar",
        "_file_name": "varchar",
        "_line": "bigint",
        "_position": "bigint",
        "_malformed": "varchar",
        "_future_after": "timestamp(6)",
        "_is_neighbour": "boolean",
        "_has_anchor": "boolean",
    }
    cells = ", ".join(f"cast(null as {kind}) as {name}" for name, kind in types.items())
    return f"select {cells} where false"

"""What the engines that are servers have in common."""

import uuid
from abc import abstractmethod
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import gettempdir
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection

from tieout.sql import Row, literal, quoted
from tieout.warehouses.engine import Engine, EngineError

DAYS_COMPARED = 3660


class Served(Engine):
    """`local` is an empty DuckDB, for copies of what Python must read."""

    def __init__(self, local: DuckDBPyConnection, catalog: str, schema: str) -> None:
        super().__init__(local, catalog, schema)
        spill = Path(gettempdir(), f"tieout-{uuid.uuid4()}")
        local.execute(f"""
            create schema if not exists {quoted(schema)};
            set enable_progress_bar = false;
            set temp_directory = {literal(spill)}
        """)

    def show_archived(self, name: str, query: str, is_changed: bool) -> None:
        """A copy, since a server does not see the archive."""
        if is_changed or not self.has_copied(name):
            self.copy_archived(name, query)

    def copy_archived(self, name: str, query: str) -> None:
        self.append(name, query, replaces=True)

    def has_copied(self, name: str) -> bool:
        return name.lower() in self.tables()

    def check_zone(self, zone: ZoneInfo) -> None:
        """A server brings its own rules, and old ones would shift times without a sign."""
        if zone.key == "UTC":
            return
        name = type(self).__name__
        advice = f"Upgrade {name}, or set the feed's timezone to a zone with the same clocks."
        try:
            found = self.clocks(zone, datetime.now(UTC).date() + timedelta(days=1), DAYS_COMPARED)
        except EngineError as error:
            raise EngineError(
                f"{name} cannot tell the time in {zone.key}. {advice} {error}"
            ) from error
        for instant, clock in sorted((row["instant"], row["clock"]) for row in found):
            if instant.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None) != clock:
                raise EngineError(
                    f"{name}'s rules for {zone.key} differ from this machine's, first on "
                    f"{instant.date()}, so times would be read wrongly. {advice}"
                )

    @abstractmethod
    def clocks(self, zone: ZoneInfo, last_day: date, days: int) -> list[Row]:
        """The zone's `clock` at the `instant` of noon UTC, on that day and so many before it."""

    def _values_of(self, query: str) -> tuple[list[str], str]:
        """The distinct values of a local query as text, and their type."""
        [(_, kind, *_)] = self.local.execute(f"describe {query}").fetchall()
        texts = self.local.execute(
            f"select distinct value::varchar from ({query}) as listed (value) where value is not null"
        )
        return [text for (text,) in texts.fetchall()], kind

    def _copy_name(self) -> str:
        return f"main.copy_{uuid.uuid4().hex}"

"""Which deliveries are whole for the slice in which a record lies."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from functools import lru_cache

from tieout.archive.delivery import Delivery
from tieout.declaration.feed import Feed
from tieout.recount.piles import Entry
from tieout.recount.times import local_time
from tieout.recount.values import Value, is_invalid, pieces

_SLICES_IN_MEMORY = 50_000


class Slices:
    """There may be as many slices as records, so they are listed in `scratch`, an empty database."""

    def __init__(self, feed: Feed, ok: Sequence[Delivery], scratch: sqlite3.Connection) -> None:
        self._feed, self._zone, self._held = feed, feed.zone, scratch
        names = [column.name for column in feed.columns]
        self._columns = [
            (names.index(name), name in feed.key and feed.column(name).nullable)
            for name in feed.slice_columns or [str(feed.business_date)]
        ]
        self._spans: dict[int, tuple[str, str]] = {}
        """By delivery, the first and last day that it covers, unless it covers what it holds."""
        self._is_by_value = bool(feed.slice_columns) or feed.replaces == "month"
        if not self._is_by_value and feed.replaces != "dates":
            days = int(str(feed.replaces).removesuffix("d"))
            for order, delivery in enumerate(ok):
                last = self._day(delivery.end)
                first = date.fromordinal(max(1, last.toordinal() - days + 1))
                self._spans[order] = str(first), str(last)
        scratch.execute("create table held (slice, delivery, primary key (slice, delivery))")
        self._covering = lru_cache(maxsize=1024)(self._deliveries_covering)

    def noted(self, order: int, records: Iterable[Entry]) -> Iterator[Entry]:
        """Passes a delivery's records on, and notes the slices that they hold."""
        held: set[str | None] = set()
        for record in records:
            held.add(self._slice_of(record[2]))
            if len(held) >= _SLICES_IN_MEMORY:
                self._note(order, held)
            yield record
        self._note(order, held)

    def covering(self, values: Sequence[Value]) -> list[int]:
        """In source order."""
        name = self._slice_of(values)
        return [] if name is None else self._covering(name)

    def _slice_of(self, values: Sequence[Value]) -> str | None:
        parts = []
        for at, may_be_blank in self._columns:
            if is_invalid(values[at]) or (values[at] is None and not may_be_blank):
                return None
            parts.append(values[at])
        if self._feed.slice_columns:
            return pieces(*parts)
        day = parts[0]
        if day and len(day) > 10:
            day = str(self._day(datetime.fromisoformat(day)))
        return day and day[: 7 if self._feed.replaces == "month" else 10]

    def _day(self, instant: datetime) -> date:
        return local_time(instant.replace(tzinfo=UTC), self._zone).date()

    def _note(self, order: int, held: set[str | None]) -> None:
        names = sorted(filter(None, held))
        held.clear()
        if self._is_by_value:
            rows = ((name, order) for name in names)
            self._held.executemany("insert or ignore into held values (?, ?)", rows)
        elif self._feed.replaces == "dates" and names:
            names += self._spans.get(order, ())
            self._spans[order] = min(names), max(names)

    def _deliveries_covering(self, name: str) -> list[int]:
        if self._is_by_value:
            found = self._held.execute("select delivery from held where slice = ?", [name])
            return sorted(order for (order,) in found)
        return [order for order, (first, last) in self._spans.items() if first <= name <= last]

"""What the warehouse holds for a feed, as text."""

from collections.abc import Iterable, Iterator
from typing import Any

from tieout.declaration.feed import Feed
from tieout.recount.piles import Entry
from tieout.sql import quoted
from tieout.warehouses.reader import Warehouse

SAMPLE_KEYS = 1000
KEY_SEPARATOR = "\x1f"
VERSION_COLUMNS = ("version_number", "effective_from", "effective_to", "is_current")
UNKNOWN_MEMBER = "00000000-0000-0000-0000-000000000000"


def as_text(names: Iterable[str]) -> str:
    return ", ".join(f"cast({quoted(name)} as varchar)" for name in names)


class Stored:
    def __init__(self, warehouse: Warehouse, feed: Feed) -> None:
        self.warehouse, self.feed = warehouse, feed
        self._name = feed.published_table
        self.place = warehouse.located(self._name)
        parts = (f"coalesce({as_text([name])}, '')" for name in feed.key)
        self._lot = f"md5(concat_ws('{KEY_SEPARATOR}', {', '.join(parts)}))"

    @property
    def table(self) -> str:
        """From a server, a copy."""
        return self.warehouse.relation(self._name)

    def stream(self, sql: str, *values: object) -> Iterator[Entry]:
        found = self.warehouse.execute(sql, *values)
        while rows := found.fetchmany(2048):
            yield from rows

    def count(self, name: str) -> int:
        counted = f"select count(*) as n from {self.warehouse.located(name)}"
        return int(self.warehouse.engine.rows(counted)[0]["n"])

    def ledger(self, view: str, where: str = "true") -> list[dict[str, Any]]:
        return self.warehouse.rows(f"from ops.{view} where feed = ? and {where}", self.feed.name)

    def last_lot(self) -> str | None:
        """The sample is the keys whose MD5 is at most this. None if that is all of them."""
        lots = self.warehouse.rows(
            f"select distinct {self._lot} as lot from {self.table} where version_number = 1 "
            f"order by lot limit 2 offset {SAMPLE_KEYS - 1}"
        )
        return str(lots[0]["lot"]) if len(lots) == 2 else None

    def published(self, last_lot: str | None) -> Iterator[Entry]:
        """Each row's identity, values, origin and, in a dimension, the columns of its version."""
        feed = self.feed
        names = [column.name for column in feed.columns]
        version, where = "", "true"
        if feed.publish == "history":
            version = as_text([*VERSION_COLUMNS, f"{feed.name}_key"])
            where = f"{feed.name}_key is distinct from '{UNKNOWN_MEMBER}'"
            if last_lot:
                where += f" and (is_current or {self._lot} <= '{last_lot}')"
        keyed, width = len(feed.key), len(feed.key) + len(names)
        for row in self.stream(
            f"select {as_text([*feed.key, *names])}, _delivery_id, _file_name, _line, {version} "
            f"from {self.table} where {where}"
        ):
            values = row[keyed:width]
            yield row[:keyed] or values, values, row[width : width + 3], row[width + 3 :]

    def audited(self) -> dict[tuple[str, str], int]:
        """Records by delivery and outcome."""
        audit = self.warehouse.located(f"audit_{self.feed.name}")
        counts = self.warehouse.engine.rows(
            f"select delivery_id, outcome, count(*) as n from {audit} group by delivery_id, outcome"
        )
        return {(row["delivery_id"], row["outcome"]): row["n"] for row in counts}

    def not_loaded(self, orders: dict[str, int]) -> Iterator[Entry]:
        """The place and outcome of every record whose outcome is not `loaded`."""
        where = "outcome <> 'loaded'"
        audit = self.warehouse.relation(f"audit_{self.feed.name}", where)
        for delivery, file, line, outcome, reason in self.stream(
            f"select delivery_id, file_name, line, outcome, reason from {audit} where {where}"
        ):
            if delivery in orders:
                yield (orders[delivery], file, line), outcome, reason or None

"""Compare one key's published rows with those that its records call for."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from operator import add

from tieout.declaration.feed import Feed
from tieout.recount.derive import Deriver, Judged, md5
from tieout.recount.piles import Entry
from tieout.recount.records import Key
from tieout.recount.result import Figure, Recount
from tieout.recount.stored import KEY_SEPARATOR, VERSION_COLUMNS
from tieout.recount.times import OPEN_END
from tieout.recount.values import Value
from tieout.text import exact

Row = tuple[tuple[Value, ...], tuple[Value, ...]]
"""The declared values and, in a dimension, the columns of the version."""


def key_text(key: Iterable[Value]) -> str:
    return ", ".join("(blank)" if part is None else part for part in key)


def total_places(feed: Feed) -> list[int]:
    names = [column.name for column in feed.columns]
    return [names.index(name) for name in feed.totals]


def amount_text(amount: Decimal, name: str, feed: Feed) -> str:
    return exact(amount, (feed.column(name).digits or (0, 0))[1])


class RowCheck:
    def __init__(
        self,
        feed: Feed,
        orders: dict[str, int],
        deriver: Deriver,
        last_lot: str | None,
        result: Recount,
    ) -> None:
        self._feed, self._deriver, self._last_lot, self._result = feed, deriver, last_lot, result
        self._orders = orders
        self._is_history = feed.publish == "history"
        self._names = [column.name for column in feed.columns]
        if self._is_history:
            self._names += [*VERSION_COLUMNS, f"{feed.name}_key"]
        self._totals = list(enumerate(total_places(feed), start=1))
        zeros = [Decimal(0)] * (1 + len(feed.totals))
        self._agreed, self._expected, self._found = zeros, zeros.copy(), zeros.copy()
        """Rows and totals of the keys that agree, and each side's of the others."""
        self._by_version = 0

    def check(self, key: Key, judged: list[Judged], published: Sequence[Entry]) -> None:
        expected = self._rows(key, judged) if judged else []
        if len(published) > 1:
            published = sorted(published, key=lambda row: [text or "" for text in row[3][1:]])
        found = [(values, version) for _, values, _, version in published]
        if expected != found:
            self._add(self._expected, expected)
            self._add(self._found, found)
            self._explain(key, expected, found)
            return
        self._add(self._agreed, found)
        sent = {entry.record.place: entry.record.values for entry in judged}
        # Equal rows of a fact come from a line each.
        take = sent.get if self._is_history else sent.pop
        for _, values, (delivery, file, line), _ in published:
            if take((self._orders.get(delivery, -1), file, line), None) != values:
                where = f"{file} line {line}"
                subject = self._result.relation, key_text(key)
                self._result.compare(*subject, "origin", "a line with these values", where)

    def finish(self) -> None:
        result, feed = self._result, self._feed
        result.keys_checked_by_version = self._by_version if self._is_history else None
        sides = [list(map(add, self._agreed, side)) for side in (self._expected, self._found)]
        result.rows = Figure(*(str(side[0]) for side in sides))
        for at, name in enumerate(feed.totals, start=1):
            sums = (amount_text(side[at], name, feed) for side in sides)
            result.totals[name] = Figure(*sums)
        for name, figure in {"rows": result.rows, **result.totals}.items():
            result.compare(result.relation, "(all rows)", name, figure.expected, figure.found)

    def _rows(self, key: Key, judged: list[Judged]) -> list[Row]:
        if not self._is_history:
            if not self._feed.key:
                facts = map(self._deriver.fact, self._deriver.occurrences(judged))
                return [(values, ()) for values in facts if values is not None]
            values = self._deriver.fact(judged)
            return [] if values is None else [(values, ())]
        is_sampled = (
            self._last_lot is None
            or md5(KEY_SEPARATOR.join(part or "" for part in key)) <= self._last_lot
        )
        self._by_version += is_sampled
        rows: list[Row] = []
        for number, version in enumerate(self._deriver.versions(judged), start=1):
            is_current = version.end == OPEN_END
            if is_current or is_sampled:
                span = (str(number), version.start, version.end, str(is_current).lower())
                rows.append((version.values, (*span, self._deriver.surrogate(key, version.start))))
        return rows

    def _add(self, sums: list[Decimal], rows: list[Row]) -> None:
        for values, version in rows:
            if not version or version[3] == "true":
                sums[0] += 1
                for at, place in self._totals:
                    if value := values[place]:
                        sums[at] += Decimal(value)

    def _explain(self, key: Key, expected: list[Row], found: list[Row]) -> None:
        result, subject = self._result, key_text(key)
        if len(expected) != len(found):
            what = "versions" if self._is_history else "rows"
            result.compare(result.relation, subject, what, len(expected), len(found))
            return
        for (values, version), (other_values, other_version) in zip(expected, found, strict=True):
            label = f"{subject}, version {version[0]}" if version else subject
            for cell in zip(
                self._names, values + version, other_values + other_version, strict=True
            ):
                result.compare(result.relation, label, *cell)

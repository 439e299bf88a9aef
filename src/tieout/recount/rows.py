"""Compare one key's published rows with those that its records call for."""

from collections.abc import Callable, Iterable, Sequence

from tieout.declaration.feed import Feed
from tieout.recount.derive import Deriver, Judged, md5
from tieout.recount.money import Money, side_by_side
from tieout.recount.piles import Entry
from tieout.recount.records import Key
from tieout.recount.result import Figure, Recount
from tieout.recount.stored import KEY_SEPARATOR, VERSION_COLUMNS
from tieout.recount.times import OPEN_END
from tieout.recount.values import Value

Row = tuple[tuple[Value, ...], tuple[Value, ...]]
"""The declared values and, in a dimension, the columns of the version."""


def key_text(key: Iterable[Value]) -> str:
    return ", ".join("(blank)" if part is None else part for part in key)


class RowCheck:
    def __init__(
        self,
        feed: Feed,
        orders: dict[str, int],
        deriver: Deriver,
        last_lot: str | None,
        result: Recount,
        is_wanted: Callable[[tuple[Value, ...]], bool] | None = None,
    ) -> None:
        """`is_wanted` picks the rows to expect, by their values."""
        self._feed, self._deriver, self._last_lot, self._result = feed, deriver, last_lot, result
        self._orders, self._is_wanted = orders, is_wanted
        self._is_history = feed.publish == "history"
        self._names = [column.name for column in feed.columns]
        if self._is_history:
            self._names += [*VERSION_COLUMNS, f"{feed.name}_key"]
        self._agreed, self._expected, self._found = Money(feed), Money(feed), Money(feed)
        self._by_version = 0

    def check(self, key: Key, judged: list[Judged], published: Sequence[Entry]) -> None:
        expected = self._rows(key, judged) if judged else []
        if self._is_wanted:
            expected = [row for row in expected if self._is_wanted(row[0])]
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
        for side in (self._expected, self._found):
            side.add_all(self._agreed)
        result.rows = Figure(str(self._expected.rows), str(self._found.rows))
        amounts = side_by_side(feed, self._expected.amounts(), self._found.amounts())
        result.totals = {name: Figure(*sides) for name, sides in amounts.items()}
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

    def _add(self, money: Money, rows: list[Row]) -> None:
        for values, version in rows:
            if not version or version[3] == "true":
                money.add(values)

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

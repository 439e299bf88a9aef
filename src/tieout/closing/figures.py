"""The figures that a close signs, read back from the files that it stores. Amounts are decimal text."""

from dataclasses import dataclass
from typing import Any

from tieout.closes.period import Period
from tieout.closing.book import Book
from tieout.closing.position import Position
from tieout.declaration.measures import by_measure, currency_of
from tieout.sql import Row, among, parquet, quoted

GROUPS_KEPT = 50
"""A column of names has as many groups as keys. The signed rows hold them all."""
OWN_GROUPS_KEPT = 1000
"""Of a column that was asked for."""
REJECTS_KEPT = 10
"""Of each reason. The close's `others` file holds them all."""


@dataclass(frozen=True)
class Figures:
    book: Book
    period: Period
    position: Position
    as_sent: str | None
    """A relation of the corrected records as they came, if there are any."""

    def signed(self) -> Row:
        return self._whole(parquet(self.position.signed))

    def groups(self, column: str) -> list[Row]:
        """Each entry has a `value`, unless it stands for several `groups`."""
        feed, signed = self.book.feed, parquet(self.position.signed)
        size = f"abs(sum({quoted(feed.totals[0])}))" if feed.totals else "count(*)"
        kept = GROUPS_KEPT if column in self.book.groups else OWN_GROUPS_KEPT
        value = f"{quoted(column)}::varchar"
        self.book.warehouse.execute(f"""
            create or replace temp table _places as
            select _value, least(row_number() over (order by max(_size) desc, _value), {kept + 1}) as _place
            from (
                select {value} as _value, {size} as _size from {signed} group by _value, {currency_of(feed)}
            )
            group by _value
        """)
        entries = self.book.warehouse.rows(
            "select if(count(*) = 1, min(_value), null) as value, count(*) as groups "
            "from _places group by _place order by _place"
        )
        sums = self._sums(f"{signed} join _places on {value} is not distinct from _value", "_place")
        return [entry | _counted(sums[place]) for place, entry in enumerate(entries, start=1)]

    def left_out(self) -> dict[str, Row]:
        others, holds = parquet(self.position.others), self.period.holds("_day")
        conditions = {
            "rejected": f"_state = 'rejected' and {holds}",
            "excluded": f"_state = 'excluded' and {holds}",
            "undated": "_state <> 'deleted' and _day is null",
        }
        return {name: self._whole(f"{others} where {where}") for name, where in conditions.items()}

    def rejects(self) -> list[Row]:
        """The period's, by their first reason."""
        reason, holds = "split_part(_reasons, ',', 1)", self.period.holds("_day")
        source = f"{parquet(self.position.others)} where _state = 'rejected' and {holds}"
        first = self.book.warehouse.rows(f"""
            select {reason} as reason, _file_name as file_name, _line as line from {source}
            qualify row_number() over (partition by {reason} order by _file_name, _line) <= {REJECTS_KEPT}
            order by _file_name, _line
        """)
        places: dict[str, list[Row]] = {}
        for row in first:
            places.setdefault(row.pop("reason"), []).append(row)
        return [
            {"reason": name, **_counted(sums), "records": places[name]}
            for name, sums in sorted(self._sums(source, reason).items())
        ]

    def corrected(self) -> Row:
        """What corrections add to the signed, rejected and excluded amounts. Empty if none bears on them."""
        if not self.as_sent:
            return {}
        book, holds, feed = self.book, self.period.holds, self.book.feed
        [found] = book.warehouse.rows(
            f"select list(distinct _delivery_id) as ids, list(distinct _line) as lines from {self.as_sent}"
        )
        ids, lines = among(found["ids"]), ", ".join(map(str, found["lines"] or [0]))
        pairs = f"""
            from {book.deciding(f"_delivery_id in {ids} and _line in ({lines})")} as now
            inner join {self.as_sent} as sent using (_delivery_id, _file_name, _line)
            where now._state <> 'deleted' and ({holds("now._day")} or {holds("sent._day")})
        """
        sides = []
        for side, sign in (("now", ""), ("sent", "-")):
            cells = [
                f"if({holds(f'{side}._day')}, {sign}{side}.{total}, null) as {total}"
                for total in map(quoted, feed.totals)
            ]
            cells += [currency_of(feed, f"{side}.")] if feed.currency_column else []
            sides.append(f"select {', '.join(['_line', *cells])} {pairs}")
        both = self._whole(f"({' union all '.join(sides)})")
        return {"rows": both["rows"] // 2, "totals": both["totals"]} if both["rows"] else {}

    def _whole(self, source: str) -> Row:
        return self._sums(source, "0").get(0) or self._folded([])

    def _sums(self, source: str, by: str) -> dict[Any, Row]:
        feed = self.book.feed
        parts: dict[Any, list[Row]] = {}
        totals = list(map(quoted, feed.totals))
        blanks = " or ".join([*(f"{total} is null" for total in totals), "false"])
        for row in self.book.warehouse.rows(f"""
            select
                {"".join(f"sum({total}) as {total}, " for total in totals)}
                {by} as _part, {currency_of(feed)} as _currency,
                count(*) as _rows, count(*) filter ({blanks}) as _blanks
            from {source}
            group by _part, _currency
        """):
            parts.setdefault(row["_part"], []).append(row)
        return {part: self._folded(rows) for part, rows in parts.items()}

    def _folded(self, rows: list[Row]) -> Row:
        return {
            "unknown_amounts": sum(row["_blanks"] for row in rows),
            "rows": sum(row["_rows"] for row in rows),
            "totals": by_measure(self.book.feed, rows),
        }


def _counted(sums: Row) -> Row:
    return {"rows": sums["rows"], "totals": sums["totals"]}

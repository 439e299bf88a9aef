"""The figures that a close signs, read back from the files that it stores. Amounts are decimal text."""

import re
from dataclasses import dataclass
from decimal import Decimal, localcontext

from tieout.closes.period import Period
from tieout.closes.record import Row
from tieout.closing.book import Book
from tieout.closing.position import Position
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.health.state import places
from tieout.sql import parquet, quoted
from tieout.text import exact

GROUPS_KEPT = 50
"""A column of names has as many groups as keys. The signed rows hold them all."""


def expectations(feed: Feed, texts: list[str]) -> dict[str, Decimal]:
    expected: dict[str, Decimal] = {}
    for text in texts:
        total, _, amount = text.partition("=")
        if total not in feed.totals:
            raise TieoutError(
                f"--expect {text}: {feed.name} has no total named {total}. "
                f"It has: {', '.join(feed.totals) or 'none'}."
            )
        if total in expected or not re.fullmatch(r"-?[0-9]{1,38}(\.[0-9]{1,38})?", amount):
            raise TieoutError(
                f"--expect {text}: give each total once, in plain digits, as in {total}=1005.00"
            )
        expected[total] = Decimal(amount)
    return expected


@dataclass(frozen=True)
class Figures:
    book: Book
    period: Period
    position: Position
    as_sent: str | None
    """A relation of the corrected records as they came, if there are any."""

    def signed(self) -> Row:
        return self._sums(parquet(self.position.signed))[0]

    def groups(self, column: str) -> list[Row]:
        """Each entry has a `value`, unless it stands for several `groups`."""
        totals = [quoted(total) for total in self.book.feed.totals]
        size = f"abs(sum({totals[0]}))" if totals else "count(*)"
        ranked = f"""(
            select
                {quoted(column)} as _value, count(*) as _rows,
                {"".join(f"sum({total}) as {total}, " for total in totals)}
                least(row_number() over (order by {size} desc, _value), {GROUPS_KEPT + 1}) as _place
            from {parquet(self.position.signed)}
            group by _value
        ) group by _place order by _place"""
        extra = "if(count(*) = 1, min(_value), null) as value, count(*) as groups, "
        return self._sums(ranked, extra, rows="sum(_rows)")

    def left_out(self) -> dict[str, Row]:
        others, holds = parquet(self.position.others), self.period.holds("_day")
        blanks = " or ".join([*(f"{quoted(t)} is null" for t in self.book.feed.totals), "false"])
        conditions = {
            "rejected": f"_state = 'rejected' and {holds}",
            "excluded": f"_state = 'excluded' and {holds}",
            "undated": "_state <> 'deleted' and _day is null",
        }
        extra = f"count(*) filter ({blanks}) as unknown_amounts, "
        return {
            name: self._sums(f"{others} where {condition}", extra)[0]
            for name, condition in conditions.items()
        }

    def corrected(self) -> Row:
        """What corrections add to the signed, rejected and excluded amounts. Empty if none bears on them."""
        if not self.as_sent:
            return {}
        holds, totals = self.period.holds, list(map(quoted, self.book.feed.totals))
        moves = "".join(
            f", if({holds('now._day')}, coalesce(now.{total}, 0), 0)"
            f" - if({holds('sent._day')}, coalesce(sent.{total}, 0), 0) as {total}"
            for total in totals
        )
        deciding = self.book.deciding(", ".join(["_delivery_id, _file_name, _line, _day", *totals]))
        [found] = self._sums(f"""(
            select _line {moves}
            from ({deciding}) as now
            inner join {self.as_sent} as sent using (_delivery_id, _file_name, _line)
            where now._state <> 'deleted' and ({holds("now._day")} or {holds("sent._day")})
        )""")
        return found if found["rows"] else {}

    def _sums(self, source: str, extra: str = "", rows: str = "count(*)") -> list[Row]:
        feed = self.book.feed
        sums = ", ".join(f"coalesce(sum({quoted(total)}), 0)::varchar" for total in feed.totals)
        found = self.book.warehouse.rows(
            f"select {extra} {rows} as rows, [{sums}] as totals from {source}"
        )
        for row in found:
            amounts = zip(feed.totals, row["totals"], strict=True)
            row["totals"] = {name: exact(amount, places(feed, name)) for name, amount in amounts}
        return found


def tie(feed: Feed, total: str, expected: Decimal, parts: dict[str, Row]) -> dict[str, str]:
    """The outside figure, less what was signed, rejected and excluded, must leave nothing."""
    amounts = {
        name: Decimal(parts[name]["totals"][total]) for name in ("signed", "rejected", "excluded")
    }
    with localcontext(prec=80):
        amounts |= {"expected": expected, "difference": expected - sum(amounts.values())}
    return {name: exact(amount, places(feed, total)) for name, amount in amounts.items()}

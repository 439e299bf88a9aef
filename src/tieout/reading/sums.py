"""The sums of some records' totals, each currency apart."""

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Feed
from tieout.declaration.measures import in_order, measure, total_of
from tieout.reading.cells import SETTLED
from tieout.reading.problems import Unreadable
from tieout.reading.records import one_array
from tieout.reading.totals import Sums, as_total, units_of

MOST_CURRENCIES = 500


class Amounts:
    """Of a table of cleaned cells."""

    def __init__(self, table: pa.Table, feed: Feed) -> None:
        self._feed = feed
        self.units = {n: units_of(one_array(table[n]), feed.column(n), feed) for n in feed.totals}
        name = feed.currency_column
        self.currencies = currencies_in(one_array(table[name]), feed) if name else None

    def sums(self, start: int = 0, end: int | None = None) -> dict[str, Sums]:
        """By measure, for some of its rows."""
        units = {name: amounts[start:end] for name, amounts in self.units.items()}
        if self.currencies is None:
            return {name: Sums.of(amounts) for name, amounts in units.items()}
        sums: dict[str, Sums] = {}
        cells = self.currencies[start:end]
        check_currencies(len(codes := pc.unique(cells).to_pylist()), self._feed)
        for code in codes:
            is_own = cells.is_null() if code is None else pc.equal(cells, code)
            for total, amounts in units.items():
                if (own := amounts.filter(is_own)).null_count < len(own):
                    name = measure(self._feed, total, code)
                    sums[name] = sums.get(name, Sums()) + Sums.of(own)
        return sums


def currencies_in(cells: pa.Array, feed: Feed) -> pa.Array:
    """As they will be stored: folded, and blank if they are invalid."""
    fold = feed.column(feed.currency_column or "").fold
    cells = pc.if_else(pc.ends_with(cells, SETTLED), None, cells)
    return {"upper": pc.utf8_upper, "lower": pc.utf8_lower}[fold](cells) if fold else cells


def check_currencies(count: int, feed: Feed) -> None:
    if count > MOST_CURRENCIES:
        raise Unreadable(
            f"Its {feed.currency_column} has more than {MOST_CURRENCIES} different values, so it "
            "names no currency. Set `currency` to the column that does."
        )


def as_totals(units: dict[str, int], feed: Feed) -> dict[str, str]:
    """By measure. A feed without a currency has every total, even if no record does."""
    names = in_order(feed, units) if feed.currency_column else feed.totals
    return {name: as_total(units.get(name, 0), feed.column(total_of(name))) for name in names}

"""Rows and their totals, by measure."""

from collections import defaultdict
from decimal import Decimal
from itertools import chain

from tieout.declaration.feed import Feed
from tieout.declaration.measures import in_order, measure, places
from tieout.recount.values import INVALID, Value
from tieout.text import exact


class Money:
    """Adds up rows of values, each currency apart."""

    def __init__(self, feed: Feed) -> None:
        names = [column.name for column in feed.columns]
        self._feed, self._places = feed, [(name, names.index(name)) for name in feed.totals]
        self._currency = names.index(feed.currency_column) if feed.currency_column else None
        self.rows = 0
        self._sums: dict[tuple[str, Value], Decimal] = defaultdict(Decimal)

    def add(self, values: tuple[Value, ...]) -> None:
        self.rows += 1
        currency = None if self._currency is None else values[self._currency]
        if currency and currency[0] == INVALID:
            currency = None
        for total, place in self._places:
            if (value := values[place]) and value[0] != INVALID:
                self._sums[total, currency] += Decimal(value)

    def add_all(self, other: "Money") -> None:
        self.rows += other.rows
        for name, amount in other._sums.items():
            self._sums[name] += amount

    def amounts(self) -> dict[str, Decimal]:
        """By measure."""
        amounts: dict[str, Decimal] = defaultdict(Decimal)
        for (total, currency), amount in self._sums.items():
            amounts[measure(self._feed, total, currency)] += amount
        return amounts


def side_by_side(feed: Feed, *sides: dict[str, Decimal]) -> dict[str, list[str]]:
    """Each measure of any side, with every side's amount as text."""
    names = in_order(feed, chain(*sides)) if feed.currency_column else feed.totals
    return {
        name: [exact(side.get(name, Decimal(0)), places(feed, name)) for side in sides]
        for name in names
    }

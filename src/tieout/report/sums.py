"""Rows and money, which can be added without ever adding two currencies."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal, localcontext
from typing import Any

from tieout.declaration.feed import Feed
from tieout.declaration.measures import measure, places, total_of
from tieout.sql import Row
from tieout.text import exact


@dataclass(frozen=True)
class Sum:
    rows: int = 0
    amounts: dict[str, str] = field(default_factory=dict)
    """Decimal text by measure. One of which no amount is known is left out."""

    @classmethod
    def of(cls, feed: Feed, rows: int, amounts: Mapping[str, Any]) -> "Sum":
        """Totals that the feed no longer has are dropped."""
        known = (
            (name, amount)
            for name, amount in sorted(amounts.items())
            if amount is not None and total_of(name) in feed.totals
        )
        return cls(rows, {name: exact(amount, places(feed, name)) for name, amount in known})

    @classmethod
    def of_rows(cls, feed: Feed, rows: Iterable[Row]) -> "Sum":
        """From the files in sql/. A row without `_rows` is one record."""
        return added(
            cls.of(
                feed,
                int(row.get("_rows", 1)),
                {
                    measure(feed, total, row["_currency"]): row[f"_total_{number}"]
                    for number, total in enumerate(feed.totals, start=1)
                },
            )
            for row in rows
        )

    def __add__(self, other: "Sum") -> "Sum":
        return added([self, other])

    def __neg__(self) -> "Sum":
        with localcontext(prec=80):
            amounts = {name: f"{-Decimal(amount):f}" for name, amount in self.amounts.items()}
        return Sum(-self.rows, amounts)

    def __sub__(self, other: "Sum") -> "Sum":
        return self + -other

    def __bool__(self) -> bool:
        return bool(self.rows or any(map(Decimal, self.amounts.values())))


@dataclass(frozen=True)
class Step:
    """A line of a statement. A figure is the sum of the figure and the changes above it."""

    label: str
    sum: Sum
    is_figure: bool = False


def added(sums: Iterable[Sum]) -> Sum:
    rows, amounts = 0, dict[str, Decimal]()
    with localcontext(prec=80):
        for one in sums:
            rows += one.rows
            for name, amount in one.amounts.items():
                amounts[name] = amounts.get(name, 0) + Decimal(amount)
    return Sum(rows, {name: f"{amount:f}" for name, amount in sorted(amounts.items())})


def grouped(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups

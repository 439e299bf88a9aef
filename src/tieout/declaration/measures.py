"""A measure is one total in one currency: `amt USD`, or just `amt` in a feed without `currency`.

Whatever holds sums is keyed by measure, so that nothing adds two currencies.
"""

import re
from collections.abc import Iterable, Mapping
from decimal import MAX_PREC, Decimal, localcontext

from tieout.declaration.feed import Feed
from tieout.sql import Row, quoted
from tieout.text import exact

NO_CURRENCY = "(no currency)"


def measure(feed: Feed, total: str, currency: str | None) -> str:
    return f"{total} {currency or NO_CURRENCY}" if currency or feed.currency_column else total


def total_of(name: str) -> str:
    return name.partition(" ")[0]


def currency_in(name: str) -> str | None:
    currency = name.partition(" ")[2]
    return None if currency in ("", NO_CURRENCY) else currency


def places(feed: Feed, name: str) -> int:
    return feed.column(total_of(name)).scale


def in_order(feed: Feed, names: Iterable[str]) -> list[str]:
    """Those that are of the feed's totals: as these are declared, and then by currency."""
    known = {name for name in names if total_of(name) in feed.totals}
    return sorted(known, key=lambda name: (feed.totals.index(total_of(name)), name))


def kept_apart(feed: Feed, totals: Mapping[str, str]) -> dict[str, str]:
    """Without the sums from before `currency` was declared, which may add several."""
    return {n: amount for n, amount in totals.items() if " " in n or not feed.currency_column}


def money_columns(feed: Feed) -> list[str]:
    """The totals and their currency."""
    return [*feed.totals, *filter(None, [feed.currency_column])]


def currency_of(feed: Feed, prefix: str = "") -> str:
    """SQL to group by, which every engine reads."""
    name = feed.currency_column
    return prefix + quoted(name) if name else "cast(null as varchar)"


def claimed_by(feed: Feed, group: str) -> str | None:
    """What a group of a trailer or sidecar states: a total, or as `amt_USD` one of its measures."""
    if group in feed.totals:
        return group
    total, _, code = group.rpartition("_")
    is_named = feed.currency_column and total in feed.totals and re.fullmatch("[A-Za-z]{3}", code)
    return measure(feed, total, code) if is_named else None


def per_currency(finding: Row, amounts: Mapping[str | None, Decimal | None]) -> list[Row]:
    """Rows of ops._findings. The first counts the records of all."""
    return [
        finding | {"currency": currency, "amount": amount} | ({"records": None} if place else {})
        for place, (currency, amount) in enumerate(amounts.items())
    ] or [finding]


def by_measure(feed: Feed, rows: Iterable[Row]) -> dict[str, str]:
    """Add up rows that each have a `_currency`, and an amount or None under each total's name."""
    sums = {} if feed.currency_column else dict.fromkeys(feed.totals, Decimal(0))
    with localcontext(prec=MAX_PREC):
        for row in rows:
            for total in (total for total in feed.totals if row[total] is not None):
                name = measure(feed, total, row["_currency"])
                sums[name] = sums.get(name, Decimal(0)) + Decimal(row[total])
    return {name: exact(sums[name], places(feed, name)) for name in in_order(feed, sums)}

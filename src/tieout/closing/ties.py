"""Outside figures, and how a period's amounts reach them."""

import re
from decimal import Decimal, localcontext

from tieout.declaration.feed import Feed
from tieout.declaration.measures import in_order, measure, places, total_of
from tieout.errors import TieoutError
from tieout.sql import Row
from tieout.text import exact

_COUNTED = ("signed", "rejected", "excluded")


def expectations(feed: Feed, texts: list[str]) -> dict[str, Decimal]:
    """By measure, or by total where no currency is named."""
    expected: dict[str, Decimal] = {}
    for text in texts:
        name, _, amount = text.rpartition("=") if "=" in text else (text, "", "")
        total, *currency = re.split("[: ]", name, maxsplit=1)
        if total not in feed.totals:
            raise TieoutError(
                f"--expect {text}: {feed.name} has no total named {total}. "
                f"It has: {', '.join(feed.totals) or 'none'}."
            )
        if currency and not feed.currency_column:
            raise TieoutError(f"--expect {text}: {feed.name} declares no `currency`. Leave it out.")
        name = measure(feed, total, currency[0]) if currency else total
        if re.fullmatch(r"-?[0-9]{1,3}(,[0-9]{3})+\.[0-9]+", amount):  # As it is printed.
            amount = amount.replace(",", "")
        if name in expected or not re.fullmatch(r"-?[0-9]{1,38}(\.[0-9]{1,38})?", amount):
            raise TieoutError(
                f"--expect {text}: give each total once, in plain digits, as in {total}=1005.00"
            )
        expected[name] = Decimal(amount)
    return expected


def ties(feed: Feed, expected: dict[str, Decimal], parts: dict[str, Row]) -> dict[str, Row]:
    """Each outside figure, less what was signed, rejected and excluded, must leave nothing."""
    present = in_order(feed, (name for part in _COUNTED for name in parts[part]["totals"]))
    found: dict[str, Row] = {}
    for asked, figure in expected.items():
        name, *rivals = [n for n in present if asked in (n, total_of(n))] or [asked]
        if rivals or name in found:
            raise TieoutError(
                f"--expect {asked}: the period has {', '.join([name, *rivals])}. Give each "
                f"currency once, as in {total_of(name)}:USD=1005.00"
            )
        amounts = {part: Decimal(parts[part]["totals"].get(name, 0)) for part in _COUNTED}
        with localcontext(prec=80):
            amounts |= {"expected": figure, "difference": figure - sum(amounts.values())}
        found[name] = {part: exact(amount, places(feed, name)) for part, amount in amounts.items()}
    return found

"""The exact value of a number as a sender writes it."""

import re
from decimal import Decimal
from functools import cache

from tieout.declaration.feed import Column, Feed

LOOKALIKES = "\u00a0\u202f\u2009\u2019\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe63\uff0d"
STANDING_FOR = "   '---------"
_PLAIN = str.maketrans(LOOKALIKES, STANDING_FOR)
_MARKS = {"": False, "+": False, "-": True, "()": True}
_SIGNS = {
    None: _MARKS,
    "CR": _MARKS | {"CR": True, "DR": False},
    "DR": _MARKS | {"CR": False, "DR": True},
}
"""By the feed's `negative`, whether each sign makes an amount negative."""
_LONGEST_CELL = 100
_INTEGER_BITS = {"integer": 32, "bigint": 64}


def read_amount(text: str, column: Column, feed: Feed) -> Decimal | None:
    """The value of a trimmed cell of an integer, bigint or decimal column, if it fits exactly."""
    units = read_units(text, column, feed)
    return None if units is None else from_units(units, column)


def from_units(units: int, column: Column) -> Decimal:
    # Built from text, because arithmetic on a Decimal rounds to the context's precision.
    return Decimal(f"{units}e-{column.scale}")


def read_units(text: str, column: Column, feed: Feed) -> int | None:
    """As `read_amount`, counted in the column's last decimal place: cents, at scale 2."""
    if len(text) > _LONGEST_CELL:
        return None
    found = _grammar(feed.mark, feed.currency_symbol).fullmatch(text.translate(_PLAIN))
    if not found or (found["before"] and found["after"]):
        return None
    sign = "".join(found.group("s1", "s2", "s3", "s4")).upper().removesuffix(".")
    if (is_negative := _SIGNS[feed.negative].get(sign)) is None:
        return None

    fraction = found["fraction"] or ""
    units = int(re.sub(r"\D", "", found["whole"] or "") + fraction)
    shift = column.scale - len(fraction) + int(found["exponent"] or 0)
    units, lost = divmod(units * 10 ** max(shift, 0), 10 ** max(-shift, 0))
    if is_negative:
        units = -units
    return units if not lost and _in_range(units, column) else None


def _in_range(units: int, column: Column) -> bool:
    if digits := column.digits:
        return bool(abs(units) < 10 ** digits[0])
    bound = 1 << (_INTEGER_BITS[column.type] - 1)
    return -bound <= units < bound


@cache
def _grammar(decimal_mark: str, currency_symbol: str | None) -> re.Pattern[str]:
    symbol = re.escape(currency_symbol.translate(_PLAIN)) if currency_symbol else "(?!)"
    mark, other = re.escape(decimal_mark), "," if decimal_mark == "." else r"\."
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>{other}|[' ])\d{{3}}(?:(?P=gap)\d{{3}})*"
    if decimal_mark == ".":
        grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}"
    early, late = "[(+-]?", r"(?:[)+-]|(?i:[cd]r\.?))?"
    return re.compile(
        rf"(?P<s1>{early}) *+(?P<before>{symbol})? *+(?P<s2>{early}) *+"
        rf"(?={mark}?\d)(?P<whole>\d+|{grouped})?(?:{mark}(?P<fraction>\d*))?"
        r"(?:[eE](?P<exponent>[+-]?\d{1,3}))?"
        rf" *+(?P<s3>{late}) *+(?P<after>{symbol})? *+(?P<s4>{late})",
        re.ASCII,
    )

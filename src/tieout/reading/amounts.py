"""The exact value of a number as a sender writes it."""

import re
from decimal import Decimal
from functools import cache

from tieout.declaration.feed import Column, Feed

SPACE = "[ \u00a0\u202f]"
_LONGEST_CELL = 100
_INTEGER_BITS = {"integer": 32, "bigint": 64}


def read_amount(text: str, column: Column, feed: Feed) -> Decimal | None:
    """The value of a trimmed cell of an integer, bigint or decimal column, if it fits exactly."""
    units = read_units(text, column, feed)
    return None if units is None else from_units(units, column)


def from_units(units: int, column: Column) -> Decimal:
    # Built from text, because arithmetic on a Decimal rounds to the context's precision.
    return Decimal(f"{units}e-{scale_of(column)}")


def scale_of(column: Column) -> int:
    return column.digits[1] if column.digits else 0


def read_units(text: str, column: Column, feed: Feed) -> int | None:
    """As `read_amount`, counted in the column's last decimal place: cents, at scale 2."""
    if len(text) > _LONGEST_CELL:
        return None
    found = _grammar(feed.mark, feed.currency_symbol).fullmatch(text.replace("\u2212", "-"))
    if not found:
        return None
    signs = [sign for sign in found.group("bracket", "sign", "late_sign") if sign]
    symbols = [symbol for symbol in found.group("outside", "before", "after") if symbol]
    if len(signs) > 1 or len(symbols) > 1:
        return None

    fraction = found["fraction"] or ""
    units = int(re.sub(r"\D", "", found["whole"] or "") + fraction)
    shift = scale_of(column) - len(fraction) + int(found["exponent"] or 0)
    units, lost = divmod(units * 10 ** max(shift, 0), 10 ** max(-shift, 0))
    if signs and signs != ["+"]:
        units = -units
    return units if not lost and _in_range(units, column) else None


def _in_range(units: int, column: Column) -> bool:
    if digits := column.digits:
        return bool(abs(units) < 10 ** digits[0])
    bound = 1 << (_INTEGER_BITS[column.type] - 1)
    return -bound <= units < bound


@cache
def _grammar(decimal_mark: str, currency_symbol: str | None) -> re.Pattern[str]:
    symbol = re.escape(currency_symbol) if currency_symbol else "(?!)"
    mark = re.escape(decimal_mark)
    if decimal_mark == ".":
        grouped = r"[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}"
    else:
        grouped = rf"[1-9]\d{{0,2}}(?:(?:\.\d{{3}})+|(?:{SPACE}\d{{3}})+)"
    return re.compile(
        rf"(?:(?P<outside>{symbol}{SPACE}?)?(?P<bracket>\())?"
        rf"(?P<sign>[+-])?(?P<before>{symbol}{SPACE}?)?(?P<late_sign>[+-])?"
        rf"(?={mark}?\d)(?P<whole>\d+|{grouped})?(?:{mark}(?P<fraction>\d*))?"
        r"(?:[eE](?P<exponent>[+-]?\d{1,3}))?"
        rf"(?P<after>{SPACE}?{symbol})?(?(bracket)\))",
        re.ASCII,
    )

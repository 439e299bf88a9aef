"""A cell's value, as one text for all of its spellings: the text that the documented hashes use.

Null is None. In a column that is not text, a cell that does not fit is `!` and the cell.
"""

import math
import re
from collections.abc import Callable
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from functools import lru_cache

from tieout.declaration.feed import Column, Feed
from tieout.recount.times import time_reader

Value = str | None
INVALID = "!"
EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)

_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "1"), "true") | dict.fromkeys(
    ("false", "f", "no", "n", "0"), "false"
)
_LIMITS = {"integer": 2**31, "bigint": 2**63}
_GROUPED = {
    ".": re.compile(r"[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3}", re.ASCII),
    ",": re.compile(r"[1-9]\d{0,2}((\.\d{3})+|( \d{3})+)", re.ASCII),
}
_PLAIN_SIGNS = str.maketrans("\u00a0\u202f\u2212", "  -")
_BARE = re.compile(r"(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_DRESSINGS = re.compile(r"[+-]?\$?n|\$[+-]n|[+-]?n\$|\$\(n\)|\(\$?n\)|\(n\$\)")
"""Where the sign and the currency symbol, `$`, may stand around the number, `n`."""


def value_reader(column: Column, feed: Feed) -> Callable[[str], Value]:
    """From a cell as it was sent, untrimmed, to its value."""
    if column.type == "varchar":
        if column.fold:
            return lambda cell: folded(cell.strip(), column.fold) or None
        return lambda cell: cell.strip() or None

    read: Callable[[str], Value]
    if column.type == "boolean":
        read = lambda text: _BOOLEANS.get(text.lower())  # noqa: E731
    elif column.is_numeric:
        read = _number_reader(column, feed)
    else:
        read = time_reader(column, feed)

    @lru_cache(maxsize=4096, typed=True)
    def value_of(cell: str) -> Value:
        text = cell.strip()
        return (read(text) or INVALID + text) if text else None

    return value_of


def is_invalid(value: Value, column: Column) -> bool:
    return value is not None and column.type != "varchar" and value[0] == INVALID


def folded(text: str, fold: str | None) -> str:
    """Letter by letter, so that a text keeps its length and a letter ignores its neighbours."""
    if fold is None:
        return text
    if text.isascii():
        return text.lower() if fold == "lower" else text.upper()
    if fold == "lower":
        return "".join(letter.lower()[0] for letter in text)
    return "".join(
        next(form for form in (letter.upper(), letter.title(), letter) if len(form) == 1)
        for letter in text.replace("ß", "ẞ")
    )


def pieces(*values: Value) -> str:
    return "".join("-" if value is None else f"{len(value)}:{value}" for value in values)


def _number_reader(column: Column, feed: Feed) -> Callable[[str], Value]:
    if column.type == "double":
        return lambda text: _double(_number(text, feed))
    precision, scale = column.digits or (9 if column.type == "integer" else 18, 0)
    limit = _LIMITS.get(column.type, 10 ** (precision - scale))
    step = Decimal(1).scaleb(-scale)
    settled = "(?!)"
    if precision > scale and (feed.mark == "." or not scale):
        settled = rf"[1-9]\d{{0,{precision - scale - 1}}}" + (rf"\.\d{{{scale}}}" if scale else "")
    is_settled = re.compile(settled, re.ASCII).fullmatch

    def read(text: str) -> Value:
        if is_settled(text):
            return text
        number = _number(text, feed)
        if number is None or not -limit <= number < limit or (column.digits and number == -limit):
            return None
        fitted = EXACT.quantize(number, step)
        if fitted != number:
            return None
        digits = f"{fitted if fitted else fitted.copy_abs():f}"
        # A type with no whole digits is written without the zero.
        return digits.replace("0.", ".", 1) if precision == scale else digits

    return read


def _double(number: Decimal | None) -> Value:
    if number is None or math.isinf(number) or (number and not float(number)):
        return None
    return repr(float(number) + 0.0)


def _number(text: str, feed: Feed) -> Decimal | None:
    if len(text) > 100:
        return None
    text = text.translate(_PLAIN_SIGNS)
    if symbol := feed.currency_symbol:
        before, found, after = text.partition(symbol.translate(_PLAIN_SIGNS))
        if found and any(map(str.isdigit, before)):
            text = f"{before.removesuffix(' ')}\0{after}"
        elif found:
            text = f"{before}\0{after.removeprefix(' ')}"
    body = text.lstrip("(+-\0").rstrip(")\0")
    lead, _, tail = text.partition(body) if body else ("", "", "")
    if not _DRESSINGS.fullmatch(f"{lead}n{tail}".replace("\0", "$")):
        return None
    mantissa, e, exponent = body.lower().partition("e")
    whole, mark, fraction = mantissa.partition(feed.mark)
    if _GROUPED[feed.mark].fullmatch(whole):
        whole = re.sub(r"\D", "", whole)
    bare = f"{whole}{mark and '.'}{fraction}{e}{exponent}"
    if "." in whole or not _BARE.fullmatch(bare):
        return None
    return Decimal(f"-{bare}" if "-" in lead or "(" in lead else bare)

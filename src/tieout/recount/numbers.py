"""A number, however it is written."""

import math
import re
import unicodedata
from collections.abc import Callable
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal

from tieout.declaration.feed import Column, Feed

EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)

_LIMITS = {"integer": 2**31, "bigint": 2**63}
_DASHES = [chr(n) for n in range(0x10000) if unicodedata.category(chr(n)) == "Pd"]
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys([*_DASHES, "\u2212"], "-")
    | dict.fromkeys("\u00a0\u2009\u202f", " ")
    | {"\u2019": "'"}
)
_WHOLE = {
    ".": r"[1-9]\d{0,2}(?:(?:,\d{3})+|(?:'\d{3})+|(?: \d{3})+)|[1-9]\d?(?:,\d\d)+,\d{3}|\d*",
    ",": r"[1-9]\d{0,2}(?:(?:\.\d{3})+|(?:'\d{3})+|(?: \d{3})+)|\d*",
}


def number_reader(column: Column, feed: Feed) -> Callable[[str], str | None]:
    """From cleaned text to the digits that the column's type shows, if it fits exactly."""
    parse = number_parser(feed)
    if column.type == "double":
        return lambda text: _double(parse(text))
    precision, scale = column.digits or (9 if column.type == "integer" else 18, 0)
    limit = _LIMITS.get(column.type, 10 ** (precision - scale))
    step = Decimal(1).scaleb(-scale)
    settled = "(?!)"
    if precision > scale and (feed.mark == "." or not scale):
        settled = rf"[1-9]\d{{0,{precision - scale - 1}}}" + (rf"\.\d{{{scale}}}" if scale else "")
    is_settled = re.compile(settled, re.ASCII).fullmatch

    def read(text: str) -> str | None:
        if is_settled(text):
            return text
        number = parse(text)
        if number is None or not -limit <= number < limit or (column.digits and number == -limit):
            return None
        fitted = EXACT.quantize(number, step)
        if fitted != number:
            return None
        digits = f"{fitted if fitted else fitted.copy_abs():f}"
        # A type with no whole digits is written without the zero.
        return digits.replace("0.", ".", 1) if precision == scale else digits

    return read


def _double(number: Decimal | None) -> str | None:
    if number is None or math.isinf(number) or (number and not float(number)):
        return None
    return repr(float(number) + 0.0)


def number_parser(feed: Feed) -> Callable[[str], Decimal | None]:
    symbol = (feed.currency_symbol or "").translate(_PLAIN_SIGNS)
    mark = re.escape(feed.mark)
    around = rf"(?:{re.escape(symbol) or '(?!)'}|[-+() ])*"
    form = re.compile(
        rf"({around})(?={mark}?\d)({_WHOLE[feed.mark]})(?:{mark}(\d*))?([eE][+-]?\d{{1,3}})?"
        rf"({around})((?i:CR|DR))?",
        re.ASCII,
    ).fullmatch
    signs = {"n": "", "+n": "", "n+": "", "-n": "-", "n-": "-", "(n)": "-"}
    if feed.negative:
        signs |= {"nCR": "", "nDR": "", f"n{feed.negative}": "-"}

    def parse(text: str) -> Decimal | None:
        found = form(text.translate(_PLAIN_SIGNS)) if len(text) <= 100 else None
        if not found:
            return None
        before, whole, fraction, exponent, after, suffix = found.groups("")
        if symbol and symbol in before:
            before = before.replace(symbol, "", 1)
        elif symbol:
            after = after.replace(symbol, "", 1)
        sign = signs.get(f"{before}n{after}{suffix.upper()}".replace(" ", ""))
        digits = "".join(filter(str.isdigit, whole))
        return None if sign is None else Decimal(f"{sign}0{digits}.{fraction}{exponent}")

    return parse

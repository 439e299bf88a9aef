"""For a cell that could not be read, the setting that would read it. Each is tried before it is given."""

import re
import unicodedata
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from itertools import product

from tieout.currencies import CURRENCIES
from tieout.declaration.feed import Column, Feed
from tieout.reading.amounts import read_units
from tieout.reading.cells import SETTLED
from tieout.reading.times import zone_names

LIKE_BLANK = re.compile(r"(?i)null|\(null\)|\\N|n[./]?a\.?|none|nil|nan|nat|-+|[–—]|0000-00-00.*")
LIKE_AN_ERROR = re.compile(r"#[A-Z/0]+[!?]?|#+|Err:\d+")
_SHORTENED = re.compile(r"\d([.,]\d+)?[eE]\+\d\d+")  # As `is_shortened` in texts.sql.
_LOCAL_SYMBOLS = ("kr", "kr.", "zł", "Kč", "Ft", "Fr.", "Rs", "Rs.", "R", "Rp", "RM", "lei", "円")
_WIDEST = "decimal(38,18)"

_DATES = (
    (r"\d{4}(\W)\d\d?(\W)\d\d?", ["%Y{0}%m{1}%d"]),
    (r"\d\d?(\W)\d\d?(\W)\d{4}", ["%d{0}%m{1}%Y", "%m{0}%d{1}%Y"]),
    (r"\d\d?(\W)\d\d?(\W)\d\d", ["%d{0}%m{1}%y", "%m{0}%d{1}%y", "%y{0}%m{1}%d"]),
    (r"\d\d?(\W*)[A-Za-z]+(\W*)\d{4}", ["%d{0}%b{1}%Y", "%d{0}%B{1}%Y"]),
    (r"\d\d?(\W*)[A-Za-z]+(\W*)\d\d", ["%d{0}%b{1}%y", "%d{0}%B{1}%y"]),
    (r"[A-Za-z]+(\W+)\d\d?(\W+)\d{4}", ["%b{0}%d{1}%Y", "%B{0}%d{1}%Y"]),
    (r"\d{8}", ["%Y%m%d", "%d%m%Y", "%m%d%Y"]),
)
TIME = re.compile(
    r"(?P<gap>,? |T)(?P<hour>[01]?\d|2[0-3]):[0-5]\d(?P<second>:[0-5]\d(?P<fraction>[.,]\d+)?)?"
    r"(?P<half> ?[AaPp][Mm])?(?P<zone> ?(?:[A-Z]{1,5}|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?))?$"
)
_NUMBERED = {
    5: "excel",
    9: "epoch_s",
    10: "epoch_s",
    12: "epoch_ms",
    13: "epoch_ms",
    16: "epoch_us",
}


def hint_for(fault: str, feed: Feed) -> str | None:
    """`fault` is a reason, a space, and the cell's text or another of the same shape."""
    reason, _, cell = fault.partition(" ")
    if reason == "MALFORMED_ROW":
        return "The record has too many or too few cells or, in JSON, is no object."
    column = next((c for c in feed.columns if reason == f"INVALID_{c.name.upper()}"), None)
    if column is None or not cell:
        return None
    if column.derived:
        return "What its `from` gives is an error, or does not fit its data_type exactly."
    if cell.endswith(SETTLED) or (column.type != "varchar" and LIKE_AN_ERROR.fullmatch(cell)):
        return "A spreadsheet could not work it out. Have it corrected, recalculated and saved."
    if column.name in feed.key and _SHORTENED.fullmatch(cell):
        return "A spreadsheet has shortened it, and its digits are lost. Ask for the original file."
    if column.type == "varchar":
        return None
    if LIKE_BLANK.fullmatch(cell):
        return "If it means blank, list it in `null_values`, which holds for every column."
    if column.type == "boolean":
        return "A boolean is true/false, t/f, yes/no, y/n or 1/0."
    return _number_hint(cell, column, feed) if column.is_numeric else _time_hint(cell, column, feed)


def _number_hint(cell: str, column: Column, feed: Feed) -> str | None:
    wide, words = replace(column, type=_WIDEST), re.findall(r"[^\d\s,'()+\-–−.][^\d\s()+-]*", cell)
    if read_units(cell, wide, feed) is not None:
        return "It needs a data_type with more digits or decimal places."
    symbols = [word for word in words if is_currency(word) and word != feed.currency_symbol]
    if symbols and feed.currency_symbol:
        return f"Its currency is not the feed's, which is {feed.currency_symbol}."
    other = "," if feed.mark == "." else "."
    for mark, symbol, negative in product(
        (feed.mark, other), (feed.currency_symbol, *symbols[:1]), (feed.negative, "CR")
    ):
        changed = replace(feed, decimal_mark=mark, currency_symbol=symbol, negative=negative)
        if read_units(cell, wide, changed) is None:
            continue
        steps = [f'Set `decimal_mark: "{mark}"`.'] * (mark != feed.mark)
        steps += [f'Set `currency_symbol: "{symbol}"`.'] * (symbol != feed.currency_symbol)
        steps += ["Set `negative: CR` or `negative: DR`, whichever marks a negative amount."] * (
            negative != feed.negative
        )
        return " ".join(steps)
    return None


def is_currency(word: str) -> bool:
    has_sign = any(unicodedata.category(char) == "Sc" for char in word)
    return word in CURRENCIES or word in _LOCAL_SYMBOLS or (has_sign and len(word) <= 4)


def _time_hint(cell: str, column: Column, feed: Feed) -> str | None:
    cell, is_settled, _ = cell.partition(SETTLED)
    time = TIME.search(cell)
    day = cell[: time.start()] if time else cell
    if column.type == "date" and time and (is_settled or not column.formats) and day[4:5] == "-":
        return "It has a time of day. To keep that, set `data_type: timestamp`."
    patterns = formats_for(cell)
    zone = (time["zone"] or "").strip() if time else ""
    if zone.isalpha() and zone not in ("Z", "UTC", "GMT", *zone_names(feed.timezone)):
        return f"{zone} is not a name that the feed's `timezone`, {feed.timezone}, uses."
    known = [pattern for pattern in patterns if pattern in column.formats]
    if any("%y" in pattern for pattern in known) and not column.years_from:
        return "Its century is in doubt. Set `years_from` to the first year that it could be."
    is_iso = not column.formats and re.fullmatch(r"\d{4}-\d\d-\d\d", day) and not zone.isalpha()
    if known or not patterns or (is_iso and time and len(time["hour"]) == 2 and not time["half"]):
        return "There is no such day or time." if re.search(r"\d\W\w+\W\d", cell) else None
    if column.formats:
        return f"Add {' or '.join(f'`{p}`' for p in patterns)} to the column's `format`."
    return f"Set the column's `format` to {' or '.join(f'`{p}`' for p in patterns)}."


def formats_for(cell: str) -> list[str]:
    """Each `format` that may read a cell."""
    if (number := re.fullmatch(r"(\d+)(\.\d+)?", cell)) and len(number[1]) in _NUMBERED:
        return [_NUMBERED[len(number[1])]]
    time = TIME.search(cell)
    day = cell[: time.start()] if time else cell
    return [pattern + _time_pattern(time) for pattern in _date_patterns(day)]


@lru_cache(maxsize=4096)
def _date_patterns(day: str) -> list[str]:
    found = []
    for shape, patterns in _DATES:
        if (gaps := re.fullmatch(shape, day)) and "%" not in day:
            found += [pattern.format(*gaps.groups()) for pattern in patterns]
    found = [pattern for pattern in found if _reads(re.sub(r"(?i)(sep)t\b", r"\1", day), pattern)]
    return found[:1] if any("%b" in pattern for pattern in found) else found


def _reads(day: str, pattern: str) -> bool:
    try:
        return datetime.strptime(day, pattern).year >= 1900
    except ValueError:
        return False


def _time_pattern(time: re.Match[str] | None) -> str:
    if not time:
        return ""
    pattern = time["gap"] + ("%I:%M" if time["half"] else "%H:%M")
    pattern += ":%S" if time["second"] else ""
    pattern += f"{time['fraction'][0]}%f" if time["fraction"] else ""
    pattern += re.sub(r"\S+", "%p", time["half"] or "")
    return pattern + re.sub(r"\S+", "%Z", time["zone"] or "")

"""Read a time by one `format`. A result without a zone is on the feed's clocks."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from math import floor
from zoneinfo import ZoneInfo

from tieout.declaration.feed import NUMBERED_TIMES, Column, Feed
from tieout.recount.numbers import EXACT, number_parser

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS, start=1)}
_OFFSET = r"([+-])([01]\d|2[0-3])(?::?([0-5]\d))?"
_ZONE = r"[+-]\d\d(?::?\d\d)?|[A-Za-z][\w/+-]*(?::\d\d)?"
_FIELDS = {
    **dict.fromkeys("dmHIMSUVW", r"\d\d?+"),
    **dict.fromkeys("YG", r"\d{4}"),
    **dict.fromkeys("fn", r"\d++"),
    **dict.fromkeys("zZ", _ZONE),
    **dict.fromkeys("bh", f"(?i:sept|{'|'.join(_MONTH_NUMBERS)})"),
    "B": f"(?i:{'|'.join(_MONTHS)})",
    "a": f"(?i:{'|'.join(name[:3] for name in _DAYS)})",
    "A": f"(?i:{'|'.join(_DAYS)})",
    "y": r"\d\d",
    "g": r"\d{1,3}+",
    "j": r"\d{1,3}+",
    "u": "[1-7]",
    "w": "[0-6]",
    "p": "(?i:[ap]m)",
}
_SHORT_FOR = {"%T": "%H:%M:%S", "%X": "%H:%M:%S", "%x": "%Y-%m-%d", "%c": "%Y-%m-%d %H:%M:%S"}
_WRITTEN_OUT = re.compile(r"[+-]\d\d:?\d\d|\+\d\d|(?<![A-Za-z])(?:Z|UTC|GMT)(?![A-Za-z])")
_MICROSECONDS = {"epoch_s": 10**6, "epoch_ms": 10**3, "epoch_us": 1}

Format = Callable[[str], datetime | None]
"""It may also raise a ValueError or an OverflowError for text that is no time."""


def format_reader(pattern: str, column: Column, feed: Feed) -> Format:
    if pattern in NUMBERED_TIMES:
        return partial(_numbered, pattern, number_parser(feed))
    expression, letters, written_zone = "", [], ""
    spelt_out = re.sub("%.", lambda found: _SHORT_FOR.get(found[0], found[0]), pattern)
    for letter, literal in re.findall(r"%-?([^%])|((?:[^%]|%%)+)", spelt_out):
        if letter:
            expression += f"({_FIELDS.get(letter, '(?!)')})"
            letters.append(letter)
        else:
            expression += r"\s+".join(map(re.escape, re.split(r"\s+", literal.replace("%%", "%"))))
            written_zone = [written_zone, *_WRITTEN_OUT.findall(literal)][-1]
    form, zone = re.compile(expression, re.ASCII).fullmatch, feed.zone

    def read(text: str) -> datetime | None:
        if not (found := form(text)):
            return None
        fields = dict(zip(letters, found.groups(), strict=True))
        clock = _clock(fields, _day(fields, column.years_from))
        name = fields.get("z") or fields.get("Z") or written_zone
        return clock.replace(tzinfo=_zone_named(name, clock, zone)) if name else clock

    return read


def _day(fields: dict[str, str], years_from: int | None) -> datetime:
    if "y" in fields:
        first = years_from or 1969
        year = first + (int(fields["y"]) - first) % 100
        if year > 2049 and not years_from:
            raise ValueError("the century is unknown")
        fields["Y"] = str(year)
    if name := fields.get("b") or fields.get("B") or fields.get("h"):
        fields["m"] = str(_MONTH_NUMBERS[name[:3].lower()])
    if "m" in fields and "d" in fields:
        return datetime(int(fields["Y"]), int(fields["m"]), int(fields["d"]))
    counted = [letter for letter in "YGjUVWuwaA" if letter in fields]
    texts = " ".join(fields[letter] for letter in counted)
    return datetime.strptime(texts, " ".join(f"%{letter}" for letter in counted))


def _clock(fields: dict[str, str], day: datetime) -> datetime:
    hour = int(fields.get("H") or fields.get("I") or 0)
    if "I" in fields and not 1 <= hour <= 12:
        raise ValueError("no such hour")
    if "p" in fields:
        if hour > 12:
            raise ValueError("no such hour")
        hour = hour % 12 + 12 * (fields["p"].lower() == "pm")
    fraction = fields.get("f") or fields.get("g") or fields.get("n") or ""
    minute, second = int(fields.get("M", 0)), int(fields.get("S", 0))
    return datetime(day.year, day.month, day.day, hour, minute, second, microseconds(fraction))


def microseconds(fraction: str) -> int:
    return int(fraction[:6].ljust(6, "0"))


def offset_of(name: str) -> timezone | None:
    """The zone that is the same in every feed: `Z`, `UTC`, `GMT` or an offset."""
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    if found := re.fullmatch(f"(?:UTC|GMT)?{_OFFSET}", name):
        east = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-east if found[1] == "-" else east)
    return None


def _zone_named(name: str, clock: datetime, zone: ZoneInfo) -> tzinfo:
    """An abbreviation has the offset that it has at that time or, failing that, in that year."""
    if offset := offset_of(name):
        return offset
    if name == zone.key:
        # Only in an hour that the clocks skip is the offset before the change the smaller.
        before, after = (zone.utcoffset(clock.replace(fold=n)) or timedelta() for n in (0, 1))
        if before >= after:
            return zone
    for near in (clock, clock.replace(fold=1), *(datetime(clock.year, m, 1) for m in (1, 7))):
        if (zone.tzname(near) or "").upper() == name.upper():
            return timezone(zone.utcoffset(near) or timedelta())
    raise ValueError("the feed's zone has no such name")


def _numbered(unit: str, parse: Callable[[str], Decimal | None], text: str) -> datetime | None:
    if (number := parse(text)) is None:
        return None
    if unit in _MICROSECONDS:
        ticks = floor(EXACT.multiply(number, _MICROSECONDS[unit]))
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks)
    if unit == "excel" and number < 61:
        return None
    start = datetime(1899, 12, 30) if unit == "excel" else datetime(1970, 1, 1)
    ticks = int(EXACT.multiply(number, 86_400_000).to_integral_value(ROUND_HALF_UP))
    return start + timedelta(milliseconds=ticks)

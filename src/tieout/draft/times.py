"""Recognise a column of dates or times, and the settings that read it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from tieout.archive.source_date import utc_now
from tieout.declaration.feed import Column
from tieout.draft.cells import fitting
from tieout.draft.names import has_word
from tieout.labelling.hints import TIME, formats_for
from tieout.reading.times import zone_names

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ].+)?")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_VERSION = re.compile(r"\d\.\d\d?\.\d\d|\d\d\.\d\.\d\d")
_DAYS = "date dt on at datum"
_MOMENTS = f"{_DAYS} time timestamp ts datetime epoch created updated modified"
_ORDERS = ("dmy", "mdy", "ymd")
_ZONES = (
    *("Europe/London", "Europe/Paris", "Europe/Helsinki", "America/New_York", "America/Chicago"),
    *("America/Denver", "America/Los_Angeles", "Asia/Kolkata", "Asia/Shanghai", "Asia/Tokyo"),
    *("Australia/Sydney", "Pacific/Auckland", "Africa/Johannesburg"),
)
_LEAST_SHARE = 0.9
_SAMPLED = 200

Reading = dict[str, str]
"""For each value that is read, the format that reads it."""


@dataclass(frozen=True)
class Times:
    data_type: str
    formats: list[list[str]]
    """Each list reads the column. None are needed for ISO 8601; several mean a question."""
    misfits: list[str]
    lacks_offset: bool
    is_mixed: bool = False
    """Whether no one order reads all that the orders read between them."""
    centuries: list[int] = field(default_factory=list)
    """The likely answers for `years_from`, where that is in doubt."""
    zones: list[str] = field(default_factory=list)
    """Those that use the abbreviations in it."""


def read_times(name: str, values: list[str]) -> Times | None:
    distinct = list(dict.fromkeys(values))
    if all(map(_NUMBER.fullmatch, distinct)):
        return _as_numbers(name, distinct)
    if not any(_ISO.fullmatch(value) or _formats(value) for value in distinct[:_SAMPLED]):
        return None
    clocks = {value: TIME.search(value) for value in distinct}
    named = {zone for clock in clocks.values() if clock and (zone := _abbreviation(clock))}
    zones = [zone for zone in _ZONES if named and named <= set(zone_names(zone))]
    iso = fitting(list(filter(_ISO.fullmatch, distinct)), Column("iso", "timestamp"))
    others = [value for value in distinct if value not in iso and not _NUMBER.fullmatch(value)]
    rivals = _rivals(others, zones[0] if zones else "UTC")
    read = {*iso, *(value for reading in rivals for value in reading)}
    misfits = [value for value in values if value not in read]
    if len(misfits) > (1 - _LEAST_SHARE) * len(values):
        return None

    beside = _rivals(list(iso), "UTC")[:1] if rivals else []
    # %Y would take 26 for the year 26, so patterns with a short year go first.
    lists = [
        sorted({*reading.values(), *(p for r in beside for p in r.values())}, key=_short_first)
        for reading in rivals
    ]
    timed = [clock for value in read if (clock := clocks[value])]
    return Times(
        "timestamp" if timed or any(len(value) > 10 for value in iso) else "date",
        [list(patterns) for patterns in dict.fromkeys(map(tuple, lists))],
        misfits,
        lacks_offset=any(not clock["zone"] for clock in timed),
        is_mixed=all(len(reading) < len(read) - len(iso) for reading in rivals),
        centuries=_centuries(name, rivals),
        zones=zones,
    )


def _as_numbers(name: str, values: list[str]) -> Times | None:
    """Digits are a time only if the column's name says so, and every one is a likely time."""
    is_day = has_word(name, f"{_DAYS} day") and "days" not in name.split("_")
    if is_day and {len(value) for value in values} == {8}:
        if len(fitting(values, Column("day", "date"))) == len(values):
            return Times("date", [], [], lacks_offset=False)
        whole = [reading for reading in _rivals(values, "UTC") if len(reading) == len(values)]
        formats = [sorted(set(reading.values())) for reading in whole]
        return Times("date", formats, [], lacks_offset=False) if formats else None
    found = {tuple(formats_for(value)) for value in values} if has_word(name, _MOMENTS) else set()
    if len(found) != 1 or len(patterns := found.pop()) != 1:
        return None
    is_serial, has_clock = patterns == ("excel",), any("." in value for value in values)
    if is_serial and not is_day:
        return None
    formats = []
    for pattern in [*["epoch_days"] * (is_serial and not has_clock), *patterns]:
        read = fitting(values, Column("time", "timestamp", formats=(pattern,))).values()
        if len(read) == len(values) and 1950 <= min(read).year <= max(read).year <= _year() + 20:
            formats.append([pattern])
    data_type = "date" if is_serial and not has_clock else "timestamp"
    return Times(data_type, formats, [], is_serial and has_clock) if formats else None


def _formats(value: str) -> list[str]:
    return [] if _VERSION.fullmatch(value) else formats_for(value)


def _rivals(values: list[str], zone: str) -> list[Reading]:
    """One for each order of day, month and year, unless another reads all that it reads, and more."""
    by_pattern = defaultdict(list)
    for value in values:
        for pattern in _formats(value):
            by_pattern[pattern].append(value)
    readings: dict[str, Reading] = {order: {} for order in _ORDERS}
    for pattern, own in by_pattern.items():
        read = dict.fromkeys(_read(own, pattern, 1969, zone), pattern)
        order = "".join(re.findall("%([dmy])", pattern.replace("%Y", "%y")))
        is_open = order in _ORDERS and not pattern.startswith("%Y")
        for each in [order] if is_open else _ORDERS:
            readings[each] |= read
    found = readings.values()
    return [r for r in found if r and not any(r.keys() < other.keys() for other in found)]


def _read(
    values: list[str], pattern: str, years_from: int | None, zone: str = "UTC"
) -> dict[str, datetime]:
    column = Column("time", "timestamp", formats=(pattern,), years_from=years_from)
    return fitting(values, column, timezone=zone)


def _centuries(name: str, rivals: list[Reading]) -> list[int]:
    """The default will not do for a birth, or where it would refuse a year."""
    short = {value: p for reading in rivals[:1] for value, p in reading.items() if "%y" in p}
    is_birth = has_word(name, "birth birthday birthdate born dob")
    for pattern in set(short.values()):
        own = [value for value in short if short[value] == pattern]
        if is_birth or len(_read(own, pattern, None)) < len(_read(own, pattern, 1969)):
            return [_year() - 99, 1969, 2000]
    return []


def _abbreviation(clock: re.Match[str]) -> str | None:
    zone = (clock["zone"] or "").strip()
    return zone if zone.isalpha() and zone not in ("Z", "UTC", "GMT") else None


def _short_first(pattern: str) -> tuple[bool, str]:
    return "%y" not in pattern, pattern


def _year() -> int:
    return utc_now().year

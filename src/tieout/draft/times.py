"""Recognise a column of dates or times, and the formats that read it."""

import re
from dataclasses import dataclass

from tieout.declaration.feed import Column
from tieout.draft.cells import fitting
from tieout.draft.names import has_word

_ISO = re.compile(
    r"\d{4}-\d\d-\d\d(?P<clock>[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
    r"(?P<offset> ?(?:Z|UTC|[+-][\d:]+))?)?"
)
_PART = r"(\d{1,4}|[A-Za-z]{3,9})"
_DAY = re.compile(rf"{_PART}([-/. ]){_PART}([-/. ]|, ){_PART}(?!\d)(.*)")
_CLOCK = re.compile(r"(T|,? )\d\d?:\d\d(:\d\d)?(\.\d{1,6})?( ?[AaPp][Mm])?( ?[+-]\d\d:?\d\d)?")
_LEAST_SHARE = 0.9


@dataclass(frozen=True)
class Times:
    data_type: str
    formats: list[list[str]]
    """Each list reads the column. None are needed for ISO 8601; several mean a question."""
    misfits: list[str]
    lacks_offset: bool


def read_times(name: str, values: list[str]) -> Times | None:
    distinct = list(dict.fromkeys(values))
    if has_word(name, "date day dt on") and _are_compact(distinct):
        return Times("date", [], [], lacks_offset=False)
    shaped = [value for value in distinct if _DAY.match(value)]
    if not _is_most(set(shaped), values):
        return None

    stamps = fitting(shaped, Column("iso", "timestamp"))
    iso = {value: found for value in stamps if (found := _ISO.fullmatch(value))}
    others = [value for value in shaped if value not in iso]
    readings = [_patterns(others, order) for order in ("dmy", "mdy", "ymd")]
    best = max(readings, key=len)
    read = {*iso, *(value for reading in readings for value in reading)}
    if not _is_most(read, values):
        return None
    misfits = [value for value in values if value not in read]
    if not best:
        clocks = [found for found in iso.values() if found["clock"]]
        lacks_offset = any(not found["offset"] for found in clocks)
        return Times("timestamp" if clocks else "date", [], misfits, lacks_offset)

    # An order is ruled out only when another reads all that it reads, and more.
    rivals = [r for r in readings if r and not any(r.keys() < o.keys() for o in readings)]
    with_iso = [{**reading, **_patterns(list(iso), "ymd")} for reading in rivals]
    # %Y would take 26 for the year 26, so patterns with a short year go first.
    lists = [sorted(set(r.values()), key=lambda p: ("%y" not in p, p)) for r in with_iso]
    formats = [list(patterns) for patterns in dict.fromkeys(map(tuple, lists))]
    timed = [pattern for pattern in formats[0] if "%M" in pattern]
    lacks_offset = any("%z" not in pattern for pattern in timed)
    return Times("timestamp" if timed else "date", formats, misfits, lacks_offset)


def _is_most(some: set[str], values: list[str]) -> bool:
    return sum(value in some for value in values) >= _LEAST_SHARE * len(values)


def _are_compact(values: list[str]) -> bool:
    return all(map(str.isdigit, values)) and len(fitting(values, Column("day", "date"))) == len(
        values
    )


def _patterns(values: list[str], order: str) -> dict[str, str]:
    """For each value that can be read with its parts in this order, the pattern that does so."""
    patterns = {value: pattern for value in values if (pattern := _pattern(value, order))}
    read: set[str] = set()
    for pattern in set(patterns.values()):
        own = [value for value in patterns if patterns[value] == pattern]
        read.update(fitting(own, Column("time", "timestamp", formats=(pattern,))))
    return {value: pattern for value, pattern in patterns.items() if value in read}


def _pattern(value: str, order: str) -> str | None:
    found = _DAY.fullmatch(value)
    if not found or (clock := _clock_pattern(found[6])) is None:
        return None
    texts = found.group(1, 3, 5)
    if texts[0].isdigit() and len(texts[0]) == 4:
        order = "ymd"
    elif order == "ymd" and not "".join(texts).isdigit():
        return None  # 01-Mar-26 is never written year first.
    parts = dict(zip(order, texts, strict=True))
    if len(parts["y"]) not in (2, 4):
        return None
    if found[2] == "." and len(parts["y"]) == 2 and len("".join(texts)) < 6:
        return None  # 1.2.10 is a version.
    codes = {
        "d": "%d",
        "m": "%m" if parts["m"].isdigit() else "%b" if len(parts["m"]) == 3 else "%B",
        "y": "%Y" if len(parts["y"]) == 4 else "%y",
    }
    first, second, third = (codes[part] for part in order)
    return f"{first}{found[2]}{second}{found[4]}{third}{clock}"


def _clock_pattern(text: str) -> str | None:
    if not (found := _CLOCK.fullmatch(text)):
        return None if text else ""
    gap, seconds, fraction, half, offset = found.groups("")
    pieces = (
        f"{gap}{'%I' if half else '%H'}:%M",
        seconds and ":%S",
        fraction and ".%f",
        re.sub(r"\S+", "%p", half),
        re.sub(r"\S+", "%z", offset),
    )
    return "".join(pieces)

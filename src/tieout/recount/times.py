"""Dates and times. An instant is UTC text such as `2026-03-02 16:30:00`, which sorts as time does."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from tieout.declaration.feed import Column, Feed

OPEN_END = "9999-12-31 00:00:00"

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?=([T ]00:00(:00(\.0+)?)?)?$)|[12]\d{7}$", re.ASCII)
_SIMPLE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d", re.ASCII)
_TIMESTAMP = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d|[12]\d{7}(?! ))"
    r"(?:(?:[T ](?=\d\d:\d\d(?!\d))|T(?=\d{4}(?!:)))(?P<hour>\d\d):?(?P<minute>\d\d)"
    r"(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,6})0*)?)?"
    r"(?P<offset> ?(?:Z|UTC|(?P<sign>[+-])(?P<hours>[01]\d|2[0-3])(?::?(?P<minutes>[0-5]\d))?))?)?",
    re.ASCII | re.IGNORECASE,
)
_DIRECTIVES = {
    "%g": "%f",
    "%n": "%f",
    "%h": "%b",
    "%T": "%H:%M:%S",
    "%X": "%H:%M:%S",
    "%x": "%Y-%m-%d",
    "%c": "%Y-%m-%d %H:%M:%S",
}
"""DuckDB's directives that Python spells otherwise."""


class Stored(str):
    """A time that Parquet held as a time, in ISO 8601. The column's `format` is for text alone."""

    def strip(self, _: str | None = None, /) -> "Stored":
        return self


def written(moment: datetime) -> str:
    text = moment.isoformat(" ")
    return text.rstrip("0") if moment.microsecond else text


@lru_cache(maxsize=4096)
def first_instant(day: str, zone: ZoneInfo) -> str:
    return _instant(datetime.fromisoformat(day), zone) or f"{day} 00:00:00"


@lru_cache(maxsize=4096)
def last_instant(day: str, zone: ZoneInfo) -> str:
    if day == date.max.isoformat():
        return written(datetime.max)
    following = first_instant(str(date.fromisoformat(day) + timedelta(days=1)), zone)
    return written(datetime.fromisoformat(following) - timedelta(microseconds=1))


def time_reader(column: Column, feed: Feed) -> Callable[[str], str | None]:
    zone, is_utc, is_date = feed.zone, feed.timezone == "UTC", column.type == "date"
    patterns = [re.sub(r"%-?(.)", _directive, pattern) for pattern in column.formats]

    def settle(moment: datetime | None, is_whole_day: bool = False) -> str | None:
        if moment is None or not is_date:
            return _instant(moment, zone) if moment else None
        local = moment.astimezone(zone) if moment.tzinfo else moment
        return None if is_whole_day and local.time() != time() else str(local.date())

    def read(text: str) -> str | None:
        try:
            if isinstance(text, Stored):
                return settle(_iso(text), is_whole_day=True)
            if patterns:
                return next(filter(None, (settle(_formatted(text, p)) for p in patterns)), None)
            if is_date:
                found = _DATE.match(text)
                return str(date.fromisoformat(found[0])) if found else None
            if is_utc and _SIMPLE.fullmatch(text) and text[11:13] != "24":
                datetime.fromisoformat(text)
                return text.replace("T", " ")
            return settle(_iso(text))
        except (ValueError, OverflowError):
            return None

    return read


def _directive(found: re.Match[str]) -> str:
    return _DIRECTIVES.get(f"%{found[1]}", f"%{found[1]}")


def _instant(moment: datetime, zone: ZoneInfo) -> str | None:
    """A time that occurs twice is the first. One that the clocks skipped is none, unless midnight."""
    try:
        utc = moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
        is_skipped = not moment.tzinfo and utc.astimezone(zone).replace(tzinfo=None) != moment
    except OverflowError:
        return _beyond_the_calendar(moment, zone)
    return None if is_skipped and moment.time() != time() else written(utc.replace(tzinfo=None))


def _beyond_the_calendar(moment: datetime, zone: ZoneInfo) -> str | None:
    """9999-12-31 23:59:59, the usual "never", falls in the year 10000 west of Greenwich."""
    shift = 400 if moment.year == 1 else -400
    text = _instant(moment.replace(year=moment.year + shift), zone)
    if text is None:
        return None
    year = int(text[:4]) - shift
    return f"{year}{text[4:]}" if year else f"0001{text[4:10]} (BC){text[10:]}"


def _iso(text: str) -> datetime | None:
    found = _TIMESTAMP.fullmatch(text)
    if not found:
        return None
    hour, minute, second = (int(part or 0) for part in found.group("hour", "minute", "second"))
    micro = int((found["fraction"] or "").ljust(6, "0"))
    offset = None
    if found["offset"]:
        east = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
        offset = timezone(-east if found["sign"] == "-" else east)
    day = date.fromisoformat(found["day"])
    if (hour, minute, second, micro) == (24, 0, 0, 0):
        day, hour = day + timedelta(days=1), 0
    return datetime.combine(day, time(hour, minute, second, micro), offset)


def _formatted(text: str, pattern: str) -> datetime | None:
    named: tzinfo | None = None
    if "%Z" in pattern:
        for word in re.findall(r"[A-Za-z][\w/+-]*", text)[::-1]:
            if named := _zone_named(word):
                text = text.replace(word, "UTC")
                break
    if pattern.endswith("%z"):
        text = re.sub(r"(?<=[+-]\d\d)$", "00", text)
    if "%f" in pattern:
        text = re.sub(r"(?<=[.,]\d{6})\d{1,3}", "", text)
    try:
        moment = datetime.strptime(text, pattern)
    except (ValueError, re.error):
        return None
    return moment.replace(tzinfo=named) if named else moment


@lru_cache(maxsize=256)
def _zone_named(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None

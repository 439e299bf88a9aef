"""Dates and times. An instant is UTC text such as `2026-03-02 16:30:00`, which sorts as time does."""

import re
from collections.abc import Callable
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, time, timedelta, timezone, tzinfo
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


def local_time(moment: datetime, zone: tzinfo) -> datetime:
    """What a zone's clocks show at a moment that has its own zone, kept within the years 1 to 9999."""
    try:
        return moment.astimezone(zone).replace(tzinfo=None)
    except OverflowError:
        # The calendar repeats after 400 years.
        shift = 400 if moment.year == MINYEAR else -400
        local = local_time(moment.replace(year=moment.year + shift), zone)
        if MINYEAR <= local.year - shift <= MAXYEAR:
            return local.replace(year=local.year - shift)
        return datetime.min if shift > 0 else datetime.max


def time_reader(column: Column, feed: Feed) -> Callable[[str], str | None]:
    zone, is_utc, is_date = feed.zone, feed.timezone == "UTC", column.type == "date"
    patterns = [re.sub(r"%-?(.)", _directive, pattern) for pattern in column.formats]

    def settle(moment: datetime | None, is_whole_day: bool = False) -> str | None:
        if moment is None or not is_date:
            return _instant(moment, zone) if moment else None
        local = moment
        if moment.tzinfo:
            local = local_time(local_time(moment, UTC).replace(tzinfo=UTC), zone)
        return None if is_whole_day and local.time() != time() else str(local.date())

    def read(text: str) -> str | None:
        try:
            if isinstance(text, Stored):
                return settle(_iso(text, zone), is_whole_day=True)
            if patterns:
                return next(filter(None, (settle(_formatted(text, p)) for p in patterns)), None)
            if is_date:
                found = _DATE.match(text)
                return str(date.fromisoformat(found[0])) if found else None
            if is_utc and _SIMPLE.fullmatch(text) and text[11:13] != "24":
                datetime.fromisoformat(text)
                return text.replace("T", " ")
            return settle(_iso(text, zone))
        except (ValueError, OverflowError):
            return None

    return read


def _directive(found: re.Match[str]) -> str:
    return _DIRECTIVES.get(f"%{found[1]}", f"%{found[1]}")


def _instant(moment: datetime, zone: ZoneInfo) -> str | None:
    """A time that occurs twice is the first. One that the clocks skipped is none, unless midnight."""
    utc = local_time(moment.replace(tzinfo=moment.tzinfo or zone), UTC)
    may_be_skipped = (
        not moment.tzinfo and moment.time() != time() and datetime.min < utc < datetime.max
    )
    if may_be_skipped and local_time(utc.replace(tzinfo=UTC), zone) != moment:
        return None
    return written(utc)


def _iso(text: str, zone: ZoneInfo) -> datetime | None:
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
        if day == date.max:
            # Python has no next day: take this one's last tick, on a clock that is one tick behind.
            east = datetime.max.replace(tzinfo=offset or zone).utcoffset() or timedelta()
            return datetime.max.replace(tzinfo=timezone(east - timedelta.resolution))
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

"""Dates and times. An instant is UTC text such as `2026-03-02 16:30:00`, which sorts as time does."""

import re
from collections.abc import Callable
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache, partial
from zoneinfo import ZoneInfo

from tieout.declaration.feed import Column, Feed
from tieout.recount.formats import Format, format_reader, microseconds, offset_of

Reader = Callable[[str], str | None]
OPEN_END = "9999-12-31 00:00:00"

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?=([T ]00:00(:00(\.0+)?)?)?$)|[12]\d{7}$", re.ASCII)
_SIMPLE = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d", re.ASCII)
_TIMESTAMP = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d|[12]\d{7}(?! ))"
    r"(?:(?:[T ](?=\d\d:\d\d(?!\d))|T(?=\d{4}(?!:)))(?P<hour>\d\d):?(?P<minute>\d\d)"
    r"(?::?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"(?: ?(?P<offset>Z|UTC|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?))?)?",
    re.ASCII | re.IGNORECASE,
)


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


def time_readers(column: Column, feed: Feed) -> tuple[Reader, Reader, list[Reader]]:
    """For a time that was stored as one, for ISO 8601 text, and for each of the column's formats."""
    zone, is_utc, is_date = feed.zone, feed.timezone == "UTC", column.type == "date"

    def settled(parse: Format, is_whole_day: bool = False) -> Reader:
        def read(text: str) -> str | None:
            try:
                moment = parse(text)
                if moment is None or not is_date:
                    return _instant(moment, zone) if moment else None
            except (ValueError, OverflowError):
                return None
            if moment.tzinfo:
                moment = local_time(local_time(moment, UTC).replace(tzinfo=UTC), zone)
            return None if is_whole_day and moment.time() != time() else str(moment.date())

        return read

    in_full = settled(partial(_iso, zone=zone), is_whole_day=True)

    def iso(text: str) -> str | None:
        try:
            if is_date:
                found = _DATE.match(text)
                return str(date.fromisoformat(found[0])) if found else None
            if is_utc and _SIMPLE.fullmatch(text) and text[11:13] != "24":
                datetime.fromisoformat(text)
                return text.replace("T", " ")
        except ValueError:
            return None
        return in_full(text)

    return in_full, iso, [settled(format_reader(p, column, feed)) for p in column.formats]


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
    micro, offset = microseconds(found["fraction"] or ""), offset_of(found["offset"] or "")
    day = date.fromisoformat(found["day"])
    if (hour, minute, second, micro) == (24, 0, 0, 0):
        if day == date.max:
            # Python has no next day: take this one's last tick, on a clock that is one tick behind.
            east = datetime.max.replace(tzinfo=offset or zone).utcoffset() or timedelta()
            return datetime.max.replace(tzinfo=timezone(east - timedelta.resolution))
        day, hour = day + timedelta(days=1), 0
    return datetime.combine(day, time(hour, minute, second, micro), offset)

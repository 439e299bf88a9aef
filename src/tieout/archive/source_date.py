"""The date in a file's name, and the span of time that a delivery stands for. All times are UTC."""

import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

_DATE = r"(?<!\d)(?P<y>(?:19|2\d)\d\d)(?P<dash>-?)(?P<m>\d\d)(?P=dash)(?P<d>\d\d)"
_MARKED_TIME = r"T\d\d[-:.]?\d\d(?:[-:.]?\d\d)?|[ _-]\d\d[-:.]\d\d[-:.]\d\d|\d{6}"
_BARE_TIME = r"[ _-](?!000)\d{6}|\d{4}"
_UTC = r"(?:(?:\.\d+)?(?P<utc>Z))?"
_WITH_MARKED_TIME = re.compile(rf"{_DATE}(?:(?P<time>{_MARKED_TIME}){_UTC})?(?!\d)")
_WITH_ANY_TIME = re.compile(rf"{_DATE}(?:(?P<time>{_MARKED_TIME}|{_BARE_TIME}){_UTC})?(?!\d)")


def date_in_name(name: str, numbered_parts: bool = False) -> str | None:
    """The latest date in a name, as ISO text with its time if it has one.

    Bare digits after the date are a time, unless the feed comes in parts that they may number.
    """
    found = []
    for match in (_WITH_MARKED_TIME if numbered_parts else _WITH_ANY_TIME).finditer(name):
        try:
            day = date(int(match["y"]), int(match["m"]), int(match["d"]))
        except ValueError:
            continue
        found.append(day.isoformat() + _time_of(match))
    return max(found, default=None)


def _time_of(match: re.Match[str]) -> str:
    try:
        clock = time.fromisoformat(re.sub(r"\D", "", match["time"] or ""))
    except ValueError:
        return ""
    return f"T{clock}{match['utc'] or ''}"


def span(
    source_date: str | None, arrived_at: datetime, zone: ZoneInfo
) -> tuple[datetime, datetime]:
    """A delivery's first and last instant. Midnight belongs to the next day."""
    if source_date is None:
        return arrived_at, arrived_at
    local = datetime.fromisoformat(source_date)
    local = local.replace(tzinfo=local.tzinfo or zone)
    if "T" in source_date:
        return _utc(local), _utc(local)
    return _utc(local), _utc(local + timedelta(days=1)) - timedelta(microseconds=1)


def local_day(instant: datetime, zone: ZoneInfo) -> date:
    return instant.replace(tzinfo=UTC).astimezone(zone).date()


def utc_now() -> datetime:
    return _utc(datetime.now(UTC))


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)

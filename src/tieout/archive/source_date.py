"""The span of time that a source date stands for. All times are UTC."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo


def span(
    source_date: str | None, arrived_at: datetime, zone: ZoneInfo
) -> tuple[datetime, datetime]:
    """A delivery's first and last instant. Midnight belongs to the next day."""
    if source_date is None:
        return arrived_at, arrived_at
    if "T" in source_date:
        local = datetime.fromisoformat(source_date)
        instant = _utc(local.replace(tzinfo=local.tzinfo or zone))
        return instant, instant
    year, month, day = [*map(int, source_date.split("-")), 0, 0][:3]
    first = datetime(year, month or 1, day or 1, tzinfo=zone)
    beyond = first + timedelta(days=1 if day else 31 if month else 366)
    return _utc(first), _utc(beyond if day else beyond.replace(day=1)) - timedelta(microseconds=1)


def local_day(instant: datetime, zone: ZoneInfo) -> date:
    return instant.replace(tzinfo=UTC).astimezone(zone).date()


def utc_now() -> datetime:
    return _utc(datetime.now(UTC))


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)

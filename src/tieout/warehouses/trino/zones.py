"""Trino brings its own rules for time zones, and old ones would shift times without a sign."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from tieout.sql import literal
from tieout.warehouses.engine import EngineError
from tieout.warehouses.trino.client import Client

DAYS_COMPARED = 3660


def check_zone(client: Client, zone: ZoneInfo) -> None:
    """Compare its clocks with this machine's, at one instant of each day of the last ten years."""
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    advice = "Upgrade Trino, or set the feed's timezone to a zone with the same clocks."
    try:
        found = client.run(f"""
            select
                instant,
                cast(at_timezone(with_timezone(instant, 'UTC'), {literal(zone.key)}) as timestamp(0)) as clock
            from (
                select date_add('day', -back, timestamp '{tomorrow} 12:00:00') as instant
                from unnest(sequence(0, {DAYS_COMPARED})) as days (back)
            )
            order by instant
        """)
    except EngineError as error:
        raise EngineError(f"Trino cannot tell the time in {zone.key}. {advice} {error}") from error
    for row in found.rows:
        if row["instant"].replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None) != row["clock"]:
            raise EngineError(
                f"Trino's rules for {zone.key} differ from this machine's, first on "
                f"{row['instant'].date()}, so times would be read wrongly. {advice}"
            )

"""When a feed's next delivery becomes overdue."""

from datetime import UTC, datetime

from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed


def next_due(feed: Feed, manifest: Manifest) -> datetime | None:
    """The first time on the schedule that no delivery has answered, in UTC.

    A delivery answers every time up to its end, or the first time after its start if that comes
    within the grace period. Its source date decides, so a late copy of an old file hides nothing.
    """
    if feed.due is None:
        return None
    from croniter import croniter

    answered = [
        min(delivery.end, delivery.arrived_at)
        if delivery.start > delivery.arrived_at
        else delivery.end
        for delivery in manifest.deliveries
        if delivery.status != "duplicate"
    ]
    if not answered:
        return None
    since = max(answered).replace(tzinfo=UTC).astimezone(feed.zone)
    due: datetime = croniter(feed.due.cron, since).get_next(datetime)
    return due.astimezone(UTC).replace(tzinfo=None)


def overdue_at(feed: Feed, manifest: Manifest) -> datetime | None:
    due = next_due(feed, manifest)
    return due + feed.due.grace if due and feed.due else None

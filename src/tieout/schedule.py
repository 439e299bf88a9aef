"""When a feed's next delivery is due. All times are UTC."""

from datetime import UTC, datetime, timedelta

from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed


def next_due(feed: Feed, manifest: Manifest, now: datetime) -> datetime | None:
    """The first time on the schedule that no delivery has answered.

    A delivery answers the times up to its end. It answers the next one too if it arrived for that
    one, as yesterday's data does this morning: nearer to it than to the one before, and after its
    own end or within the grace. A late copy of an old file answers no more.
    """
    if feed.due is None:
        return None
    from croniter import croniter

    cron, grace = feed.due.cron, feed.due.grace

    def scheduled(moment: datetime, backwards: bool = False) -> datetime:
        times = croniter(cron, moment.replace(tzinfo=UTC).astimezone(feed.zone))
        found: datetime = times.get_prev(datetime) if backwards else times.get_next(datetime)
        return found.astimezone(UTC).replace(tzinfo=None)

    came = [
        d for d in manifest.deliveries
        if d.status != "duplicate" and d.start <= d.arrived_at + timedelta(days=1)
    ]  # fmt: skip
    if not came:
        return scheduled(now - grace, backwards=True)
    newest = max(came, key=lambda delivery: delivery.end)
    arrived = min(d.arrived_at for d in came if d.end == newest.end)
    due = scheduled(newest.end)
    halfway = due - (due - scheduled(due, backwards=True)) / 2
    earliest = max(halfway, min(newest.end, due - grace))
    return scheduled(due) if arrived >= earliest else due


def overdue_at(feed: Feed, manifest: Manifest, now: datetime) -> datetime | None:
    due = next_due(feed, manifest, now)
    return due + feed.due.grace if due and feed.due else None

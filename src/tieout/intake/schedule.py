"""When a feed's next delivery is due. All times are UTC."""

from datetime import UTC, datetime, timedelta

from tieout.archive.manifest import Manifest
from tieout.archive.places import Place
from tieout.caches import read_cache, write_cache
from tieout.declaration.feed import Feed


def note_read(notes: Place, feed: Feed, cutoff: datetime) -> None:
    """A table that has nothing new leaves no delivery, so the time of reading it is kept here."""
    write_cache(notes / feed.name / "read_at.json", cutoff.isoformat())


def last_read(notes: Place, feed: Feed) -> datetime | None:
    """None for a feed that has `files` too, since then it is the files that are due."""
    read_at = None if feed.files else read_cache(notes / feed.name / "read_at.json")
    return datetime.fromisoformat(read_at) if read_at else None


def next_due(
    feed: Feed, manifest: Manifest, now: datetime, read_at: datetime | None = None
) -> datetime | None:
    """The first time on the schedule that no delivery has answered.

    A delivery answers the times up to its end. It answers the next one too if it arrived for that
    one, as yesterday's data does this morning: nearer to it than to the one before, and after its
    own end or within the grace. A late copy of an old file answers no more. Reading a table
    counts as a delivery, even if it had nothing new.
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
        (d.end, d.arrived_at) for d in manifest.deliveries
        if d.status != "duplicate" and d.start <= d.arrived_at + timedelta(days=1)
    ]  # fmt: skip
    came += [(read_at, read_at)] if read_at else []
    if not came:
        return scheduled(now - grace, backwards=True)
    newest = max(end for end, _ in came)
    arrived = min(arrival for end, arrival in came if end == newest)
    due = scheduled(newest)
    halfway = due - (due - scheduled(due, backwards=True)) / 2
    earliest = max(halfway, min(newest, due - grace))
    return scheduled(due) if arrived >= earliest else due


def overdue_at(
    feed: Feed, manifest: Manifest, now: datetime, read_at: datetime | None = None
) -> datetime | None:
    due = next_due(feed, manifest, now, read_at)
    return due + feed.due.grace if due and feed.due else None

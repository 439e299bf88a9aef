"""Cut-offs, and where a feed's next window lies. All times are UTC."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from tieout.archive.delivery import reach
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.sql import Row


@dataclass(frozen=True)
class NextWindow:
    feed: str
    start: datetime | None
    """The watermark. None before the first success."""
    end: datetime
    read_from: datetime | None
    """The start, less the look-back."""


def cutoff_of(text: str, now: datetime) -> datetime:
    try:
        given = datetime.fromisoformat(text)
        cutoff = given.astimezone(UTC).replace(tzinfo=None) if given.tzinfo else given
    except (ValueError, OverflowError):
        raise TieoutError(
            f"The cut-off {text!r} is not a time. Write it as 2026-03-02T06:00:00Z."
        ) from None
    if cutoff > now:
        raise TieoutError(
            f"The cut-off {cutoff} UTC is in the future, so rows written until then would be "
            "missed. Give an earlier one, or leave it out."
        )
    return cutoff


def read_from(feed: Feed, start: datetime | None) -> datetime | None:
    """A date stands for its first instant, so a row may get it up to a day later."""
    has_dates = any(feed.column(name).type == "date" for name in feed.updated_at)
    back = feed.look_back + timedelta(days=has_dates)
    return start - back if start and start - datetime.min > back else None


def next_window(feed: Feed, manifest: Manifest, cutoff: datetime) -> NextWindow:
    if not feed.has_windows:
        raise TieoutError(
            f"The feed {feed.name} has no windows: they need `delivers: changes` and `updated_at`. "
            "Extract the whole table."
        )
    ends = [
        # A day's file ends with its last microsecond.
        d.end if d.end == d.start else d.end + timedelta(microseconds=1)
        for d in manifest.ok
        if d.files[0].role == "data"
    ]
    start = reach(manifest.ok) or max(ends, default=None)
    if start and cutoff < start:
        raise TieoutError(f"{feed.name} is loaded up to {start} UTC. Give a later cut-off.")
    return NextWindow(feed.name, start, cutoff, read_from(feed, start))


def window_rows(manifest: Manifest) -> list[Row]:
    """The rows of `ops._windows`."""
    return [
        {
            "delivery_id": delivery.id,
            "kind": window.kind,
            "window_start": window.start,
            "window_end": window.end,
            "read_from": window.read_from,
            "rows_late": window.late,
            "rows_undated": window.undated,
            "keys_gone": window.gone,
        }
        for delivery in manifest.deliveries
        if (window := delivery.window)
    ]

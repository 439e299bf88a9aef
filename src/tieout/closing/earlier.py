"""A period as an earlier load left it: a real build on a scratch archive that ends at that load."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from tieout.archive.delivery import Decision, Delivery
from tieout.archive.journal import happened_at
from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.archive.store import Event
from tieout.closes.period import Period
from tieout.closing.book import Book, Manifests
from tieout.closing.position import Position, take_position
from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.project.scratch import scratch_of
from tieout.warehouses.reader import open_file, open_warehouse


def earlier_load(manifest: Manifest, handle: str | None) -> Delivery:
    """The accepted delivery of that name or id or, without one, the last but one."""
    loads = [manifest[id] for id in dict.fromkeys(_accepted(list(manifest.store.events())))]
    if handle is None:
        if len(loads) < 2:
            raise TieoutError(
                f"That period of {manifest.store.feed} has not been closed, and there is no earlier "
                "load to compare with. To sign it, run: tieout close"
            )
        return loads[-2]
    named = [delivery for delivery in loads if delivery.is_named(handle)]
    if not named:
        raise TieoutError(
            f"{manifest.store.feed} has loaded no delivery with the name or id {handle}. "
            "ops.deliveries lists them."
        )
    if len(named) > 1:
        choices = "".join(
            f"\n  {d.id}  arrived {d.arrived_at:%Y-%m-%d %H:%M:%S} UTC" for d in named
        )
        raise TieoutError(
            f"{handle} names {len(named)} deliveries. Give one of these ids:{choices}"
        )
    return named[0]


@contextmanager
def position_after(
    project: Project,
    name: str,
    manifests: Manifests,
    period: Period,
    grouped_by: list[str],
    delivery: Delivery,
) -> Iterator[Position]:
    with open_warehouse(project) as live:
        logged = "select min(finished_at) as loaded_at from ops.load_log where delivery_id = ? and status in"
        [row] = live.rows(f"{logged} ('ok', 'reloaded', 'replaced', 'discarded')", delivery.id)
    with scratch_of(project) as scratch:
        archive = scratch.archive
        moment = _end_at_load(Manifest(archive, name), delivery)
        for history in manifests.keys() - {name}:
            _end_at_time(Manifest(archive, history), min(moment, row["loaded_at"] or moment))
        if errors := scratch.build(list(manifests)):
            raise TieoutError("The earlier table could not be rebuilt.\n" + "\n".join(errors))
        with open_file(scratch.warehouse) as warehouse:
            book = Book(warehouse, name, {feed: Manifest(archive, feed) for feed in manifests})
            position = take_position(book, period, grouped_by, scratch.folder)
        yield position


def _end_at_load(manifest: Manifest, delivery: Delivery) -> datetime:
    """Cut a scratch journal after a delivery's acceptance.

    Gives a moment between that build and the next, for when the log no longer knows its time.
    """
    entries = _entries(manifest)
    last = next(n for n, (_, events) in enumerate(entries) if delivery.id in _accepted(events))
    before = max(time for _, events in entries[: last + 1] for time in _times(events))
    after = min((t for _, events in entries[last + 1 :] for t in _times(events)), default=utc_now())
    for path, _ in entries[last + 1 :]:
        path.unlink()

    cut = Manifest(manifest.store.root, manifest.store.feed)
    together = _accepted(entries[last][1])
    for id in together[together.index(delivery.id) + 1 :]:
        cut.note(cut[id], Decision("discard", "tieout", before.isoformat(), "loaded later"))
    cut.commit()
    return before + (after - before) / 2


def _end_at_time(manifest: Manifest, moment: datetime) -> None:
    is_later = False
    for path, events in _entries(manifest):
        is_later = is_later or any(time > moment for time in _times(events))
        if is_later:
            path.unlink()


def _entries(manifest: Manifest) -> list[tuple[Path, list[Event]]]:
    return [(Path(str(place)), events) for place, events in manifest.store.entries_with_events()]


def _accepted(events: list[Event]) -> list[str]:
    return [e["id"] for e in events if e["event"] == "verdict" and e["status"] == "ok"]


def _times(events: list[Event]) -> list[datetime]:
    return [*filter(None, map(happened_at, events))]

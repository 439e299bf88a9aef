"""One key's records in source order: from the warehouse, and from the archive where it stores none."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime

from tieout.archive.corrections import Counts, Place, in_force
from tieout.archive.delivery import Delivery
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.diff.bench import as_sent, open_bench
from tieout.diff.sides import Side
from tieout.sql import Row, quoted
from tieout.trace.places import records_at
from tieout.trace.reasons import why
from tieout.trace.stored import Stored
from tieout.trace.story import Cells, Event

_REPEAT = "It repeats the snapshot before, unchanged."


def events_of(manifest: Manifest, key: Cells, stored: Stored) -> Iterator[Event]:
    feed, loaded = manifest.feed, stored.counts
    by_delivery = defaultdict(list)
    for row in stored.records:
        by_delivery[row["_delivery_id"]].append(row)
    shown = {(r["_delivery_id"], r["_file_name"], r["_line"]): r for r in stored.published}
    reached = max((d.end for d in manifest.deliveries if d.id in loaded), default=None)
    # Snapshots that share a start are stored whole, so nothing in them is a repeat.
    starts = Counter(d.start for d in manifest.deliveries if d.id in loaded)
    # Whether the last snapshot had a loaded record of the key, for the next one to repeat.
    is_standing = False
    run: Event | None = None
    for delivery in manifest.deliveries:
        if delivery.id not in loaded or reached is None:
            if delivery.status != "duplicate":
                yield from (_set_aside(delivery, *one) for one in _search(manifest, delivery, key))
            continue
        rows = by_delivery[delivery.id]
        if is_standing and not rows and starts[delivery.start] == 1:
            if run is None:
                run = _event(delivery, None, None, "loaded", _REPEAT)
                yield run
            run.repeated_in.append(
                {"delivery_id": delivery.id, "file_name": delivery.name, "sha256": delivery.sha256}
            )
            continue
        events = []
        for row in rows:
            named = shown.get((delivery.id, row["_file_name"], str(row["_line"])))
            events.append(_of_record(delivery, row, named, feed, reached))
        figures = delivery.figures
        has_rivals = figures.rows > figures.distinct_keys + figures.unreadable_keys
        if is_standing and has_rivals and any(event.line for event in events):
            # Some key occurs twice, so a repeat may stand beside the records that were stored.
            known = {(event.file_name, event.line) for event in events}
            events += [
                _event(delivery, file, line, "loaded", _REPEAT)
                for file, line, _ in _search(manifest, delivery, key)
                if (file, line) not in known
            ]
        yield from sorted(events, key=lambda event: (event.file_name, event.line or 0))
        run = None
        is_standing = feed.is_snapshots and any(event.outcome == "loaded" for event in events)


def lone_event(manifest: Manifest, record: Row, counts: Counts) -> Event:
    """Of a reject without a key that can be read, which has no more of a story."""
    delivery, feed = manifest[record["_delivery_id"]], manifest.feed
    if delivery.id in counts:
        return _of_record(delivery, record, None, feed, delivery.end)
    return _set_aside(delivery, record["_file_name"], record["_line"], _values(record, feed))


def corrected_away(
    manifest: Manifest, key: Cells, counts: Counts, known: Collection[Place]
) -> Iterator[Event]:
    """The records that were sent with this key, but are not stored under it, since they were corrected."""
    feed = manifest.feed
    is_any = feed.is_snapshots or any(feed.column(name).derived for name in key)
    places: dict[Place, dict[str, str]] = {
        place: {}
        for place, correction in in_force(manifest, counts).items()
        if place not in known and (is_any or correction.after.keys() & key.keys())
    }
    for row in records_at(manifest, places):
        if all(row[name] == value for name, value in key.items()):
            delivery, story = (
                manifest[row["_delivery_id"]],
                "It was sent with these values, but is read with others.",
            )
            event = _event(delivery, row["_file_name"], row["_line"], "corrected", story)
            event.values = _values(row, feed)
            yield event


def _of_record(
    delivery: Delivery, row: Row, named: Cells | None, feed: Feed, reached: datetime
) -> Event:
    story = why(row, named, feed, reached)
    event = _event(delivery, row["_file_name"], row["_line"], row["_outcome"], story)
    event.is_published = named is not None
    if row["_line"] is not None:
        event.reason = (row["_reasons"] or "").partition(",")[0] or None
        event.values = _values(row, feed)
    return event


def _values(row: Row, feed: Feed) -> Cells:
    if row["_malformed"] is not None:
        return {"raw_text": row["_malformed"]}
    names = [column.name for column in feed.columns]
    cells = json.loads(row["_cells"]) if row["_cells"] else [row[name] for name in names]
    return dict(zip(names, cells, strict=True))


def _set_aside(delivery: Delivery, file: str, line: int, values: Cells) -> Event:
    status = delivery.status if delivery.status not in ("ok", None) else "pending"
    story = f"It does not count, because its delivery is {status}."
    if status == "pending":
        story = "Its delivery has not been loaded yet. Run: tieout run"
    elif status == "discarded" and (decision := delivery.decision):
        story = f"It does not count: {decision.by} discarded its delivery ({decision.reason})."
    event = _event(delivery, file, line, str(status), story)
    event.reason = delivery.verdict.reason if delivery.verdict and status == "quarantined" else None
    event.values = values
    return event


def _search(manifest: Manifest, delivery: Delivery, key: Cells) -> list[tuple[str, int, Cells]]:
    """The file, line and cells of each record of the key in an archived delivery."""
    where = " and ".join(f"{quoted(name)} is not distinct from ?" for name in key)
    with open_bench(manifest.feed) as bench:
        cells = ", ".join(f"{as_sent(name)} as {name}" for name in map(quoted, bench.names))
        sheet = bench.read(Side.of(manifest, delivery), is_corrected=True)
        records = bench.settled(sheet.view, [] if manifest.feed.key else key)
        own = bench.unpacked(f"(from {records} where _malformed is null and {where})")
        found = bench.rows(f"select _file, _line, {cells} from {own} order by _row", *key.values())
    return [(row.pop("_file"), row.pop("_line"), row) for row in found]


def _event(
    delivery: Delivery, name: str | None, line: int | None, outcome: str, story: str
) -> Event:
    file = next((file for file in delivery.files if file.name == name), None)
    event = Event(
        delivery.id, name or delivery.name, (file or delivery).sha256, line, outcome, story
    )
    event.archived_as = file.stored if file else None
    return event

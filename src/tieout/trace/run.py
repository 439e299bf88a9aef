"""Gather one key's records from the warehouse, and from the archive where it stores none."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import duckdb

from tieout.archive.delivery import Delivery
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Column, Feed
from tieout.diff.bench import as_sent, open_bench
from tieout.diff.sides import Side
from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.recount.stored import loads_in_force
from tieout.sql import literal, quoted
from tieout.trace.key import typed_key
from tieout.trace.reasons import why
from tieout.trace.story import Cells, Event, Story
from tieout.warehouses.reader import open_warehouse

Row = dict[str, Any]

_REPEAT = "It repeats the snapshot before, unchanged."


def trace(project: Project, name: str, texts: list[str]) -> Story:
    manifest = project.manifest(name)
    feed = manifest.feed
    key = typed_key(feed, texts)
    relation = f"{feed.table_prefix}_{feed.name}"
    try:
        loaded, stored, published = _look_up(project, feed, relation, key)
    except (duckdb.BinderException, duckdb.CatalogException) as error:
        raise TieoutError(
            f"The tables of {name} do not fit its declaration. Run: tieout rebuild"
        ) from error
    events = list(_events(manifest, key, loaded, stored, published))
    return Story(feed.name, key, relation, events, published)


def _look_up(
    project: Project, feed: Feed, relation: str, key: Cells
) -> tuple[set[str], list[Row], list[Cells]]:
    """The deliveries in the warehouse, the key's stored records, and its published rows."""
    where = "_key is not null and " + " and ".join(
        f"{quoted(name)} is null"
        if value is None
        else f"{quoted(name)} = cast({literal(value)} as {_sql_type(feed.column(name))})"
        for name, value in key.items()
    )
    texts = ", ".join(
        f"cast({quoted(c.name)} as varchar) as {quoted(c.name)}" for c in feed.columns
    )
    with open_warehouse(project) as warehouse:
        loaded = {row["delivery_id"] for row in warehouse.rows(loads_in_force(feed))}
        stored = warehouse.rows(
            f"select * replace ({texts}) from (from {warehouse.relation(f'records_{feed.name}', where)} "
            f"where {where} and _load_id in (select load_id from ({loads_in_force(feed)})))",
        )
        order = "order by effective_from" if feed.publish == "history" else ""
        published = warehouse.rows(
            "select cast(columns(lambda name: name[1] <> '_' "
            "or name in ('_delivery_id', '_file_name', '_line')) "
            f"as varchar) from (from {warehouse.relation(relation, where)} where {where}) {order}",
        )
    return loaded, stored, published


def _sql_type(column: Column) -> str:
    """Trino's plain timestamp has only milliseconds."""
    return "timestamp(6)" if column.type == "timestamp" else column.type


def _events(
    manifest: Manifest, key: Cells, loaded: set[str], stored: list[Row], published: list[Cells]
) -> Iterator[Event]:
    feed = manifest.feed
    by_delivery = defaultdict(list)
    for row in stored:
        by_delivery[row["_delivery_id"]].append(row)
    shown = {(row["_delivery_id"], row["_file_name"], row["_line"]): row for row in published}
    reached = max((d.end for d in manifest.deliveries if d.id in loaded), default=None)
    # Snapshots that share a start are stored whole, so nothing in them is a repeat.
    starts = Counter(d.start for d in manifest.deliveries if d.id in loaded)
    # Whether the last snapshot had a loaded record of the key, for the next one to repeat.
    is_standing = False
    run: Event | None = None
    for delivery in manifest.deliveries:
        if delivery.id not in loaded or reached is None:
            if delivery.status != "duplicate":
                yield from _set_aside(manifest, delivery, key)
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
            story = why(row, named, feed, reached)
            event = _event(delivery, row["_file_name"], row["_line"], row["_outcome"], story)
            event.reason = (row["_reasons"] or "").partition(",")[0] or None
            event.is_published = named is not None
            if row["_line"] is not None:
                names = [column.name for column in feed.columns]
                cells = (
                    json.loads(row["_cells"]) if row["_cells"] else [row[name] for name in names]
                )
                event.values = dict(zip(names, cells, strict=True))
            events.append(event)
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


def _set_aside(manifest: Manifest, delivery: Delivery, key: Cells) -> Iterator[Event]:
    status = delivery.status if delivery.status not in ("ok", None) else "pending"
    story = f"It does not count, because its delivery is {status}."
    if status == "pending":
        story = "Its delivery has not been loaded yet. Run: tieout run"
    elif status == "discarded" and (decision := delivery.decision):
        story = f"It does not count: {decision.by} discarded its delivery ({decision.reason})."
    for file, line, values in _search(manifest, delivery, key):
        event = _event(delivery, file, line, str(status), story)
        event.reason = (
            delivery.verdict.reason if delivery.verdict and status == "quarantined" else None
        )
        event.values = values
        yield event


def _search(manifest: Manifest, delivery: Delivery, key: Cells) -> list[tuple[str, int, Cells]]:
    """The file, line and cells of each record of the key in an archived delivery."""
    where = " and ".join(f"{quoted(name)} is not distinct from ?" for name in key)
    with open_bench(manifest.feed) as bench:
        cells = ", ".join(f"{as_sent(name)} as {name}" for name in map(quoted, bench.names))
        sheet = bench.read(Side.of(manifest, delivery))
        found = bench.rows(
            f"select _file, _line, {cells} "
            f"from (from {sheet.view} where _key is not null and {where}) order by _row",
            *key.values(),
        )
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

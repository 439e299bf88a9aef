"""Find what the user means, and gather its story."""

import duckdb

from tieout.archive.corrections import Counts, Place, made
from tieout.archive.manifest import Manifest
from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.trace.events import corrected_away, events_of, lone_event
from tieout.trace.key import typed_key
from tieout.trace.places import place_named, record_at
from tieout.trace.stored import look_up, published_counts
from tieout.trace.story import Event, Story


def trace(project: Project, name: str, texts: list[str]) -> Story:
    manifest = project.manifest(name)
    feed = manifest.feed
    relation = feed.published_table
    if place := place_named(manifest, texts):
        counts = published_counts(project, feed)
        record = record_at(manifest, place, counts)
        key = {name: record[name] for name in feed.identity}
        if record["_key"] is None and record["_outcome"] == "rejected":
            events = [lone_event(manifest, record, counts)]
            return Story(name, key, relation, _with_corrections(manifest, events, counts), [])
    else:
        key = typed_key(feed, texts)
    try:
        stored = look_up(project, feed, relation, key)
    except (duckdb.BinderException, duckdb.CatalogException) as error:
        raise TieoutError(
            f"The tables of {name} do not fit its declaration. Run: tieout rebuild"
        ) from error
    events = list(events_of(manifest, key, stored))
    events += corrected_away(manifest, key, stored.counts, set(map(_place_of, events)))
    order = {delivery.id: at for at, delivery in enumerate(manifest.deliveries)}
    events.sort(key=lambda event: order[event.delivery_id])
    return Story(
        name, key, relation, _with_corrections(manifest, events, stored.counts), stored.published
    )


def _with_corrections(manifest: Manifest, events: list[Event], counts: Counts) -> list[Event]:
    by_place = {_place_of(event): event for event in events}
    published = {(one.place, one.at) for one in made(manifest, counts)}
    for one in made(manifest):
        if event := by_place.get(one.place):
            waits = one.delivery_id in counts and (one.place, one.at) not in published
            (event.waiting_corrections if waits else event.corrections).append(one)
    return events


def _place_of(event: Event) -> Place:
    return event.delivery_id, event.file_name, event.line or 0

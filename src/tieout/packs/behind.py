"""The feeds behind a close, as their journals stood when it was signed."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import takewhile

from tieout.archive.delivery import Delivery
from tieout.archive.journal import Event, happened_at
from tieout.archive.manifest import Manifest
from tieout.archive.places import Place
from tieout.archive.store import Store
from tieout.closes.record import Close
from tieout.declaration.feed import Feed


@dataclass(frozen=True)
class Behind:
    manifest: Manifest
    events: list[Event]
    deliveries: list[Delivery]
    """Those that counted, in source order, with the corrections that had been made."""


def behind(archive: Place, close: Close) -> dict[str, Behind]:
    found = {}
    for name, basis in close.basis.items():
        events = _until(list(Store(archive, name).events()), close, name == close.feed)
        manifest = Manifest(archive, name, Feed.of(basis.declared).zone, events)
        manifest.declared, deliveries = basis.declared, []
        for signed in basis.deliveries:
            if signed["id"] not in manifest:
                raise manifest.store.lacks(signed["file_name"], signed["id"])
            delivery = manifest[signed["id"]]
            made = delivery.corrections[: basis.corrections[delivery.id]]
            deliveries.append(replace(delivery, corrections=made))
        found[name] = Behind(manifest, events, deliveries)
    return found


def _until(events: list[Event], close: Close, is_own: bool) -> list[Event]:
    """The close stands in its own feed's journal. In another's, only the clock can place it."""
    if is_own:
        mark = ("close", close.period, close.revision)
        named = ("event", "period", "revision")
        return list(takewhile(lambda event: tuple(map(event.get, named)) != mark, events))
    moment = datetime.fromisoformat(close.at)
    return list(takewhile(lambda event: (happened_at(event) or moment) <= moment, events))

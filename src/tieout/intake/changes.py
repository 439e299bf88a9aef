"""Keep a changed declaration from leaving a table half under old rules and half under new."""

import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tieout.archive.delivery import Delivery
from tieout.archive.manifest import Manifest
from tieout.archive.store import file_hash
from tieout.declaration.feed import Feed
from tieout.intake.cache import Cache
from tieout.intake.plan import by_start, needs_verdict

_OF_THE_FEED = (
    *("encoding", "trailer", "files", "decimal_mark", "null_values", "delimiter", "quote"),
    *("escape", "header", "summary_lines", "sheet", "records_at"),
)
_OF_A_COLUMN = ("aliases", "optional", "position", "span")


def reading_settings(feed: Feed) -> dict[str, Any]:
    """The settings that only decide which text lands in which column, as JSON has them."""
    columns = [{name: getattr(column, name) for name in _OF_A_COLUMN} for column in feed.columns]
    settings = {name: getattr(feed, name) for name in _OF_THE_FEED} | {"columns": columns}
    # Of `files`, only folders such as `region=north` supply text.
    settings["files"] = feed.files if "=" in (feed.files or "") else None
    return dict(json.loads(json.dumps(settings)))


def placement(delivery: Delivery) -> dict[str, Any]:
    """What a load's effect on the tables depends on, besides its records and the rules."""
    return {
        "span": [delivery.start.isoformat(), delivery.end.isoformat()],
        "ranks_as": (delivery.ranks_as or delivery).id,
        "corrections": len(delivery.corrections),
    }


def read_with(feed: Feed, delivery: Delivery) -> str:
    """For the column of that name in `ops._loads`."""
    return json.dumps(reading_settings(feed) | placement(delivery))


def reranked(manifest: Manifest, feed: Feed, loads: dict[str, dict[str, Any]]) -> set[str]:
    """The loads that a duplicate's name may carry past another delivery, or back. By id."""
    found = set()
    for group in by_start(manifest.deliveries).values():
        waiting = [d for d in group if group[1:] and needs_verdict(manifest, feed, d)]
        rivals = [d for d in group if d.id in loads or d.status == "ok" or d in waiting]
        alike: dict[str, list[Delivery]] = {}
        for delivery in group:
            alike.setdefault(delivery.sha256, []).append(delivery)
        for delivery in rivals:
            twins = alike[delivery.sha256]
            if delivery.id not in loads or not twins[1:]:
                continue
            has_moved = loads[delivery.id]["ranks_as"] != placement(delivery)["ranks_as"]
            last = max(twin.own_order for twin in twins)
            passes = (
                delivery.own_order < max(twin.own_order for twin in alike[other.sha256])
                and other.own_order < last
                for other in rivals
                if other not in twins
            )
            if (has_moved or waiting) and any(passes):
                found.add(delivery.id)
    return found


def reads_the_same(
    manifest: Manifest, feed: Feed, delivery: Delivery, then: dict[str, Any]
) -> bool:
    """Whether a loaded delivery gives the records now that it gave under its settings then.

    This is what lets a new alias or encoding mend one file without a full refresh.
    """
    pairs = zip(feed.columns, then["columns"], strict=True)
    columns = tuple(_with(column, settings, _OF_A_COLUMN) for column, settings in pairs)
    earlier = replace(_with(feed, then, _OF_THE_FEED), columns=columns)
    with TemporaryDirectory() as scratch:
        caches = [Cache(Path(scratch), manifest, settings) for settings in (earlier, feed)]
        for file in delivery.files:
            found = {c.reading(file).problem or file_hash(c.path(file)) for c in caches}
            if len(found) > 1:
                return False
    return True


def _with(holder: Any, settings: dict[str, Any], names: tuple[str, ...]) -> Any:
    values = {n: tuple(v) if isinstance(v := settings[n], list) else v for n in names}
    return replace(holder, **values)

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
from tieout.landing.cache import Cache


def reading_settings(feed: Feed) -> str:
    """The settings that only decide which text lands in which column."""
    headers = {column.name: [column.aliases, column.optional] for column in feed.columns}
    return json.dumps({"encoding": feed.encoding, "trailer": feed.trailer, "headers": headers})


def reads_the_same(manifest: Manifest, feed: Feed, delivery: Delivery, read_with: str) -> bool:
    """Whether a loaded delivery gives the records now that it gave under its settings then.

    This is what lets a new alias or encoding mend one file without a full refresh.
    """
    then: dict[str, Any] = json.loads(read_with)
    columns = tuple(
        replace(column, aliases=tuple(aliases), optional=optional)
        for column, (aliases, optional) in zip(feed.columns, then["headers"].values(), strict=True)
    )
    earlier = replace(feed, encoding=then["encoding"], trailer=then["trailer"], columns=columns)
    with TemporaryDirectory() as scratch:
        caches = [Cache(Path(scratch), manifest, settings) for settings in (earlier, feed)]
        for file in delivery.files:
            found = {c.reading(file).problem or file_hash(c.path(file)) for c in caches}
            if len(found) > 1:
                return False
    return True

"""Which loads must be redone, and when a feed cannot go on without a full refresh."""

import json

from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.intake.changes import placement, reading_settings, reads_the_same, reranked
from tieout.landing.context import Context
from tieout.sql import Row
from tieout.warehouses.ledgers import Ledgers


class RefreshNeededError(TieoutError):
    """The feed cannot go on under its present declaration."""


def must_start_afresh(
    ledgers: Ledgers,
    context: Context,
    manifest: Manifest,
    feed: Feed,
    loads: dict[str, Row],
    landed: Row,
) -> bool:
    """Whether every ok delivery is read again. Refuses a changed declaration without a full refresh."""
    has_records = f"records_{feed.name.lower()}" in ledgers.engine.tables()
    if context.is_full_refresh or not landed["rules"] or not has_records:
        return True
    refusal = RefreshNeededError(
        f"The declaration of {feed.name} has changed in a way that could alter published rows, so "
        "its tables were left as they are. To derive them again from the archive, run: "
        + context.refresh_command(feed.name)
    )
    then = _read_with(loads)
    if any(then[id]["span"] != placement(manifest[id])["span"] for id in loads):
        raise refusal
    if landed["rules"] != feed.rules:
        if loads or ledgers.published():
            raise refusal
        return True  # Nothing is published, so there is nothing to protect.
    settings = reading_settings(feed)
    reread = [id for id in loads if then[id] != then[id] | settings]
    if not all(reads_the_same(manifest, feed, manifest[id], then[id]) for id in reread):
        raise refusal
    if reread:
        renewed = [loads[id] | {"read_with": json.dumps(then[id] | settings)} for id in loads]
        ledgers.replace("_loads", renewed, "removed_step is null")
    return False


def reloads(context: Context, manifest: Manifest, feed: Feed, loads: dict[str, Row]) -> set[str]:
    wanted = set(context.reload)
    return reranked(manifest, feed, _read_with(loads)) | {
        d.id for d in manifest.ok if d.figures.is_borrowed or wanted & {d.id, d.name, feed.name}
    }


def _read_with(loads: dict[str, Row]) -> dict[str, Row]:
    return {id: json.loads(load["read_with"]) for id, load in loads.items()}

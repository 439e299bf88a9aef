"""Open items for a warehouse that is not as the last build left it, or not as the archive says."""

from collections.abc import Iterator
from pathlib import Path

from tieout.archive.completeness import check_corrections, check_deliveries
from tieout.archive.manifest import Manifest
from tieout.closes.kept import check_closes, mark_of
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.health.inspection import Inspection
from tieout.health.items import Item


def warehouse_items(found: Inspection, was_built: bool) -> Iterator[Item]:
    if found.obstacle == "missing" and was_built:
        detail = "The warehouse is missing. A build derives it again from the archive."
        yield Item("WAREHOUSE_MISSING", True, detail, "tieout run")
    elif found.obstacle == "partial":
        detail = "A build is making the views of the logs anew, or was stopped, or has yet to run."
        yield Item("WAREHOUSE_BEHIND", True, detail, "tieout run")
    elif found.obstacle == "unreadable":
        detail = (
            f"The warehouse cannot be read: {found.error}\nPut that right. If it is damaged, move "
            "it away: a build derives it again from the archive."
        )
        yield Item("WAREHOUSE_UNREADABLE", True, detail, "tieout run")
    elif not found.has_last_build:
        detail = "The warehouse lacks the last build, as an older copy of it would."
        yield Item("WAREHOUSE_BEHIND", True, detail, "tieout run")


def table_items(found: Inspection, feed: Feed) -> Iterator[Item]:
    table = feed.published_table
    if feed.name in found.unfinished:
        yield Item("LOAD_FAILED", True, "The last build stopped before it finished.", "tieout run")
    if difference := found.differences.get(feed.name):
        detail = f"{table} differs from the feed's records, as after an edit by hand. {difference}"
        command = f"tieout run --full-refresh --select landed_{feed.name}+"
        yield Item("TABLE_DIFFERS", True, detail, command)
    elif found.obstacle == "busy":
        detail = f"A build or an open connection holds the warehouse, so {table} was not checked."
        yield Item("NOT_CHECKED", False, detail, "tieout status")
    elif found.obstacle == "elsewhere":
        detail = f"The profile names no DuckDB file for this target, so {table} was not checked."
        yield Item("NOT_CHECKED", False, detail)
    elif feed.name in found.unchecked:
        detail = f"{table} was not compared whole with the feed's records."
        yield Item("NOT_CHECKED", False, detail, "tieout status")


def archive_items(found: Inspection, feed: Feed, manifest: Manifest, state: Path) -> Iterator[Item]:
    """An ok delivery that was never published is waiting work only if the feed has just landed."""
    if found.obstacle or not found.has_last_build:
        return
    held = {row["delivery_id"]: row for row in found.deliveries if row["feed"] == feed.name}
    shown = found.closes.get(feed.name, [])
    try:
        check_deliveries(manifest, held.values())
        check_corrections(manifest, (row for row in found.corrections if row["feed"] == feed.name))
        closes = check_closes(manifest.store, shown, state)
    except TieoutError as error:
        yield Item("ARCHIVE_BEHIND", True, str(error))
        return
    unpublished = [] if feed.name in found.landed else ["failed"]
    lacked = [
        delivery.name
        for delivery in manifest.ok
        if held.get(delivery.id, {}).get("status") in (None, "quarantined", *unpublished)
    ] + [f"the close of {close.period}" for close in closes if mark_of(close) not in shown]
    if lacked:
        detail = f"The warehouse lacks some of what the archive has accepted, such as {lacked[0]}."
        yield Item("WAREHOUSE_BEHIND", True, detail, "tieout run")

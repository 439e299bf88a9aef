"""Recount one feed."""

import gc
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from decimal import localcontext
from pathlib import Path

import duckdb

from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.recount.derive import Deriver, without_key
from tieout.recount.lookups import Lookup
from tieout.recount.numbers import EXACT
from tieout.recount.outcomes import OutcomeCheck
from tieout.recount.piles import Entry, Piles
from tieout.recount.records import Record, delivery_records
from tieout.recount.result import Recount
from tieout.recount.rows import RowCheck
from tieout.recount.slices import Slices
from tieout.recount.stored import Stored
from tieout.warehouses.reader import open_warehouse


def recount(project: Project, name: str, all_versions: bool = False) -> Recount:
    # Millions of tuples come and go, none in a cycle. Searching them would double the time.
    gc.disable()
    try:
        with (
            tempfile.TemporaryDirectory(prefix="tieout-") as scratch,
            closing(sqlite3.connect(Path(scratch, "slices"))) as database,
            localcontext(EXACT),
        ):
            manifest = project.manifest(name)
            slices = (
                Slices(manifest.feed, manifest.ok, database) if manifest.feed.replaces else None
            )
            return _recount(project, manifest, slices, all_versions, Path(scratch))
    except (duckdb.BinderException, duckdb.CatalogException) as error:
        raise TieoutError(
            f"The tables of {name} do not fit its declaration: {str(error).splitlines()[0]} "
            "Run: tieout rebuild"
        ) from error
    finally:
        gc.enable()


def _recount(
    project: Project, manifest: Manifest, slices: Slices | None, all_versions: bool, scratch: Path
) -> Recount:
    feed, ok = manifest.feed, manifest.ok
    orders = {delivery.id: order for order, delivery in enumerate(ok)}
    result = Recount(feed.name, f"{feed.table_prefix}_{feed.name}", deliveries=len(ok))
    result.taken_from_warehouse = _taken_on_trust(feed)

    # The warehouse is copied out first, so that a build need not wait for the slow part.
    with open_warehouse(project) as warehouse:
        stored = Stored(warehouse, feed)
        size = sum(delivery.figures.rows for delivery in ok) + stored.count(result.relation)
        piles = Piles(scratch, size, len(feed.columns))
        last_lot = stored.last_lot() if feed.publish == "history" and not all_versions else None
        piles.add("published", stored.published(last_lot))
        outcomes = OutcomeCheck(stored, manifest, orders, scratch)
        lookups = [Lookup(stored, project.manifest(name).feed, scratch) for name in feed.lookups]

    with_unreadable_keys: set[int] = set()

    def keyed_records(order: int) -> Iterator[Entry]:
        for entry in delivery_records(manifest, ok[order], order):
            if entry[0] is not None:
                yield entry
            else:
                record = Record(*entry)
                outcomes.count(without_key(record))
                if record.unranked:
                    with_unreadable_keys.add(order)

    for order in range(len(ok)):
        keyed = keyed_records(order)
        piles.add("records", slices.noted(order, keyed) if slices else keyed)
    deriver = Deriver(feed, ok, with_unreadable_keys, slices)
    rows = RowCheck(feed, orders, deriver, last_lot, result)
    for records, published in piles.groups("records", "published"):
        result.keys += len(records)
        for key, entries in records.items():
            judged = deriver.judge(list(map(Record._make, entries)))
            for entry in judged:
                outcomes.count(entry)
            rows.check(key, judged, published.pop(key, ()))
        for key, unexpected in published.items():
            rows.check(key, [], unexpected)
    rows.finish()
    outcomes.finish(deriver.reached, result)
    for lookup in lookups:
        lookup.check(result)
    return result


def _taken_on_trust(feed: Feed) -> list[str]:
    return [
        f"the versions in dim_{name} that lookups choose from, which that feed's recount checks"
        for name in feed.lookups
    ]

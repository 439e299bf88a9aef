"""Recount one feed."""

from collections.abc import Iterator
from pathlib import Path

import duckdb

from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.recount.deal import dealt, workspace
from tieout.recount.lookups import Lookup
from tieout.recount.outcomes import OutcomeCheck
from tieout.recount.piles import Entry, Piles
from tieout.recount.records import Record, delivery_records
from tieout.recount.result import Recount
from tieout.recount.rows import RowCheck
from tieout.recount.stored import Stored
from tieout.warehouses.reader import open_warehouse


def recount(project: Project, name: str, all_versions: bool = False) -> Recount:
    try:
        with workspace() as scratch:
            return _recount(project, project.manifest(name), all_versions, scratch)
    except (duckdb.BinderException, duckdb.CatalogException) as error:
        raise TieoutError(
            f"The tables of {name} do not fit its declaration: {str(error).splitlines()[0]} "
            "Run: tieout rebuild"
        ) from error


def _recount(project: Project, manifest: Manifest, all_versions: bool, scratch: Path) -> Recount:
    feed, ok = manifest.feed, manifest.ok
    orders = {delivery.id: order for order, delivery in enumerate(ok)}
    result = Recount(feed.name, feed.published_table, deliveries=len(ok))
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

    def records_of(order: int) -> Iterator[Entry]:
        return delivery_records(manifest, ok[order], order)

    with dealt(feed, ok, records_of, piles, scratch, outcomes.count) as deriver:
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

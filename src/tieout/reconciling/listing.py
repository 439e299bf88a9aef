"""`tieout breaks`."""

from pathlib import Path

import duckdb

from tieout.closes.record import closes_of, period_named
from tieout.declaration.faults import suggest
from tieout.declaration.feed import Feed, Reconciliation
from tieout.declaration.measures import places
from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.reconciling.breaks import Breaks, breaks_relation, largest_first, read_breaks
from tieout.spreadsheet import write_csv
from tieout.sql import quoted
from tieout.warehouses.reader import Warehouse, open_warehouse

MOST_SHOWN = 20


def list_breaks(
    project: Project, feed_name: str, name: str | None, period_name: str | None, csv: Path | None
) -> list[Breaks]:
    manifest = project.manifest(feed_name)
    feed = manifest.feed
    chosen = _chosen(feed, name)
    if csv and chosen[1:]:
        raise TieoutError(
            f"A CSV holds one reconciliation. Name one of: {', '.join(feed.reconcile)}."
        )
    if period_name and not feed.business_date:
        raise TieoutError(f"{feed.name} has no periods, since it declares no business_date.")
    period = period_named(period_name, closes_of(manifest.store)) if period_name else None
    with open_warehouse(project) as warehouse:
        found = [read_breaks(warehouse, feed, one, period, MOST_SHOWN) for one in chosen]
        if csv and not found[0].error:
            relation = breaks_relation(warehouse, feed, chosen[0], period)
            _write(warehouse, feed, chosen[0], relation, csv)
    return found


def _chosen(feed: Feed, name: str | None) -> list[Reconciliation]:
    if not feed.reconcile:
        raise TieoutError(
            f"{feed.name} is reconciled with nothing. Declare `reconcile`, and run: "
            "tieout init && tieout run"
        )
    if name is not None and name not in feed.reconcile:
        advice = suggest(name, feed.reconcile, "Reconciliations")
        raise TieoutError(f"{feed.name} has no reconciliation named {name}. {advice}")
    return [one for one in feed.reconcile.values() if name in (None, one.name)]


def _write(warehouse: Warehouse, feed: Feed, one: Reconciliation, relation: str, csv: Path) -> None:
    """Amounts have their column's places, and any further digit that the other side has."""
    cells = [quoted(name) for name in (*one.match, "status")]
    for name, total in one.figures.items():
        spare = rf"(\.[0-9]{{{places(feed, total)}}}[0-9]*?)0*$"
        digits = rf"regexp_replace({quoted(name)}::varchar, '{spare}', '\1')"
        cells.append(f"rtrim({digits}, '.') as {quoted(name)}")
    rows = warehouse.engine.readable(f"(select * from {relation})")
    query = f"select {', '.join(cells)} from (from {rows} order by {largest_first(one)})"
    try:
        write_csv(warehouse, query, csv)
    except duckdb.IOException as error:
        raise TieoutError(f"The breaks could not be written: {error}") from error

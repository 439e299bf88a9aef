"""Turn a feed's seed or table into deliveries, which then take the same path as any file."""

from datetime import datetime
from pathlib import Path

import duckdb

from tieout.archive.manifest import Manifest
from tieout.capture.changes import Changes
from tieout.capture.source import Source
from tieout.capture.trust import clock_findings, comparison_findings
from tieout.capture.windows import cutoff_of
from tieout.context import Context
from tieout.declaration.feed import Feed
from tieout.engines.engine import Engine, EngineError
from tieout.errors import TieoutError
from tieout.landing.arrivals import copy_in
from tieout.ledgers import Row
from tieout.schedule import note_read


def take_table(
    engine: Engine,
    context: Context,
    manifest: Manifest,
    feed: Feed,
    now: datetime,
) -> list[Row]:
    """Gives the findings about the table's audit columns."""
    if feed.table is None:
        return []
    name = ".".join(feed.table_names)
    if name not in context.tables:
        raise TieoutError(
            f"The feed {feed.name} reads the table {feed.table}, but landed_{feed.name}.py does "
            "not refer to it. Delete that file and run: tieout init"
        )
    table = context.tables[name]
    if table["seed_file"]:
        if feed.name in context.rebase:
            raise TieoutError(f"{name} is a seed, so it has no rebase. Edit it and run: tieout run")
        # The seed's own file, since dbt would have read 007 as 7 on the way into the warehouse.
        path = Path(table["seed_file"])
        file = copy_in(manifest, feed, path, path.name, "seed", now)
        if file is not manifest.latest.get(file.name):
            manifest.note_file(file)
        return []
    if context.skips_tables:
        return []
    cutoff = cutoff_of(context.cutoff, now)
    try:
        if context.functions:
            engine.local.execute(context.functions)
        source = Source(engine, context, manifest, feed, table["relation"], cutoff)
        findings = _take_windows(source) if feed.has_windows else _take_whole(source)
    except (duckdb.Error, EngineError) as error:
        raise TieoutError(
            f"The feed {feed.name} could not read {table['relation']}: {error}\nThe next build "
            "reads on from the last delivery. To build from the archive alone, add: "
            "--vars 'tieout_skip_tables: true'"
        ) from error
    note_read(context.state, feed, cutoff)
    return findings


def _take_whole(source: Source) -> list[Row]:
    taken = [d for d in source.manifest.deliveries if d.files[0].role == "table"]
    last = max(taken, key=lambda delivery: delivery.arrived_at, default=None)
    source.refuse_cutoff_before(last.start if last else None)
    with source.exported(source.rows) as (path, sha256):
        # A snapshot's future record counts only as the copy in a later snapshot.
        if last is None or last.sha256 != sha256 or source.has_stamps_after(last.end):
            source.deliver(path, "table", source.cutoff)
    return clock_findings(source)


def _take_windows(source: Source) -> list[Row]:
    source.require_columns()
    changes = Changes(source)
    if source.feed.name in source.context.rebase:
        changes.rebase(is_dry_run=source.context.rebase[source.feed.name])
        return clock_findings(source)
    # Compared first, since what this run delivers is right by construction.
    findings = comparison_findings(changes)
    changes.take_next()
    return findings + clock_findings(source)

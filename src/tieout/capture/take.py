"""Turn a feed's seed or table into deliveries, which then take the same path as any file."""

from datetime import datetime

import duckdb

from tieout.archive.delivery import Delivery
from tieout.archive.manifest import Manifest
from tieout.archive.places import notes_for
from tieout.archive.url import Url
from tieout.capture.changes import Changes
from tieout.capture.comparison import Comparison
from tieout.capture.delivered import Delivered
from tieout.capture.drift import drift_findings, withheld_findings
from tieout.capture.source import Source, Table
from tieout.capture.trust import clock_findings
from tieout.capture.unchanged import unless_unchanged
from tieout.capture.windows import cutoff_of
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.intake.arrivals import copy_in
from tieout.intake.schedule import note_read
from tieout.sql import Row, quoted
from tieout.warehouses.engine import Engine, EngineError


def take_table(
    engine: Engine, table: Table, manifest: Manifest, feed: Feed, now: datetime
) -> list[Row]:
    """Gives the findings about the table's audit columns, and where the feed differs from it."""
    if path := table.seed_file:
        if feed.name in table.rebase:
            name = ".".join(feed.table_names)
            raise TieoutError(f"{name} is a seed, so it has no rebase. Edit it and run: tieout run")
        # The seed's own file, since dbt would have read 007 as 7 on the way into the warehouse.
        file = copy_in(manifest, feed, path, path.name, "seed", now)
        if file is not manifest.latest.get(file.name):
            manifest.note_file(file)
        return []
    cutoff, notes = cutoff_of(table.cutoff, now), notes_for(manifest.store.root, table.state)
    try:
        source = Source(engine, table, manifest, feed, cutoff)
        take = _take_windows if feed.has_windows else _take_whole
        if isinstance(notes, Url) and feed.name not in table.rebase:
            findings = unless_unchanged(source, notes / feed.name / "table.json", take)
        else:
            findings = take(source)
        findings += clock_findings(source)
    except (duckdb.Error, EngineError) as error:
        raise TieoutError(
            f"The feed {feed.name} could not read {table.relation}: {error}\nThe next build "
            "reads on from the last delivery. To build from the archive alone, add: "
            "--vars 'tieout_skip_tables: true'"
        ) from error
    note_read(notes, feed, cutoff)
    return findings


def _take_whole(source: Source) -> list[Row]:
    taken = [d for d in source.manifest.deliveries if d.files[0].role == "table"]
    last = max(taken, key=lambda delivery: delivery.arrived_at, default=None)
    source.refuse_cutoff_before(last.start if last else None)
    findings = []
    # A snapshot has findings of its own for the keys that it lacks.
    if not source.feed.is_snapshots:
        standing = [d for d in taken if d.status in ("ok", None)]
        findings = drift_findings(Comparison.of(Delivered(source, standing)))
    with source.exported(source.rows) as (path, sha256):
        # A snapshot's future record counts only as the copy in a later snapshot.
        if last is None or not _is_same(source, last, sha256) or source.has_stamps_after(last.end):
            source.deliver(path, "table", source.cutoff)
        elif last.status == "discarded":
            command = f"tieout release {last.id} --reason '<why>'"
            cause = f"they were discarded as {last.name}"
            findings += withheld_findings(source, source.rows, cause, command)
    return findings


def _is_same(source: Source, last: Delivery, sha256: str) -> bool:
    """Whether the table holds what it last gave. Columns that are not declared do not count."""
    if last.sha256 == sha256:
        return True
    then, now = Delivered(source, [last]).columns, source.columns
    names = ", ".join(map(quoted, now.types))
    archived = {name: kind for name, kind in then.types.items() if name != "_tieout_order"}
    if not now.types.items() < archived.items():
        return False
    old, new = (f"select {names} from ({columns.query})" for columns in (then, now))
    return not source.one(
        f"select exists (({old} except all {new}) union all ({new} except all {old}))"
    )[0]


def _take_windows(source: Source) -> list[Row]:
    changes = Changes(source)
    if source.feed.name in source.rebase:
        changes.rebase()
    else:
        changes.take_next()
    return changes.findings

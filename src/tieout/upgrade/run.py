"""Upgrade a target: the project's files, the archive, the warehouse, and last the tables, derived again."""

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tieout.archive.manifest import Manifest
from tieout.archive.permissions import narrow_to
from tieout.archive.store import feeds_in
from tieout.declaration.feed import Feed
from tieout.intake.inbox import offered_files
from tieout.operate.run import run_feeds
from tieout.operate.summary import Summary
from tieout.project.dbt import manifest_of
from tieout.project.layout import Project
from tieout.project.models import model_files, snapshot_files
from tieout.upgrade.archives import Ask, Claim, earlier_archive, upgrade_archive
from tieout.upgrade.before import Before, Standing, standings
from tieout.upgrade.deliveries import Change, Reread, changes, rereads
from tieout.upgrade.figures import Movement, movement
from tieout.upgrade.files import Edits, Files
from tieout.upgrade.ledgers import move_ledgers
from tieout.upgrade.warehouse import (
    drop_old_records,
    is_derived,
    is_outdated,
    is_unfinished,
    mark_unfinished,
    migrate,
)
from tieout.urls import is_url
from tieout.warehouses.reader import Warehouse, WarehouseMissingError, open_warehouse


@dataclass
class Upgrade:
    target: str
    files: Edits
    claim: Claim | None = None
    moved_logs: tuple[str, str] | None = None
    """From one schema to another."""
    changes: list[Change] = field(default_factory=list)
    reread: list[Reread] = field(default_factory=list)
    tables: list[Movement] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    """The tables that are still as the earlier release made them."""
    run: Summary | None = None
    """None if no table had to be derived again."""


def upgrade(project: Project, ask: Ask) -> Upgrade:
    files, former = Files(project), earlier_archive(project)
    feeds, done = [feed for feed, _ in files.feeds], Upgrade(project.target, files.edits)
    done.claim = None if files.edits.to_do else upgrade_archive(project, ask)
    files.rewrite()
    if files.edits.to_do:
        return done
    project = replace(project)  # It has not read the files as they now are.
    if feeds_in(former) and not project.archive_setting():
        os.environ["TIEOUT_ARCHIVE"] = str(former)  # Its builds are told so with --vars.
    if not project.access.other_owner:
        _narrow_copies(project, feeds)
    if done.claim and done.claim.moved_from and project.target in done.claim.others:
        return done
    manifest, before, was_outdated = manifest_of(project), Before(project.state), False
    with suppress(WarehouseMissingError), open_warehouse(project, writes=True) as warehouse:
        engine, was_outdated = warehouse.engine, is_outdated(warehouse.engine)
        if not is_unfinished(engine):
            before.forget()  # The warehouse may have been restored since an attempt.
        for feed in feeds if was_outdated else []:
            if not (is_unfinished(engine) and is_derived(engine, feed)):
                before.keep_relations(warehouse, feed)
        migrate(engine, manifest, [feed.name for feed in feeds])
    done.moved_logs = move_ledgers(project, manifest) if _owns_its_logs(project) else None
    if not (was_outdated or done.claim or done.moved_logs):
        return done
    before.keep_deliveries(project.access.root, feeds)
    _mark(project, is_marked=True)
    done.run = _derive_again(project, feeds)
    with suppress(WarehouseMissingError), open_warehouse(project, writes=True) as warehouse:
        for feed in feeds:
            _compare(done, warehouse, feed, before, dict(standings(project.archive, feed)))
            if is_derived(warehouse.engine, feed):
                drop_old_records(warehouse.engine, manifest, feed)
    return done


def finish(project: Project, done: Upgrade) -> None:
    """Call it once the user has been told. Until then, a repeat tells them the same again."""
    if done.run and not done.run.errors:
        project = replace(project)
        Before(project.state).forget()
        _mark(project, is_marked=False)


def _compare(
    done: Upgrade, warehouse: Warehouse, feed: Feed, before: Before, now: dict[str, Standing]
) -> None:
    done.changes += changes(feed, before.deliveries(feed), now)
    if not is_derived(warehouse.engine, feed):
        done.left.append(feed.published_table)
    elif rows := before.published_rows(feed):
        done.reread += rereads(warehouse, feed, before, now)
        done.tables.append(movement(warehouse, feed, rows))


def _owns_its_logs(project: Project) -> bool:
    """Targets in one database once shared their logs, which then stay with the archive's owner."""
    places = [
        [output.get(setting) for setting in ("path", "host", "database", "schema")]
        for output in (project.output, *project.profile["outputs"].values())
    ]
    is_shared = places.count(places[0]) > 2
    return not is_shared or (not project.access.other_owner and bool(project.feed_names()))


def _mark(project: Project, is_marked: bool) -> None:
    with suppress(WarehouseMissingError), open_warehouse(project, writes=True) as warehouse:
        mark_unfinished(warehouse.engine, is_marked)


def _derive_again(project: Project, feeds: list[Feed]) -> Summary:
    """From the archive alone, so that all that moves is the upgrade's doing. Other models stay."""
    os.environ["TIEOUT_TAKES_NOTHING"] = "1"
    models = [
        Path(name).stem for feed in feeds for name in model_files(feed) | snapshot_files(feed)
    ]
    options = ["--full-refresh", "--select", "tag:tieout_ops", *models]
    return run_feeds(project, [*options, "--indirect-selection", "cautious"], [])


def _narrow_copies(project: Project, feeds: list[Feed]) -> None:
    """Format 1 let anyone read every copy. Where the source is still there, it says who may."""
    for feed in feeds:
        manifest = Manifest(project.archive, feed.name, feed.zone)
        offered = {} if is_url(feed.files) else offered_files(project.root, feed, feeds)
        for file in manifest.files.values():
            source = offered.get(file.name)
            if isinstance(source, Path) and isinstance(copy := manifest.place(file), Path):
                narrow_to(copy, source)

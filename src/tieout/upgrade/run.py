"""Upgrade a target: the project's files, the archive, the warehouse, and last the tables, derived again."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.archive.manifest import Manifest
from tieout.archive.permissions import narrow_to
from tieout.archive.store import feeds_in
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.intake.inbox import offered_files
from tieout.operate.run import run_feeds
from tieout.operate.summary import Summary
from tieout.project.dbt import manifest_of
from tieout.project.layout import Project
from tieout.project.models import model_files, snapshot_files
from tieout.upgrade.archives import Ask, Claim, earlier_archive, upgrade_archive
from tieout.upgrade.figures import Movement, keep_copy, movement
from tieout.upgrade.files import Edits, Files
from tieout.upgrade.ledgers import move_ledgers
from tieout.upgrade.warehouse import is_outdated, mark_unfinished, migrate
from tieout.warehouses.reader import WarehouseMissingError, open_warehouse


@dataclass(frozen=True)
class Change:
    """A delivery whose source date or status is not what it was."""

    feed: str
    file_name: str
    before: str
    after: str


@dataclass
class Upgrade:
    target: str
    files: Edits
    claim: Claim | None = None
    moved_logs: tuple[str, str] | None = None
    """From one schema to another."""
    changes: list[Change] = field(default_factory=list)
    tables: list[Movement] = field(default_factory=list)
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
    manifest, was_outdated = manifest_of(project), False
    with TemporaryDirectory(prefix="tieout-") as scratch:
        with suppress(WarehouseMissingError), open_warehouse(project, writes=True) as warehouse:
            was_outdated = is_outdated(warehouse.engine)
            for feed in feeds if was_outdated else []:
                with suppress(TieoutError):  # It has no table yet, or someone has dropped that.
                    keep_copy(warehouse, feed, Path(scratch, feed.name))
            migrate(warehouse.engine, manifest, [feed.name for feed in feeds])
        done.moved_logs = move_ledgers(project, manifest) if _owns_its_logs(project) else None
        if not (was_outdated or done.claim or done.moved_logs):
            return done
        before = dict(_standing(project.access.root, feeds))
        _mark(project, is_unfinished=True)
        done.run = _derive_again(project, feeds)
        _mark(project, is_unfinished=bool(done.run.errors))
        done.changes = [
            Change(feed, name, before[feed, name, id], now)
            for (feed, name, id), now in _standing(project.archive, feeds)
            if before.get((feed, name, id), now) != now
        ]
        if copies := [(f, path) for f in feeds if (path := Path(scratch, f.name)).exists()]:
            with open_warehouse(project) as warehouse:
                done.tables = [movement(warehouse, feed, path) for feed, path in copies]
    return done


def _owns_its_logs(project: Project) -> bool:
    """Targets in one database once shared their logs, which then stay with the archive's owner."""
    places = [
        [output.get(setting) for setting in ("path", "host", "database", "schema")]
        for output in (project.output, *project.profile["outputs"].values())
    ]
    is_shared = places.count(places[0]) > 2
    return not is_shared or (not project.access.other_owner and bool(project.feed_names()))


def _mark(project: Project, is_unfinished: bool) -> None:
    with suppress(WarehouseMissingError), open_warehouse(project, writes=True) as warehouse:
        mark_unfinished(warehouse.engine, is_unfinished)


def _derive_again(project: Project, feeds: list[Feed]) -> Summary:
    """From the archive alone, so that all that moves is the upgrade's doing. Other models stay."""
    os.environ["TIEOUT_TAKES_NOTHING"] = "1"
    models = [
        Path(name).stem for feed in feeds for name in model_files(feed) | snapshot_files(feed)
    ]
    options = ["--full-refresh", "--select", "tag:tieout_ops", *models]
    return run_feeds(project, [*options, "--indirect-selection", "cautious"], [])


def _standing(archive: Path, feeds: list[Feed]) -> Iterator[tuple[tuple[str, str, str], str]]:
    for feed in feeds:
        for delivery in Manifest(archive, feed.name, feed.zone).deliveries:
            arrival = datetime.fromisoformat(delivery.files[0].arrived_at)
            dated = delivery.files[0].source_date or f"by its arrival on {arrival:%Y-%m-%d}"
            state = f"{delivery.status or 'not judged'}, dated {dated}"
            yield (feed.name, delivery.name, delivery.id), state


def _narrow_copies(project: Project, feeds: list[Feed]) -> None:
    """Format 1 let anyone read every copy. Where the source is still there, it says who may."""
    for feed in feeds:
        manifest = Manifest(project.archive, feed.name, feed.zone)
        offered = offered_files(project.root, feed, feeds)
        for file in manifest.files.values():
            if file.name in offered:
                narrow_to(manifest.path(file, verify=False), offered[file.name])

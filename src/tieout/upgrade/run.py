"""Upgrade a target: its archive first, and then its tables, which are derived again from that."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.archive.manifest import Manifest
from tieout.archive.permissions import narrow_to
from tieout.archive.store import feeds_in
from tieout.declaration.feed import Feed
from tieout.declaration.files import read_declarations
from tieout.declaration.validate import validate
from tieout.errors import TieoutError
from tieout.intake.inbox import offered_files
from tieout.operate.run import run_feeds
from tieout.operate.summary import Summary
from tieout.project.layout import Project
from tieout.project.models import model_files, snapshot_files
from tieout.upgrade.archives import Ask, Claim, earlier_archive, upgrade_archive
from tieout.upgrade.figures import Movement, keep_copy, movement
from tieout.upgrade.ledgers import move_ledgers
from tieout.warehouses.reader import Warehouse, WarehouseMissingError, open_warehouse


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
    claim: Claim | None
    moved_logs: tuple[str, str] | None = None
    """From one schema to another."""
    changes: list[Change] = field(default_factory=list)
    tables: list[Movement] = field(default_factory=list)
    run: Summary | None = None
    """None if no table had to be derived again."""


def upgrade(project: Project, ask: Ask) -> Upgrade:
    feeds = validate(read_declarations(project.root))
    former = earlier_archive(project)
    done = Upgrade(project.target, upgrade_archive(project, ask))
    if feeds_in(former) and not project.archive_setting():
        os.environ["TIEOUT_ARCHIVE"] = str(former)  # Its builds are told so with --vars.
    if not project.access.other_owner:
        _narrow_copies(project, feeds)
    if done.claim and done.claim.moved_from and project.target in done.claim.others:
        return done
    with TemporaryDirectory(prefix="tieout-") as scratch:
        is_outdated = False
        with suppress(WarehouseMissingError), open_warehouse(project) as warehouse:
            is_outdated = _is_outdated(warehouse)
            for feed in feeds if is_outdated else []:
                with suppress(TieoutError):  # It has no table yet, or someone has dropped that.
                    keep_copy(warehouse, feed, Path(scratch, feed.name))
        done.moved_logs = move_ledgers(project) if _owns_its_logs(project) else None
        if not (is_outdated or done.claim or done.moved_logs):
            return done
        before = dict(_standing(project.access.root, feeds))
        done.run = _derive_again(project, feeds)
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


def _is_outdated(warehouse: Warehouse) -> bool:
    """Whether a load dates from before loads knew their span, or an upgrade stopped or failed."""
    declared = "feed in (select feed from ops.feeds)"
    loads = warehouse.rows(
        f"select read_with from ops._loads where removed_step is null and {declared}"
    )
    halfway = warehouse.rows(
        f"select feed from ops._progress where stage in ('landed', 'published') and {declared} "
        "group by feed having count(distinct rules) > 1"
    )
    failed = warehouse.rows(
        f"select feed from ops._events where event in ('failed', 'published') and {declared} "
        "group by feed having arg_max(event, happened_at) = 'failed'"
    )
    return bool(halfway or failed) or any(
        "span" not in json.loads(load["read_with"]) for load in loads
    )


def _derive_again(project: Project, feeds: list[Feed]) -> Summary:
    """From the archive alone, so that all that moves is the upgrade's doing. Other models stay."""
    os.environ["TIEOUT_TAKES_NOTHING"] = "1"
    models = [
        Path(name).stem for feed in feeds for name in model_files(feed) | snapshot_files(feed)
    ]
    options = ["--full-refresh", "--select", "+tieout_open_items", *models]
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

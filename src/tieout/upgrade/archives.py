"""Archive format 1 to 2: record the owner, and move a default archive into the owner's folder."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tieout.archive.manifest import Manifest
from tieout.archive.ownership import Owner, claim, owner_of
from tieout.archive.store import FORMAT, feeds_in, format_of, mark_upgraded
from tieout.caches import read_cache
from tieout.errors import TieoutError
from tieout.project.layout import ARCHIVES, Project
from tieout.warehouses.reader import open_warehouse

Ask = Callable[[Path, list[str], bool], str]
"""Names an archive's owner, given the targets that could be it, and whether the only one must be."""

_MOVING = ".moving"


@dataclass(frozen=True)
class Claim:
    archive: Path
    owner: str
    moved_from: Path | None
    others: list[str]
    """The targets that shared it."""


def earlier_archive(project: Project) -> Path:
    """Where the target's archive was under format 1, when all targets shared the default one."""
    built = read_cache(project.state / "target.json", {}).get("archive")
    if built and not os.environ.get("TIEOUT_ARCHIVE") and feeds_in(project.root / built):
        return project.root / str(built)
    return project.root / (project.archive_setting() or ARCHIVES)


def upgrade_archive(project: Project, ask: Ask) -> Claim | None:
    """The target's archive or, if that was never begun, the default one. None if it is up to date."""
    default, root = project.root / ARCHIVES, earlier_archive(project)
    root = root if (root / "format.json").exists() else default
    if format_of(root) == FORMAT:
        return None
    if root == default and not feeds_in(root) and not (root / _MOVING).exists():
        (root / "format.json").unlink()  # The last step of a move.
        return None
    users = _users(project, root)
    if not users:
        raise TieoutError(
            f"The feeds were archived in {root}, but tieout_archive names "
            f"{project.archive_setting()}. Move the archive there, or remove that setting."
        )
    begun = owner_of(root) or owner_of(root / _MOVING)
    owner = begun.target if begun else ask(root, users, _is_evident(project, root, users))
    others = [target for target in users if target != owner]
    if root == default and not replace(project, chosen_target=owner).archive_setting():
        _move(root, root / owner, Owner(project.profile_name, owner))
        return Claim(root / owner, owner, root, others)
    claim(root, Owner(project.profile_name, owner))
    mark_upgraded(root)
    return Claim(root, owner, None, others)


def _users(project: Project, root: Path) -> list[str]:
    """Of the targets that the profile, the project or the caches know, those that were pointed there."""
    known = {path.parent.name for path in project.state.parent.glob("*/target.json")}
    setting = project.written_var("tieout_archive")
    known.update(project.profile.get("outputs", {}), setting if isinstance(setting, dict) else [])
    used = {t: earlier_archive(replace(project, chosen_target=t)).resolve() for t in known}
    return sorted(target for target in known if used[target] == root.resolve())


def _is_evident(project: Project, root: Path, users: list[str]) -> bool:
    """Outside the project, a target of another machine may write too. Then its files would be news here."""
    if users[1:] or project.root in root.resolve().parents:
        return not users[1:]
    archived = {d.id for feed in feeds_in(root) for d in Manifest(root, feed).deliveries}
    with suppress(TieoutError), open_warehouse(project) as warehouse:
        taken = warehouse.rows(
            "select delivery_id from ops._deliveries inner join ops._events using (delivery_id) "
            "where happened_at < arrived_at + interval 10 minute"
        )
        return archived <= {row["delivery_id"] for row in taken}
    return False


def _move(root: Path, destination: Path, owner: Owner) -> None:
    """By way of a third folder, since a feed may have the target's name."""
    feeds = feeds_in(root)
    if destination.exists() and destination.name not in feeds:
        raise TieoutError(f"The archive {root} is to move to {destination}, which is taken.")
    claim(root / _MOVING, owner)
    for feed in (root / name for name in feeds):
        moved = root / _MOVING / feed.name
        if feed.is_symlink():
            moved.unlink(missing_ok=True)
            moved.symlink_to(feed.resolve())
            feed.unlink()
        else:
            feed.rename(moved)
    (root / _MOVING).rename(destination)
    (root / "format.json").unlink()

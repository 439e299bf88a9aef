"""Archive format 1 to 2: record the owner, and move a default archive into the owner's folder."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tieout.archive.ownership import Owner, claim, owner_of
from tieout.archive.store import FORMAT, feeds_in, format_of, mark_format
from tieout.caches import read_cache
from tieout.errors import TieoutError
from tieout.project.layout import ARCHIVES, Project

Ask = Callable[[Path, list[str]], str]
"""Given an archive and the targets that could have written it, names its owner."""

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


def upgrade_archives(project: Project, ask: Ask) -> list[Claim]:
    """The target's archive, and the project's default one. Nothing is written until all is asked."""
    built = {path.parent.name for path in project.state.parent.glob("*/target.json")}
    targets = sorted({*project.profile.get("outputs", {}), *built})
    used = {t: earlier_archive(replace(project, chosen_target=t)).resolve() for t in targets}
    default = project.root / ARCHIVES
    claims = []
    for root in {path.resolve(): path for path in (earlier_archive(project), default)}.values():
        if format_of(root) == FORMAT:
            continue
        users = [target for target in targets if used[target] == root.resolve()]
        if root == default and not feeds_in(root) and not (root / _MOVING).exists():
            (root / "format.json").unlink()  # The last step of a move.
            continue
        if not users:
            raise TieoutError(
                f"The feeds were archived in {root}, but tieout_archive names "
                f"{project.archive_setting()}. Move the archive there, or remove that setting."
            )
        begun = owner_of(root) or owner_of(root / _MOVING)
        owner = begun.target if begun else ask(root, users)
        is_moved = root == default and not replace(project, chosen_target=owner).archive_setting()
        others = [target for target in users if target != owner]
        claims.append(
            Claim(root / owner if is_moved else root, owner, root if is_moved else None, others)
        )
    for found in claims:
        owned_by = Owner(project.profile_name, found.owner)
        if found.moved_from:
            _move(found.moved_from, found.archive, owned_by)
        else:
            claim(found.archive, owned_by)
            mark_format(found.archive, is_upgrade=True)
    return claims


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

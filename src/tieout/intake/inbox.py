"""Which files of the inbox belong to a feed, and whether each is finished."""

import fcntl
import glob
import os
import shlex
import signal
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tieout.archive.client import StoreError
from tieout.archive.places import Place, signature
from tieout.declaration.feed import Feed
from tieout.intake.objects import offered_objects, stray_objects
from tieout.intake.patterns import IN_TRANSIT, WILDCARD, fixed_folder, patterns_of, rivals_of
from tieout.urls import is_url

QUIET_SECONDS = 1.0
"""How long a file must have been left alone before it is taken."""
QUIET_SECONDS_OF_UPLOADS = 10.0
"""The same for another user's file or one on a network share, of which nobody can tell that it is open."""


def offered_files(project: Path, feed: Feed, feeds: list[Feed]) -> Mapping[str, Place]:
    """A feed's files, sidecars included, by their name below the pattern's fixed folder."""
    if feed.files is None:
        return {}
    if is_url(feed.files):
        return offered_objects(feed, feeds)
    paths = {path for path in _matches(project, feed) if os.access(path, os.R_OK)}
    for other in rivals_of(feed, feeds):
        paths -= _matches(project, other)
    folder = folder_of(project, feed.files)
    return {_printable(path.relative_to(folder)): path for path in sorted(paths)}


def look_into_inbox(
    project: Path, feed: Feed, feeds: list[Feed]
) -> tuple[Mapping[str, Place], list[dict[str, Any]]]:
    """The offered files, and blocking items for the places where a delivery could lie unseen."""
    try:
        faults = _folder_faults(project, feed)
        offered = offered_files(project, feed, feeds)
    except StoreError as error:
        offered, faults = {}, {str(error): ""}
    return offered, [
        {
            "stage": "landed",
            "kind": "INBOX_UNREADABLE",
            "is_blocking": True,
            "delivery_id": None,
            "detail": detail,
            "next_command": f"{first}tieout run",
        }
        for detail, first in faults.items()
    ]


def _folder_faults(project: Path, feed: Feed) -> dict[str, str]:
    """What a glob passes over, each with the command that mends it, if there is one."""
    if feed.files is None or is_url(feed.files):
        return {}
    folder = folder_of(project, feed.files)
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if nearest != folder and os.access(nearest, os.X_OK):
        name = _printable(os.path.relpath(folder, project) if project in folder.parents else folder)
        advice = "Restore it if it is a mount or a link. Otherwise make it."
        return {f"The folder {name} is missing. {advice}": f"mkdir -p {shlex.quote(name)} && "}
    return {
        f"{_printable(path)} cannot be read: {reason}. Put that right.": ""
        for path, reason in _unreadable(project, feed, folder)
    }


def _unreadable(project: Path, feed: Feed, folder: Path) -> Iterator[tuple[Path, str]]:
    """Each folder that the pattern looks into, and each file that it finds, if that fails."""
    steps = (feed.files or "").split("/")
    above = {"/".join(steps[:depth]) for depth in range(1, len(steps))}
    above |= {feed.files or ""} if steps[-1] == "**" else set()
    inner = (_glob(project, f"{pattern}/") for pattern in above if WILDCARD.search(pattern))
    # A file system has that folder at its top, for root alone.
    for path in sorted(p for p in {folder}.union(*inner) if p.name != "lost+found"):
        try:
            # The dot needs the permission to enter, and the listing that to read.
            os.scandir(f"{path}/.").close()
        except OSError as error:
            yield path, error.strerror or ""
    links = (_glob(project, pattern) for pattern in above if WILDCARD.search(pattern))
    broken = {path for found in links for path in found if not os.path.exists(path)}  # noqa: PTH110
    for path in sorted(_glob(project, feed.files or "") | broken):
        if (
            not IN_TRANSIT.search(path.name)
            and os.path.lexists(path)
            and not os.path.isdir(path)  # noqa: PTH112
            and not os.access(path, os.R_OK)
        ):
            yield path, "Permission denied" if os.path.exists(path) else "It links to nothing"  # noqa: PTH110


def stray_files(project: Path, feeds: list[Feed]) -> list[str]:
    """Files that lie in the inbox, or in some feed's folder, and match no feed."""
    folders = inbox_folders(project, feeds) - {project}
    present = {path for folder in folders for path in _files(folder, "*")}
    present |= _files(project / "inbox", "**/*")
    stray = present.difference(*(_matches(project, feed) for feed in feeds))
    names = [_printable(os.path.relpath(path, project)) for path in stray]
    return sorted(names + stray_objects(feeds))


def finished_files(places: list[Place]) -> dict[Place, list[int | str]]:
    """Wait out the quiet period once. Gives the signatures of files that stayed unchanged and closed."""
    before = {place: signature(place) for place in places}
    paths = [place for place in places if isinstance(place, Path)]
    time.sleep(max(map(_seconds_until_quiet, paths), default=0))
    return {
        place: found
        for place, found in before.items()
        if signature(place) == found
        and not (isinstance(place, Path) and _is_open_for_writing(place))
    }


def _seconds_until_quiet(path: Path) -> float:
    status = path.stat()
    age = max(0.0, time.time() - status.st_mtime)
    if age >= QUIET_SECONDS_OF_UPLOADS:
        return 0
    is_own = os.geteuid() in (0, status.st_uid) and (sys.platform != "linux" or _is_local(path))
    return max(0.0, (QUIET_SECONDS if is_own else QUIET_SECONDS_OF_UPLOADS) - age)


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file. Where leases are not to be had, nobody can tell."""
    if sys.platform != "linux":
        return False
    with path.open("rb") as file:
        try:
            # A writer that turns up during the lease would otherwise end this process with SIGIO.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return isinstance(error, BlockingIOError) and _is_local(path)
    return False


def _is_local(path: Path) -> bool:
    """Network file systems refuse leases on closed files too, in the same words."""
    device = path.stat().st_dev
    number = f"{os.major(device)}:{os.minor(device)}"
    mounts = Path("/proc/self/mountinfo").read_text(errors="replace").splitlines()
    kinds = [line.partition(" - ")[2] for line in mounts if line.split()[2] == number]
    return not any(kind.startswith(("nfs", "cifs", "smb")) for kind in kinds)


def _matches(project: Path, feed: Feed) -> set[Path]:
    patterns = [] if is_url(feed.files) else patterns_of(feed)
    return {path for pattern in patterns for path in _files(project, pattern)}


def _files(root: Path, pattern: str) -> set[Path]:
    # Path.is_file would raise in a folder that may not be entered, which `look_into_inbox` reports.
    found = filter(os.path.isfile, _glob(root, pattern))
    return {path for path in found if not IN_TRANSIT.search(path.name)}


def _glob(root: Path, pattern: str) -> set[Path]:
    # Path.glob would take hidden files too, and no absolute pattern.
    return {root / name for name in glob.glob(pattern, root_dir=root, recursive=True)}  # noqa: PTH207


def folder_of(project: Path, pattern: str) -> Path:
    return project / fixed_folder(pattern)


def inbox_folders(project: Path, feeds: list[Feed]) -> set[Path]:
    """Those that are on a disk."""
    return {folder_of(project, f.files) for f in feeds if f.files and not is_url(f.files)}


def _printable(name: Path | str) -> str:
    """A name that is not valid UTF-8 keeps its odd bytes as escapes."""
    return os.fsencode(name).decode(errors="backslashreplace")

"""Which files of the inbox belong to a feed, and whether each is finished."""

import fcntl
import glob
import os
import re
import shlex
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tieout.declaration.feed import Feed

QUIET_SECONDS = 1.0
"""How long a file must have been left alone before it is taken."""
QUIET_SECONDS_OF_UPLOADS = 10.0
"""The same for another user's file or one on a network share, of which nobody can tell that it is open."""

_IN_TRANSIT = re.compile(r"^~\$|\.(tmp|temp|part|partial|filepart|crdownload|download)$", re.I)
_WILDCARD = re.compile(r"[*?[]")


def offered_files(project: Path, feed: Feed, feeds: list[Feed]) -> dict[str, Path]:
    """A feed's files, sidecars included, by their name below the pattern's fixed folder.

    Where two patterns match, as `orders_*` and `orders_lines_*` do, the longer fixed part wins.
    """
    if feed.files is None:
        return {}
    paths = {path for path in _matches(project, feed) if os.access(path, os.R_OK)}
    for other in feeds:
        if other.files and len(_fixed_part(other.files)) > len(_fixed_part(feed.files)):
            paths -= _matches(project, other)
    folder = folder_of(project, feed.files)
    return {_printable(path.relative_to(folder)): path for path in sorted(paths)}


def inbox_faults(project: Path, feed: Feed) -> list[dict[str, Any]]:
    """Blocking items for the places where a delivery could lie unseen. A glob passes over them."""
    if feed.files is None:
        return []
    folder = folder_of(project, feed.files)
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if nearest != folder and os.access(nearest, os.X_OK):
        name = _printable(os.path.relpath(folder, project) if project in folder.parents else folder)
        advice = "Restore it if it is a mount or a link. Otherwise make it."
        faults = {f"The folder {name} is missing. {advice}": f"mkdir -p {shlex.quote(name)} && "}
    else:
        faults = {
            f"{_printable(path)} cannot be read: {reason}. Put that right.": ""
            for path, reason in _unreadable(project, feed, folder)
        }
    return [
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


def _unreadable(project: Path, feed: Feed, folder: Path) -> Iterator[tuple[Path, str]]:
    """Each folder that the pattern looks into, and each file that it finds, if that fails."""
    steps = (feed.files or "").split("/")
    above = {"/".join(steps[:depth]) for depth in range(1, len(steps))}
    above |= {feed.files or ""} if steps[-1] == "**" else set()
    inner = (_glob(project, f"{pattern}/") for pattern in above if _WILDCARD.search(pattern))
    # A file system has that folder at its top, for root alone.
    for path in sorted(p for p in {folder}.union(*inner) if p.name != "lost+found"):
        try:
            # The dot needs the permission to enter, and the listing that to read.
            os.scandir(f"{path}/.").close()
        except OSError as error:
            yield path, error.strerror or ""
    links = (_glob(project, pattern) for pattern in above if _WILDCARD.search(pattern))
    broken = {path for found in links for path in found if not os.path.exists(path)}  # noqa: PTH110
    for path in sorted(_glob(project, feed.files or "") | broken):
        if (
            not _IN_TRANSIT.search(path.name)
            and os.path.lexists(path)
            and not os.path.isdir(path)  # noqa: PTH112
            and not os.access(path, os.R_OK)
        ):
            yield path, "Permission denied" if os.path.exists(path) else "It links to nothing"  # noqa: PTH110


def stray_files(project: Path, feeds: list[Feed]) -> list[str]:
    """Files that lie in the inbox, or in some feed's folder, and match no feed."""
    folders = {folder_of(project, feed.files) for feed in feeds if feed.files} - {project}
    present = {path for folder in folders for path in _files(folder, "*")}
    present |= _files(project / "inbox", "**/*")
    stray = present.difference(*(_matches(project, feed) for feed in feeds))
    return sorted(_printable(os.path.relpath(path, project)) for path in stray)


def not_deliveries(feed: Feed) -> str:
    """A regular expression for the files that match a feed's pattern and are no delivery."""
    sidecars = f"|{re.escape(feed.sidecar.suffix)}$" if feed.sidecar else ""
    return f"(?i){_IN_TRANSIT.pattern}{sidecars}"


def signature(path: Path) -> list[int]:
    """What changes whenever a file's content does."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def finished_files(paths: list[Path]) -> dict[Path, list[int]]:
    """Wait out the quiet period once. Gives the signatures of files that stayed unchanged and closed."""
    before = {path: signature(path) for path in paths}
    time.sleep(max(map(_seconds_until_quiet, paths), default=0))
    return {
        path: found
        for path, found in before.items()
        if signature(path) == found and not _is_open_for_writing(path)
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
    if feed.files is None:
        return set()
    sidecars = (
        _files(project, feed.files + glob.escape(feed.sidecar.suffix)) if feed.sidecar else set()
    )
    return _files(project, feed.files) | sidecars


def _files(root: Path, pattern: str) -> set[Path]:
    # Path.is_file would raise in a folder that may not be entered, which `inbox_faults` reports.
    found = filter(os.path.isfile, _glob(root, pattern))
    return {path for path in found if not _IN_TRANSIT.search(path.name)}


def _glob(root: Path, pattern: str) -> set[Path]:
    # Path.glob would take hidden files too, and no absolute pattern.
    return {root / name for name in glob.glob(pattern, root_dir=root, recursive=True)}  # noqa: PTH207


def _fixed_part(pattern: str) -> str:
    return _WILDCARD.split(pattern)[0]


def folder_of(project: Path, pattern: str) -> Path:
    return project / (_fixed_part(pattern) + "x").rpartition("/")[0]


def _printable(name: Path | str) -> str:
    """A name that is not valid UTF-8 keeps its odd bytes as escapes."""
    return os.fsencode(name).decode(errors="backslashreplace")

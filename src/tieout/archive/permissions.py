"""A copy must not be readable by anyone who could not read its source."""

import os
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path


def create_like(path: Path, *sources: Path) -> None:
    """Make an empty file to be written, which nobody can open before it is narrowed."""
    path.unlink(missing_ok=True)
    path.touch()
    usual = stat.S_IMODE(path.stat().st_mode)
    path.unlink()
    path.touch(mode=0o600, exist_ok=False)
    path.chmod(usual & _allowed(path, sources))


def narrow_to(path: Path, source: Path) -> None:
    path.chmod(stat.S_IMODE(path.stat().st_mode) & _allowed(path, [source]))


def _allowed(path: Path, sources: Sequence[Path]) -> int:
    """The permissions that let in nobody whom a source, or a folder on the way to it, keeps out."""
    shared = set(path.resolve().parents)
    folders = {folder for source in sources for folder in source.resolve().parents} - shared
    # To enter a folder is to the files in it what to read is to a file.
    gates = [(source, 0) for source in sources] + [(folder, 2) for folder in sorted(folders)]
    allowed, groups = 0o044, set()
    for gate, shift in gates:
        status = gate.stat()
        # With an access list, the bits do not say who may read.
        opens = 0 if _has_access_list(gate) else (status.st_mode << shift) & 0o044
        if opens != 0o044:
            allowed &= opens & 0o040
            groups.add(status.st_gid)
    if allowed == 0o040 and len(groups) == 1 and not _has_access_list(path):
        with suppress(OSError):
            os.chown(path, -1, *groups)
            return 0o640
    return 0o644 if allowed == 0o044 else 0o600


def _has_access_list(path: Path) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            return "system.posix_acl_access" in os.listxattr(path)
    return False

"""A copy must not be readable by anyone who could not read its source."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path


def create_like(path: Path, source: Path) -> None:
    """Make an empty file to be written. It is narrowed before it holds a byte."""
    path.unlink(missing_ok=True)
    path.touch(mode=0o600 | source.stat().st_mode & 0o044, exist_ok=False)
    narrow_to(path, source)


def narrow_to(path: Path, source: Path) -> None:
    """Take from a file each permission to read that would let in someone whom `source` keeps out."""
    theirs = source.stat()
    if path.stat().st_gid != theirs.st_gid:
        with suppress(OSError):
            os.chown(path, -1, theirs.st_gid)
    ours, allowed = path.stat(), theirs.st_mode & 0o044
    if _has_access_list(source):
        allowed = 0  # The bits then do not say who may read.
    elif allowed != 0o044 and (ours.st_gid != theirs.st_gid or _has_access_list(path)):
        allowed = 0
    path.chmod(stat.S_IMODE(ours.st_mode) & (0o600 | allowed))


def _has_access_list(path: Path) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            return "system.posix_acl_access" in os.listxattr(path)
    return False

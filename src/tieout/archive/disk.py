"""Files on a local disk that appear whole or not at all, and are then read-only."""

import fcntl
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tieout.archive.permissions import create_like


def create(path: Path, content: bytes, replaces: bool = False) -> bool:
    """False, and nothing is written, if the name is taken."""
    with draft_in(path.parent) as (draft, out), _locked(path.parent):
        if path.exists() and not replaces:
            return False
        out.write(content)
        seal(draft, out)
        draft.replace(path)
    return True


@contextmanager
def draft_in(folder: Path, like: Sequence[Path] = ()) -> Iterator[tuple[Path, BinaryIO]]:
    """A file that is removed unless it is renamed, in which case the new name is made durable."""
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".draft-{uuid.uuid4().hex}"
    try:
        if like:
            create_like(draft, *like)
        with draft.open("wb") as out:
            yield draft, out
    finally:
        draft.unlink(missing_ok=True)
    with _opened(folder) as descriptor:
        os.fsync(descriptor)


def seal(draft: Path, out: BinaryIO) -> None:
    """Make a draft durable and read-only."""
    out.flush()
    os.fsync(out.fileno())
    draft.chmod(draft.stat().st_mode & 0o444)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with _opened(folder) as descriptor:
        # Some network file systems lock no folder.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)

"""One build at a time. DuckDB locks its own file; for Trino, a file in the archive stands in."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tieout.project.layout import Project
from tieout.warehouses.engine import BusyError

_HELD: set[Path] = set()
"""The build locks of this process. `tieout run` holds one from landing to the end of dbt."""


@contextmanager
def build_lock(project: Project) -> Iterator[None]:
    _folder(project).mkdir(parents=True, exist_ok=True)
    with _lock(project, fcntl.LOCK_EX, "Another build or command"):
        yield


@contextmanager
def reading_lock(project: Project) -> Iterator[None]:
    """A build changes one table after another, so what is read meanwhile would not add up."""
    if not _folder(project).exists():
        yield
        return
    with _lock(project, fcntl.LOCK_SH, "A build"):
        yield


@contextmanager
def _lock(project: Project, mode: int, holder: str) -> Iterator[None]:
    """The system lets go of it when its process ends, however that happens."""
    path = _folder(project) / f".{project.target}.lock"
    if path in _HELD:
        yield
        return
    access = os.O_RDWR if mode == fcntl.LOCK_EX else os.O_RDONLY
    file = os.open(path, access | os.O_CREAT, 0o666)
    try:
        try:
            fcntl.flock(file, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BusyError(
                f"{holder} holds the warehouse, with a lock on {path}. Nothing was changed. "
                "Try again when that ends."
            ) from None
        if mode == fcntl.LOCK_EX:
            _HELD.add(path)
        yield
    finally:
        _HELD.discard(path)
        os.close(file)


def _folder(project: Project) -> Path:
    return project.access_to(project.archive_setting()).folder

"""One build at a time. DuckDB locks its own file; for Trino, a file in the archive stands in."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from tieout.archive.places import NOTES, Place
from tieout.archive.url import Url
from tieout.project.layout import Project
from tieout.warehouses.engine import BusyError
from tieout.warehouses.trino.lease import lease, unleased

_HELD: set[Place] = set()
"""The build locks of this process. `tieout run` holds one from landing to the end of dbt."""


@contextmanager
def build_lock(project: Project) -> Iterator[None]:
    place = _place(project)
    if place in _HELD:
        yield
        return
    if isinstance(place, Path):
        place.parent.mkdir(parents=True, exist_ok=True)
    with (
        lease(place)
        if isinstance(place, Url)
        else _lock(place, fcntl.LOCK_EX, "Another build or command")
    ):
        _HELD.add(place)
        try:
            yield
        finally:
            _HELD.discard(place)


def reading_lock(project: Project) -> AbstractContextManager[None]:
    """A build changes one table after another, so what is read meanwhile would not add up."""
    place = _place(project)
    if place in _HELD or (isinstance(place, Path) and not place.parent.exists()):
        return nullcontext()
    return unleased(place) if isinstance(place, Url) else _lock(place, fcntl.LOCK_SH, "A build")


@contextmanager
def _lock(path: Path, mode: int, holder: str) -> Iterator[None]:
    """The system lets go of it when its process ends, however that happens."""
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
        yield
    finally:
        os.close(file)


def _place(project: Project) -> Place:
    archive, name = project.access_to(project.archive_setting()).folder, f"{project.target}.lock"
    return archive / NOTES / name if isinstance(archive, Url) else archive / f".{name}"

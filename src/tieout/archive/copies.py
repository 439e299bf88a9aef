"""Local copies of archived objects, for the readers that need a file. They end with the command."""

import hashlib
import threading
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tieout.archive.url import Url

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_MAKING = threading.Lock()
_MADE: list["TemporaryDirectory[str]"] = []


def copies_folder() -> Path:
    """Only its maker can enter it."""
    from tempfile import TemporaryDirectory

    with _MAKING:
        if not _MADE:
            _MADE.append(TemporaryDirectory(prefix="tieout-"))
        return Path(_MADE[0].name).resolve()


def remove_copies() -> None:
    while _MADE:
        _MADE.pop().cleanup()


def copy_of(listed: Url) -> Path:
    path = _path(listed)
    if not path.exists():
        draft = path.with_name(f".{uuid.uuid4().hex}")
        try:
            listed.download(draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return path


def upload(path: Path, url: Url) -> None:
    """The file becomes the object's copy."""
    path.replace(_path(replace(url, tag=url.write(path))))


def drop_copy(listed: Url) -> None:
    _path(listed).unlink(missing_ok=True)


def at_once(fetch: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """Most of a small object's time is spent waiting for the store."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(fetch, items))


def _path(listed: Url) -> Path:
    mark = hashlib.sha256(f"{listed} {listed.tag}".encode()).hexdigest()[:32]
    return copies_folder() / f"{mark}_{listed.name[-80:]}"

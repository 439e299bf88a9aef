"""The archive's layout on disk. Its evidence is written once, whole, and never changed.

format.json
owner_<number>.json
<feed>/files/<feed>_<source date>_<arrival>_<hash>_<name>
<feed>/journal/<number>_<hash>.json
"""

import fcntl
import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from tieout.archive.permissions import create_like
from tieout.errors import TieoutError

FORMAT = 2
RESTORE = "Restore it from a backup of the archive."

_ENTRY = re.compile(r"[0-9]+_[0-9a-f]{16,}")

Event = dict[str, Any]


class Store:
    """One feed's part of an archive."""

    def __init__(self, root: Path, feed: str) -> None:
        self.root, self.feed = root, feed
        self.files = root / feed / "files"
        self.journal = root / feed / "journal"
        format_of(root)

    def events(self) -> Iterator[Event]:
        for _, events in self.entries_with_events():
            yield from events

    def entries_with_events(self) -> Iterator[tuple[Path, list[Event]]]:
        """The journal from its start, checked for damage and for gaps."""
        previous = 0
        for path in self.entries():
            number, digest = path.stem.split("_")
            content = path.read_bytes()
            if not _entry_hash(content).startswith(digest):
                raise TieoutError(f"The archive's journal entry {path} is damaged. {RESTORE}")
            if int(number) > previous + 1:
                missing = self.journal / f"{previous + 1:08}_*.json"
                raise TieoutError(f"The archive's journal entry {missing} is missing. {RESTORE}")
            previous = int(number)
            yield path, json.loads(content)

    def entries(self) -> list[Path]:
        return sorted(path for path in self.journal.glob("*.json") if _ENTRY.fullmatch(path.stem))

    def append(self, events: list[Event]) -> None:
        """Add events as one entry. Two writers may take the same number, and both entries count."""
        entries = self.entries()
        number = int(entries[-1].stem.split("_")[0]) + 1 if entries else 1
        content = json.dumps(events, indent=1).encode()
        mark_format(self.root)
        write_once(self.journal / f"{number:08}_{_entry_hash(content)}.json", content)

    def put(
        self, source: Path, prefix: str, name: str, made_from: Sequence[Path] = ()
    ) -> tuple[str, str, int]:
        """Copy a file in. Gives its archived name, its SHA-256 and its size.

        The copy is no more readable than the file, or than those that the file was `made_from`.
        """
        digest = hashlib.sha256()
        mark_format(self.root)
        with (
            _draft(self.files, like=made_from or [source]) as (draft, out),
            source.open("rb") as original,
        ):
            while block := original.read(1 << 20):
                digest.update(block)
                out.write(block)
            plain_name = re.sub(r"[^A-Za-z0-9._-]", "_", name)[-80:]
            stored = f"{self.feed}_{prefix}_{digest.hexdigest()[:8]}_{plain_name}"
            size = out.tell()
            _seal(draft, out)
            draft.replace(self.files / stored)
        return stored, digest.hexdigest(), size

    def check(self, stored: str, size: int, sha256: str | None = None) -> Path:
        """The path of an archived file that has its recorded size and, if given, its hash."""
        path = self.files / stored
        if not path.is_file():
            raise TieoutError(f"The archive file {path} is missing. {RESTORE}")
        if path.stat().st_size != size or (sha256 and file_hash(path) != sha256):
            raise TieoutError(
                f"The archive file {path} is damaged: it no longer has its recorded SHA-256. "
                f"{RESTORE}"
            )
        return path

    def lacks(self, name: str, delivery_id: str) -> TieoutError:
        """The error for a delivery that only the warehouse knows."""
        return TieoutError(
            f"The warehouse holds the delivery {name} ({delivery_id}), which the archive "
            f"{self.root} lacks. Restore the archive, or point tieout_archive at the one that "
            "this warehouse was built from."
        )

    def sweep(self) -> None:
        """Remove the half-written copies that a killed build left."""
        for draft in self.files.glob(".draft-*"):
            draft.unlink()


def feeds_in(root: Path) -> list[str]:
    return sorted(path.parent.name for path in root.glob("*/journal"))


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def format_of(root: Path) -> int:
    """The present format, for an archive that has not been begun. A later one is refused."""
    marker = root / "format.json"
    try:
        found = int(json.loads(marker.read_bytes())["format"]) if marker.exists() else FORMAT
    except (ValueError, LookupError, TypeError) as error:
        raise TieoutError(f"The archive file {marker} is damaged. {RESTORE}") from error
    if found > FORMAT:
        raise TieoutError(
            f"The archive {root} has format {found}, and this tieout reads up to {FORMAT}. "
            "Upgrade tieout."
        )
    return found


def mark_format(root: Path, is_upgrade: bool = False) -> None:
    if is_upgrade or not (root / "format.json").exists():
        with _draft(root) as (draft, out):
            out.write(json.dumps({"format": FORMAT}).encode())
            _seal(draft, out)
            draft.replace(root / "format.json")


def write_once(path: Path, content: bytes) -> bool:
    """False, and nothing is written, if the name is taken."""
    with _draft(path.parent) as (draft, out), _locked(path.parent):
        if path.exists():
            return False
        out.write(content)
        _seal(draft, out)
        draft.replace(path)
    return True


def _entry_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


@contextmanager
def _draft(folder: Path, like: Sequence[Path] = ()) -> Iterator[tuple[Path, BinaryIO]]:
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


def _seal(draft: Path, out: BinaryIO) -> None:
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

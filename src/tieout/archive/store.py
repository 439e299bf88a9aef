"""The archive's layout, in a folder or an object store. Evidence is written once, and never changed.

format.json
owner_<number>.json
<feed>/files/<feed>_<source date>_<arrival>_<hash>_<name>
<feed>/journal/<number>.json
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import NoReturn

from tieout.archive import disk
from tieout.archive.copies import copies_folder, copy_of, drop_copy, upload
from tieout.archive.journal import RESTORE as RESTORE
from tieout.archive.journal import Event as Event
from tieout.archive.journal import Journal
from tieout.archive.places import NOTES, Place, place_of, write_once
from tieout.archive.url import Url
from tieout.errors import TieoutError

FORMAT = 2

_MARK = json.dumps({"format": FORMAT}).encode()


class Store:
    """One feed's part of an archive."""

    def __init__(self, root: Place, feed: str) -> None:
        self.root, self.feed = root, feed
        self.files = root / feed / "files"
        self.journal = Journal(root, feed)
        self._listed: dict[str, Url] | None = None
        self._is_marked = False
        format_of(root)

    def events(self) -> Iterator[Event]:
        for _, events in self.entries_with_events():
            yield from events

    def entries_with_events(self) -> Iterator[tuple[Place, list[Event]]]:
        for place, text in self.journal.entries:
            yield place, json.loads(text)

    def append(self, events: list[Event]) -> None:
        self._mark_format()
        self.journal.append(events)

    def put(
        self, source: Path, prefix: str, name: str, made_from: Sequence[Place] = ()
    ) -> tuple[str, str, int]:
        """Copy a file in. Gives its archived name, its SHA-256 and its size.

        On a disk, the copy is no more readable than the file, or than those that it was `made_from`.
        """
        self._mark_format()
        folder = self.files if isinstance(self.files, Path) else copies_folder()
        like = [place for place in made_from if isinstance(place, Path)] or [source]
        with disk.draft_in(folder, like) as (draft, out), source.open("rb") as original:
            shutil.copyfileobj(original, out, 1 << 20)
            out.flush()
            with ThreadPoolExecutor(1) as beside:  # While the disk is waited for.
                sealed = beside.submit(disk.seal, draft, out)
                sha256 = file_hash(draft)
                sealed.result()
            plain_name = re.sub(r"[^A-Za-z0-9._-]", "_", name)[-80:]
            stored = f"{self.feed}_{prefix}_{sha256[:8]}_{plain_name}"
            size, place = out.tell(), self.files / stored
            if isinstance(place, Url):
                upload(draft, place)
                self._listed = None
            else:
                draft.replace(place)
        return stored, sha256, size

    def place(self, stored: str, size: int) -> Place:
        """Where an archived file is, provided that it has its recorded size. Nothing is read."""
        place = self.files / stored
        if isinstance(place, Path) and not place.is_file():
            place = self.origin / stored
        if isinstance(place, Url):
            if listed := self._listing().get(stored):
                return listed if listed.size == size else _damaged(listed)
        elif place.is_file():
            return place if place.stat().st_size == size else _damaged(place)
        raise TieoutError(f"The archive file {place} is missing. {RESTORE}")

    def path(self, stored: str, size: int, sha256: str, verify: bool = True) -> Path:
        """A local file with its bytes. A download always has its hash checked."""
        place = self.place(stored, size)
        path = copy_of(place) if isinstance(place, Url) else place
        if (verify or path != place) and file_hash(path) != sha256:
            _damaged(place)
        return path

    def release(self, stored: str) -> None:
        """Give back the room of a download that has been read."""
        if self._listed and stored in self._listed:
            drop_copy(self._listed[stored])

    @cached_property
    def origin(self) -> Place:
        """Where the files are. A scratch archive, or a reader's, borrows those of another."""
        link = self.root / self.feed / "origin"
        if isinstance(link, Path) and link.is_file():
            return place_of(os.fsdecode(link.read_bytes()), Path())
        return self.files

    def borrow_files(self, lender: "Store") -> None:
        link = self.root / self.feed / "origin"
        assert isinstance(link, Path)
        if self.origin != lender.origin:
            self.origin = origin = lender.origin
            text = str(origin.absolute() if isinstance(origin, Path) else origin)
            disk.create(link, os.fsencode(text), replaces=True)

    def lacks(self, name: str, delivery_id: str) -> TieoutError:
        """The error for a delivery that only the warehouse knows."""
        return TieoutError(
            f"The warehouse holds the delivery {name} ({delivery_id}), which the archive "
            f"{self.root} lacks. Restore the archive, or point tieout_archive at the one that "
            "this warehouse was built from."
        )

    def sweep(self) -> None:
        """Remove the half-written copies that a killed build left. A store never shows one."""
        for draft in self.files.glob(".draft-*") if isinstance(self.files, Path) else []:
            draft.unlink()

    def _listing(self) -> dict[str, Url]:
        assert isinstance(self.origin, Url)
        if self._listed is None:
            self._listed = {listed.name: listed for listed in self.origin.objects()}
        return self._listed

    def _mark_format(self) -> None:
        if not self._is_marked:
            mark_format(self.root)
            self._is_marked = True


def feeds_in(root: Place, only: str | None = None) -> list[str]:
    if isinstance(root, Path):
        names = sorted(path.parent.name for path in root.glob("*/journal"))
        return [name for name in names if only in (None, name)]
    folders = (f for f in root.folders() if f.name != NOTES and only in (None, f.name))
    return [folder.name for folder in folders if folder / "journal" in folder.folders()]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def format_of(root: Place) -> int:
    """The present format, for an archive that has not been begun. A later one is refused."""
    marker = root / "format.json"
    try:
        found = int(json.loads(marker.read_bytes())["format"])
    except (FileNotFoundError, NotADirectoryError):
        return FORMAT
    except (ValueError, LookupError, TypeError) as error:
        raise TieoutError(f"The archive file {marker} is damaged. {RESTORE}") from error
    if found > FORMAT:
        raise TieoutError(
            f"The archive {root} has format {found}, and this tieout reads up to {FORMAT}. "
            "Upgrade tieout."
        )
    return found


def mark_format(root: Place) -> None:
    if not (root / "format.json").exists():
        write_once(root / "format.json", _MARK)


def mark_upgraded(root: Path) -> None:
    disk.create(root / "format.json", _MARK, replaces=True)


def insist_on_refusals(root: Place) -> None:
    """A store that ignores the condition of a put would let one run overwrite another's entry."""
    if isinstance(root, Url) and (root / "format.json").create(_MARK):
        raise TieoutError(
            f"The store of {root} overwrites an object when it is asked only to create one, so it "
            "cannot hold an archive. Use one that honours If-None-Match, or a folder."
        )


def _damaged(place: Place) -> NoReturn:
    raise TieoutError(
        f"The archive file {place} is damaged: it no longer has its recorded SHA-256. {RESTORE}"
    )

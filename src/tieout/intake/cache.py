"""Archived files as Parquet text. This is a cache: whatever is missing is read again."""

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from tieout import __version__
from tieout.archive.delivery import Delivery, File
from tieout.archive.manifest import Manifest
from tieout.archive.permissions import create_like
from tieout.caches import read_cache, write_cache
from tieout.declaration.feed import Feed
from tieout.reading.cells import packed_columns
from tieout.reading.result import Reading


class Cache:
    def __init__(self, state: Path, manifest: Manifest, feed: Feed) -> None:
        self.folder = state / feed.name / "records"
        self.manifest, self.feed = manifest, feed
        self._settings = repr((__version__, feed, packed_columns(feed)))
        self._corrections = {
            file.stored: delivery.corrected_cells(file)
            for delivery in manifest.deliveries
            for file in delivery.files
            if delivery.corrections_to(file)
        }

    def path(self, file: File) -> Path:
        facts = self._settings, file.name, file.sha256, self._corrections.get(file.stored)
        return self.folder / f"{hashlib.sha256(repr(facts).encode()).hexdigest()[:32]}.parquet"

    def reading(self, file: File, is_verified: bool = False) -> Reading:
        """Read a file unless that has been done. Its hash is checked first, if it has not just been."""
        records = self.path(file)
        summary = records.with_suffix(".json")
        size, cached = read_cache(summary, [None, None])
        if cached and size == _size(records):
            return Reading(**cached)

        from tieout.reading.read import read_file

        self.folder.mkdir(parents=True, exist_ok=True)
        summary.unlink(missing_ok=True)
        source = self.manifest.path(file, verify=not is_verified)
        create_like(records, source)
        reading = read_file(
            source, file.name, self.feed, records, self._corrections.get(file.stored)
        )
        write_cache(summary, [_size(records), asdict(reading)], like=[source])
        self.manifest.store.release(file.stored)
        return reading

    def readings(self, delivery: Delivery) -> list[Reading]:
        return [self.reading(file) for file in delivery.files]

    def is_readable(self, delivery: Delivery) -> bool:
        """Whether it can be labelled. A file of no bytes can, as one without records."""
        return all(reading.problem in (None, "EMPTY_FILE") for reading in self.readings(delivery))

    def keep_only(self, deliveries: Iterable[Delivery]) -> None:
        wanted = {self.path(file).stem for delivery in deliveries for file in delivery.files}
        for path in self.folder.glob("*"):
            if path.is_dir():  # Where a reader that was killed had room to spill.
                shutil.rmtree(path)
            elif path.stem not in wanted:
                path.unlink()


def _size(path: Path) -> int | None:
    return path.stat().st_size if path.exists() else None

"""Read and label one delivery with corrections that have not been made yet."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import duckdb
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tieout.archive.delivery import Delivery, File
from tieout.archive.manifest import Manifest
from tieout.errors import TieoutError
from tieout.labelling.label import TextFile, label
from tieout.reading.cells import SETTLED
from tieout.reading.output import Corrections
from tieout.reading.read import read_file
from tieout.reading.result import Reading
from tieout.sql import Row, rows_of
from tieout.text import printable


class Trial:
    def __init__(self, manifest: Manifest, delivery: Delivery, scratch: Path) -> None:
        self._manifest, self._delivery, self._scratch = manifest, delivery, scratch

    def as_sent(self, file: File, lines: Iterable[int]) -> dict[int, dict[str, str | None]]:
        """The cells of those lines that are records."""
        path, _ = self._read(file, {})
        rows = pq.read_table(path, filters=pc.field("_line").isin(list(lines))).to_pylist()
        return {
            row.pop("_line"): {
                name: cell and cell.partition(SETTLED)[0] for name, cell in row.items()
            }
            for row in rows
        }

    def outcomes(
        self, corrections: Mapping[File, Corrections]
    ) -> tuple[dict[tuple[str, int], Row], Row]:
        """The corrected records by file name and line, and the delivery's profile."""
        feed, delivery = self._manifest.feed, self._delivery
        read = {file: self._read(file, corrections[file]) for file in delivery.files}
        files = [
            TextFile(path, delivery.id, file.name, delivery.end + feed.hold_after)
            for file, (path, reading) in read.items()
            if reading.rows
        ]
        lines = sorted({line for own in corrections.values() for line in own})
        with (
            duckdb.connect(config={"temp_directory": str(self._scratch / "spill")}) as session,
            label(session.execute("set enable_progress_bar = false"), feed, files) as labelled,
        ):
            query = f"from {labelled.outcomes} where _line in (select unnest(?::bigint[]))"
            found = {
                (r["_file_name"], r["_line"]): r for r in rows_of(session.execute(query, [lines]))
            }
            return found, labelled.profiles[delivery.id]

    def _read(self, file: File, corrections: Corrections) -> tuple[Path, Reading]:
        out = self._scratch / f"{self._delivery.files.index(file)}.parquet"
        source, feed = self._manifest.path(file), self._manifest.feed
        reading = read_file(source, file.name, feed, out, corrections)
        if reading.problem:
            raise TieoutError(
                f"{printable(file.name)} cannot be read, so it has no record to correct. "
                f"{printable(reading.detail)}"
            )
        return out, reading

"""Read and label one delivery with other corrections than those that it has."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tieout.archive.corrections import Place
from tieout.archive.delivery import Delivery, File
from tieout.archive.manifest import Manifest
from tieout.errors import TieoutError
from tieout.labelling.label import Labelled, TextFile, label
from tieout.reading.cells import SETTLED, unpacked
from tieout.reading.output import Corrections
from tieout.reading.read import read_file
from tieout.reading.result import Reading
from tieout.sql import Row, parquet, rows_of, scratch_duckdb
from tieout.text import printable


class Trial:
    def __init__(self, manifest: Manifest, delivery: Delivery, scratch: Path) -> None:
        self._manifest, self._delivery, self._scratch = manifest, delivery, scratch

    def as_sent(self, file: File, lines: Iterable[int]) -> dict[int, dict[str, str | None]]:
        """The cells of those lines that are records."""
        path, _ = self._read(file, {})
        query = (
            f"from {unpacked(self._manifest.feed, parquet(path))} where _line = any(?::bigint[])"
        )
        with duckdb.connect() as session:
            rows = rows_of(session.execute(query, [list(lines)]))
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
        delivery = self._delivery
        read = {file: self._read(file, corrections[file]) for file in delivery.files}
        paths = {file.name: path for file, (path, reading) in read.items() if reading.rows}
        lines = sorted({line for own in corrections.values() for line in own})
        with self._labelled(paths) as (session, labelled):
            query = f"from {labelled.outcomes} where _line in (select unnest(?::bigint[]))"
            found = {
                (r["_file_name"], r["_line"]): r for r in rows_of(session.execute(query, [lines]))
            }
            return found, labelled.profiles[delivery.id]

    def typed(self, lines: Mapping[str, Corrections]) -> pa.Table:
        """The records on some lines of each named file, read with the cells given, if any."""
        paths = {}
        for file in (file for file in self._delivery.files if file.name in lines):
            own = lines[file.name]
            path, reading = self._read(file, {line: cells for line, cells in own.items() if cells})
            if reading.rows:
                pq.write_table(pq.read_table(path, filters=pc.field("_line").isin(list(own))), path)
                paths[file.name] = path
        with self._labelled(paths) as (session, labelled):
            return session.sql(f"from {labelled.outcomes}").to_arrow_table()

    def whole(self, corrections: Mapping[str, Corrections], columns: str) -> pa.Table:
        """Some columns of all its records, given the corrections to each named file."""
        read = {f.name: self._read(f, corrections.get(f.name, {})) for f in self._delivery.files}
        paths = {name: path for name, (path, reading) in read.items() if reading.rows}
        with self._labelled(paths) as (session, labelled):
            return session.sql(f"select {columns} from {labelled.outcomes}").to_arrow_table()

    @contextmanager
    def _labelled(
        self, paths: Mapping[str, Path]
    ) -> Iterator[tuple[duckdb.DuckDBPyConnection, Labelled]]:
        feed, delivery = self._manifest.feed, self._delivery
        files = [
            TextFile(path, delivery.id, name, delivery.end + feed.hold_after)
            for name, path in paths.items()
        ]
        with (
            scratch_duckdb(self._scratch / "spill") as session,
            label(session, feed, files) as labelled,
        ):
            yield session, labelled

    def _read(self, file: File, corrections: Corrections) -> tuple[Path, Reading]:
        out = self._scratch / f"{self._delivery.files.index(file)}.parquet"
        source, feed = self._manifest.path(file), self._manifest.feed
        reading = read_file(source, file.name, feed, out, corrections)
        if reading.problem:
            raise TieoutError(
                f"{printable(file.name)} cannot be read, so it has no records. "
                f"{printable(reading.detail)}"
            )
        return out, reading


def typed_records(
    manifest: Manifest, places: Mapping[Place, Mapping[str, str]]
) -> Iterator[pa.Table]:
    """`Trial.typed` for each delivery. The records are labelled as if it had no others."""
    lines: dict[str, dict[str, dict[int, Mapping[str, str]]]] = {}
    for (delivery_id, name, line), cells in places.items():
        lines.setdefault(delivery_id, {}).setdefault(name, {})[line] = cells
    for delivery_id, own in lines.items():
        with TemporaryDirectory(prefix="tieout-") as scratch:
            yield Trial(manifest, manifest[delivery_id], Path(scratch)).typed(own)

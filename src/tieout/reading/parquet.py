"""Read Parquet, plain or inside gzip."""

import re
import tempfile
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from tieout.declaration.feed import Feed
from tieout.reading.header import Header
from tieout.reading.native import as_text
from tieout.reading.problems import Unreadable, check_width
from tieout.reading.records import Batch, Batches, Notes, blank_to_null, table_of
from tieout.reading.source import is_gzip, read_chunks

_BATCH_CELLS = 500_000


def read_parquet(source: Path, name: str, feed: Feed, notes: Notes, scratch: Path) -> Batches:
    chunks = read_chunks(source, name)
    if is_gzip(name):
        # Parquet is read from its end, which gzip cannot seek to.
        with tempfile.TemporaryFile(dir=scratch) as unpacked:
            unpacked.writelines(chunks)
            yield from _checked(unpacked, feed, notes)
    else:
        next(chunks)  # Refuses an empty file or a workbook.
        yield from _checked(source, feed, notes)


def _checked(source: Path | IO[bytes], feed: Feed, notes: Notes) -> Batches:
    try:
        # Nanoseconds, the default for old Spark timestamps, would wrap around at 9999-12-31.
        with pq.ParquetFile(
            source, coerce_int96_timestamp_unit="us", pre_buffer=False, buffer_size=1 << 16
        ) as file:
            yield from _batches(file, feed, notes)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        # Arrow reports damaged content as an OSError too, but without an error number.
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        message = str(error).partition("\n")[0].rpartition("': ")[2]
        # Past its opening words, Arrow's message may quote a value.
        cause = re.split(r"[^A-Za-z ]", message)[0].strip() or type(error).__name__
        raise Unreadable(
            f"The file cannot be read as Parquet from record {notes.lines + 1} on ({cause}). "
            "Check its extension, or ask for it again."
        ) from error


def _batches(file: pq.ParquetFile, feed: Feed, notes: Notes) -> Batches:
    names = file.schema_arrow.names
    check_width(len(names), "The file")
    header = Header.of(names, feed.columns)
    header.require_all("the Parquet schema")
    header.require_once("the Parquet schema")
    notes.extra_columns = header.extra
    stored = {name: names[position] for name, position in header.positions.items()}
    size = max(1, _BATCH_CELLS // len(feed.columns))
    for batch in file.iter_batches(size, columns=list(stored.values())):
        cells = {
            column.name: blank_to_null(as_text(batch[stored[column.name]], column, feed))
            for column in feed.columns
            if column.name in stored
        }
        lines = pa.arange(notes.lines + 1, notes.lines + 1 + batch.num_rows)
        notes.lines += batch.num_rows
        if batch.num_rows:
            yield Batch(table_of(lines, cells, feed))

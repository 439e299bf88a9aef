"""Read Parquet."""

import re
from dataclasses import replace
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tieout.declaration.feed import Column, Feed
from tieout.reading.formats.keys import Place, choice_of, header_of, places_among
from tieout.reading.formats.native import as_text, is_fractional
from tieout.reading.header import Header
from tieout.reading.problems import Unreadable, check_width
from tieout.reading.records import Batch, Batches, Notes, table_of
from tieout.reading.source import Source, is_the_machines

_BATCH_CELLS = 500_000

Field = tuple[str, ...]
"""A name at the top of the schema, and those that lead on through structs."""


def read_parquet(source: Source, feed: Feed, notes: Notes) -> Batches:
    with source.seekable() as content:
        try:
            with open_parquet(content) as file:
                yield from _batches(file, feed, notes)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            if is_the_machines(error):
                raise
            message = str(error).partition("\n")[0].rpartition("': ")[2]
            # Past its opening words, Arrow's message may quote a value.
            cause = re.split(r"[^A-Za-z ]", message)[0].strip() or type(error).__name__
            raise Unreadable(
                f"The file cannot be read as Parquet from record {notes.lines + 1} on ({cause}). "
                "Check its extension, or ask for it again."
            ) from error


def open_parquet(content: Path | IO[bytes]) -> pq.ParquetFile:
    return pq.ParquetFile(
        content,
        # Nanoseconds, the default for old Spark timestamps, would wrap around at 9999-12-31.
        coerce_int96_timestamp_unit="us",
        page_checksum_verification=True,
        pre_buffer=False,
        buffer_size=1 << 16,
    )


def _batches(file: pq.ParquetFile, feed: Feed, notes: Notes) -> Batches:
    schema = file.schema_arrow
    check_width(len(schema.names), "The file")
    places = places_among(schema.names, feed)
    fields = {
        column: found
        for column in feed.columns
        if (found := [f for p in places[column.name] if (f := _field(schema, p, column, feed))])
    }
    header = header_of(schema.names, fields, feed)
    if header.missing:
        raise header.lacking("the Parquet schema")
    notes.note_extra(header.extra)
    in_utc = {column.path for column in file.schema if column.physical_type == "INT96"}

    def text_of(batch: pa.RecordBatch, field: Field, column: Column) -> pa.Array:
        values = batch[field[0]]
        for name in field[1:]:
            values = pc.struct_field(values, [name])
        if ".".join(field) in in_utc:
            values = values.cast(pa.timestamp("us", values.type.tz or "UTC"))
        if is_fractional(values.type):
            notes.typed.add(column.name)
        text = as_text(values, column, feed)
        text.validate(full=True)  # Parquet may call any bytes a string.
        return text

    tops = list(dict.fromkeys(field[0] for found in fields.values() for field in found))
    for batch in file.iter_batches(max(1, _BATCH_CELLS // len(feed.columns)), columns=tops):
        cells = {
            column.name: pc.coalesce(*(text_of(batch, field, column) for field in found))
            for column, found in fields.items()
        }
        lines = pa.arange(notes.lines + 1, notes.lines + 1 + batch.num_rows)
        notes.lines += batch.num_rows
        if batch.num_rows:
            yield Batch(table_of(lines, cells, feed))


def _field(schema: pa.Schema, place: Place, column: Column, feed: Feed) -> Field | None:
    def only(nearest: list[str], names: list[str]) -> str:
        if nearest[1:]:
            twice = replace(Header.of(names, feed), repeated=[column.name])
            twice.require_once("the Parquet schema")
        return nearest[0]

    field = [only(place.top[0], schema.names)]
    kind = schema.field(field[0]).type
    for name in place.path:
        names = kind.names if pa.types.is_struct(kind) else []
        if not (choice := choice_of(name, names, column.name in feed.totals)):
            return None
        field.append(only(choice[0], names))
        kind = kind.field(field[-1]).type
    return tuple(field)

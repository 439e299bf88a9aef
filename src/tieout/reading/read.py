"""Read a delivered file into Parquet text with line numbers, and take its figures on the way."""

from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tieout.declaration.feed import Feed
from tieout.reading.amounts import from_units, scale_of
from tieout.reading.delimited import read_delimited
from tieout.reading.ending import find_cut, find_trailer
from tieout.reading.json_lines import read_json_lines
from tieout.reading.parquet import read_parquet
from tieout.reading.problems import Problem, Unreadable
from tieout.reading.records import Batch, Batches, Notes, schema_of
from tieout.reading.result import Reading
from tieout.reading.source import extension_of, read_chunks
from tieout.reading.totals import sum_units

LARGEST_TOTAL = 10**27
"""For the absolute values of a total in one delivery, so that any of its records can be summed
in the decimal(38,10) of the ledgers. The parts of a delivery have equal shares of it."""


def read_file(source: Path, name: str, feed: Feed, out: Path) -> Reading:
    """Write the records of `source`, which was delivered as `name`, to `out`.

    `out` gets `_line`, `_malformed` and each declared column as trimmed text. Bad content is
    reported in the result and leaves nothing at `out`; a fault of the machine is raised.
    """
    try:
        return _read(source, name, feed, out)
    except BaseException as error:
        out.unlink(missing_ok=True)
        if isinstance(error, Problem):
            return Reading(problem=error.reason, detail=str(error))
        raise


def _read(source: Path, name: str, feed: Feed, out: Path) -> Reading:
    notes = Notes()
    last: Batch | None = None
    trailer = None
    with (
        closing(_Output(out, feed)) as output,
        closing(_batches(source, name, feed, notes, out.parent)) as batches,
    ):
        # Each batch waits for the next, because the last one may end in a trailer.
        for batch in batches:
            if last:
                output.write(last.table)
            last = batch
        if last:
            trailer = find_trailer(last, feed)
            output.write(last.table if trailer is None else last.table[:-1])
    return Reading(
        lines=notes.lines,
        rows=output.rows,
        totals=output.totals(),
        extra_columns=notes.extra_columns,
        ends_with_line_end=notes.ends_with_line_end,
        looks_cut=find_cut(last, feed, notes, out) if last and trailer is None else None,
        trailer=trailer,
    )


def _batches(source: Path, name: str, feed: Feed, notes: Notes, scratch: Path) -> Batches:
    match extension_of(name):
        case ".parquet":
            return read_parquet(source, name, feed, notes, scratch)
        case ".jsonl" | ".ndjson":
            return read_json_lines(read_chunks(source, name), feed, notes)
        case _:
            return read_delimited(read_chunks(source, name), feed, notes)


class _Output:
    """The Parquet file being written, with the count and sums of what went into it."""

    def __init__(self, path: Path, feed: Feed) -> None:
        self.rows = 0
        self._feed = feed
        self._units = {feed.column(name): 0 for name in feed.totals}
        self._gross = dict(self._units)
        # The file is a cache of the archive, so the settings are those that write fastest.
        self._writer = pq.ParquetWriter(
            path,
            schema_of(feed),
            compression="none",
            write_statistics=False,
            # A dictionary pays for a column of few values, and is soon given up for any other.
            dictionary_pagesize_limit=1 << 14,
        )

    def write(self, table: pa.Table) -> None:
        if not table.num_rows:
            return
        self._writer.write_table(table)
        self.rows += table.num_rows
        for column in self._units:
            net, gross = sum_units(table[column.name], column, self._feed)
            self._units[column] += net
            self._gross[column] += gross
            parts = self._feed.parts
            if self._gross[column] * parts >= LARGEST_TOTAL * 10 ** scale_of(column):
                raise Unreadable(
                    f"The absolute values of its {column.name} add up to 1e27"
                    f"{f' / {parts} parts' if parts > 1 else ''} or more, which is too large for a "
                    "total. Ask for the file again, or declare a narrower type to reject such values."
                )

    def totals(self) -> dict[str, str]:
        return {c.name: f"{from_units(units, c):f}" for c, units in self._units.items()}

    def close(self) -> None:
        self._writer.close()

"""Read a delivered file into Parquet text with line numbers, and take its figures on the way."""

from collections import deque
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Feed
from tieout.reading.cleaning import cleaned
from tieout.reading.ending import find_cut, find_trailer
from tieout.reading.folders import folder_values
from tieout.reading.marks import Marks
from tieout.reading.problems import Problem
from tieout.reading.records import Batch, Batches, Notes, writer_of
from tieout.reading.result import Reading
from tieout.reading.settle import require_whole_rows, settle_formats
from tieout.reading.source import WORKBOOKS, Source
from tieout.reading.summaries import Summaries

_ENDING_ROWS = 100
"""So many rows at least are seen together at the end, where a total, footers and a trailer may be."""


def read_file(source: Path, name: str, feed: Feed, out: Path) -> Reading:
    """Write the records of `source`, which was delivered as `name`, to `out`.

    `out` gets `_line`, `_malformed` and each declared column as cleaned text. Bad content is
    reported in the result and leaves nothing at `out`; a fault of the machine is raised.
    """
    try:
        return _read(Source(source, name, out.parent), folder_values(name, feed), feed, out)
    except BaseException as error:
        out.unlink(missing_ok=True)
        if isinstance(error, Problem):
            return Reading(problem=error.reason, detail=str(error))
        raise


def batches_of(source: Source, feed: Feed, notes: Notes) -> Batches:
    """Each format is imported when a file needs it, since some take long to."""
    if source.extension == ".parquet":
        from tieout.reading.formats.parquet import read_parquet

        return read_parquet(source, feed, notes)
    if source.extension in WORKBOOKS:
        from tieout.reading.formats.workbook import read_workbook

        return read_workbook(source, feed, notes)
    if source.extension in (".json", ".jsonl", ".ndjson"):
        from tieout.reading.formats.json_document import read_json

        return read_json(source.chunks(), feed, notes, claims_lines=source.extension != ".json")
    if feed.is_fixed_width:
        from tieout.reading.formats.fixed_width import read_fixed_width

        return read_fixed_width(source.chunks(), feed, notes)
    from tieout.reading.formats.delimited import read_delimited

    return read_delimited(source.chunks(), feed, notes)


def _read(source: Source, supplied: dict[str, str], feed: Feed, out: Path) -> Reading:
    columns = (replace(c, optional=True) if c.name in supplied else c for c in feed.columns)
    feed, notes = replace(feed, columns=tuple(columns)), Notes(frozenset(supplied))
    output = _Output(out, feed, supplied)
    waiting: deque[Batch] = deque()
    last = trailer = None
    with closing(output), closing(batches_of(source, feed, notes)) as batches:
        rows = 0
        for batch in batches:
            waiting.append(batch)
            rows += len(batch.table)
            while rows - len(waiting[0].table) >= _ENDING_ROWS:
                rows -= len(waiting[0].table)
                output.write(waiting.popleft())
        if waiting:
            last = Batch.joined(waiting)
            trailer = find_trailer(last, feed)
            output.write(last if trailer is None else replace(last, table=last.table[:-1]), True)
    require_whole_rows(out, feed, notes)
    for name in output.marks.keys() - notes.typed:
        output.marks[name].refuse_doubt()
    settle_formats(out, feed)
    summaries = output.summaries
    is_ended = trailer is not None or summaries.end_the_file
    return Reading(
        lines=notes.lines,
        rows=output.rows,
        totals=summaries.totals,
        extra_columns=notes.extra_columns,
        ends_with_line_end=notes.ends_with_line_end,
        looks_cut=find_cut(last, feed, notes, out) if last and not is_ended else None,
        trailer=trailer,
        summary_lines=summaries.count,
        summary_mismatch=summaries.mismatch,
        ends_in_summary=summaries.end_the_file,
    )


class _Output:
    """The Parquet file being written, and what is learnt from the records that go into it."""

    def __init__(self, path: Path, feed: Feed, supplied: dict[str, str]) -> None:
        self.rows = 0
        self.summaries = Summaries(feed)
        self.marks = {
            name: Marks(feed.column(name)) for name in feed.totals if not feed.decimal_mark
        }
        self._supplied = {
            name: cleaned(pa.array([value]), feed.column(name), feed)[0]
            for name, value in supplied.items()
        }
        self._totals = feed.totals
        self._writer = writer_of(path, feed)

    def write(self, batch: Batch, is_last: bool = False) -> None:
        if not len(batch.table):
            return
        for marks in self.marks.values():
            marks.see(batch.table)
        # A summary line leaves blank what a folder supplies, but a total is summed with it.
        batch = replace(batch, table=self._filled(batch.table, are_totals=True))
        table = self._filled(self.summaries.records_in(batch, is_last), are_totals=False)
        self._writer.write_table(table)
        self.rows += len(table)

    def _filled(self, table: pa.Table, are_totals: bool) -> pa.Table:
        for name, value in self._supplied.items():
            if (name in self._totals) == are_totals:
                filled = pc.coalesce(table[name], value)
                cells = pc.if_else(table["_malformed"].is_null(), filled, None)
                table = table.set_column(table.column_names.index(name), name, cells)
        return table

    def close(self) -> None:
        self._writer.close()

"""Read a delivered file into Parquet text with line numbers, and take its figures on the way."""

from collections import deque
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from tieout.declaration.feed import Feed
from tieout.reading.ending import find_cut, find_trailer
from tieout.reading.folders import folder_values
from tieout.reading.output import Corrections, Output
from tieout.reading.problems import Problem
from tieout.reading.records import Batch, Batches, Notes
from tieout.reading.result import Reading
from tieout.reading.settle import Session, balance_break, require_whole_rows, settled_formats
from tieout.reading.source import WORKBOOKS, Source

_ENDING_ROWS = 100
"""So many rows at least are seen together at the end, where a total, footers and a trailer may be."""


def read_file(
    source: Path, name: str, feed: Feed, out: Path, corrections: Corrections | None = None
) -> Reading:
    """Write the records of `source`, which was delivered as `name`, to `out`.

    stored.py has its form. Bad content is reported in the result and leaves nothing at `out`; a
    fault of the machine is raised.
    """
    try:
        supplied = folder_values(name, feed)
        columns = (replace(c, optional=True) if c.name in supplied else c for c in feed.columns)
        file, feed = Source(source, name, out.parent), replace(feed, columns=tuple(columns))
        with closing(Session(out.parent)) as session:
            output = partial(Output, out, feed, session, supplied, corrections or {})
            reading = _read(file, feed, out, session, output({}))
            if meanings := settled_formats(session, out, feed):
                reading = _read(file, feed, out, session, output(meanings))
            return replace(reading, balance_break=balance_break(session, out, feed))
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


def _read(source: Source, feed: Feed, out: Path, session: Session, output: Output) -> Reading:
    notes = Notes(frozenset(output.supplied))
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
    require_whole_rows(session, out, feed, notes)
    for name in output.marks.keys() - notes.typed:
        output.marks[name].refuse_doubt()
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
        corrected=output.corrected,
        summary_lines=summaries.count,
        summary_mismatch=summaries.mismatch,
        ends_in_summary=summaries.end_the_file,
    )

"""What happens to a file's records on their way into Parquet, whatever its format."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Column, Feed
from tieout.declaration.measures import total_of
from tieout.reading.cells import SETTLED
from tieout.reading.cleaning import cleaned
from tieout.reading.derived import with_derived
from tieout.reading.marks import Marks
from tieout.reading.records import Batch, with_cells
from tieout.reading.settle import Meanings, Session
from tieout.reading.stored import Writer
from tieout.reading.summaries import Summaries
from tieout.reading.sums import Amounts, as_totals
from tieout.reading.totals import check_size

Corrections = Mapping[int, Mapping[str, str]]
"""By line and then by column, the text to read in place of the file's."""


class Output:
    """The Parquet file being written, and what is learnt from the records that go into it."""

    def __init__(
        self,
        path: Path,
        feed: Feed,
        session: Session,
        supplied: Mapping[str, str],
        corrections: Corrections,
        meanings: Meanings,
    ) -> None:
        self.rows = 0
        self.summaries = Summaries(feed, supplied)
        self.marks = {c.name: Marks(c) for c in feed.amounts_sent if not feed.decimal_mark}
        self._feed, self._session, self._meanings = feed, session, meanings
        self._corrections = corrections
        self._corrected: Counter[str] = Counter()
        self._corrected_lines = pa.array(list(corrections), pa.int64())
        self.supplied = {
            name: cleaned(pa.array([value]), feed.column(name), feed)[0]
            for name, value in supplied.items()
        }
        self._writer = Writer(path, feed)

    @property
    def corrected(self) -> dict[str, str]:
        """By measure, what the corrections add to it."""
        return as_totals(self._corrected, self._feed) if self._corrections else {}

    def write(self, batch: Batch, is_last: bool = False) -> None:
        if not len(table := batch.table):
            return
        for marks in self.marks.values():
            marks.see(table)
        for name, value in self.supplied.items():
            filled = pc.coalesce(table[name], value)
            table = with_cells(table, name, pc.if_else(table["_malformed"].is_null(), filled, None))
        table = self._completed(table)
        table = self.summaries.records_in(replace(batch, table=table), is_last)
        if self._corrections:
            table = self._with_corrections(table)
        self._writer.write(table)
        self.rows += len(table)

    def close(self) -> None:
        self._writer.close()

    def _completed(self, table: pa.Table) -> pa.Table:
        for name, (cells, meant) in self._meanings.items():
            found = meant.take(pc.index_in(table[name], cells))
            table = with_cells(table, name, pc.coalesce(found, table[name]))
        is_needed = any(column.derived for column in self._feed.columns)
        return with_derived(table, self._feed, self._session.connection) if is_needed else table

    def _with_corrections(self, table: pa.Table) -> pa.Table:
        feed, is_corrected = self._feed, pc.is_in(table["_line"], self._corrected_lines)
        if not len(before := table.filter(is_corrected)):
            return table
        changes = [self._corrections[line] for line in before["_line"].to_pylist()]
        after = with_cells(before, "_malformed", pa.nulls(len(before), pa.string()))
        for column in feed.columns:
            given = pa.array([_as_cell(c.get(column.name), column) for c in changes], pa.string())
            cells = pc.if_else(given.is_valid(), cleaned(given, column, feed), before[column.name])
            after = with_cells(after, column.name, cells)
        after = self._completed(after)
        for name, old in Amounts(before, feed).sums().items():
            self._corrected[name] -= old.net
        for name, new in Amounts(after, feed).sums().items():
            self._corrected[name] += new.net
            check_size(new.positive - new.negative, feed.column(total_of(name)), feed)
        return pa.concat_tables([table.filter(pc.invert(is_corrected)), after]).sort_by("_line")


def _as_cell(text: str | None, column: Column) -> str | None:
    """A person may write a date in ISO 8601, whatever the sender's format."""
    is_iso = text and column.formats and re.match(r"\d{4}-\d\d-\d\d", text)
    return f"{text}{SETTLED}{text}" if is_iso else text

"""Read delimited text."""

import codecs
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tieout.declaration.feed import Feed
from tieout.reading import problems
from tieout.reading.formats.dialect import ESCAPED_LINE_END
from tieout.reading.formats.grid import Columns, records_of
from tieout.reading.formats.layout import Layout, find_layout
from tieout.reading.formats.quoting import Run, lines_in, refuse_swallowed_rows, whole_records
from tieout.reading.header import Header
from tieout.reading.records import Batches, Notes, one_array
from tieout.reading.text import Block, read_blocks

_LINE = re.compile(rb"[^\r\n]+")


def read_delimited(chunks: Iterable[bytes], feed: Feed, notes: Notes) -> Batches:
    blocks = read_blocks(chunks, feed.encoding, notes)
    layout, below_header = find_layout(blocks, feed, notes)
    runs = whole_records(chain([below_header], blocks), layout.dialect)
    yield from records_of((_Rows(run, layout, feed) for run in runs), layout.header, feed, notes)


class _Rows:
    def __init__(self, run: Run, layout: Layout, feed: Feed) -> None:
        self._run, self._layout, self._feed, self._dialect = run, layout, feed, layout.dialect

    def columns(self, header: Header) -> Columns:
        block, dialect = self._run.block, self._dialect
        if not _LINE.search(block.data):
            return Columns(pa.array([], pa.int64()), {}, [], [])
        width = self._usual_width(header)
        if self._run.spanning and not self._feed.quote:
            widths = {header.width, max(width, header.width), self._layout.cells}
            refuse_swallowed_rows(*self._numbered, dialect.separator, widths)
        positions = {name: at for name, at in header.positions.items() if at < width}
        padding = range(header.width, width)
        table, ragged = self._parse(width, [*positions.values(), *padding])
        if table.num_rows + len(ragged) == block.lines:
            lines = pa.arange(block.first_line, block.first_line + block.lines)
        else:
            lines = self._numbered[1]
        ragged_lines = lines.take(pa.array(ragged, pa.int64()))
        return Columns(
            lines.filter(pc.invert(pc.is_in(lines, ragged_lines))) if ragged else lines,
            {name: dialect.unmasked(one_array(table[str(at)])) for name, at in positions.items()},
            [one_array(table[str(at)]) for at in padding],
            ragged_lines.to_pylist(),
        )

    def cells(self, line: int) -> list[str]:
        return self._dialect.split(self._masked(line))

    def text(self, line: int) -> str:
        return self._dialect.as_written(self._masked(line))

    def between(self, above: int, below: int | None) -> "_Rows":
        lines, records = self._all_lines, self._all_records
        first, end = bisect_right(lines, above), bisect_left(lines, below) if below else len(lines)
        data = b"".join(records[first:end])
        count = lines_in(data) + (data[-1:] not in b"\r\n")
        block = Block(data, lines[first] if first < end else 0, count)
        return _Rows(Run(block, records[first:end]), self._layout, self._feed)

    def _usual_width(self, header: Header) -> int:
        """A sender who pads one record with separators, or ends it early, usually does so to all."""
        firsts = self._run.spanning or (found[0] for found in _LINE.finditer(self._run.block.data))
        widths = Counter(len(self._dialect.split(line.decode())) for line in islice(firsts, 9))
        width = widths.most_common(1)[0][0]
        return width if header.fewest <= width <= problems.MAX_COLUMNS else header.width

    def _parse(self, width: int, wanted: list[int]) -> tuple[pa.Table, list[int]]:
        """The records of this width, and the others' places among all."""
        ragged: list[int] = []

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged.append(row.number - 1)
            return "skip"

        data, names = self._run.block.data, list(map(str, wanted or [0]))
        if data.startswith(codecs.BOM_UTF8):
            data = b"\n" + data  # Arrow would drop the mark, and take a quote after it to open.
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=len(data) + 1,
                column_names=list(map(str, range(width))),
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self._dialect.separator,
                quote_char=self._dialect.quote_mark or False,
                newlines_in_values=True,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=names,
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        return table, ragged

    def _masked(self, line: int) -> str:
        return self._all_records[bisect_left(self._all_lines, line)].rstrip(b"\r\n").decode()

    @cached_property
    def _all_records(self) -> list[bytes]:
        return self._run.spanning or self._run.block.data.splitlines(keepends=True)

    @cached_property
    def _all_lines(self) -> list[int]:
        return list(self._starts[1].to_pylist())

    @cached_property
    def _starts(self) -> tuple[pa.Array, pa.Array]:
        """Each record, empty lines among them, and the line on which it starts."""
        records = pa.array(self._all_records, pa.binary())
        ends = [("\n", 1)]
        ends += [("\r", 1), ("\r\n", -1)] if b"\r" in self._run.block.data else []
        ends += [(ESCAPED_LINE_END, 1)] if self._dialect.escape else []
        sizes = pa.scalar(0, pa.int64())
        for end, sign in ends:
            sizes = pc.add(sizes, pc.multiply(pc.count_substring(records, end), sign))
        below = pc.cumulative_sum(sizes, start=self._run.block.first_line)
        return records, pc.subtract(below, sizes)

    @cached_property
    def _numbered(self) -> tuple[pa.Array, pa.Array]:
        """Without the empty lines, which Arrow skips."""
        records, lines = self._starts
        is_filled = pc.invert(pc.is_in(records, pa.array([b"\n", b"\r", b"\r\n"])))
        return records.filter(is_filled), lines.filter(is_filled)

"""Read delimited text: regular records in Arrow, and only the odd ones one at a time."""

import codecs
import re
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import reduce
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tieout.declaration.feed import Feed
from tieout.reading import problems
from tieout.reading.layout import Layout, find_layout
from tieout.reading.quoting import Run, whole_records
from tieout.reading.records import Batch, Batches, Notes, table_of, table_of_rows
from tieout.reading.text import read_blocks

_WORKERS = 2
_FIRST_LINE = re.compile(rb"[^\r\n]+")


def read_delimited(chunks: Iterable[bytes], feed: Feed, notes: Notes) -> Batches:
    blocks = read_blocks(chunks, feed.encoding, notes)
    layout, below_header = find_layout(blocks, feed)
    notes.extra_columns = layout.header.extra
    with ThreadPoolExecutor(_WORKERS) as pool:
        pending: deque[Future[Batch | None]] = deque()
        for run in whole_records(chain([below_header], blocks), layout.delimiter):
            pending.append(pool.submit(_read_run, run, layout, feed))
            if len(pending) > _WORKERS and (batch := pending.popleft().result()):
                yield batch
        yield from filter(None, (future.result() for future in pending))


def _read_run(run: Run, layout: Layout, feed: Feed) -> Batch | None:
    first = _FIRST_LINE.search(run.block.data)
    if first is None:
        return None
    # A sender who pads one record with separators usually pads them all.
    width = len(layout.split(first[0].decode()))
    if not layout.width < width <= problems.MAX_COLUMNS:
        width = layout.width

    cells, lines, odd_lines = _parse(run, layout, width)
    declared = {name: cells[position] for name, position in layout.header.positions.items()}
    table = table_of(lines, declared, feed)
    padding = [cells[position] for position in range(layout.width, width)]
    if (doubtful := _doubtful(table.select(list(declared)).columns, padding)) is not None:
        odd_lines += table["_line"].filter(doubtful).to_pylist()
        table = table.filter(pc.invert(doubtful))
    if rows := [row for line in odd_lines if (row := _odd_row(run, line, layout, feed))]:
        table = pa.concat_tables([table, table_of_rows(rows, feed)]).sort_by("_line")
    if not table.num_rows:
        return None

    text = run.text_at(table["_line"][-1].as_py())
    count = len(layout.split(text))
    names = {position: name for name, position in layout.header.positions.items()}
    return Batch(table, text, count < layout.width, names.get(count - 1))


def _parse(run: Run, layout: Layout, width: int) -> tuple[dict[int, pa.Array], pa.Array, list[int]]:
    """Cells by position and line numbers for records of this width, and the others' lines."""
    ragged: list[int] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row.number - 1)
        return "skip"

    data = run.block.data
    if data.startswith(codecs.BOM_UTF8):
        data = b"\n" + data  # Arrow would drop the mark, which here is part of a cell.
    wanted = [*layout.header.positions.values(), *range(layout.width, width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(
            use_threads=False, block_size=len(data) + 1, column_names=list(map(str, range(width)))
        ),
        pyarrow.csv.ParseOptions(
            delimiter=layout.delimiter, newlines_in_values=True, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(
            include_columns=list(map(str, wanted)),
            column_types={str(position): pa.string() for position in wanted},
            check_utf8=False,
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    if table.num_rows + len(ragged) == run.block.lines:
        lines = pa.arange(run.block.first_line, run.block.first_line + run.block.lines)
    else:
        lines = pa.array(list(run.texts), pa.int64())
    ragged_lines = lines.take(pa.array(ragged, pa.int64()))
    if ragged:
        lines = lines.filter(pc.invert(pc.is_in(lines, ragged_lines)))
    cells = {position: _one_array(table[str(position)]) for position in wanted}
    return cells, lines, ragged_lines.to_pylist()


def _one_array(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _doubtful(declared: list[pa.ChunkedArray], padding: list[pa.Array]) -> pa.Array | None:
    """Marks the rows that may be blank, or may hold something past the header's last name."""
    marks = [cells.is_valid() for cells in padding if cells.null_count < len(cells)]
    if all(cells.null_count for cells in declared):
        marks.append(reduce(pc.and_, (cells.is_null() for cells in declared)))
    return reduce(pc.or_, marks) if marks else None


def _odd_row(run: Run, line: int, layout: Layout, feed: Feed) -> list[int | str | None] | None:
    text = run.texts[line].decode()
    cells = layout.split(text)
    if not "".join(cells).strip():
        return None
    if len(cells) < layout.width or "".join(cells[layout.width :]).strip():
        return [line, text, *[None] * len(feed.columns)]
    found = {name: cells[position].strip() for name, position in layout.header.positions.items()}
    return [line, None, *(found.get(column.name) or None for column in feed.columns)]

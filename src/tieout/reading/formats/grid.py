"""Rows of cells under a header, whether they come from text or from a sheet.

Regular records stay in Arrow. Only the odd ones are looked at one at a time.
"""

import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Feed
from tieout.reading.cleaning import has_letters
from tieout.reading.header import BLANKS, Header
from tieout.reading.records import (
    Batch,
    Batches,
    Notes,
    Written,
    one_array,
    table_of,
    with_malformed,
)
from tieout.text import normalise

_WORKERS = 2
_MOST_PROBED = 3


@dataclass(frozen=True)
class Columns:
    """The rows that have the usual number of cells."""

    lines: pa.Array
    cells: dict[str, pa.Array]
    """By declared name, as written."""
    padding: list[pa.Array]
    """The cells past the header's last name."""
    ragged: list[int]
    """The lines of all other rows."""


class Rows(Protocol):
    def columns(self, header: Header) -> Columns: ...

    def cells(self, line: int) -> list[str]: ...

    def text(self, line: int) -> str: ...

    def between(self, above: int, below: int | None) -> "Rows":
        """Without those two lines."""


@dataclass(frozen=True)
class _Found:
    batches: list[Batch]
    headers: list[Header]
    """Those among the rows."""


def records_of(runs: Iterable[Rows], header: Header, feed: Feed, notes: Notes) -> Batches:
    notes.note_extra(header.extra)
    pending: deque[tuple[Rows, Header, Future[_Found]]] = deque()

    def finish() -> Iterator[Batch]:
        nonlocal header
        rows, assumed, future = pending.popleft()
        found = future.result() if assumed.lays_out_as(header) else _read(rows, header, feed)
        for header in found.headers:
            notes.note_extra(header.extra)
        yield from found.batches

    with ThreadPoolExecutor(_WORKERS) as pool:
        for rows in runs:
            pending.append((rows, header, pool.submit(_read, rows, header, feed)))
            if len(pending) > _WORKERS:
                yield from finish()
        while pending:
            yield from finish()


def _read(rows: Rows, header: Header, feed: Feed) -> _Found:
    columns = rows.columns(header)
    table = table_of(columns.lines, columns.cells, feed)
    names = _names_pattern((*header.names, *(s for c in feed.columns for s in c.spellings)))
    declared = [one_array(table[name]) for name in columns.cells]
    marks = [
        *_maybe_no_record(declared, columns.padding),
        *_maybe_header(declared, header, names, feed),
    ]
    doubtful = columns.lines.filter(reduce(pc.or_kleene, marks)).to_pylist() if marks else []
    odd = {line: rows.cells(line) for line in sorted(doubtful + columns.ragged)}

    fewest = max(1, sum(not column.optional for column in feed.columns))
    headers = {
        line: found
        for line, cells in odd.items()
        if sum(map(bool, map(names.fullmatch, cells))) >= fewest
        and (found := _as_header(cells, line, header, feed))
    }
    if not all(map(header.lays_out_as, headers.values())):
        return _in_sections(rows, {0: header} | headers, feed)

    odd = {
        line: cells
        for line, cells in odd.items()
        if line not in headers and "".join(cells or [rows.text(line)]).strip(BLANKS)
    }
    malformed = {line: rows.text(line) for line in odd if not _fits(odd[line], header)}
    if dropped := [line for line in doubtful if line not in odd or line in malformed]:
        table = table.filter(pc.invert(pc.is_in(table["_line"], pa.array(dropped))))
    if fitting := [line for line in columns.ragged if line in odd and line not in malformed]:
        cells = {
            name: pa.array([odd[n][at] if at < len(odd[n]) else None for n in fitting], pa.string())
            for name, at in header.positions.items()
        }
        added = table_of(pa.array(fitting), cells, feed)
        table = pa.concat_tables([table, added]).sort_by("_line")
    table = with_malformed(table, malformed, feed)
    batches = [Batch(table, partial(_written, rows, header))] if table.num_rows else []
    return _Found(batches, list(headers.values()))


def _in_sections(rows: Rows, headers: dict[int, Header], feed: Feed) -> _Found:
    whole = _Found([], [])
    for (above, header), below in zip(headers.items(), [*list(headers)[1:], None], strict=True):
        found = _read(rows.between(above, below), header, feed)
        whole.batches.extend(found.batches)
        whole.headers.extend([header, *found.headers])
    return whole


def _fits(cells: list[str], header: Header) -> bool:
    return len(cells) >= header.fewest and not "".join(cells[header.width :]).strip(BLANKS)


def _maybe_no_record(declared: list[pa.Array], padding: list[pa.Array]) -> Iterator[pa.Array]:
    """Marks the rows that may be blank, or may hold something past the header's last name."""
    yield from (cells.is_valid() for cells in padding if cells.null_count < len(cells))
    if declared and all(cells.null_count for cells in declared):
        yield reduce(pc.and_, (cells.is_null() for cells in declared))


def _maybe_header(
    declared: list[pa.Array], header: Header, names: re.Pattern[str], feed: Feed
) -> Iterator[pa.Array]:
    """A full column without a letter rules out a header. Else a few columns will hold a name."""
    are_words = all(re.search("[A-Za-z]", header.names[at]) for at in header.positions.values())
    full = sorted((c for c in declared if not c.null_count), key=pa.Array.get_total_buffer_size)
    if not are_words or all(map(has_letters, full)):
        enough = min(header.width - sum(not c.optional for c in feed.columns) + 1, _MOST_PROBED)
        for cells in full[:enough] if len(full) >= enough else declared:
            yield pc.match_substring_regex(cells, f"^(?:{names.pattern})$", ignore_case=True)


@lru_cache(maxsize=64)
def _names_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """Matches at least each of these names, whatever its case and punctuation. Arrow reads it too."""
    spelt = {
        r"[\W_]*".join(filter(str.isalnum, unicodedata.normalize("NFC", name).lower()))
        for name in names
        if name and len(name) < 200
    }
    choices = "|".join(f"{name}[\\W_]*" if name else "" for name in sorted(spelt))
    return re.compile(rf"[\W_]*(?:{choices})", re.IGNORECASE)


def _as_header(cells: list[str], line: int, current: Header, feed: Feed) -> Header | None:
    found = Header.of(cells, feed)
    # One name proves little: ID is also Idaho.
    is_evident = len(found.positions) > 1 or (
        sorted(map(normalise, found.names)) == sorted(map(normalise, current.names))
    )
    if found.missing or not is_evident:
        return None
    found.require_once(f"the header on line {line}")
    return found


def _written(rows: Rows, header: Header, line: int) -> Written:
    cells = [cell.strip(BLANKS) for cell in rows.cells(line)]
    names = {position: name for name, position in header.positions.items()}
    return Written(
        text=rows.text(line),
        cells={names.get(at, str(at)): cell for at, cell in enumerate(cells) if cell},
        fills_first_cell=any(cells[:1]),
        is_short=len(cells) < header.width,
        is_long=any(cells[header.width :]),
        last_column=names.get(len(cells) - 1),
    )

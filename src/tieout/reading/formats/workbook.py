"""Read the one sheet of a workbook that holds the records."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from io import BytesIO
from itertools import islice
from operator import itemgetter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
)

from tieout.declaration.feed import Column, Feed
from tieout.reading import problems
from tieout.reading.cells import SETTLED
from tieout.reading.formats.grid import Columns, records_of
from tieout.reading.formats.native import as_text, with_mark
from tieout.reading.formats.sheet_xml import Faults, Package, too_many_cells
from tieout.reading.header import HEADER_WITHIN, Header, no_header
from tieout.reading.problems import Ambiguous, MissingColumn, Unreadable
from tieout.reading.records import Batches, Notes
from tieout.reading.source import Source

_BATCH_CELLS = 200_000


@dataclass(frozen=True)
class _Fault:
    """A cell that calamine takes for blank or for text, and that has no value."""

    value: str


def read_workbook(source: Source, feed: Feed, notes: Notes) -> Batches:
    sheet, header, line = _find_sheet(sheets_of(source, feed.sheet), feed, notes)
    header.require_once(f"the header in row {line}")
    notes.lines = sheet.lines
    rows, size = islice(sheet.rows(feed), line, None), max(1, _BATCH_CELLS // sheet.width)
    runs = (
        _Rows(list(islice(rows, size)), first, feed, notes)
        for first in range(line + 1, sheet.lines + 1, size)
    )
    with _library_faults():
        yield from records_of(runs, header, feed, notes)


@dataclass(frozen=True)
class Sheet:
    name: str
    cells: CalamineSheet
    faults: Faults

    @property
    def lines(self) -> int:
        return max([(self.cells.end or (-1, 0))[0], *self.faults]) + 1

    @property
    def width(self) -> int:
        return max([(self.cells.end or (0, 0))[1], *map(max, self.faults.values())]) + 1

    def rows(self, feed: Feed | None = None) -> Iterator[list[Any]]:
        """From row 1. Blank columns at the left are left out, unless a `position` counts them."""
        start = (self.cells.start or (0, self.width))[1]
        left = min([start, *map(min, self.faults.values())])
        if feed and any(column.position for column in feed.columns):
            left = 0
        rows = self.cells.iter_rows(preserve_errors=True, empty_as_none=True)
        if not self.faults and left == start:
            yield from rows if self.cells.start else ()
            return
        width, rows = self.width - left, rows if self.cells.start else iter(())
        for index in range(self.lines):
            row: list[Any] = [*[None] * (start - left), *next(rows, ()), *[None] * width][:width]
            for at, text in self.faults.get(index, {}).items():
                row[at - left] = _Fault(text)
            yield row


def sheets_of(source: Source, named: str | None = None) -> Iterator[Sheet]:
    """The sheet of that name, or else all that hold something, one at a time."""
    content = bytearray()
    for chunk in source.chunks():
        content += chunk
        problems.check_whole(len(content), "a workbook", "CSV")
    with _library_faults():
        package = Package(bytes(content))
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        wanted = [n for n in names if not named or n.strip().casefold() == named.strip().casefold()]
        if named and not wanted:
            listed = ", ".join(map(repr, names[:30]))
            raise MissingColumn(f"It has no sheet {named!r}, only {listed}. Correct `sheet`.")
        for name in wanted:
            faults = package.faults_in(name)
            sheet = Sheet(name, book.get_sheet_by_name(name, load_merged_cells=False), faults)
            if sheet.lines * sheet.width > problems.MAX_SHEET_CELLS:
                raise too_many_cells(name)
            if sheet.lines or named:
                yield sheet


@contextmanager
def _library_faults() -> Iterator[None]:
    try:
        yield
    except PasswordError as error:
        raise Unreadable("The workbook is protected by a password. Save it without.") from error
    except BaseException as error:
        # A panic of calamine's is no Exception, and has no class that can be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        if "limit exceeded" in str(error):
            raise too_many_cells(None) from error
        raise Unreadable(
            "It cannot be read as a workbook. Ask for it again, or open it and save it anew."
        ) from error


def _find_sheet(sheets: Iterator[Sheet], feed: Feed, notes: Notes) -> tuple[Sheet, Header, int]:
    found: tuple[Sheet, Header, int] | None = None
    nearest: tuple[Header, str] | None = None
    declared = Header.declared([c for c in feed.columns if c.name not in notes.supplied], feed)
    for sheet in sheets:
        problems.check_width(sheet.width, f"The sheet {sheet.name!r}")
        tops = enumerate(islice(sheet.rows(feed), HEADER_WITHIN), 1)
        headers = ((line, Header.of(list(map(text_of, row)), feed)) for line, row in tops)
        for line, header in headers if feed.header else [(0, declared)]:
            if header.positions and not header.missing:
                if found:
                    raise Ambiguous(
                        f"The sheets {found[0].name!r} and {sheet.name!r} could both hold the "
                        "records. Set `sheet` to one."
                    )
                found = sheet, header, line
                break
            if header.names and (not nearest or header.closeness > nearest[0].closeness):
                nearest = header, f"row {line} of {sheet.name!r}"
    if not found:
        raise no_header(nearest, feed)
    return found


@dataclass(frozen=True)
class _Rows:
    rows: list[list[Any]]
    first_line: int
    feed: Feed
    notes: Notes

    def columns(self, header: Header) -> Columns:
        width = len(self.rows[0]) if self.rows else 0
        cells = {
            name: self._texts(list(map(itemgetter(at), self.rows)), self.feed.column(name))
            for name, at in header.positions.items()
            if at < width
        }
        padding = [
            pa.array([row[at] is not None or None for row in self.rows], pa.bool_())
            for at in range(header.width, width)
        ]
        lines = pa.arange(self.first_line, self.first_line + len(self.rows))
        return Columns(lines, cells, padding, [])

    def cells(self, line: int) -> list[str]:
        """A sheet has no short rows, however few columns it fills."""
        cells = list(map(text_of, self.rows[line - self.first_line]))
        return cells + [""] * (len(self.feed.columns) - len(cells))

    def text(self, line: int) -> str:
        return ",".join(self.cells(line)).rstrip(",")

    def between(self, above: int, below: int | None) -> "_Rows":
        first = max(above + 1, self.first_line)
        end = below - self.first_line if below else None
        return _Rows(self.rows[first - self.first_line : end], first, self.feed, self.notes)

    def _texts(self, values: list[Any], column: Column) -> pa.Array:
        kinds = set(map(type, values)) - {type(None)}
        parts = [
            self._of_kind(
                values if len(kinds) == 1 else [v if type(v) is kind else None for v in values],
                kind,
                column,
            )
            for kind in kinds
        ]
        return pc.coalesce(*parts) if parts else pa.nulls(len(values), pa.string())

    def _of_kind(self, values: Sequence[Any], kind: type, column: Column) -> pa.Array:
        if kind is str:
            return pa.array(values, pa.string())
        if kind in (date, datetime):
            return as_text(pa.array(values), column, self.feed)
        if kind is float:
            texts = pa.array(values, pa.float64()).cast(pa.string())
            if b"." in (data := bytes(texts.buffers()[2])):
                self.notes.typed.add(column.name)
            # Up to 15 digits, the shortest text that identifies a float is the one that is wanted.
            if b"e" in data or b"-0" in data or pc.max(pc.binary_length(texts)).as_py() > 15:
                texts = pa.array([v if v is None else _number(v) for v in values], pa.string())
            return with_mark(texts, column, self.feed)
        mark = SETTLED if kind in (CellError, _Fault) else ""
        return pa.array([v if v is None else text_of(v) + mark for v in values], pa.string())


def text_of(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return _number(value)
        case CellError() | _Fault():
            return value.value
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _number(value: float) -> str:
    """To 15 digits. From 1e15 on it keeps its exponent, by which a key shows that it lost some."""
    text = f"{value + 0:.15G}"
    return f"{Decimal(text):f}" if "E-" in text and len(text) < 25 else text

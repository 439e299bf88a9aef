"""The rows of a workbook."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain, islice, repeat
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum

from tieout.declaration.feed import Feed
from tieout.recount.cells import Broken, Moment, Number, Row, is_blank
from tieout.recount.formulas import Gaps, formulas_without_values
from tieout.recount.grid import HEADER_WITHIN, Line, grid_rows
from tieout.recount.names import is_header


def workbook_rows(raw: IO[bytes], feed: Feed) -> Iterator[Row]:
    try:
        with CalamineWorkbook.from_filelike(raw) as book:
            sheet = _sheet(book, feed)
    except CalamineError as error:
        raise ValueError(error) from error
    gaps = formulas_without_values(raw, sheet.name)
    # Blank columns at the left are dropped, but a position counts from column A.
    used = [place for row in gaps.values() for place in row]
    margin = min(
        [(sheet.start or (0, 0))[1], *used, *(c.position - 1 for c in feed.columns if c.position)]
    )
    moved = (replace(c, position=c.position and c.position - margin) for c in feed.columns)
    return grid_rows(_lines(sheet, gaps, margin), replace(feed, columns=tuple(moved)))


def _sheet(book: CalamineWorkbook, feed: Feed) -> CalamineSheet:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    for name in names:
        if feed.sheet is None or name.strip().casefold() == feed.sheet.strip().casefold():
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            top = (cells for _, cells, _ in islice(_lines(sheet, {}, 0), HEADER_WITHIN))
            if feed.sheet or any(
                is_header(c, feed) if feed.header else not is_blank(c) for c in top
            ):
                return sheet
    raise ValueError(f"it has no sheet {feed.sheet or 'with the required columns'}")


def _lines(sheet: CalamineSheet, gaps: Gaps, margin: int) -> Iterator[Line]:
    """Every row from the first, without the first `margin` columns."""
    rows: Iterator[Sequence[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.end else iter(())
    height, width = (last + 1 for last in sheet.end or (-1, -1))
    padded = islice(chain(rows, repeat(())), max(height, max(gaps, default=0)))
    for number, values in enumerate(padded, start=1):
        cells = [""] * (width - len(values)) + [_cell(value) for value in values]
        for place, text in gaps.get(number, {}).items():
            cells += [""] * (place + 1 - len(cells))
            cells[place] = Broken(text)
        yield number, cells[margin:], ",".join(cells[margin:]).rstrip(",")


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        digits = f"{value + 0:.15G}"
        return Number(digits if "E+" in digits else f"{Decimal(digits):f}")
    if isinstance(value, timedelta):
        hours, rest = divmod(abs(value), timedelta(hours=1))
        return f"{'-' * (value.days < 0)}{hours:02}{str(rest)[1:]}"
    if isinstance(value, date):
        text = value.isoformat()
        return Moment(text.rstrip("0") if "." in text else text)
    return Broken(value.value) if isinstance(value, CellError) else str(value)

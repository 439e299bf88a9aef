"""What calamine does not tell about a zipped workbook: its size, and cells that have no value.

Searching the XML is many times cheaper than parsing it, so it is parsed only if it has such a cell.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, reduce
from io import BytesIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import pyarrow as pa
import pyarrow.compute as pc

from tieout.reading import problems
from tieout.reading.problems import Unreadable
from tieout.reading.source import CHUNK_BYTES, DAMAGED_PACKING

Faults = dict[int, dict[int, str]]
"""By row and then by column, from 0, the text to show for a cell."""

_NO_VALUE = "(a formula without a stored value)"
_TAG = r"(?:\w+:)?"
_FORMULA_END = rf"(?:</{_TAG}f>|<{_TAG}f(?:\s[^>]*)?/>)\s*"
_UNSTORED = rf"{_FORMULA_END}(?:</{_TAG}c>|<{_TAG}v\s*/>|<{_TAG}v>(?:ZERO)</)"
_FILLED_CELL = rf"""<{_TAG}c\s[^>]*?\br=["'](COLUMN)(ROW)["'](?:[^>]*[^/>])?>"""
_FAR_CELL = "|".join(
    _FILLED_CELL.replace("COLUMN", column).replace("ROW", row)
    for column, row in (("[A-Z]{2,}", r"\d+"), ("[A-Z]", r"\d{7,}"))
)
_ANY_CELL = re.compile(_FILLED_CELL.replace("COLUMN", "[A-Z]+").replace("ROW", r"\d+").encode())
_ODS_DOUBT = r'value-type="error"|:formula=|-repeated="\d{3}'
_OVERLAP = 1000


def too_many_cells(sheet: str | None) -> Unreadable:
    return Unreadable(
        f"{f'The sheet {sheet!r}' if sheet else 'A sheet'} spans more than "
        f"{problems.MAX_SHEET_CELLS:,} cells. Clear any stray cell far from the table, set `sheet` "
        "if the records are on another, or ask for CSV."
    )


class Package:
    def __init__(self, content: bytes) -> None:
        self._zip = None
        if content.startswith(b"PK"):
            with _damage():
                self._zip = zipfile.ZipFile(BytesIO(content))
            sizes = [member.file_size for member in self._zip.infolist()]
            problems.check_whole(sum(sizes), "a workbook", "CSV")
        self._parts = {name.lower(): name for name in self._zip.namelist()} if self._zip else {}
        with _damage():
            # Reading them to the end checks that they are no larger than they say, and intact.
            for part in self._parts.keys() & {"xl/sharedstrings.xml", "xl/styles.xml"}:
                self._has(part, "")
            # Calamine expands all of an `.ods` file as it opens it.
            self._ods = self._ods_faults() if "content.xml" in self._parts else {}

    def faults_in(self, sheet: str) -> Faults:
        """Refuses a sheet that is too large, before calamine makes room for it."""
        if "xl/workbook.xml" not in self._parts:
            return self._ods.get(sheet, {})
        with _damage():
            part, is_uncalculated = self._sheets[sheet], self._is_uncalculated
            unstored = _UNSTORED.replace("ZERO", "0?" if is_uncalculated else "")
            if not self._has(part, f"{unstored}|{_FAR_CELL}"):
                return {}
            self._check_extent(part, sheet)
            return self._xlsx_faults(part) if self._has(part, unstored) else {}

    def _chunks(self, part: str) -> Iterator[bytes]:
        assert self._zip is not None
        with self._zip.open(self._parts[part]) as file:
            tail = b""
            while chunk := file.read(CHUNK_BYTES):
                yield tail + chunk
                tail = chunk[-_OVERLAP:]

    def _has(self, part: str, pattern: str) -> bool:
        found = False
        for chunk in self._chunks(part):
            found = found or pc.match_substring_regex(pa.scalar(chunk), pattern).as_py()
        return found

    def _elements(self, part: str, *wanted: str) -> Iterator[tuple[str, Element]]:
        """Each element of these names once it is whole, after which it is emptied."""
        assert self._zip is not None
        with self._zip.open(self._parts[part]) as file:
            for _, element in ElementTree.iterparse(file):
                if (name := _local(element.tag)) in wanted:
                    yield name, element
                    element.clear()

    @cached_property
    def _sheets(self) -> dict[str, str]:
        targets = {
            link.get("Id"): posixpath.join("/xl", link.get("Target", ""))
            for _, link in self._elements("xl/_rels/workbook.xml.rels", "Relationship")
        }
        return {
            sheet.get("name", ""): posixpath.normpath(targets[_attribute(sheet, "id")])[1:].lower()
            for _, sheet in self._elements("xl/workbook.xml", "sheet")
        }

    @cached_property
    def _is_uncalculated(self) -> bool:
        """A program that cannot calculate asks Excel to, and may write 0 for each result meanwhile."""
        settings = self._elements("xl/workbook.xml", "calcPr")
        return any(found.get("fullCalcOnLoad") in ("1", "true") for _, found in settings)

    def _check_extent(self, part: str, sheet: str) -> None:
        rows = columns = 0
        for chunk in self._chunks(part):
            if found := _ANY_CELL.findall(chunk):
                letters, numbers = map(set, zip(*found, strict=True))
                rows = max(rows, *map(int, numbers))
                columns = max(columns, *(_column_of(name.decode()) + 1 for name in letters))
            if rows * columns > problems.MAX_SHEET_CELLS:
                raise too_many_cells(sheet)

    def _xlsx_faults(self, part: str) -> Faults:
        faults: Faults = {}
        row = -1
        for _, cells in self._elements(part, "row"):
            row, column = int(cells.get("r", row + 2)) - 1, -1
            for cell in cells:
                column = _column_of(cell.get("r", "").rstrip("0123456789"), column + 1)
                inner = {_local(child.tag): child.text or "" for child in cell}
                is_text = cell.get("t") in ("str", "inlineStr") and inner.keys() & {"v", "is"}
                lacking = ("", "0") if self._is_uncalculated else ("",)
                if "f" in inner and not is_text and inner.get("v", "") in lacking:
                    faults.setdefault(row, {})[column] = _NO_VALUE
        return faults

    def _ods_faults(self) -> dict[str, Faults]:
        if not self._has("content.xml", _ODS_DOUBT):
            return {}
        sheets: dict[str, Faults] = {}
        faults: Faults = {}
        row = width = cells = 0
        for name, element in self._elements("content.xml", "table-row", "table"):
            if name == "table":
                sheets[_attribute(element, "name")], faults = faults, {}
                row = width = 0
                continue
            rows, column, filled = int(_attribute(element, "number-rows-repeated") or 1), 0, 0
            for cell in element:
                columns = int(_attribute(cell, "number-columns-repeated") or 1)
                kinds = {v for k, v in cell.attrib.items() if _local(k) == "value-type"}
                is_unstored = _attribute(cell, "formula") and not kinds and not len(cell)
                filled = column + columns if kinds or is_unstored else filled
                width = max(width, filled)
                if filled and (row + rows) * width > problems.MAX_SHEET_CELLS:
                    raise too_many_cells(None)
                if is_unstored or "error" in kinds:
                    text = _NO_VALUE if is_unstored else "".join(cell.itertext()).strip()
                    for at in range(row, row + rows):
                        spread = dict.fromkeys(range(column, column + columns), text or "#N/A")
                        faults.setdefault(at, {}).update(spread)
                column += columns
            row, cells = row + rows, cells + rows * filled
            if cells > problems.MAX_SHEET_CELLS:
                raise too_many_cells(None)
        return sheets


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except (*DAMAGED_PACKING, ElementTree.ParseError, LookupError) as error:
        raise Unreadable("It is not a whole workbook. Ask for it again.") from error


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.attrib.items() if _local(key) == name), "")


def _column_of(letters: str, otherwise: int = 0) -> int:
    return reduce(lambda n, c: 26 * n + ord(c) - 64, letters[:9], 0) - 1 if letters else otherwise

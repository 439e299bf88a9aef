"""Find the formulas that a workbook has no value for, which calamine gives as blanks."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, fromstring, iterparse

Gaps = dict[int, dict[int, str]]
"""By row from 1 and by column from 0, what stands for the value."""
_Gap = tuple[int, int, str]
_NO_VALUE = "(a formula without a stored value)"


def formulas_without_values(raw: IO[bytes], sheet: str) -> Gaps:
    gaps: Gaps = {}
    raw.seek(0)
    if raw.read(2) == b"PK":  # An .xls file is no zip, and has a value beside every formula.
        with zipfile.ZipFile(raw) as book:
            find = _in_ods if "content.xml" in book.namelist() else _in_xlsx
            for row, column, text in find(book, sheet):
                gaps.setdefault(row, {})[column] = text
    return gaps


def _attribute(element: Element, name: str) -> str:
    """In whichever namespace."""
    return next((text for key, text in element.items() if key.rpartition("}")[2] == name), "")


def _related(book: zipfile.ZipFile, part: str) -> list[tuple[Element, str]]:
    """Each relationship of a part, and the part that it leads to."""
    folder, name = posixpath.split(part)
    return [
        (link, posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:])
        for link in fromstring(book.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    ]


def _in_xlsx(book: zipfile.ZipFile, sheet: str) -> Iterator[_Gap]:
    [index] = (p for link, p in _related(book, "") if link.get("Type", "").endswith("Document"))
    contents = fromstring(book.read(index))
    is_stale = any(e.get("fullCalcOnLoad") in ("1", "true") for e in contents.iterfind("{*}calcPr"))
    listed = contents.iterfind(".//{*}sheet")
    [id] = (_attribute(entry, "id") for entry in listed if entry.get("name") == sheet)
    [part] = (part for link, part in _related(book, index) if link.get("Id") == id)
    number = 0
    with book.open(part) as xml:
        for _, row in iterparse(xml):
            if not row.tag.endswith("row"):
                continue
            number, column = int(row.get("r", number + 1)), 0
            for cell in row if row.find("*/{*}f") is not None else ():
                column = _column_number(cell.get("r", "")) or column + 1
                if cell.find("{*}f") is not None and not _has_value(cell, is_stale):
                    yield number, column - 1, _NO_VALUE
            row.clear()


def _has_value(cell: Element, is_stale: bool) -> bool:
    value, kind = cell.findtext("{*}v"), cell.get("t", "n")
    if kind == "n":
        return bool(value) and not (is_stale and value == "0")
    return value is not None or kind == "inlineStr"


def _column_number(reference: str) -> int:
    letters = reversed(reference.rstrip("0123456789").upper())
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters))


def _in_ods(book: zipfile.ZipFile, sheet: str) -> Iterator[_Gap]:
    number, is_inside = 1, False
    with book.open("content.xml") as xml:
        for event, element in iterparse(xml, ("start", "end")):
            if event == "start" and element.tag.endswith("}table"):
                is_inside = _attribute(element, "name") == sheet
            elif event == "end" and element.tag.endswith("}table-row"):
                if is_inside:
                    repeats = int(_attribute(element, "number-rows-repeated") or 1)
                    for column, text in _in_ods_row(element):
                        yield from ((number + n, column, text) for n in range(repeats))
                    number += repeats
                element.clear()


def _in_ods_row(row: Element) -> Iterator[tuple[int, str]]:
    """An error is stored as empty text here, with a type of LibreOffice's own."""
    column = 0
    for cell in row:
        repeats = int(_attribute(cell, "number-columns-repeated") or 1)
        kinds = [text for key, text in cell.items() if key.endswith("}value-type")]
        shown, formula = cell.findtext("{*}p"), _attribute(cell, "formula")
        if "error" in kinds or (formula and not kinds and shown is None):
            text = shown or _NO_VALUE
            yield from ((column + n, text) for n in range(repeats))
        column += repeats

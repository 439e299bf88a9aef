"""Find the column names of a file that no declaration describes yet."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tieout.reading.problems import Unreadable
from tieout.reading.records import Notes
from tieout.reading.source import Source
from tieout.reading.text import read_blocks

_DELIMITERS = "\t;|,"  # A tie goes to the earlier, since a comma may be a decimal mark.
_HEADER_WITHIN = 50
_NOT_A_TABLE = re.compile(r'\s*(?:\[\s*\{|\{\s*"|<[?!]|<html)', re.IGNORECASE)
_LIKE_DATA = re.compile(r"[-+(]?[$€£]?\d[\d\W]*")


@dataclass(frozen=True)
class Headers:
    names: list[str]
    stored: dict[str, str] = field(default_factory=dict)
    """Where the format says so: `number`, `double`, or the exact decimal type."""
    optional: frozenset[str] = frozenset()
    notes: list[str] = field(default_factory=list)


def delimited_headers(file: Path, encoding: str) -> Headers:
    """The header is the first line that most of the lines below it agree with in width."""
    lines = list(islice(_lines(file, encoding), 4 * _HEADER_WITHIN))
    if _NOT_A_TABLE.match("".join(lines[:3])):
        raise Unreadable(
            "This is JSON or markup, not a table. JSON is read as one object on each line, "
            "from a file whose name ends in `.jsonl`."
        )
    found = [best for delimiter in _DELIMITERS if (best := _best_header(lines, delimiter))]
    if not found:
        first = next((line.strip() for line in lines if line.strip()), "")
        if not first or set(first) & set(_DELIMITERS):
            raise Unreadable(
                f"No line of the first {_HEADER_WITHIN} is a header with records below it. "
                "Draft from a file that has both."
            )
        return Headers([first.strip('"')])
    (is_wordy, *_), names = max(found, key=lambda candidate: candidate[0])
    doubt = "Some names in the header look like data. A file without a header cannot be loaded."
    return Headers(names, notes=[] if is_wordy else [doubt])


def _best_header(lines: list[str], delimiter: str) -> tuple[tuple[int, ...], list[str]] | None:
    """The likeliest header under one delimiter, after a score that compares delimiters."""
    best = None
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        if delimiter not in line:
            continue
        try:
            header, *rows = csv.reader(lines[index:], delimiter=delimiter)
        except csv.Error:
            continue
        names = _trimmed(header)
        widths = [(filled, len(row)) for row in rows if (filled := len(_trimmed(row)))]
        fitting = sum(filled <= len(names) <= cells for filled, cells in widths)
        if len(names) > 1 and fitting and 2 * fitting >= len(widths):
            is_wordy = not any(map(_LIKE_DATA.fullmatch, names))
            candidate = (is_wordy, fitting, len(names)), names
            if is_wordy:
                return candidate
            best = best or candidate
    return best


def _trimmed(cells: list[str]) -> list[str]:
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return [cell.strip() for cell in cells[:width]]


def json_headers(file: Path, encoding: str, records: int) -> Headers:
    objects, keys, not_numbers = 0, Counter[str](), set()
    for line in islice(_lines(file, encoding), records):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict):
            objects += 1
            keys.update(record.keys())
            not_numbers |= {k for k, v in record.items() if type(v) not in (int, float, type(None))}
    if not keys:
        raise Unreadable("No line is a JSON object. JSON Lines has one whole object on each line.")
    stored = {key: "number" for key in keys if key not in not_numbers}
    return Headers(list(keys), stored, frozenset(key for key in keys if keys[key] < objects))


def parquet_headers(file: Path) -> Headers:
    try:
        schema = pq.read_schema(file)
    except (pa.ArrowException, OSError) as error:
        raise Unreadable("It cannot be read as Parquet. Check its extension.") from error
    stored = {}
    for column in schema:
        kind = column.type
        if pa.types.is_decimal(kind) and 0 <= kind.scale <= kind.precision <= 38:
            stored[column.name] = f"decimal({max(kind.precision, 18)},{kind.scale})"
        elif pa.types.is_floating(kind):
            stored[column.name] = "double"
        elif pa.types.is_integer(kind):
            stored[column.name] = "number"
    return Headers(schema.names, stored)


def _lines(file: Path, encoding: str) -> Iterator[str]:
    for block in read_blocks(Source(file, file.name, file.parent).chunks(), encoding, Notes()):
        yield from (line.decode() for line in block.data.splitlines(keepends=True))

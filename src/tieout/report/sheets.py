"""The CSV files that the page carries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from tieout.report.limits import MOST
from tieout.spreadsheet import csv_line


@dataclass(frozen=True)
class Sheet:
    rows: int = 0
    text: str = ""


def sheet_of(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Sheet:
    """As many of the first rows as fit. No cell is cut."""
    lines = [csv_line(header)]
    length = len(lines[0])
    for line in map(csv_line, islice(rows, MOST.sheet_rows)):
        length += len(line.encode(errors="replace"))
        if length > MOST.sheet_length:
            break
        lines.append(line)
    return Sheet(len(lines) - 1, "".join(lines))

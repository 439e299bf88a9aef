"""Find the header of delimited text, and with it the delimiter."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tieout.declaration.feed import Feed
from tieout.reading import problems
from tieout.reading.header import Header
from tieout.reading.problems import MissingColumn
from tieout.reading.text import Block

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50
_LINES_SEEN = 100
"""More than `_HEADER_WITHIN`, because quoted names can run on below the header's first line."""
_EXCEL_HINT = re.compile(r'"?sep=([\t!#-/:-@^|~])"?\s*', re.IGNORECASE)

# The csv module has one limit for the whole process, 128 KiB unless raised. Ours is on records.
csv.field_size_limit(max(csv.field_size_limit(), 4 * problems.MAX_RECORD_BYTES))


@dataclass(frozen=True)
class Layout:
    header: Header
    delimiter: str
    line: int
    last_line: int
    """Later than `line` if a quoted name holds a line end."""

    @property
    def width(self) -> int:
        return len(self.header.names)

    def split(self, record: str) -> list[str]:
        if '"' not in record:
            return record.split(self.delimiter)
        return next(csv.reader([record], delimiter=self.delimiter))


def find_layout(blocks: Iterator[Block], feed: Feed) -> tuple[Layout, Block]:
    """Take blocks until the header is found, and return with it what they hold below it."""
    top = Block(b"", 1, 0)
    for block in blocks:
        top += block
        if top.lines >= _LINES_SEEN or len(top.data) > problems.MAX_RECORD_BYTES:
            break
    lines = top.data.splitlines(keepends=True)[:_LINES_SEEN]
    layout = _search([line.decode() for line in lines], feed)
    layout.header.require_once(f"the header on line {layout.line}")
    return layout, top.after(sum(map(len, lines[: layout.last_line])))


def _search(lines: list[str], feed: Feed) -> Layout:
    hint = _EXCEL_HINT.fullmatch(lines[0]) if lines else None
    delimiters = hint[1] if hint else _DELIMITERS
    nearest: Layout | None = None
    for index in range(1 if hint else 0, min(len(lines), _HEADER_WITHIN)):
        candidates = list(_candidates(lines, index, delimiters, feed))
        if not candidates:
            continue
        best = max(candidates, key=lambda c: (*_closeness(c), c.width))
        if not best.header.missing:
            return best
        if nearest is None or _closeness(best) > _closeness(nearest):
            nearest = best
    if nearest:
        nearest.header.require_all(
            f"of the first {_HEADER_WITHIN} lines the nearest to a header, line {nearest.line},"
        )
    required = ", ".join(column.name for column in feed.columns if not column.optional)
    raise MissingColumn(
        f"Missing {required}: there is no header, only blank lines, within the first "
        f"{_HEADER_WITHIN}. Ask for the file again."
    )


def _closeness(layout: Layout) -> tuple[int, int]:
    return -len(layout.header.missing), len(layout.header.positions)


def _candidates(
    lines: list[str], index: int, delimiters: Iterable[str], feed: Feed
) -> Iterator[Layout]:
    for delimiter in delimiters:
        # The extra line is only ever reached from inside a quote that does not close.
        reader = csv.reader([*lines[index:], ""], delimiter=delimiter)
        try:
            names = next(reader)
        except csv.Error:
            continue
        while names and not names[-1].strip():
            names.pop()
        problems.check_width(len(names), f"Line {index + 1}")
        last_line = index + reader.line_num
        if names and last_line <= len(lines):
            yield Layout(Header.of(names, feed.columns), delimiter, index + 1, last_line)

"""Find where records end when quoted cells hold line ends, and refuse quotes that are in doubt.

Arrow and the csv module split the cells. Arrow reports no line numbers, and accepts any quoting.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from tieout.reading import problems
from tieout.reading.formats.dialect import ESCAPED_LINE_END, Dialect
from tieout.reading.problems import Ambiguous, Unreadable
from tieout.reading.text import Block, count_line_ends

_AS_TEXT = "If quotes are part of the text, set `quote: none`"


@dataclass(frozen=True)
class Run:
    """Whole records, masked."""

    block: Block
    spanning: list[bytes] | None = None
    """The records with their line ends, if a quoted cell may hold one."""


def whole_records(blocks: Iterable[Block], dialect: Dialect) -> Iterator[Run]:
    """Regroup blocks so that none ends inside a record."""
    quotes = _Quotes(dialect)
    rest: Block | None = None
    for block in blocks:
        block = Block(dialect.masked(block.data), block.first_line, block.lines)
        run, rest = quotes.split(rest + block if rest else block)
        yield run
        if rest and len(rest.data) > problems.MAX_RECORD_BYTES:
            quotes.refuse_open(rest, f"is not closed within {problems.record_limit()}")
            raise Unreadable(f"Line {rest.first_line} is longer than {problems.record_limit()}.")
    if rest:
        quotes.refuse_open(rest, "is never closed")
        yield Run(rest, [rest.data])


def lines_in(data: bytes) -> int:
    return count_line_ends(data) + data.count(ESCAPED_LINE_END.encode())


class _Quotes:
    def __init__(self, dialect: Dialect) -> None:
        self._mark = (dialect.quote_mark or "\0").encode()
        self._has_escapes = dialect.escape is not None
        self._were_spanning = False
        q, s = (rf"\x{ord(char):02x}" for char in (self._mark.decode(), dialect.separator))
        spaces = "" if dialect.separator == " " else " *"
        start, inside = rf"(?<![^{s}\r\n])", rf"(?:[^{q}]++|{q}{q})*+"
        quoted = rf"{start}{q}{inside}{q}"
        body = rf"(?:[^{q}\r\n]++|{quoted}(?={spaces}(?:[{s}\r\n]|\Z))|(?<=[^{s}\r\n]){q})*+"
        self._quoted, self._body = re.compile(quoted.encode()), re.compile(body.encode())
        self._records = re.compile(rf"(?s)(?!\Z)(?:{body}(?:\r\n?|\n|\Z)|.+)".encode())
        self._padded = re.compile(rf"{start}{spaces}({q}{inside}(?:{q}|\Z))".encode())
        self._has_padding = rf"(?:^|[{s}\r\n]) +{q}" if spaces else None
        bare = rf"{spaces}(?:[^{q}{s}\r\n{spaces[:1]}][^{s}\r\n]*)?"
        cell = rf"(?:{q}(?:[^{q}\r\n]|{q}{q})*{q}{spaces}|{bare})"
        self._one_line_each = rf"^(?:{cell}[{s}\r\n])*{cell}$"

    def split(self, block: Block) -> tuple[Run, Block | None]:
        """Its whole records, and what is left."""
        data = block.data
        is_open = self._has_escapes and not data.endswith((b"\r", b"\n"))
        if not is_open and (
            self._mark not in data
            or (not self._were_spanning and _matches(data, self._one_line_each))
        ):
            return Run(block), None
        if self._has_padding and b" " + self._mark in data and _matches(data, self._has_padding):
            data = b"".join(self._padded.split(data))
        records = self._records.findall(data)
        self._were_spanning = len(records) < block.lines
        if not records or not (is_open or self._opening(records[-1]) is not None):
            return Run(Block(data, block.first_line, block.lines), records), None
        last = records.pop()
        data = data[: len(data) - len(last)]
        lines = lines_in(data)
        rest = Block(last, block.first_line + lines, block.lines - lines)
        if (at := self._opening(last)) is not None and (cell := self._quoted.match(last, at)):
            opens, closes = (rest.first_line + lines_in(last[:end]) for end in cell.span())
            where = f" of a cell that opens on line {opens}" if opens < closes else ""
            raise Ambiguous(
                f"On line {closes}, text follows the closing quote{where}. {_AS_TEXT}. If the "
                "sender writes a quote inside a cell as \\\", set `escape: '\\'`."
            )
        return Run(Block(data, block.first_line, lines), records), rest

    def refuse_open(self, rest: Block, fault: str) -> None:
        if (at := self._opening(rest.data)) is not None:
            raise Unreadable(
                f"The quote that opens on line {rest.first_line + lines_in(rest.data[:at])} "
                f"{fault}. {_AS_TEXT}. Otherwise the file was cut short: ask for it again."
            )

    def _opening(self, record: bytes) -> int | None:
        """Where a quote opens that does not end its cell."""
        end = next(self._body.finditer(record)).end()
        return end if record[end : end + 1] == self._mark else None


def refuse_swallowed_rows(
    records: pa.Array, lines: pa.Array, separator: str, widths: set[int]
) -> None:
    """A record whose lines would each be a record may be the work of two stray quotes."""
    s = rf"\x{ord(separator):02x}"
    for width in widths:
        # Arrow's expressions repeat at most 1,000 times.
        cells = [f"(?:[^{s}\r\n]*{s}){{{min(1000, n)}}}" for n in range(width - 1, 0, -1000)]
        row = "".join(cells) + (f"[^{s}\r\n]*" if cells else f"[^{s}\r\n]+")
        enough = pc.greater_equal(pc.count_substring(records, separator), 2 * (width - 1))
        pattern = f"^{row}(?:[\r\n]+{row})+[\r\n]*$"
        found = pc.match_substring_regex(records.filter(enough), pattern)
        if found.true_count:
            raise Ambiguous(
                f"The quote that opens on line {lines.filter(enough).filter(found)[0]} joins lines "
                f"that would each be a record without it. {_AS_TEXT}. If such a cell holds line "
                "breaks, set `quote: '\"'`."
            )


def _matches(data: bytes, pattern: str) -> bool:
    return bool(pc.match_substring_regex(pa.scalar(data), pattern).as_py())

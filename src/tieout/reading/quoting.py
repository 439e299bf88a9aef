"""Find where records end when quoted cells hold line ends, and notice a quote left open.

Arrow and the csv module split the cells. Arrow reports no line numbers, and accepts an open quote.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc

from tieout.reading import problems
from tieout.reading.problems import Unreadable
from tieout.reading.text import Block, count_line_ends


@dataclass(frozen=True)
class Run:
    """A block that holds whole records."""

    block: Block
    spanning: list[bytes] | None = None
    """Its records with their line ends, if some take more than one line."""

    @cached_property
    def texts(self) -> dict[int, bytes]:
        """The text of each record by the line it starts on, without the empty lines."""
        first = self.block.first_line
        if self.spanning is None:
            numbered: Iterable[tuple[int, bytes]] = enumerate(self.block.data.splitlines(), first)
        else:
            starts = accumulate(map(count_line_ends, self.spanning), initial=first)
            numbered = zip(starts, (text.rstrip(b"\r\n") for text in self.spanning), strict=False)
        return {line: text for line, text in numbered if text}

    def text_at(self, line: int) -> str:
        if self.spanning is None and line == self.block.first_line + self.block.lines - 1:
            # The last record is wanted of every run, and is cheaper to find alone.
            data = self.block.data
            end = len(data) - data.endswith((b"\r", b"\n")) - data.endswith(b"\r\n")
            start = data.rfind(b"\n", 0, end) + 1
            return data[max(start, data.rfind(b"\r", start, end) + 1) : end].decode()
        return self.texts[line].decode()


def whole_records(blocks: Iterable[Block], delimiter: str) -> Iterator[Run]:
    """Regroup blocks so that none ends inside a quoted cell."""
    separator = rf"\x{ord(delimiter):02x}"
    body = _record_body(separator)
    record = re.compile(body + rb"(?:\r\n?|\n|\Z)")
    record_or_rest = re.compile(rb"(?!\Z)(?:" + record.pattern + rb"|.+)", re.DOTALL)
    unclosed: Block | None = None
    for block in blocks:
        if unclosed:
            block, unclosed = unclosed + block, None
        elif b'"' not in block.data or _quotes_close_on_their_line(block.data, separator):
            yield Run(block)
            continue
        records = record_or_rest.findall(block.data)
        if not record.fullmatch(records[-1]):
            size = len(block.data) - len(records.pop())
            unclosed = block.after(size)
            block = Block(block.data[:size], block.first_line, block.lines - unclosed.lines)
        yield Run(block, records)
        if unclosed and len(unclosed.data) > problems.MAX_RECORD_BYTES:
            raise _open_quote(unclosed, body, f"is not closed within {problems.record_limit()}")
    if unclosed:
        raise _open_quote(unclosed, body, "is never closed")


def _record_body(separator: str) -> bytes:
    at_cell_start = rf"(?<![^{separator}\r\n])"
    # A cell that spans lines must end at its closing quote. Otherwise a stray quote would pair
    # with the opening quote of some later cell, and swallow the records in between.
    return (
        r'(?:[^"\r\n]++'
        rf'|{at_cell_start}"(?:[^"\r\n]++|"")*+"'
        rf'|{at_cell_start}"(?:[^"]++|"")*+"(?= *+(?:[{separator}\r\n]|\Z))'
        rf'|(?<=[^{separator}\r\n])")*+'
    ).encode()


def _quotes_close_on_their_line(data: bytes, separator: str) -> bool:
    cell = rf'(?:"(?:[^"\r\n]|"")*")?(?:[^"{separator}\r\n][^{separator}\r\n]*)?'
    pattern = rf"^(?:{cell}[{separator}\r\n])*{cell}$"
    return bool(pc.match_substring_regex(pa.scalar(data), pattern).as_py())


def _open_quote(unclosed: Block, body: bytes, fault: str) -> Unreadable:
    before = next(re.finditer(body, unclosed.data))[0]
    return Unreadable(
        f"The quote that opens on line {unclosed.first_line + count_line_ends(before)} {fault}. "
        'The file was cut short, or a quote inside a cell was not doubled (""). Ask for it again.'
    )

"""How delimited text marks its cells, brought down to what Arrow and the csv module can split.

They take a delimiter and a quote of one ASCII character. Any other, and whatever is escaped, is
swapped for a stand-in first. Unicode reserves the characters from U+FDD0 for such uses.
"""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Feed
from tieout.reading import problems

ESCAPED_LINE_END = "\ufdd1"
"""Starts the stand-in for each."""

# The csv module has one limit for the whole process, 128 KiB unless raised. Ours is on records.
csv.field_size_limit(max(csv.field_size_limit(), 4 * problems.MAX_RECORD_BYTES))


class _Swap(NamedTuple):
    written: str
    stand_in: str
    meaning: str


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str | None = '"'
    escape: str | None = None

    @classmethod
    def of(cls, feed: Feed, delimiter: str) -> "Dialect":
        quote = None if feed.quote == "none" else feed.quote or '"'
        return cls(delimiter, quote, None if feed.escape == quote else feed.escape)

    @cached_property
    def separator(self) -> str:
        return self.delimiter if len(self.delimiter.encode()) == 1 else "\x1f"

    @cached_property
    def quote_mark(self) -> str | None:
        return self.quote if not self.quote or self.quote.isascii() else "\x1e"

    @cached_property
    def swaps(self) -> list[_Swap]:
        swaps = []
        if self.escape:
            marks = filter(None, [self.escape, self.quote, self.delimiter])
            swaps += [_Swap(self.escape + m, chr(0xFDD2 + n), m) for n, m in enumerate(marks)]
            swaps += [
                _Swap(self.escape + end, ESCAPED_LINE_END + chr(0xFDD5 + n), end)
                for n, end in enumerate(("\r\n", "\n", "\r"))
            ]
        pairs = ((self.delimiter, self.separator), (self.quote, self.quote_mark))
        for n, (mark, plain) in enumerate(pairs):
            if mark and plain and mark != plain:
                swaps += [_Swap(plain, chr(0xFDD8 + n), plain), _Swap(mark, plain, mark)]
        return swaps

    def masked(self, data: bytes) -> bytes:
        for swap in self.swaps:
            data = data.replace(swap.written.encode(), swap.stand_in.encode())
        return data

    def as_written(self, text: str) -> str:
        for swap in reversed(self.swaps):
            text = text.replace(swap.stand_in, swap.written)
        return text

    def unmasked(self, cells: pa.Array) -> pa.Array:
        for swap in reversed(self.swaps):
            if swap.stand_in.encode() in bytes(cells.buffers()[2] or b""):
                cells = pc.replace_substring(cells, swap.stand_in, swap.meaning)
        return cells

    def split(self, record: str) -> list[str]:
        """The cells of one masked record."""
        is_quoted = self.quote_mark and self.quote_mark in record
        return self.meant(
            next(self.reader([record])) if is_quoted else record.split(self.separator)
        )

    def meant(self, cells: list[str]) -> list[str]:
        for swap in reversed(self.swaps):
            cells = [cell.replace(swap.stand_in, swap.meaning) for cell in cells]
        return cells

    def reader(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote_mark,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self.separator != " ",
        )

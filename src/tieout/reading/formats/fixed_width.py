"""Read text in which each column has its span of characters."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Feed
from tieout.reading.formats.grid import Columns, records_of
from tieout.reading.header import Header
from tieout.reading.records import Batches, Notes
from tieout.reading.text import read_blocks


def read_fixed_width(chunks: Iterable[bytes], feed: Feed, notes: Notes) -> Batches:
    spans = dict(sorted(((c.name, c.span) for c in feed.columns if c.span), key=lambda s: s[1]))
    slices = [slice(first - 1, last) for first, last in spans.values()]
    header = Header.declared([replace(feed.column(name), position=None) for name in spans], feed)
    runs = (
        _Rows(pa.array(block.data.splitlines(), pa.string()), block.first_line, slices)
        for block in read_blocks(chunks, feed.encoding, notes)
    )
    yield from records_of(runs, header, feed, notes)


@dataclass(frozen=True)
class _Rows:
    texts: pa.Array
    first_line: int
    slices: list[slice]

    def columns(self, header: Header) -> Columns:
        lines = pa.arange(self.first_line, self.first_line + len(self.texts))
        is_whole = pc.greater(pc.utf8_length(self.texts), self.slices[header.fewest - 1].start)
        texts = self.texts.filter(is_whole)
        is_ascii = pc.all(pc.string_is_ascii(texts)).as_py()
        cut, texts = (
            (pc.binary_slice, texts.view(pa.binary()))
            if is_ascii
            else (pc.utf8_slice_codeunits, texts)
        )
        cells = {
            name: cut(texts, self.slices[at].start, self.slices[at].stop).view(pa.string())
            for name, at in header.positions.items()
        }
        ragged = lines.filter(pc.invert(is_whole)).to_pylist()
        return Columns(lines.filter(is_whole), cells, [], ragged)

    def cells(self, line: int) -> list[str]:
        text = self.text(line)
        return [text[span] for span in self.slices if span.start < len(text)]

    def text(self, line: int) -> str:
        return str(self.texts[line - self.first_line].as_py())

    def between(self, above: int, below: int | None) -> "_Rows":
        first = max(above + 1, self.first_line)
        end = below - self.first_line if below else None
        return _Rows(self.texts[first - self.first_line : end], first, self.slices)

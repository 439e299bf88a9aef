"""The rows of delimited and fixed-width text."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from tieout.declaration.feed import Feed
from tieout.recount.cells import Row, is_blank
from tieout.recount.grid import HEADER_WITHIN, Layout, grid_rows
from tieout.recount.names import bare, is_header
from tieout.recount.splitting import split

_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"])"?\s*', re.IGNORECASE)


def delimited_rows(lines: Iterator[str], feed: Feed) -> Iterator[Row]:
    top = list(islice(lines, 2 * HEADER_WITHIN))
    hint = _SEPARATOR_LINE.fullmatch(top[0])
    delimiters = [feed.delimiter] if feed.delimiter else hint[1] if hint else ",;\t|"
    above = 1 if hint else 0
    if feed.header:
        above, delimiter = _header(top, above, delimiters, feed)
    else:
        sample = top[above:HEADER_WITHIN]
        delimiter = max(delimiters, key=lambda delimiter: _fitting(sample, delimiter, feed))
    return grid_rows(split(chain(top[above:], lines), above + 1, delimiter, feed), feed)


def _header(top: list[str], first: int, delimiters: Sequence[str], feed: Feed) -> tuple[int, str]:
    """How many lines are above the header, and its delimiter."""
    for above in range(first, min(len(top), HEADER_WITHIN)):
        layouts = {}
        for delimiter in delimiters:
            # A record that takes in the added line has a quote that is never closed.
            records = split([*top[above:], "\n"], 1, delimiter, feed)
            _, names, _ = next(records)
            if is_header(names, feed) and (next(records, None) or above + 1 == len(top)):
                layouts[delimiter] = Layout(names, feed)
        if layouts:
            return above, max(layouts, key=lambda d: (layouts[d].found, layouts[d].width))
    raise ValueError("no header holds the required columns")


def _fitting(lines: list[str], delimiter: str, feed: Feed) -> tuple[int, int]:
    """How many lines have the declared width, and how many could be records."""
    layout = Layout(None, feed)
    records = [cells for _, cells, _ in split(lines, 1, delimiter, feed)]
    fitting = [cells for cells in records if layout.declared(cells)]
    return sum(len(cells) >= layout.width for cells in fitting), len(fitting)


def fixed_rows(lines: Iterator[str], feed: Feed) -> Iterator[Row]:
    spans = [slice(c.span[0] - 1, c.span[1]) if c.span else slice(0, 0) for c in feed.columns]
    in_order = sorted((span for span in spans if span.stop), key=lambda span: span.start)
    places = [in_order.index(span) if span.stop else None for span in spans]
    least = max((c.span[0] for c in feed.columns if c.span and not c.optional), default=0)
    names = [
        (at, set(map(bare, column.spellings)))
        for at, column in enumerate(feed.columns)
        if column.span
    ]
    for number, line in enumerate(lines, start=1):
        line = line.rstrip("\r\n").removeprefix("\ufeff")
        cells = [line[span] for span in spans]
        held = cells if len(line) > in_order[0].start else [line]
        if not is_blank(held) and not all(bare(cells[at]) in known for at, known in names):
            whole = [line[span] for span in in_order]
            yield number, cells if len(line) >= least else None, whole, places, line

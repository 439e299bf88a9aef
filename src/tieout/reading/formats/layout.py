"""Find the header of delimited text, and with it the delimiter."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from tieout.declaration.feed import Feed
from tieout.reading import problems
from tieout.reading.formats.dialect import Dialect
from tieout.reading.header import HEADER_WITHIN, Header, no_header
from tieout.reading.records import Notes
from tieout.reading.text import Block
from tieout.text import normalise

DELIMITERS = ",;\t|"
_LINES_SEEN = 100
"""More than `HEADER_WITHIN`, because quoted names can run on below the header's first line."""
_EXCEL_HINT = re.compile(r'"?sep=([\t!#-/:-@^|~])"?[,;\s]*', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    header: Header
    dialect: Dialect
    line: int
    last_line: int
    """Later than `line` if a quoted name holds a line end."""
    cells: int
    """In the header, blank ones at its end included."""


def find_layout(blocks: Iterator[Block], feed: Feed, notes: Notes) -> tuple[Layout, Block]:
    """Take blocks until the header is found, and return with it what they hold below it."""
    top = Block(b"", 1, 0)
    for block in blocks:
        top += block
        if top.lines >= _LINES_SEEN or len(top.data) > problems.MAX_RECORD_BYTES:
            break
    lines = top.data.splitlines(keepends=True)[:_LINES_SEEN]
    hint = _EXCEL_HINT.fullmatch(lines[0].decode()) if lines else None
    delimiters = [feed.delimiter] if feed.delimiter else hint[1] if hint else DELIMITERS
    dialects = [Dialect.of(feed, delimiter) for delimiter in delimiters]
    texts = {d: [d.masked(line).decode() for line in lines] for d in dialects}
    if feed.header:
        layout = _search(texts, bool(hint), feed)
    else:
        layout = _without_header(texts, bool(hint), feed, notes)
    layout.header.require_once(f"the header on line {layout.line}")
    return layout, top.after(sum(map(len, lines[: layout.last_line])))


def _search(texts: dict[Dialect, list[str]], first: int, feed: Feed) -> Layout:
    nearest: Layout | None = None
    lines = next(iter(texts.values()))
    for index in range(first, min(len(lines), HEADER_WITHIN)):
        found = (_candidate(masked, index, dialect, feed) for dialect, masked in texts.items())
        if not (candidates := list(filter(None, found))):
            continue
        best = max(candidates, key=lambda c: (*c.header.closeness, c.header.width))
        if not best.header.missing and (best.header.positions or not feed.columns):
            return best
        if nearest is None or best.header.closeness > nearest.header.closeness:
            nearest = best
    if nearest and not nearest.header.missing:
        return nearest
    advice = "" if feed.delimiter else _other_delimiter(lines[:HEADER_WITHIN], feed)
    raise no_header((nearest.header, f"line {nearest.line}") if nearest else None, feed, advice)


def _candidate(lines: list[str], index: int, dialect: Dialect, feed: Feed) -> Layout | None:
    # The extra line is only ever reached from inside a quote that does not close.
    rest = iter([*lines[index:], ""])
    try:
        names = dialect.meant(next(dialect.reader(rest)))
    except csv.Error:
        return None
    problems.check_width(len(names), f"Line {index + 1}")
    header, last_line = Header.of(names, feed), len(lines) + 1 - len(list(rest))
    is_one = header.names and last_line <= len(lines)
    return Layout(header, dialect, index + 1, last_line, len(names)) if is_one else None


def _other_delimiter(lines: list[str], feed: Feed) -> str:
    """Advice, if some other text between the names would make one of the lines the header."""
    required = [normalise(column.name) for column in feed.columns if not column.optional]
    for line in (line[:100_000] for line in lines):
        if not any(name in normalise(line) for name in required):
            continue
        for mark in islice(dict.fromkeys(re.findall(r'[^\w"\r\n]{1,20}', line)), 20):
            if not Header.of(line.split(mark), feed).missing:
                escaped = "".join(c if c.isprintable() else f"\\u{ord(c):04x}" for c in mark)
                return f' It has them all under `delimiter: "{escaped}"`.'
    return ""


def _without_header(
    texts: dict[Dialect, list[str]], first: int, feed: Feed, notes: Notes
) -> Layout:
    header = Header.declared([c for c in feed.columns if c.name not in notes.supplied], feed)

    def fitting(dialect: Dialect) -> int:
        try:
            rows = list(islice(dialect.reader(texts[dialect][first:]), HEADER_WITHIN))
        except csv.Error:
            return 0
        return sum(len(row) >= header.fewest and not any(row[header.width :]) for row in rows)

    def is_present(dialect: Dialect) -> bool:
        return any(dialect.separator in line for line in texts[dialect][first:])

    counts = {dialect: fitting(dialect) for dialect in texts}
    best, *others = sorted(counts, key=lambda dialect: -counts[dialect])
    tied = [d for d in others if counts[d] == counts[best] > 0]
    # Several fit a single column, or a file of short records, if none of them is in it.
    present = list(filter(is_present, (best, *tied)))
    if present[1:] or (not present and any(map(is_present, others))):
        raise problems.Ambiguous(
            f"From line {first + 1} on, the declared number of cells does not show which of comma, "
            "semicolon, tab and bar parts them. Check the declared columns, and set `delimiter`."
        )
    return Layout(header, (present or [best])[0], first, first, header.width)

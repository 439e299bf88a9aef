"""Find the delimiter, the quote and the escape of text."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from tieout.draft.result import Setting
from tieout.draft.shapes.rows import Table, find_table, has_data, trimmed
from tieout.draft.shapes.shape import Shape
from tieout.reading.formats.dialect import Dialect
from tieout.reading.formats.layout import DELIMITERS
from tieout.reading.formats.quoting import whole_records
from tieout.reading.problems import Problem
from tieout.reading.text import Block

LINES_SEEN = 2000

_USUAL = DELIMITERS[::-1]  # A tie goes to the earlier, since a comma may be a decimal mark.
_MARKS = re.compile(r"(?:[\t\x01-\x08\x1c-\x1f,;|~^¦§¬þ!*]|[:@#]{2}){1,5}")
_LINES_FOR_MARKS = 10
_MOST_MARKS = 8


@dataclass(frozen=True)
class Split:
    """The table that a dialect makes of some lines."""

    dialect: Dialect
    table: Table
    is_well_quoted: bool

    @property
    def is_exact(self) -> bool:
        return self.table.fitting == len(self.table.records)

    @property
    def has_names(self) -> bool:
        return bool(self.table.names and not has_data(self.table.names))

    @property
    def share(self) -> float:
        """Of the records that are not too long. A short one is no fault of the quoting."""
        rows = self.table.records
        return sum(len(trimmed(row)) <= self.table.width for row in rows) / len(rows)


def find_split(lines: list[bytes], header: bool | None) -> Split | None:
    splits = [s for mark in _delimiters(lines) if (s := _best_quoting(lines, mark, header))]
    return max(
        splits, key=lambda s: (s.has_names, s.table.fitting, s.table.width > 2), default=None
    )


def last_split(lines: list[bytes], header: bool | None) -> Split | None:
    """For text with none of the likelier delimiters: a colon, a space, or a single column."""
    for mark in ": ":
        split = _best_quoting(lines, mark, header)
        if split and split.has_names and split.is_exact and any(map(has_data, split.table.records)):
            return split
    absent = next((mark for mark in DELIMITERS if mark.encode() not in lines[0]), None)
    return _best_quoting(lines, absent, header, fewest=1) if absent else None


def delimited_shape(split: Split, lines: list[bytes], header: bool | None) -> Shape:
    dialect, table, settings = split.dialect, split.table, {}
    if dialect.delimiter not in tuple(DELIMITERS) or (table.names is None and table.width > 1):
        settings["delimiter"] = Setting(dialect.delimiter)
    if dialect.quote is None:
        settings["quote"] = Setting("none", "Some quotes close no cell, so all are read as text.")
    elif dialect.quote != '"':
        settings["quote"] = Setting(dialect.quote)
    elif any("\n" in cell or "\r" in cell for row in table.records for cell in row):
        bare = _split(lines, replace(dialect, quote=None), header, table.width)
        if bare and bare.is_exact and len(bare.table.records) > len(table.records):
            question = (
                "Do quoted cells hold line breaks, or is each line a record with stray quotes?"
            )
            settings["quote"] = Setting.ask(question, ['"', "none"])
    if dialect.escape:
        settings["escape"] = Setting(dialect.escape)
    return table.shape(settings, is_told=header is not None)


def _delimiters(lines: list[bytes]) -> list[str]:
    """Without any that occurs only as a part of a longer one, as `|` does in `~|~`."""
    text = b"".join(lines).decode()
    top = b"".join(lines[:_LINES_FOR_MARKS]).decode()
    others = [mark for mark in dict.fromkeys(_MARKS.findall(top)) if mark not in tuple(_USUAL)]
    marks = [mark for mark in [*_USUAL, *others[:_MOST_MARKS]] if mark in text]
    whole = [mark for mark in marks if text.count(mark) >= len(lines) // 2]

    def is_within(mark: str, longer: str) -> bool:
        return mark != longer and text.count(longer) * longer.count(mark) >= 0.9 * text.count(mark)

    # Two commas in a row are a blank cell far more often than a delimiter.
    whole = [mark for mark in whole if len(mark) == 1 or mark.strip(",;\t")]
    kept = [mark for mark in marks if mark in whole or mark in tuple(_USUAL)]
    return [mark for mark in kept if not any(is_within(mark, longer) for longer in whole)]


def _best_quoting(
    lines: list[bytes], delimiter: str, header: bool | None, fewest: int = 2
) -> Split | None:
    """Quotes are text only if they cannot be quotes, and no record is then too long."""
    dialects = _dialects(b"".join(lines), delimiter)
    splits = [split for dialect in dialects if (split := _split(lines, dialect, header, fewest))]
    share = max((split.share for split in splits), default=0)
    return max(
        (split for split in splits if split.dialect.quote or split.share == share),
        key=lambda s: (s.is_well_quoted, bool(s.dialect.quote), s.has_names, s.share),
        default=None,
    )


def _dialects(data: bytes, delimiter: str) -> Iterator[Dialect]:
    """The likeliest first."""
    text, mark = data.decode(), re.escape(delimiter)

    def opening(quote: str) -> int:
        return len(re.findall(rf"(?m)(?:^|{mark}){quote}", text))

    def closing(quote: str) -> int:
        return len(re.findall(rf"(?m){quote}(?:\r?$|{mark})", text))

    quotes: list[str | None] = ['"', None] if '"' in text else ['"']
    if opening('"') < opening("'") <= 2 * closing("'"):
        quotes.insert(0, "'")
    for quote in quotes:
        yield Dialect(delimiter, quote)
        if re.search(rf"\\(?:{mark}|[\r\n{quote or ''}])", text):
            yield Dialect(delimiter, quote, "\\")


def _split(lines: list[bytes], dialect: Dialect, header: bool | None, fewest: int) -> Split | None:
    masked = (line.decode() for line in dialect.masked(b"".join(lines)).splitlines(keepends=True))
    try:
        rows = list(map(dialect.meant, dialect.reader(masked)))
    except csv.Error:
        return None
    if not (table := find_table(rows, header, fewest)):
        return None
    below = lines[table.start :]
    runs = whole_records([Block(b"".join(below), 1, len(below))], dialect)
    try:
        # Where the lines are only the file's first, they may end inside a cell.
        list(runs if len(lines) < LINES_SEEN else islice(runs, 1))
    except Problem:
        return Split(dialect, table, is_well_quoted=False)
    return Split(dialect, table, is_well_quoted=True)

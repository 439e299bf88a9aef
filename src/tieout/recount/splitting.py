"""Split delimited text into cells."""

import csv
import re
from collections.abc import Iterable, Iterator

from tieout.declaration.feed import Feed
from tieout.recount.grid import Line

_LONGEST_CELL = 64 << 20
_LINE_ENDS = ("\r\n", "\r", "\n")


def split(lines: Iterable[str], first: int, delimiter: str, feed: Feed) -> Iterator[Line]:
    """Each record of some lines, of which the first has the number `first`."""
    quote = None if feed.quote == "none" else feed.quote or '"'
    escape = None if feed.escape == quote else feed.escape
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line.removeprefix("\ufeff")  # Files that were joined keep their marks.

    records: Iterator[list[str]]
    if quote and not escape and len(delimiter) == 1 and delimiter != " ":
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
        records = csv.reader(
            remembered(), delimiter=delimiter, quotechar=quote, skipinitialspace=True
        )
    else:
        records = _by_hand(remembered(), delimiter, quote, escape)
    for cells in records:
        yield first, cells, "".join(taken) if feed.trailer else ""
        first += len(taken)
        taken.clear()


def _by_hand(
    lines: Iterable[str], delimiter: str, quote: str | None, escape: str | None
) -> Iterator[list[str]]:
    """For what `csv` lacks: a long delimiter, and an escape that is text before anything else."""
    marks = [mark for mark in (delimiter, quote, escape, *_LINE_ENDS) if mark]
    escaped = {escape + mark: mark for mark in marks} if escape else {}
    tokens = re.compile(f"({'|'.join(map(re.escape, [*escaped, *marks]))})").split
    cells, is_open, has_closed = [""], False, False
    for line in lines:
        for token in filter(None, tokens(line)):
            if token == quote and (is_open or has_closed or not cells[-1].strip(" ")):
                cells[-1] += token * has_closed  # It is the second of a doubled quote.
                is_open, has_closed = not is_open, is_open
                continue
            has_closed = False
            if is_open or (token != delimiter and token not in _LINE_ENDS):
                cells[-1] += escaped.get(token, token)
            elif token == delimiter:
                cells.append("")
            else:
                yield cells
                cells = [""]
    if cells != [""]:
        yield cells

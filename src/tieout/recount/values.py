"""A cell's value, as one text for all of its spellings: the text that the documented hashes use.

Null is None. A cell that does not fit is `INVALID` and the cell.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from tieout.declaration.feed import NUMBERED_TIMES, Column, Feed
from tieout.recount.cells import Broken, Moment, Number, cleaned, null_texts
from tieout.recount.numbers import number_reader
from tieout.recount.times import Reader, time_readers

Value = str | None
INVALID = "\ud800"
"""Half a surrogate pair, which no text holds."""

_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "1"), "true") | dict.fromkeys(
    ("false", "f", "no", "n", "0"), "false"
)
_SHORTENED = re.compile(r"\d([.,]\d+)?E\+\d\d+", re.ASCII | re.IGNORECASE)


def column_reader(
    column: Column, feed: Feed, all_cells: Callable[[], Iterable[str]]
) -> Callable[[Sequence[str]], list[Value]]:
    """From cells to their values. `all_cells` gives every cell of the column in their file."""
    nulls, is_key = null_texts(column, feed), column.name in feed.key
    read, by_class = _readers(column, feed, all_cells)
    odd_signs = ['="', "\0", "+"] if is_key else ['="', "\0"]
    remembered = lru_cache(maxsize=4096)(read)

    def value_of(cell: str) -> Value:
        text = cleaned(cell, column.type == "varchar")
        if isinstance(cell, Broken):
            return f"{INVALID}{text}\ufdd0"
        if text in nulls:
            return None
        if is_key and _SHORTENED.fullmatch(text):
            return INVALID + text
        return by_class.get(type(cell), remembered)(text) or INVALID + text

    def values_of(cells: Sequence[str]) -> list[Value]:
        # Most cells need only trimming, which is quicker to see of many at once.
        joined = "".join(cells)
        is_odd = not joined.isascii() or any(sign in joined for sign in odd_signs)
        if is_odd or {*map(type, cells)} != {str}:
            return list(map(value_of, cells))
        texts = map(str.strip, cells)
        if read is str:
            return [None if text in nulls else text for text in texts]
        return [None if text in nulls else remembered(text) or INVALID + text for text in texts]

    return values_of


def is_invalid(value: Value) -> bool:
    return value is not None and value[0] == INVALID


def _readers(
    column: Column, feed: Feed, all_cells: Callable[[], Iterable[str]]
) -> tuple[Reader, dict[type, Reader]]:
    """For text, and for the classes of cell that are read otherwise."""
    if column.type == "varchar":
        return (lambda text: folded(text, column.fold)) if column.fold else str, {}
    if column.type == "boolean":
        return lambda text: _BOOLEANS.get(text.lower()), {}
    if column.is_numeric:
        read = number_reader(column, feed)
        return read, {Number: lambda text: read(text.replace(".", feed.mark))}
    stored, iso, formats = time_readers(column, feed)
    read = _one_of(formats, all_cells) if len(formats) > 1 else formats[0] if formats else iso
    if set(column.formats) & set(NUMBERED_TIMES):
        return read, {Moment: stored, Number: lambda text: read(text.replace(".", feed.mark))}
    return read, {Moment: stored}


def _one_of(formats: list[Reader], all_cells: Callable[[], Iterable[str]]) -> Reader:
    """Where formats differ on a cell, the file is read once more to see which of them fits it."""

    @lru_cache(maxsize=4096)
    def readings(text: str) -> dict[Reader, str]:
        return {read: value for read in formats if (value := read(text))}

    @cache
    def fitting_together() -> set[frozenset[Reader]]:
        texts = (cleaned(cell, False) for cell in all_cells() if not isinstance(cell, Moment))
        return {frozenset(readings(text)) for text in texts}

    def read(text: str) -> str | None:
        found = readings(text)
        if len(set(found.values())) > 1:
            contested = [group for group in fitting_together() if not group.isdisjoint(found)]
            found = {f: value for f, value in found.items() if all(f in g for g in contested)}
        return next(iter(found.values()), None)

    return read


def folded(text: str, fold: str | None) -> str:
    """Letter by letter, so that a text keeps its length and a letter ignores its neighbours."""
    if fold is None:
        return text
    if text.isascii():
        return text.lower() if fold == "lower" else text.upper()
    if fold == "lower":
        return "".join(letter.lower()[0] for letter in text)
    return "".join(
        next(form for form in (letter.upper(), letter.title(), letter) if len(form) == 1)
        for letter in text.replace("ß", "ẞ")
    )


def pieces(*values: Value) -> str:
    return "".join("-" if value is None else f"{len(value)}:{value}" for value in values)

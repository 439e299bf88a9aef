"""Which of a file's names stands for which declared column."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from tieout.declaration.feed import Column, Feed
from tieout.recount.cells import cleaned

NO_CELL = 0
"""The `position` of a column that a folder supplies, in a file without a header."""

Path = tuple[str, ...]
"""A key, and the keys below it that lead to a value."""


@lru_cache(maxsize=4096)
def bare(name: str) -> str:
    """Without case, spaces and punctuation, unless there is nothing else."""
    name = unicodedata.normalize("NFKC", cleaned(name)).casefold()
    return "".join(c for c in name if unicodedata.category(c)[0] in "LMN") or name


def _signs(name: str) -> list[str]:
    name = unicodedata.normalize("NFKC", name)
    return [c for c in name if c in "%#" or unicodedata.category(c) == "Sc"]


def _distance(name: str, spelling: str, is_total: bool = False) -> int | None:
    """How far a name is from a spelling, or None if they do not match."""
    if bare(name) != bare(spelling):
        return None
    if cleaned(name).casefold() == cleaned(spelling).casefold():
        return 0
    found, declared = _signs(name), _signs(spelling)
    if is_total and "%" in found and "%" not in declared:
        return None
    return 1 if found == declared else 3 if declared else 2


def _matches(names: Sequence[str], feed: Feed) -> list[tuple[Column, str, int]]:
    """A column, its spelling and the place of the name that it gets. The closest come first."""
    places: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        places.setdefault(bare(name), []).append(place)
    offers = [
        (not column.position, distance, place, column, spelling)
        for column in feed.columns
        for spelling in column.spellings
        for place in places.get(bare(spelling), ())
        if (distance := _distance(names[place], spelling, column in feed.amounts_sent)) is not None
    ]
    matches: list[tuple[Column, str, int]] = []
    taken: set[int | tuple[str, str]] = set()
    for *_, place, column, spelling in sorted(offers, key=lambda offer: offer[:3]):
        both: set[int | tuple[str, str]] = {place, (column.name, spelling)}
        if column.position in (None, NO_CELL, place + 1) and taken.isdisjoint(both):
            taken |= both
            matches.append((column, spelling, place))
    return matches


def places_in(names: Sequence[str], feed: Feed) -> list[int | None]:
    """Where each declared column stands among a line's names."""
    closest = {column.name: place for column, _, place in reversed(_matches(names, feed))}
    return [closest.get(column.name) for column in feed.columns]


def holds_required(found: set[int], feed: Feed) -> bool:
    """`found` has columns by their place in the declaration."""
    return bool(found) and all(c.optional or at in found for at, c in enumerate(feed.columns))


def is_header(names: Sequence[str], feed: Feed) -> bool:
    places = enumerate(places_in(names, feed))
    return holds_required({at for at, place in places if place is not None}, feed)


def header_test(feed: Feed) -> Callable[[Sequence[str]], bool]:
    """`is_header`, after a quick look for the letters of each required name, which few lines have."""
    required = [column for column in feed.columns if not column.optional]
    required.sort(key=lambda column: -min(map(len, column.spellings)))
    first, *others = [_letters([column]) for column in required] or [_letters(feed.columns)]

    def test(cells: Sequence[str]) -> bool:
        text = unicodedata.normalize("NFKC", " ".join(cells)).casefold()
        if not first.search(text):
            return False
        return all(other.search(text) for other in others) and is_header(cells, feed)

    return test


def _letters(columns: Sequence[Column]) -> re.Pattern[str]:
    spellings = (bare(spelling) for column in columns for spelling in column.spellings)
    return re.compile("|".join(r"[\W_]*".join(map(re.escape, name)) for name in spellings))


@lru_cache(maxsize=4096)
def key_among(keys: tuple[str, ...], step: str) -> str | None:
    """The key that one step of a path names."""
    offers = [(distance, key) for key in keys if (distance := _distance(key, step)) is not None]
    return min(offers)[1] if offers else None


def paths_in(keys: tuple[str, ...], feed: Feed) -> list[list[Path]]:
    """For each column, where its value may be in an object with these keys, in the order that counts."""
    flat = {(column.name, spelling): keys[at] for column, spelling, at in _matches(keys, feed)}
    found: list[list[Path]] = []
    for column in feed.columns:
        found.append([])
        for spelling in sorted(column.spellings, key=lambda spelling: "." not in spelling):
            first, *rest = spelling.split(".")
            if rest and (key := key_among(keys, first)) is not None:
                found[-1].append((key, *rest))
            if (column.name, spelling) in flat:
                found[-1].append((flat[column.name, spelling],))
    return found

"""A file's records, typed, with what their own values say about them."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

from tieout.declaration.feed import Column, Feed
from tieout.recount.files import read_rows
from tieout.recount.piles import Entry
from tieout.recount.times import first_instant
from tieout.recount.values import INVALID, Value, column_reader

Key = tuple[Value, ...]
Place = tuple[int, str, int]
"""The delivery's position in source order, the file's name, and the line."""

_CELLS_AT_ONCE = 50_000


class Record(NamedTuple):
    key: Key | None
    """None if it cannot be read."""
    place: Place
    values: tuple[Value, ...]
    updated_at: str
    """Empty if the feed has none."""
    unranked: str | None
    """Why it cannot be ranked."""
    invalid: str | None
    """The reason that its first invalid value gives."""


def read_records(path: Path, name: str, feed: Feed, order: int) -> Iterator[Entry]:
    """The fields of each `Record` of a file. The work goes column by column, which is quicker."""

    def cells_at(at: int) -> Iterator[str]:
        return (row[1][at] for row in read_rows(path, name, feed) if row[1])

    readers = [column_reader(c, feed, partial(cells_at, at)) for at, c in enumerate(feed.columns)]
    blank = [""] * len(readers)
    rows = read_rows(path, name, feed)
    while batch := [row[:2] for row in islice(rows, _CELLS_AT_ONCE // len(readers) + 1)]:
        lines, cells = zip(*batch, strict=True)
        texts = zip(*(row or blank for row in cells), strict=True)
        values = {
            column.name: read(text)
            for column, read, text in zip(feed.columns, readers, texts, strict=True)
        }
        unranked = {at: "MALFORMED_ROW" for at, row in enumerate(cells) if row is None}
        keys = _keys(values, feed, unranked)
        times = _times(values, feed, unranked) if feed.updated_at else [""] * len(batch)
        if feed.sequence:
            for at, value in enumerate(values[feed.sequence]):
                if value is None or value[0] == INVALID:
                    unranked.setdefault(at, _reason(feed.sequence))
        invalid: dict[int, str] = {}
        for column in feed.columns:
            _note_invalid(values[column.name], column, invalid)
        yield from zip(
            keys,
            zip(repeat(order), repeat(name), lines),
            zip(*values.values(), strict=True),
            times,
            map(unranked.get, range(len(batch))),
            map(invalid.get, range(len(batch))),
            strict=True,
        )


def _reason(name: str) -> str:
    return f"INVALID_{name.upper()}"


def _note_invalid(values: Sequence[Value], column: Column, reasons: dict[int, str]) -> None:
    if INVALID in "".join(filter(None, values)):
        for at in [at for at, value in enumerate(values) if value and value[0] == INVALID]:
            reasons.setdefault(at, _reason(column.name))


def _keys(values: dict[str, list[Value]], feed: Feed, unranked: dict[int, str]) -> list[Key | None]:
    for name in feed.key:
        if not feed.column(name).nullable:
            for at in [at for at, value in enumerate(values[name]) if value is None]:
                unranked.setdefault(at, "MISSING_KEY")
    for name in feed.key:
        _note_invalid(values[name], feed.column(name), unranked)
    keys: list[Key | None] = list(zip(*(values[name] for name in feed.key), strict=True))
    for at in unranked:
        keys[at] = None
    return keys


def _times(values: dict[str, list[Value]], feed: Feed, unranked: dict[int, str]) -> list[str]:
    """The first `updated_at` column that is not blank counts."""
    times = [""] * len(values[feed.updated_at[0]])
    zone = feed.zone
    for name in feed.updated_at:
        is_date = feed.column(name).type == "date"
        for at, value in enumerate(values[name]):
            if value and not times[at]:
                if value[0] == INVALID:
                    unranked.setdefault(at, _reason(name))
                elif is_date:
                    value = first_instant(value, zone)
                times[at] = value
    for at in [at for at, time in enumerate(times) if not time]:
        unranked.setdefault(at, _reason(feed.updated_at[0]))
    return times

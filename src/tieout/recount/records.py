"""A file's records, typed, with what their own values say about them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

from tieout.archive.delivery import Correction, Delivery
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Column, Feed
from tieout.recount.cells import Moment, Row
from tieout.recount.expressions import Values, derived_values, invalid_places, rulings
from tieout.recount.files import read_rows
from tieout.recount.piles import Entry
from tieout.recount.times import first_instant
from tieout.recount.values import INVALID, Value, column_reader

Key = tuple[Value, ...]
Place = tuple[int, str, int]
"""The delivery's position in source order, the file's name, and the line."""

_CELLS_AT_ONCE = 50_000
_ISO_DAY = re.compile(r"\s*\d{4}-\d\d-\d\d", re.ASCII)


class Record(NamedTuple):
    key: Key | None
    """None if it cannot be read, or is ignored. In a feed without a key, all its values."""
    place: Place
    values: tuple[Value, ...]
    updated_at: str
    """Empty if the feed has none."""
    unranked: str | None
    """Why it cannot be ranked."""
    fault: str | None
    """The reason that its first invalid value gives, or else the first rule that rejects it."""
    exclusion: str | None
    is_deleted: bool


def delivery_records(manifest: Manifest, delivery: Delivery, order: int) -> Iterator[Entry]:
    """The fields of each `Record`."""
    for file in delivery.files:
        corrections = delivery.corrections_to(file)
        yield from read_records(manifest.path(file), file.name, manifest.feed, order, corrections)


def read_records(
    path: Path, name: str, feed: Feed, order: int, corrections: dict[int, Correction] | None = None
) -> Iterator[Entry]:
    """Those of one file. The work goes column by column, which is quicker."""

    def read() -> Iterator[Row]:
        rows = read_rows(path, name, feed)
        return _corrected(rows, corrections, feed) if corrections else rows

    def cells_at(at: int) -> Iterator[str]:
        return (row[1][at] for row in read() if row[1])

    readers = [column_reader(c, feed, partial(cells_at, at)) for at, c in enumerate(feed.columns)]
    blank = [""] * len(readers)
    rows = read()
    while batch := [row[:2] for row in islice(rows, _CELLS_AT_ONCE // len(readers) + 1)]:
        lines, cells = zip(*batch, strict=True)
        texts = zip(*(row or blank for row in cells), strict=True)
        values = {
            column.name: reader(text)
            for column, reader, text in zip(feed.columns, readers, texts, strict=True)
        }
        malformed = [at for at, row in enumerate(cells) if row is None]
        for column in (column for column in feed.columns if column.derived):
            values[column.name] = derived_values(column, values, feed)
            for at in malformed:
                values[column.name][at] = None
        yield from _labelled(values, zip(repeat(order), repeat(name), lines), malformed, feed)


def _corrected(
    rows: Iterator[Row], corrections: dict[int, Correction], feed: Feed
) -> Iterator[Row]:
    for row in rows:
        if correction := corrections.get(row[0]):
            cells = list(row[1] or [""] * len(feed.columns))
            for at, column in enumerate(feed.columns):
                if (cell := correction.after.get(column.name)) is not None:
                    cells[at] = Moment(cell) if column.formats and _ISO_DAY.match(cell) else cell
            row = (row[0], cells, *row[2:])
        yield row


def _labelled(
    values: Values, places: Iterable[Place], malformed: list[int], feed: Feed
) -> Iterator[Entry]:
    rows = list(zip(*values.values(), strict=True))
    unranked = dict.fromkeys(malformed, "MALFORMED_ROW")
    keys = _keys(values, feed, unranked)
    times = _times(values, feed, unranked) if feed.updated_at else [""] * len(rows)
    if feed.sequence:
        for at, value in enumerate(values[feed.sequence]):
            if value is None or value[0] == INVALID:
                unranked.setdefault(at, _reason(feed.sequence))
    invalid: dict[int, str] = {}
    for column in feed.columns:
        _note_invalid(values[column.name], column, invalid)
    caught = rulings(values, feed)
    for at in caught.ignored.keys() - malformed:
        keys[at], caught.excluded[at] = None, caught.ignored[at]
        unranked.pop(at, None)
    each = range(len(rows))
    return zip(
        keys,
        places,
        rows,
        times,
        map(unranked.get, each),
        map((caught.rejected | invalid).get, each),
        map(caught.excluded.get, each),
        map(caught.deleted.__contains__, each),
        strict=True,
    )


def _reason(name: str) -> str:
    return f"INVALID_{name.upper()}"


def _note_invalid(values: Sequence[Value], column: Column, reasons: dict[int, str]) -> None:
    for at in invalid_places(values):
        reasons.setdefault(at, _reason(column.name))


def _keys(values: Values, feed: Feed, unranked: dict[int, str]) -> list[Key | None]:
    for name in feed.key:
        if not feed.column(name).nullable:
            for at in [at for at, value in enumerate(values[name]) if value is None]:
                unranked.setdefault(at, "MISSING_KEY")
    for name in feed.key:
        _note_invalid(values[name], feed.column(name), unranked)
    keys: list[Key | None] = list(zip(*(values[name] for name in feed.identity), strict=True))
    for at in unranked:
        keys[at] = None
    return keys


def _times(values: Values, feed: Feed, unranked: dict[int, str]) -> list[str]:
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

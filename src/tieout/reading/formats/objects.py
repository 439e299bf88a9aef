"""Pick the declared cells out of JSON objects."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Column, Feed
from tieout.reading import problems
from tieout.reading.cleaning import bytes_of
from tieout.reading.formats.json_forms import Form, Sorted
from tieout.reading.formats.json_values import DECODER, Pairs, json_text
from tieout.reading.formats.keys import Choice, Place, choice_of, header_of, places_among
from tieout.reading.formats.native import with_mark
from tieout.reading.header import Header
from tieout.reading.records import Notes, table_of

_ABSENT = object()


class Objects:
    """Makes tables of a file's records, and remembers the keys that it met."""

    def __init__(self, feed: Feed, notes: Notes) -> None:
        self._feed, self._notes = feed, notes
        self._keys: dict[str, None] = {}
        self._present: set[Column] = set()
        self.any_seen = False

    def table_of_sorted(self, found: Sorted, lines: pa.Array) -> pa.Table:
        """`lines` has one for each text that was sorted, record or not."""
        tables = [self._of_form(form, texts, lines.take(at)) for form, texts, at in found.regular]
        if found.others or not tables:
            others = lines.take(pa.array(list(found.others), pa.int64()))
            tables.append(self.table(list(found.others.values()), others.to_pylist()))
        return pa.concat_tables(tables).sort_by("_line") if tables[1:] else tables[0]

    def table(self, records: list[Pairs], lines: Sequence[int]) -> pa.Table:
        top = _Level(records, lines, self._feed)
        return self._table(top, pa.array(lines, pa.int64()), self._texts)

    def _of_form(self, form: Form, texts: pa.Array, lines: pa.Array) -> pa.Table:
        """Where the columns are is worked out once, on the form's own object."""
        pieces = form.pieces(texts)

        def texts_of(values: list[Any], column: Column) -> tuple[pa.Array, Sequence[int]]:
            if values[0] is _ABSENT:
                return pa.nulls(len(texts), pa.string()), range(len(texts))
            if not isinstance(values[0], bytes):  # An object, which is wanted whole.
                raise _Irregular
            strings, numbers = form.values(pieces, int(values[0]))
            return pc.coalesce(strings, self._numbers(numbers, column)), []

        try:
            return self._table(_Level([form.object], [lines[0]], self._feed), lines, texts_of)
        except _Irregular:
            return self.table(list(map(DECODER.decode, texts.to_pylist())), lines.to_pylist())

    def _table(
        self,
        top: "_Level",
        lines: pa.Array,
        texts_of: Callable[[list[Any], Column], tuple[pa.Array, Sequence[int]]],
    ) -> pa.Table:
        feed = self._feed
        self.any_seen |= len(lines) > 0
        self._keys.update(dict.fromkeys(top.keys))
        problems.check_width(len(self._keys), f"By line {self._notes.lines} the file")
        places, cells = places_among(list(self._keys), feed), {}
        for column in feed.columns:
            found = [texts_of(top.at(place, column), column) for place in places[column.name]]
            if found:
                cells[column.name] = pc.coalesce(*(texts for texts, _ in found))
            absent = set(range(len(lines))) if all(gaps for _, gaps in found) else set()
            absent.intersection_update(*(gaps for _, gaps in found))
            if len(absent) < len(lines):
                self._present.add(column)
            if absent and column in feed.amounts_sent and not column.optional:
                self._notes.left_out.setdefault(column.name, []).append(lines.take(list(absent)))
        return table_of(lines, cells, feed)

    @property
    def header(self) -> Header:
        return header_of(list(self._keys), self._present, self._feed)

    @property
    def may_suffice(self) -> bool:
        """Whether the keys so far would do, at least for a file of deletes."""
        feed, missing = self._feed, self.header.missing
        needed = {*feed.key, *feed.updated_at, feed.sequence}
        read = set(re.findall(r"\w+", (feed.deleted_when or "").lower()))
        is_needed = (not read or name in needed or name.lower() in read for name in missing)
        return not any(is_needed)

    def finish(self) -> None:
        if not self.any_seen:
            return
        header = self.header
        self._notes.note_extra(header.extra)
        if header.missing:
            self._notes.missing = header.lacking("no object has such a key, and the file")
            if not self.may_suffice:
                raise self._notes.missing

    def _texts(self, values: list[Any], column: Column) -> tuple[pa.Array, list[int]]:
        """And the places of those that are absent."""
        kinds = set(map(type, values))
        gaps = (
            [at for at, value in enumerate(values) if value is _ABSENT] if object in kinds else []
        )
        numbers = pa.array(
            [value if type(value) is bytes else None for value in values], pa.string()
        )
        if not kinds <= {str, type(None)}:
            values = [value if type(value) is str else _other_text(value) for value in values]
        return pc.coalesce(pa.array(values, pa.string()), self._numbers(numbers, column)), gaps

    def _numbers(self, numbers: pa.Array, column: Column) -> pa.Array:
        if numbers.null_count < len(numbers) and b"." in bytes_of(numbers):
            self._notes.typed.add(column.name)
        return with_mark(numbers, column, self._feed)


class _Irregular(Exception):
    pass


def _other_text(value: Any) -> str | None:
    return None if value is None or value is _ABSENT or type(value) is bytes else json_text(value)


class _Level:
    """One object of each record: the record itself, or one that is nested in it."""

    def __init__(self, objects: list[Pairs], lines: Sequence[int], feed: Feed) -> None:
        self._objects, self._lines, self._feed = objects, lines, feed
        self._inner: dict[str, _Level] = {}
        self._dicts = list(map(dict, objects))
        self._has_repeats = sum(map(len, self._dicts)) < sum(map(len, objects))

    @cached_property
    def keys(self) -> list[str]:
        first = list(self._dicts[0]) if self._dicts else []
        return first + sorted(set().union(*self._dicts).difference(first))

    def at(self, place: Place, column: Column) -> list[Any]:
        values = self._values(place.top, column)
        if not place.path:
            return values
        if (inner := self._inner.get(repr(place.top))) is None:
            objects = [value if type(value) is tuple else () for value in values]
            inner = self._inner[repr(place.top)] = _Level(objects, self._lines, self._feed)
        choice = choice_of(place.path[0], inner.keys, column.name in self._feed.totals)
        return inner.at(Place(choice, place.path[1:]), column)

    def _values(self, choice: Choice, column: Column) -> list[Any]:
        for group in choice:
            if group[1:] or self._has_repeats:
                self._require_once(set(group), column)
        values = [_ABSENT] * len(self._dicts)
        for key in reversed(list(chain.from_iterable(choice))):
            values = list(map(dict.get, self._dicts, repeat(key), values))
        return values

    def _require_once(self, keys: set[str], column: Column) -> None:
        for pairs, line in zip(self._objects, self._lines, strict=True):
            if sum(key in keys for key, _ in pairs) > 1:
                header = Header.of([key for key, _ in pairs], self._feed)
                replace(header, repeated=[column.name]).require_once(f"the object on line {line}")

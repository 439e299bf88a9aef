"""Pick the declared cells out of JSON objects, keeping every number's digits as they were written."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Column, Feed
from tieout.reading import problems
from tieout.reading.formats.keys import Choice, Place, choice_of, header_of, places_among
from tieout.reading.formats.native import with_mark
from tieout.reading.header import Header
from tieout.reading.records import Notes, table_of

Pairs = tuple[tuple[str, Any], ...]

DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_float=str.encode, parse_int=str.encode, parse_constant=str.encode
)
"""An object is a tuple of pairs, which keeps a repeated key in sight. A number is its bytes."""

_ABSENT = object()
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def is_record(value: Any, text: str) -> bool:
    """An object, within the limit on nesting, and without half a surrogate pair, which is no text."""
    if type(value) is not tuple:
        return False
    if len(text) > 2 * problems.MAX_NESTING < 2 * (text.count("{") + text.count("[")):
        level: list[Any] = [value]
        for _ in range(problems.MAX_NESTING):
            inner = (v if type(v) is list else [pair[1] for pair in v] for v in level)
            level = [v for v in chain.from_iterable(inner) if type(v) in (list, tuple)]
        if level:
            return False
    if "\\u" in text and _SURROGATE.search(text):
        try:
            json_text(value).encode()
        except UnicodeError:
            return False
    return True


def json_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, tuple):
        return "{" + ",".join(f"{json_text(k)}:{json_text(v)}" for k, v in value) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(json_text, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


class Objects:
    """Makes tables of a file's records, and remembers the keys that it met."""

    def __init__(self, feed: Feed, notes: Notes) -> None:
        self._feed, self._notes = feed, notes
        self._keys: dict[str, None] = {}
        self._present: set[Column] = set()
        self.any_seen = False

    def table(self, records: list[Pairs], lines: Sequence[int]) -> pa.Table:
        feed, top = self._feed, _Level(records, lines, self._feed)
        self.any_seen |= bool(records)
        self._keys.update(dict.fromkeys(top.keys))
        problems.check_width(len(self._keys), f"By line {self._notes.lines} the file")
        places, numbers = places_among(top.keys, feed), pa.array(lines, pa.int64())
        cells = {}
        for column in feed.columns:
            found = [self._texts(top.at(place, column), column) for place in places[column.name]]
            if found:
                cells[column.name] = pc.coalesce(*(texts for texts, _ in found))
            absent = set(range(len(records))) if all(gaps for _, gaps in found) else set()
            absent.intersection_update(*(gaps for _, gaps in found))
            if len(absent) < len(records):
                self._present.add(column)
            if absent and column in feed.amounts_sent and not column.optional:
                self._notes.left_out.setdefault(column.name, []).append(numbers.take(list(absent)))
        return table_of(numbers, cells, feed)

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
        numbers = None
        if bytes in kinds:
            only = values
            if not kinds <= {bytes, type(None)}:
                only = [value if type(value) is bytes else None for value in values]
            numbers = pa.array(only, pa.string())
            if b"." in bytes(numbers.buffers()[2]):
                self._notes.typed.add(column.name)
            numbers = with_mark(numbers, column, self._feed)
            if only is values:
                return numbers, gaps
        if not kinds <= {str, type(None)}:
            values = [value if type(value) is str else _other_text(value) for value in values]
        texts = pa.array(values, pa.string())
        return (texts if numbers is None else pc.coalesce(numbers, texts)), gaps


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

"""Read JSON: an array of objects, a document that holds one, one object, or JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, chain, islice, repeat
from typing import Any

import pyarrow as pa

from tieout.declaration.feed import Feed
from tieout.reading import problems
from tieout.reading.formats.json_forms import Sorted, sorted_by_form
from tieout.reading.formats.json_lines import read_json_lines
from tieout.reading.formats.json_values import DECODER, is_record
from tieout.reading.formats.objects import Objects
from tieout.reading.problems import Ambiguous, MissingColumn, Problem, Unreadable
from tieout.reading.records import Batch, Batches, Notes, with_malformed
from tieout.reading.text import Block, read_blocks

_BATCH_ITEMS = 20_000
_ITEMS_SEEN = 100
_USUAL_KEYS = ("data", "items", "records", "results", "rows", "value")
_SPACE = re.compile(r"[ \t\r\n]*")
_AFTER_ITEM = re.compile(r"[ \t\r\n]*(?:,[ \t\r\n]*|(?=([]}])))")
_AN_ARRAY = re.compile(rb"(?:\xef\xbb\xbf)?\s*\[\s*\{")
_LEAP_CHARACTERS = 4 << 20
_BETWEEN = re.compile(r'\}[ \t\n]*,[ \t\n]*(\{[ \t\n]*"[^"]{0,200}")')
_TWO_LINES = re.compile(rb"\s*(\{[^\r\n]*\})[ \t]*[\r\n]\s*\S")

Item = tuple[Any, int, int]
"""A value, and where its text starts and ends."""


def read_json(chunks: Iterator[bytes], feed: Feed, notes: Notes, claims_lines: bool) -> Batches:
    blocks, are_lines = open_json(chunks, feed.encoding, notes, claims_lines)
    if are_lines:
        yield from read_json_lines(blocks, feed, notes)
        return
    document = Document(blocks)
    notes.ends_with_line_end = None
    try:
        yield from _records(document, feed, notes)
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"It is not JSON from line {error.lineno}, character {error.colno} on: {error.msg}. "
            "Ask for it again."
        ) from error
    except RecursionError as error:
        raise Unreadable(f"It is nested more than {problems.MAX_NESTING} levels deep.") from error


def open_json(
    chunks: Iterator[bytes], encoding: str, notes: Notes, claims_lines: bool
) -> tuple[Iterator[Block], bool]:
    """The text, and whether it is JSON Lines.

    Senders name either form after the other, so the extension counts only where the start is silent.
    """
    start = next(chunks)
    claims_lines = claims_lines and not _AN_ARRAY.match(start)
    blocks = read_blocks(chain([start], chunks), encoding, notes, not claims_lines)
    top = sum(islice(blocks, 1 if claims_lines else 2), Block(b"", 1, 0))
    return chain([top], blocks), claims_lines or holds_json_lines(top.data)


def holds_json_lines(start: bytes) -> bool:
    """Whether the first line is a whole object, and more follows."""
    with suppress(ValueError, RecursionError):
        return (found := _TWO_LINES.match(start)) is not None and isinstance(
            DECODER.decode(found[1].decode()), tuple
        )
    return False


class Document:
    """Walks the text once, and decodes one item at a time."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        parts, size = [], 0
        for block in blocks:
            problems.check_whole(size := size + len(block.data), "a JSON document", "JSON Lines")
            parts.append(block.data.decode())
        # A line end is white space, wherever JSON allows one.
        self.text = "".join(parts).replace("\r\n", "\n").replace("\r", "\n")
        self._at = 0
        self.outer: list[tuple[str, None]] = []
        """The keys of the outermost object that the walk has passed, without their values."""

    def arrays(self) -> Iterator[tuple[str, Iterator[Item]]]:
        """Each array that is in no other, by its path."""
        self._at = 0
        yield from self._within(())
        if self._next():
            raise json.JSONDecodeError("Text follows the document", self.text, self._at)

    def leap(self) -> tuple[Sorted, list[int]] | None:
        """Between two items of an array: many objects at once, and where each starts.

        It guesses that what stands between the next two stands between all, and checks each piece.
        """
        found = _BETWEEN.match(self.text, self._at - 1)
        if not found:
            return None
        gap, start = found[0], found.start(1)
        rest = self.text[start : start + _LEAP_CHARACTERS]
        marked = rest.replace(gap, f"}}\0{found[1]}")  # No text holds a NUL.
        texts = marked.split("\0")[:-1]
        pieces = sorted_by_form(pa.array(texts, pa.string()))
        if pieces.failures or not texts:
            return None
        between = len(gap) - len(found[1]) - 1
        *starts, end = accumulate((len(text) + between for text in texts), initial=start)
        self._at = end - between
        return pieces, starts

    def _within(self, path: tuple[str, ...]) -> Iterator[tuple[str, Iterator[Item]]]:
        if len(path) > problems.MAX_NESTING:
            raise RecursionError
        opening = self._next()
        if opening == "[":
            items = (self._value() for _ in self._members("]"))
            yield ".".join(path), items
            for _ in items:
                pass
        elif opening == "{":
            for _ in self._members("}"):
                key = self._value()[0]
                if not isinstance(key, str) or self._next() != ":":
                    raise json.JSONDecodeError("Expecting a key and ':'", self.text, self._at)
                self._at += 1
                self.outer += [] if path else [(key, None)]
                yield from self._within((*path, key))
        else:
            self._value()

    def _members(self, closing: str) -> Iterator[None]:
        """Stops at the start of each, for the caller to move past it."""
        self._at += 1
        is_last = self._next() == closing
        while not is_last:
            yield None
            found = _AFTER_ITEM.match(self.text, self._at)
            if not found or found[1] not in (None, closing):
                raise json.JSONDecodeError(f"Expecting ',' or '{closing}'", self.text, self._at)
            self._at, is_last = found.end(), bool(found[1])
        self._at += 1

    def _value(self) -> Item:
        start = self._at
        value, self._at = DECODER.raw_decode(self.text, start)
        return value, start, self._at

    def _next(self) -> str:
        self._at = next(_SPACE.finditer(self.text, self._at)).end()
        return self.text[self._at : self._at + 1]


def _records(document: Document, feed: Feed, notes: Notes) -> Batches:
    text, found, tables, others = document.text, None, [], {}
    for path, items in document.arrays():
        first = list(islice(items, _ITEMS_SEEN))
        is_named = path == (feed.records_at or "") or not path
        if not (is_named or (not feed.records_at and _has_columns(first, text, feed))):
            others[path] = first
        elif found is None:
            found, tables = path, _tables(chain(first, items), document, feed, notes)
        else:
            raise Ambiguous(
                f"The arrays {found[:80]!r} and {path[:80]!r} both have the declared columns. "
                "Set `records_at` to one."
            )
    if found and not feed.records_at and _has_columns([(tuple(document.outer), 0, 0)], text, feed):
        raise Ambiguous(
            f"The document and its array {found[:80]!r} both have the declared columns. Set "
            "`records_at` for the array, or have the document sent inside an array."
        )
    if found is None and not _is_quiet_day(others, feed):
        start = next(_SPACE.finditer(text)).end()
        whole = [(DECODER.raw_decode(text, start)[0], start, len(text.rstrip()))]
        if feed.records_at or not _has_columns(whole, text, feed):
            raise _no_records(whole, others, text, feed)
        tables = _tables(iter(whole), document, feed, notes)
    yield from map(Batch, tables)


def _tables(items: Iterator[Item], document: Document, feed: Feed, notes: Notes) -> list[pa.Table]:
    """Records are numbered by position, and then by line if each starts on its own."""
    text, objects, tables, starts = document.text, Objects(feed, notes), [], list[int]()
    size = _ITEMS_SEEN
    while batch := list(islice(items, size)):
        records, malformed = {}, {}
        for position, (value, start, end) in enumerate(batch, len(starts) + 1):
            starts.append(start)
            if is_record(value, text[start:end]):
                records[position] = value
            else:
                malformed[position] = text[start:end]
        table = objects.table(list(records.values()), list(records))
        tables.append(with_malformed(table, malformed, feed))
        while len(batch) == size and (leap := document.leap()):
            positions = pa.arange(len(starts) + 1, len(starts) + 1 + len(leap[1]))
            tables.append(objects.table_of_sorted(leap[0], positions))
            starts += leap[1]
        size = _BATCH_ITEMS
    ends = map(text.count, repeat("\n"), [0, *starts], starts)
    lines = list(accumulate(ends, initial=1))[1:]
    if tables and not objects.any_seen:
        raise Unreadable("No item of the array is an object. Ask for an array of objects.")
    objects.finish()
    if len(set(lines)) < len(lines):
        notes.lines = max(notes.lines, len(lines))
        return tables
    by_position = pa.array([0, *lines], pa.int64())
    notes.left_out = {n: list(map(by_position.take, at)) for n, at in notes.left_out.items()}
    return [table.set_column(0, "_line", by_position.take(table["_line"])) for table in tables]


def _looked_at(items: list[Item], text: str, feed: Feed) -> Objects:
    objects = Objects(feed, Notes())
    records = [value for value, start, end in items if is_record(value, text[start:end])]
    with suppress(Problem):  # It is raised again if these turn out to be the records.
        objects.table(records, range(1, len(records) + 1))
    return objects


def _has_columns(items: list[Item], text: str, feed: Feed) -> bool:
    objects = _looked_at(items, text, feed)
    return objects.any_seen and objects.may_suffice


def _is_quiet_day(arrays: dict[str, list[Item]], feed: Feed) -> bool:
    """An error page has no records either, so only an empty array of a usual name counts."""
    names = {path.rpartition(".")[2].lower() for path in arrays}
    is_usual = not feed.records_at and not names.isdisjoint((*_USUAL_KEYS, feed.name))
    return is_usual and not any(arrays.values())


def _no_records(whole: list[Item], arrays: dict[str, list[Item]], text: str, feed: Feed) -> Problem:
    if not isinstance(whole[0][0], tuple):
        return Unreadable("It holds no array and no object. Ask for it again.")
    if feed.records_at:
        return MissingColumn(f"The document has no array at {feed.records_at!r}. See `records_at`.")
    headers = {
        f"the array {path[:80]!r}": _looked_at(items, text, feed).header
        for path, items in arrays.items()
    } | {"the document": _looked_at(whole, text, feed).header}
    place = max(headers, key=lambda place: headers[place].closeness)
    return headers[place].lacking(place, advice=" To name the records' key, set `records_at`.")

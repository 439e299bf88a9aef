"""The rows of JSON Lines and of a JSON document."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from tieout.declaration.feed import Feed
from tieout.recount.cells import Number, Row, cell_of, is_blank
from tieout.recount.names import Path, holds_required, key_among, paths_in

_DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number)
_BETWEEN = re.compile(r"[\s,:]*")
_ABSENT = object()
_DEEPEST = 100


class _Objects:
    """Finds the declared columns in objects."""

    def __init__(self, feed: Feed) -> None:
        self._paths = lru_cache(maxsize=256)(lambda keys: paths_in(keys, feed))

    def cells(self, item: Any) -> list[str] | None:
        if not isinstance(item, dict):
            return None
        cells = []
        for paths in self._paths(tuple(item)):
            value = None
            for path in paths:
                if value is None or value is _ABSENT:
                    value = _follow(item, path)
            cells.append("" if value is _ABSENT else cell_of(value))
        return cells

    def columns_in(self, item: Any) -> set[int]:
        found = enumerate(self._paths(tuple(item)) if isinstance(item, dict) else ())
        return {at for at, paths in found if any(_follow(item, p) is not _ABSENT for p in paths)}


def _is_too_deep(item: Any) -> bool:
    level = [item] if isinstance(item, dict | list) else []
    for _ in range(_DEEPEST):
        inner = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        if not (level := [v for values in inner for v in values if isinstance(v, dict | list)]):
            return False
    return True


def _follow(item: dict[str, Any], path: Path) -> Any:
    value = item[path[0]]
    for step in path[1:]:
        key = key_among(tuple(value), step) if isinstance(value, dict) else None
        if key is None:
            return _ABSENT
        value = value[key]
    return value


def _parsed(text: str) -> Any:
    """None if it is not JSON, or is nested too deep."""
    try:
        found = _DECODER.decode(text)
        if "\\u" in text:
            json.dumps(found, ensure_ascii=False).encode()  # Half a surrogate pair is no text.
    except (ValueError, RecursionError):
        return None
    may_be_deep = text.count("[") + text.count("{") > _DEEPEST
    return None if may_be_deep and _is_too_deep(found) else found


def _line_rows(lines: Iterator[str], feed: Feed) -> Iterator[Row]:
    objects = _Objects(feed)
    for number, text in enumerate(lines, start=1):
        if not is_blank([text]):
            yield number, objects.cells(_parsed(text.lstrip("\ufeff"))), (), (), text


def json_rows(
    lines: Callable[[], Iterator[str]], is_named_lines: bool, feed: Feed
) -> Iterator[Row]:
    """Whichever form a file has. `lines` reads it from its start."""
    top = list(islice(filter(str.strip, lines()), 2))
    is_lines = is_named_lines and not re.match(r"\s*\[\s*\{", "".join(top))
    if is_lines or (len(top) == 2 and _parsed(top[0]) is not None):
        return _line_rows(lines(), feed)
    try:
        document = _Document("".join(lines()), feed)
    except (ValueError, IndexError):
        return _line_rows(lines(), feed)
    return document.rows()


@dataclass
class _Array:
    path: str
    start: int
    columns: set[int]
    shares_lines: bool = False


class _Document:
    """It is walked here, since `json` tells no positions. One item is decoded at a time."""

    def __init__(self, text: str, feed: Feed) -> None:
        self._text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._feed, self._objects = feed, _Objects(feed)
        self._arrays: list[_Array] = []
        self._start = self._next(0)
        if self._next(self._walk(self._start, ())) < len(self._text):
            raise ValueError("text follows the document")

    def rows(self) -> Iterator[Row]:
        text, cells = self._text, self._objects.cells
        if array := next(filter(self._holds_records, self._arrays), None):
            line, before = 1, 0
            for position, (start, end, _) in enumerate(self._items(array.start), start=1):
                line, before = line + text.count("\n", before, start), start
                item = _parsed(text[start:end])
                yield position if array.shares_lines else line, cells(item), (), (), ""
        elif holds_required(self._objects.columns_in(whole := _parsed(text)), self._feed):
            yield text.count("\n", 0, self._start) + 1, cells(whole), (), (), ""

    def _holds_records(self, array: _Array) -> bool:
        if self._feed.records_at:
            return array.path in ("", self._feed.records_at)
        return not array.path or holds_required(array.columns, self._feed)

    def _next(self, at: int) -> int:
        return found.end() if (found := _BETWEEN.match(self._text, at)) else at

    def _items(self, at: int) -> Iterator[tuple[int, int, Any]]:
        """Where each item of the array at `at` starts and ends, and its value."""
        while self._text[start := self._next(at + 1)] != "]":
            item, end = _DECODER.raw_decode(self._text, start)
            yield start, end, item
            at = end - 1

    def _walk(self, at: int, path: Path) -> int:
        """Note the arrays in the value at `at`, and give its end."""
        text, end = self._text, at + 1
        if text[at] == "{":
            while text[start := self._next(end)] != "}":
                key, end = _DECODER.raw_decode(text, start)
                end = self._walk(self._next(end), (*path, str(key)))
        elif text[at] == "[":
            self._arrays.append(array := _Array(".".join(path), at, set()))
            before = None
            for start, end, item in self._items(at):  # noqa: B007
                array.columns |= self._objects.columns_in(item)
                array.shares_lines |= before is not None and text.find("\n", before, start) < 0
                before = start
        else:
            return _DECODER.raw_decode(text, at)[1]
        return self._next(end) + 1

"""Read JSON Lines, keeping every number's digits as they were written."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from tieout.declaration.feed import Feed
from tieout.reading.ending import match_trailer
from tieout.reading.header import Header
from tieout.reading.problems import Unreadable, check_width
from tieout.reading.records import Batch, Batches, Notes, table_of_rows
from tieout.reading.text import read_blocks


class _Number(str):
    """A JSON number, as written."""


# Objects become tuples of pairs, which keeps a repeated key in sight. Arrays are lists.
_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_float=_Number, parse_int=_Number, parse_constant=_Number
)


def read_json_lines(chunks: Iterable[bytes], feed: Feed, notes: Notes) -> Batches:
    objects = _Objects(feed)
    first_malformed = None
    for block in read_blocks(chunks, feed.encoding, notes):
        rows: list[list[int | str | None]] = []
        for line, data in enumerate(block.data.splitlines(), block.first_line):
            if not data or (text := data.decode()).isspace():
                continue
            last_text = text
            is_trailer = match_trailer(text, feed) is not None
            cells = None if is_trailer else objects.cells(text, line)
            if cells is not None:
                rows.append([line, None, *cells])
                continue
            rows.append([line, text, *[None] * len(feed.columns)])
            is_cut = notes.lines == line and not notes.ends_with_line_end and text[0] == "{"
            if not (is_trailer or is_cut):
                first_malformed = first_malformed or line
        if rows:
            yield Batch(table_of_rows(rows, feed), last_text, rows[-1][1] is not None)

    if objects.any_seen:
        header = Header.of(list(objects.keys), feed.columns)
        header.require_all("no object has such a key, and the file")
        notes.extra_columns = header.extra
    elif first_malformed:
        raise Unreadable(
            f"Line {first_malformed} is not a JSON object, and neither is any other. "
            "JSON Lines has one whole object on each line, with no array around them."
        )


class _Objects:
    """Picks the declared cells out of each object, and remembers the keys it met."""

    def __init__(self, feed: Feed) -> None:
        self.keys: dict[str, None] = {}
        self.any_seen = False
        self._feed = feed
        self._marks = [feed.mark if c.is_numeric else "." for c in feed.columns]
        self._line = 0
        self._positions = lru_cache(maxsize=1024)(self._find_positions)

    def cells(self, text: str, line: int) -> list[str | None] | None:
        """None if the line is not an object."""
        self._line = line
        try:
            pairs = _DECODER.decode(text)
            if not isinstance(pairs, tuple):
                return None
            keys, values = zip(*pairs, strict=True) if pairs else ((), ())
            if "\\u" in text:
                _json_text(pairs).encode()  # Half a surrogate pair is not text.
            return [
                None if position is None else _cell(values[position], mark)
                for position, mark in zip(self._positions(keys), self._marks, strict=True)
            ]
        except (ValueError, RecursionError):
            return None

    def _find_positions(self, keys: tuple[str, ...]) -> list[int | None]:
        self.any_seen = True
        self.keys.update(dict.fromkeys(keys))
        check_width(len(self.keys), f"By line {self._line} the file")
        header = Header.of(keys, self._feed.columns)
        header.require_once(f"the object on line {self._line}")
        return [header.positions.get(column.name) for column in self._feed.columns]


def _cell(value: Any, decimal_mark: str) -> str | None:
    if type(value) is str:
        return value.strip() or None
    if type(value) is _Number:
        return value.replace(".", decimal_mark)
    return None if value is None else _json_text(value)


def _json_text(value: Any) -> str:
    if isinstance(value, _Number):
        return value
    if isinstance(value, tuple):
        return "{" + ",".join(f"{_json_text(k)}:{_json_text(v)}" for k, v in value) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_json_text, value)) + "]"
    return json.dumps(value, ensure_ascii=False)

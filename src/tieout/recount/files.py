"""The records of an archived file, read with the standard library."""

import csv
import gzip
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.recount.native import Number, cell_of, parquet_rows

Row = tuple[int, Sequence[str] | None, str]
"""A line number, the declared cells (None if malformed), and the text if a trailer is declared."""

_LONGEST_CELL = 64 << 20


def read_rows(path: Path, name: str, feed: Feed) -> Iterator[Row]:
    """The records of a file that was delivered as `name`, without its trailer."""
    last = None
    try:
        for row in _rows(path, name.lower(), feed):
            if last:
                yield last
            last = row
    except (csv.Error, ValueError, EOFError) as error:
        raise TieoutError(
            f"The recount cannot read {name}: {error}. If the declaration has changed, run: tieout rebuild"
        ) from error
    if last and not _is_trailer(last, feed):
        yield last


def _rows(path: Path, name: str, feed: Feed) -> Iterator[Row]:
    opener: Any = gzip.open if name.endswith(".gz") else open
    name = name.removesuffix(".gz")
    with opener(path, "rb") as raw:
        if not raw.read(1):
            return
        if name.endswith(".parquet"):
            for line, cells in parquet_rows(raw, feed, lambda names: _positions(names, feed)):
                yield line, cells, ""
            return
    with opener(path, "rt", encoding=feed.encoding, newline="") as text:
        lines = chain([text.readline().removeprefix("\ufeff")], text)
        yield from (_objects if name.endswith((".jsonl", ".ndjson")) else _delimited)(lines, feed)


@lru_cache(maxsize=4096)
def _bare(name: str) -> str:
    name = unicodedata.normalize("NFKC", name.strip()).casefold()
    return "".join(c for c in name if unicodedata.category(c).startswith(("L", "M", "N"))) or name


def _positions(names: Iterable[str], feed: Feed) -> list[int | None]:
    """Where each declared column stands among a file's names."""
    places = {_bare(name): place for place, name in enumerate(names)}
    return [
        next((places[n] for n in map(_bare, (column.name, *column.aliases)) if n in places), None)
        for column in feed.columns
    ]


def _header(top: list[str], feed: Feed) -> tuple[str, list[str], int]:
    """The delimiter, the names, and the line on which they end."""
    hint = re.fullmatch(r'"?sep=([^\w"])"?\s*', top[0], re.IGNORECASE)
    for start in range(bool(hint), min(len(top), 50)):
        fitting = []
        for delimiter in hint[1] if hint else ",;\t|":
            reader = csv.reader([*top[start:], ""], delimiter=delimiter)
            names = next(reader)
            while names and not names[-1].strip():
                names.pop()
            found = [place is not None for place in _positions(names, feed)]
            end = start + reader.line_num
            if end <= len(top) and all(
                is_found or column.optional
                for is_found, column in zip(found, feed.columns, strict=True)
            ):
                fitting.append((sum(found), delimiter, names, end))
        if fitting:
            return max(fitting, key=lambda fit: (fit[0], len(fit[2])))[1:]
    raise ValueError("no header holds the required columns")


def _delimited(lines: Iterator[str], feed: Feed) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    top = list(islice(lines, 100))
    delimiter, names, above = _header(top, feed)
    width = len(names)
    # A column that the header lacks reads a blank that is added to each record.
    places = [-1 if place is None else place for place in _positions(names, feed)]
    taken: list[str] = []

    def remembered(source: Iterable[str]) -> Iterator[str]:
        for line in source:
            taken.append(line)
            yield line

    body = chain(top[above:], lines)
    reader = csv.reader(remembered(body) if feed.trailer else body, delimiter=delimiter)
    line, text = above + 1, ""
    for cells in reader:
        if taken:
            text = "".join(taken).rstrip("\r\n")
            taken.clear()
        if any(map(str.strip, cells)):
            if len(cells) != width and (len(cells) < width or any(map(str.strip, cells[width:]))):
                yield line, None, text
            else:
                cells.append("")
                yield line, [cells[place] for place in places], text
        line = above + reader.line_num + 1


def _objects(lines: Iterator[str], feed: Feed) -> Iterator[Row]:
    decode = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number).decode
    positions = lru_cache(maxsize=256)(lambda names: _positions(names, feed))
    for line, text in enumerate(lines, start=1):
        if not text.strip():
            continue
        text, cells = text.rstrip("\r\n"), None
        try:
            found = None if _matches_trailer(text, feed) else decode(text)
            if "\\u" in text:
                json.dumps(found, ensure_ascii=False).encode()  # Half a surrogate pair is no text.
            if isinstance(found, dict):
                values = list(found.values())
                cells = [
                    "" if place is None else cell_of(values[place], column, feed)
                    for place, column in zip(positions(tuple(found)), feed.columns, strict=True)
                ]
        except (ValueError, RecursionError):
            cells = None
        yield line, cells, text


def _matches_trailer(text: str, feed: Feed) -> bool:
    return bool(
        feed.trailer and text and any(re.search(feed.trailer, t) for t in (text, text.strip()))
    )


def _is_trailer(last: Row, feed: Feed) -> bool:
    _, cells, text = last
    if feed.trailer or cells is None:
        return _matches_trailer(text, feed)
    filled = {
        column: cell for column, cell in zip(feed.columns, cells, strict=True) if cell.strip()
    }
    return any(c.name in feed.totals and c.name not in feed.key for c in filled) and all(
        _bare(cell) in ("total", "grandtotal") if column.name in feed.key else column.is_numeric
        for column, cell in filled.items()
    )

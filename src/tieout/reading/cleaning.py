"""A column of cells as written, made into the one text that each stands for.

Searching a column's bytes is many times cheaper than a pass over its cells, so each step looks first.
"""

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Column, Feed
from tieout.reading.header import BLANKS
from tieout.reading.problems import Ambiguous

_NULLS_IN_A_KEY = ("NULL", "\\N")
_NULLS = (*_NULLS_IN_A_KEY, "N/A", "-", "0000-00-00", "0000-00-00 00:00:00")
_PLACEHOLDER = "__debezium_unavailable_value"
_DIRECTION_MARKS = "[\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069]"
_NULL = pa.scalar(None, pa.string())


def cleaned(cells: pa.Array, column: Column, feed: Feed) -> pa.Array:
    data = bytes_of(cells)
    if not (is_ascii := data.isascii()):
        cells = pc.utf8_normalize(cells, "NFC")
        if column.type != "varchar":
            cells = pc.replace_substring_regex(cells, _DIRECTION_MARKS, "")
    if not is_ascii or (pc.min(_codes(cells)).as_py() or 0) <= ord(" "):
        cells = pc.utf8_trim(cells, BLANKS)
        if b"\0" in data:  # JSON and Parquet can hold one, and PostgreSQL cannot.
            cells = pc.replace_substring(cells, "\0", "\N{REPLACEMENT CHARACTER}")
    if b"=" in data and b'="' in data:
        cells = pc.utf8_trim(pc.replace_substring_regex(cells, '^="([^"]*)"$', r"\1"), BLANKS)
    shortest, longest = (size or 0 for size in pc.min_max(pc.binary_length(cells)).as_py().values())
    blanks = [
        word for word in ("", *null_words(column, feed))
        if shortest <= len(word.encode()) <= longest
        and (not is_ascii or all(byte in data for byte in word.encode()))
    ]  # fmt: skip
    if blanks and (is_blank := pc.is_in(cells, pa.array(blanks))).true_count:
        return pc.if_else(is_blank, _NULL, cells)
    return cells


def null_words(column: Column, feed: Feed) -> tuple[str, ...]:
    if feed.null_values is not None:
        return tuple(word.strip(BLANKS) for word in feed.null_values)
    if column.type != "varchar":
        return _NULLS
    return _NULLS_IN_A_KEY if column.name in feed.key else ()


def refuse_placeholders(lines: pa.Array, columns: list[pa.Array]) -> None:
    for cells in columns:
        if (pc.max(pc.binary_length(cells)).as_py() or 0) < len(_PLACEHOLDER):
            continue
        if (index := pc.index(cells, _PLACEHOLDER).as_py()) >= 0:
            raise Ambiguous(
                f"Line {lines[index]} has {_PLACEHOLDER} in place of a value. An update must carry "
                "the whole row. Have the sender set REPLICA IDENTITY FULL on the table, or use "
                "Debezium's ReselectColumnsPostProcessor, and send the changes again."
            )


def bytes_of(cells: pa.Array) -> bytes:
    """All its text, run together. It may hold more, such as the rest of an array that was sliced."""
    return bytes(cells.buffers()[2] or b"")


def has_letters(cells: pa.Array) -> bool:
    """False only if it has none."""
    return bool((pc.max(_codes(cells)).as_py() or 0) >= ord("A"))


def _codes(cells: pa.Array) -> pa.Array:
    data = cells.buffers()[2] or pa.py_buffer(b"")
    return pa.Array.from_buffers(pa.uint8(), data.size, [None, data])

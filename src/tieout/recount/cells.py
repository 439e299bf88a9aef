"""What every format gives: rows of cells. A cell is text, and its class says how it was stored."""

import json
import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from tieout.declaration.feed import Column, Feed

Row = tuple[int, Sequence[str] | None, Sequence[str], Sequence[int | None], str]
"""A line number and the declared cells, or None if it is malformed. Then, of text and sheets, all the
cells, the place of each declared one among them, and the text that a trailer is matched against."""

_BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\ufeff\0"
_DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_AS_FORMULA = re.compile(r'="([^"]*)"')
_NULL_IN_A_KEY = ("NULL", "\\N")
_NULL_UNLESS_TEXT = (*_NULL_IN_A_KEY, "N/A", "-", "0000-00-00", "0000-00-00 00:00:00")


class Number(str):
    """A number's digits, with a decimal point whatever the feed's mark."""


class Moment(str):
    """A date or time that was stored as one, in ISO 8601. The column's `format` is for text alone."""


class Broken(str):
    """A workbook's error, or a formula without a stored value."""


def cleaned(cell: str, is_text: bool = True) -> str:
    text = cell.strip()
    if not text.isascii() or "\0" in text:
        text = text if is_text else _DIRECTION_MARKS.sub("", text)
        text = unicodedata.normalize("NFC", text.strip(_BLANKS)).replace("\0", "\ufffd")
    if text[:1] == "=" and (found := _AS_FORMULA.fullmatch(text)):
        return found[1].strip(_BLANKS)
    return text


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip(_BLANKS)


def null_texts(column: Column, feed: Feed) -> set[str]:
    """The cleaned cells that are null in a column."""
    if feed.null_values is not None:
        return {"", *map(cleaned, feed.null_values)}
    if column.type != "varchar":
        return {"", *_NULL_UNLESS_TEXT}
    return {"", *_NULL_IN_A_KEY} if column.name in feed.key else {""}


def cell_of(value: Any) -> str:
    """A typed value of JSON or Parquet."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        return Number(repr(value).removesuffix(".0"))
    if isinstance(value, Decimal):
        return Number(f"{value:f}")
    if isinstance(value, date):
        return Moment(value.isoformat())
    if isinstance(value, bytes):
        return value.decode()
    return _json(value) if isinstance(value, bool | dict | list) else str(value)


def _json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(name)}:{_json(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(_json(item) for item in value) + "]"
    if isinstance(value, Number | Decimal):
        return cell_of(value)
    return json.dumps(value, ensure_ascii=False, default=str)

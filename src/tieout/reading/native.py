"""Write typed Arrow values as text that the feed's settings read back to the same value."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime, time
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Column, Feed

_FINER_THAN_MICROSECONDS = re.compile(r"\.\d{7}")


def as_text(values: pa.Array, column: Column, feed: Feed) -> pa.Array:
    kind = values.type
    if pa.types.is_dictionary(kind):
        return as_text(values.dictionary_decode(), column, feed)
    if isinstance(kind, pa.UuidType):
        return _each(values, str)
    if isinstance(kind, pa.BaseExtensionType):
        return as_text(values.storage, column, feed)
    if pa.types.is_nested(kind):
        return _each(values, _json_text)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return _moments(values, column, feed)
    text = values.cast(pa.string())
    if pa.types.is_decimal(kind) and pc.any(pc.match_substring(text, "E")).as_py():
        text = _each(values, lambda value: f"{value:f}")
    is_fractional = pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if is_fractional and column.is_numeric and feed.mark != ".":
        return pc.replace_substring(text, ".", feed.mark)
    return text


def _each(values: pa.Array, render: Callable[[Any], str]) -> pa.Array:
    return pa.array([None if v is None else render(v) for v in values.to_pylist()], pa.string())


def _json_text(value: Any) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json_text(k)}:{_json_text(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_json_text, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)


def _moments(values: pa.Array, column: Column, feed: Feed) -> pa.Array:
    is_timestamp = pa.types.is_timestamp(values.type)
    text = _iso_timestamps(values) if is_timestamp else values.cast(pa.string())
    if column.formats or (is_timestamp and column.type == "date"):
        distinct = text.dictionary_encode()
        declared = _each(distinct.dictionary, lambda iso: _as_declared(iso, column, feed))
        return declared.take(distinct.indices)
    return text


def _iso_timestamps(values: pa.Array) -> pa.Array:
    # Dropping the zone leaves the time in UTC.
    text = values.cast(pa.timestamp(values.type.unit)).cast(pa.string())
    if values.type.unit != "s":
        text = pc.ascii_rtrim(pc.ascii_rtrim(text, "0"), ".")
    text = pc.replace_substring(text, " ", "T")
    return pc.binary_join_element_wise(text, "+00:00", "") if values.type.tz else text


def _as_declared(iso: str, column: Column, feed: Feed) -> str:
    """The value in a form that the column reads, or still in ISO form if each would lose some."""
    if _FINER_THAN_MICROSECONDS.search(iso):
        return iso
    try:
        moment = _in_zone(datetime.fromisoformat(iso), feed)
        if column.type == "date" and moment.time() != time():
            return iso
        formats = [pattern.replace("%-", "%") for pattern in column.formats]
        for text in map(moment.strftime, formats):
            read = _read_back(text, formats)
            if read and _in_zone(read, feed).astimezone(UTC) == moment.astimezone(UTC):
                return text
    except (ValueError, OverflowError):  # Outside the years that Python knows.
        return iso
    return iso if formats else moment.date().isoformat()


def _in_zone(moment: datetime, feed: Feed) -> datetime:
    return moment.astimezone(feed.zone) if moment.tzinfo else moment.replace(tzinfo=feed.zone)


def _read_back(text: str, formats: list[str]) -> datetime | None:
    for pattern in formats:
        try:
            return datetime.strptime(text, pattern)
        except (ValueError, re.error):
            continue
    return None

"""Write typed Arrow values as text that the feed's settings read back to the same value."""

import json
from collections.abc import Callable
from datetime import datetime, time
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Column, Feed
from tieout.reading.cells import SETTLED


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
    if pa.types.is_floating(kind) and pc.any(pc.match_substring(text, "e")).as_py():
        # Arrow writes an exponent from 1e10 on, which would make a whole key look shortened.
        text = _each(text, lambda shortest: repr(float(shortest)).removesuffix(".0"))
    return with_mark(text, column, feed) if is_fractional(kind) else text


def is_fractional(kind: pa.DataType) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def with_mark(numbers: pa.Array, column: Column, feed: Feed) -> pa.Array:
    """Numbers that are written with a decimal point, as the column reads them."""
    is_read_as_number = column.is_numeric or column.formats
    if is_read_as_number and feed.mark != ".":
        return pc.replace_substring(numbers, ".", feed.mark)
    return numbers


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
    if is_timestamp and column.type == "date":
        distinct = text.dictionary_encode()
        text = _each(distinct.dictionary, lambda iso: _as_day(iso, feed)).take(distinct.indices)
    return pc.binary_join_element_wise(text, text, SETTLED) if column.formats else text


def _iso_timestamps(values: pa.Array) -> pa.Array:
    # Dropping the zone leaves the time in UTC.
    text = values.cast(pa.timestamp(values.type.unit)).cast(pa.string())
    if values.type.unit != "s":
        text = pc.ascii_rtrim(pc.ascii_rtrim(text, "0"), ".")
    text = pc.replace_substring(text, " ", "T")
    return pc.binary_join_element_wise(text, "+00:00", "") if values.type.tz else text


def _as_day(iso: str, feed: Feed) -> str:
    """Its date, if it is midnight in the feed's zone."""
    try:
        moment = datetime.fromisoformat(iso)
        moment = moment.astimezone(feed.zone) if moment.tzinfo else moment
    except (ValueError, OverflowError):  # Outside the years that Python knows.
        return iso
    return moment.date().isoformat() if moment.time() == time() and "." not in iso else iso

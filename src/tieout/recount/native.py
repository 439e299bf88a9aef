"""The typed values of JSON and Parquet, as cells."""

import json
import struct
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import IO, Any

from tieout.declaration.feed import Column, Feed
from tieout.recount.times import Stored

_PLACES = {"s": 0, "ms": 3, "us": 6, "ns": 9}


class Number(str):
    """A number's digits, with a decimal point whatever the feed's mark."""


def cell_of(value: Any, column: Column, feed: Feed) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        value = Number(repr(value).removesuffix(".0"))
    elif isinstance(value, Decimal):
        value = Number(f"{value:f}")
    if isinstance(value, Number) and column.is_numeric:
        return value.replace(".", feed.mark)
    if isinstance(value, Stored) and column.type in ("date", "timestamp"):
        return value
    if isinstance(value, date):
        return Stored(value.isoformat())
    if isinstance(value, bytes):
        return value.decode()
    return _json(value) if isinstance(value, bool | dict | list) else str(value)


def _json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(name)}:{_json(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(_json(item) for item in value) + "]"
    if isinstance(value, Number | Decimal):
        return value if isinstance(value, Number) else f"{value:f}"
    return json.dumps(value, ensure_ascii=False, default=str)


def parquet_rows(
    raw: IO[bytes], feed: Feed, positions: Callable[[list[str]], list[int | None]]
) -> Iterator[tuple[int, Sequence[str]]]:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(raw, coerce_int96_timestamp_unit="us", pre_buffer=False)
    names = file.schema_arrow.names
    wanted = [None if place is None else names[place] for place in positions(names)]
    line = 1
    for batch in file.iter_batches(10_000, columns=[name for name in wanted if name is not None]):
        columns = [
            [""] * batch.num_rows
            if name is None
            else [cell_of(value, column, feed) for value in _values(batch[name])]
            for name, column in zip(wanted, feed.columns, strict=True)
        ]
        yield from enumerate(zip(*columns, strict=True), start=line)
        line += batch.num_rows


def _values(array: Any) -> list[Any]:
    kind = str(array.type)
    if kind.startswith("dictionary"):
        return _values(array.dictionary_decode())
    if kind.startswith("timestamp"):
        places, offset = _PLACES[array.type.unit], "+00:00" if array.type.tz else ""
        ticks = array.cast("int64").to_pylist()
        return [None if tick is None else _timestamp(tick, places, offset) for tick in ticks]
    if kind == "float":
        return [None if value is None else _shortest(value) for value in array.to_pylist()]
    return list(array.to_pylist())


def _timestamp(ticks: int, places: int, offset: str) -> str:
    seconds, fraction = divmod(ticks, 10**places)
    try:
        moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    except OverflowError:
        return f"{seconds} seconds from 1970"
    return Stored(moment.isoformat() + f".{fraction:0{places}}".rstrip("0").rstrip(".") + offset)


def _shortest(single: float) -> float:
    """The number with the fewest digits that a 32-bit float stands for."""
    for digits in range(1, 10):
        short = float(f"{single:.{digits}g}")
        if struct.unpack("f", struct.pack("f", short))[0] == single:
            return short
    return single

"""The rows of a Parquet file."""

import struct
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import IO, Any

from tieout.declaration.feed import Feed
from tieout.recount.cells import Moment, Row, cell_of
from tieout.recount.names import Path, key_among, paths_in

_PLACES = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def parquet_rows(raw: IO[bytes], feed: Feed) -> Iterator[Row]:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(raw, coerce_int96_timestamp_unit="us", pre_buffer=False)
    in_utc = {leaf.path for leaf in file.schema if leaf.physical_type == "INT96"}
    sources = paths_in(tuple(file.schema_arrow.names), feed)
    wanted = list({path[0] for paths in sources for path in paths})
    line = 0
    for batch in file.iter_batches(10_000, columns=wanted):
        columns = []
        for paths in sources:
            values: list[Any] = [None] * batch.num_rows
            for path in paths:
                others = _follow(batch, path, in_utc)
                values = [b if a is None else a for a, b in zip(values, others, strict=True)]
            columns.append(map(cell_of, values))
        for cells in zip(*columns, strict=True):
            line += 1
            yield line, cells, (), (), ""


def _follow(batch: Any, path: Path, in_utc: set[str]) -> list[Any]:
    array, name = batch[path[0]], path[0]
    for step in path[1:]:
        is_struct = str(array.type).startswith("struct")
        keys = tuple(field.name for field in array.type) if is_struct else ()
        if (key := key_among(keys, step)) is None:
            return [None] * len(array)
        array, name = array.flatten()[keys.index(key)], f"{name}.{key}"
    return _values(array, name in in_utc)


def _values(array: Any, is_utc: bool) -> list[Any]:
    kind = str(array.type)
    if kind.startswith("dictionary"):
        return _values(array.dictionary_decode(), is_utc)
    if kind.startswith("timestamp"):
        places, offset = _PLACES[array.type.unit], "+00:00" if is_utc or array.type.tz else ""
        ticks = array.cast("int64").to_pylist()
        return [None if tick is None else _timestamp(tick, places, offset) for tick in ticks]
    if kind.startswith(("time", "duration")):
        return list(array.cast("string").to_pylist())
    if kind == "float":
        return [None if value is None else _shortest(value) for value in array.to_pylist()]
    return list(array.to_pylist())


def _timestamp(ticks: int, places: int, offset: str) -> str:
    seconds, fraction = divmod(ticks, 10**places)
    try:
        moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    except OverflowError:
        return f"{seconds} seconds from 1970"
    return Moment(moment.isoformat() + f".{fraction:0{places}}".rstrip("0").rstrip(".") + offset)


def _shortest(single: float) -> float:
    """The number with the fewest digits that a 32-bit float stands for."""
    for digits in range(1, 10):
        short = float(f"{single:.{digits}g}")
        if struct.unpack("f", struct.pack("f", short))[0] == single:
            return short
    return single

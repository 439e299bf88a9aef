"""Sum a column of text exactly: common forms in Arrow, any other cell by `read_units`."""

import re
from collections.abc import Iterator
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Column, Feed
from tieout.reading.amounts import read_units, scale_of

_SAFE_DIGITS = 28
"""Arrow's sums wrap silently past 38 digits. This leaves room for ten billion cells."""
_WHOLE_DIGITS = {"integer": 9, "bigint": 18}


def sum_units(cells: pa.ChunkedArray, column: Column, feed: Feed) -> tuple[int, int]:
    """The sum of the cells that fit the column, and of their absolute values, in its last place."""
    parts = list(_partial_sums(cells, column, feed))
    return sum(net for net, _ in parts), sum(gross for _, gross in parts)


def _partial_sums(cells: pa.ChunkedArray, column: Column, feed: Feed) -> Iterator[tuple[int, int]]:
    scale = scale_of(column)
    whole = column.digits[0] - scale if column.digits else _WHOLE_DIGITS[column.type]
    whole = min(whole, _SAFE_DIGITS - scale)
    for pattern, decoration in _common_forms(whole, scale, feed):
        matches = pc.match_substring_regex(cells, pattern)
        if pc.all(matches, min_count=0).as_py():
            yield _sum_plain(cells, decoration, scale, feed)
            return
        yield _sum_plain(cells.filter(matches), decoration, scale, feed)
        cells = cells.filter(pc.invert(matches))
    texts, counts = pc.value_counts(cells.drop_null()).flatten()
    for text, count in zip(texts.to_pylist(), counts.to_pylist(), strict=True):
        units = (read_units(text, column, feed) or 0) * count
        yield units, abs(units)


def _common_forms(whole: int, scale: int, feed: Feed) -> list[tuple[str, list[str]]]:
    """Patterns of cells that are sure to fit, each with what to remove to leave a bare number."""
    if whole < 1:
        return []
    mark = re.escape(feed.mark)
    fraction = rf"(?:{mark}\d{{1,{scale}}})?" if scale else ""
    plain = rf"\d{{1,{whole}}}"
    forms: list[tuple[str, list[str]]] = [(rf"^-?{plain}{fraction}$", [])]
    if whole >= 6:
        group = "," if feed.mark == "." else "."
        grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}}){{1,{whole // 3 - 1}}}"
        number, decoration = f"(?:{plain}|{grouped}){fraction}", [group]
        if symbol := feed.currency_symbol:
            number = rf"(?:(?:\Q{symbol}\E ?)?{number}|{number} ?\Q{symbol}\E)"
            decoration = [symbol, " ", group]
        forms.append((f"^-?{number}$", decoration))
    return forms


def _sum_plain(
    cells: pa.ChunkedArray, decoration: list[str], scale: int, feed: Feed
) -> tuple[int, int]:
    for text in decoration:
        cells = pc.replace_substring(cells, text, "")
    if feed.mark != ".":
        cells = pc.replace_substring(cells, feed.mark, ".")
    amounts = cells.cast(pa.decimal128(38, scale))
    net, gross = (pc.sum(values, min_count=0).as_py() for values in (amounts, pc.abs(amounts)))
    return _units(net, scale), _units(gross, scale)


def _units(amount: Decimal, scale: int) -> int:
    numerator, denominator = amount.as_integer_ratio()
    return int(numerator * 10**scale // denominator)

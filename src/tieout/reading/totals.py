"""Sum a column of text exactly: common forms in Arrow, any other cell by `read_units`."""

import re
from dataclasses import dataclass
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Column, Feed
from tieout.reading.amounts import from_units, read_units
from tieout.reading.problems import Unreadable

LARGEST_TOTAL = 10**27
"""For the absolute values of a total in one delivery, so that any of its records can be summed
in the decimal(38,10) of the ledgers. The parts of a delivery have equal shares of it."""

_SAFE_DIGITS = 28
"""Arrow's sums wrap silently past 38 digits. This leaves room for a billion cells."""
_WHOLE_DIGITS = {"integer": 9, "bigint": 18}


@dataclass(frozen=True)
class Sums:
    """Of some records' amounts, in the column's last place, and how many have each sign."""

    positive: int = 0
    negative: int = 0
    positives: int = 0
    negatives: int = 0

    @classmethod
    def of(cls, units: pa.Array) -> "Sums":
        if len(units) < 30:  # Each call of Arrow's costs as much as several cells.
            values = [int(value) for value in units.drop_null().to_pylist()]
            above, below = [v for v in values if v > 0], [v for v in values if v < 0]
            return cls(sum(above), sum(below), len(above), len(below))
        signs = pc.sign(units)
        losses = units.filter(pc.less(signs, 0))
        net, negative = (int(pc.sum(some, min_count=0).as_py()) for some in (units, losses))
        return cls(net - negative, negative, pc.greater(signs, 0).true_count, len(losses))

    @property
    def net(self) -> int:
        return self.positive + self.negative

    def __add__(self, more: "Sums") -> "Sums":
        return Sums(
            self.positive + more.positive,
            self.negative + more.negative,
            self.positives + more.positives,
            self.negatives + more.negatives,
        )


def check_size(gross: int, column: Column, feed: Feed) -> None:
    if gross * feed.parts >= LARGEST_TOTAL * 10**column.scale:
        raise Unreadable(
            f"The absolute values of its {column.name} add up to 1e27"
            f"{f' / {feed.parts} parts' if feed.parts > 1 else ''} or more, which is too large for a "
            "total. Ask for the file again, or declare a narrower type to reject such values."
        )


def as_total(units: int, column: Column) -> str:
    return f"{from_units(units, column):f}"


def units_of(cells: pa.Array, column: Column, feed: Feed) -> pa.Array:
    """Each cell's amount in the column's last place, or null if it does not fit."""
    scale, kind = column.scale, pa.decimal128(38, 0)
    whole = column.digits[0] - scale if column.digits else _WHOLE_DIGITS[column.type]
    parts = []
    for pattern, decoration in _common_forms(min(whole, _SAFE_DIGITS - scale), scale, feed):
        matches = pc.match_substring_regex(cells, pattern)
        plain = pc.if_else(matches, cells, None) if matches.false_count else cells
        for text in decoration:
            plain = pc.replace_substring(plain, text, "")
        if feed.mark != ".":
            plain = pc.replace_substring(plain, feed.mark, ".")
        parts.append(plain.cast(pa.decimal128(38, scale)).view(kind))
        if not matches.false_count:
            return pc.coalesce(*parts) if parts[1:] else parts[0]
        cells = pc.if_else(matches, None, cells)
    texts, counts = pc.value_counts(cells.drop_null()).flatten()
    units = [read_units(text, column, feed) for text in texts.to_pylist()]
    sizes = (abs(u or 0) * count for u, count in zip(units, counts.to_pylist(), strict=True))
    check_size(sum(sizes), column, feed)
    others = pa.array([u if u is None else Decimal(u) for u in units], kind)
    return pc.coalesce(*parts, others.take(pc.index_in(cells, texts)))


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

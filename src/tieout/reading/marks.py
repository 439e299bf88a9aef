"""Notice a total such as `1.250`, which is a thousand times larger under the other decimal mark."""

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Column
from tieout.reading.cleaning import bytes_of
from tieout.reading.problems import Ambiguous
from tieout.reading.records import one_array


def _two_ways(mark: str) -> str:
    return rf"^[^\d.,]*[1-9]\d{{0,2}}[{mark}]\d{{3}}[^\d.,]*$"


def _shows(mark: str) -> str:
    """A number in which the mark cannot be grouping."""
    return rf"^[^{mark}]*\d?[{mark}]\d+(?:[eE][+-]?\d+)?[^\d.,]*$"


class Marks:
    """What the cells of one total have shown so far."""

    def __init__(self, column: Column) -> None:
        self._column = column
        self._shown: set[str] = set()
        self._first_in_doubt: dict[str, int] = {}

    def see(self, table: pa.Table) -> None:
        if "." in self._shown:
            return
        cells = one_array(table[self._column.name])
        data = bytes_of(cells)
        for mark in (mark for mark in ".," if mark.encode() in data):
            two_ways = pc.match_substring_regex(cells, _two_ways(mark))
            if two_ways.true_count:
                self._first_in_doubt.setdefault(mark, table["_line"].filter(two_ways)[0].as_py())
            if pc.and_not(pc.match_substring_regex(cells, _shows(mark)), two_ways).true_count:
                self._shown.add(mark)

    def refuse_doubt(self) -> None:
        doubts = self._first_in_doubt
        is_too_fine = "." in doubts and self._column.scale < 3
        if "." not in self._shown and doubts and (is_too_fine or "," in self._shown):
            mark = "." if "." in doubts else ","
            evidence = "Other cells have a decimal comma" if self._shown else "No cell shows which"
            raise Ambiguous(
                f"On line {doubts[mark]}, {self._column.name} has the form 1{mark}250, which is a "
                f"thousand times larger under one decimal mark than under the other. {evidence}. "
                'Set `decimal_mark: ","` or `decimal_mark: "."`.'
            )

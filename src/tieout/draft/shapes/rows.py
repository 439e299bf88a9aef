"""Find the table among rows of cells, and whether it has a header."""

import re
from collections import Counter
from dataclasses import dataclass

from tieout.draft.result import Setting
from tieout.draft.shapes.shape import Field, Shape
from tieout.labelling.hints import LIKE_BLANK
from tieout.reading.header import BLANKS, HEADER_WITHIN
from tieout.reading.labels import has_total_word

_LIKE_DATA = re.compile(r"[-+(]?[$€£]?\d[\d\W]*(?:T[\d\W]+Z?|[CD]R)?|\d\d?\W[A-Za-z]{3}\W\d+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NO_HEADER = "The first line reads as a record, so rename the columns. If it is none, use --header."
_ODD_HEADER = "Some names in the header look like data. If that line is a record, use --no-header."


@dataclass(frozen=True)
class Table:
    start: int
    """Its first row's place among all."""
    names: list[str] | None
    records: list[list[str]]
    width: int

    @property
    def fitting(self) -> int:
        return sum(len(trimmed(row)) <= self.width <= len(row) for row in self.records)

    def shape(self, settings: dict[str, Setting], is_told: bool, left: int = 0) -> Shape:
        """`left` is the number of columns before the rows' first cells."""
        short = [row for row in self.records if self.width < 2 * len(row) < 2 * self.width]
        # A summary line is short by right, and so is a last line that is unlike the records.
        if short and short[-1] is self.records[-1] and not _are_alike(short[-1], self.records[0]):
            short.pop()
        fewest = min((len(r) for r in short if not any(map(has_total_word, r))), default=self.width)
        fields = [
            Field(name, is_left_out=at >= fewest, position=left + at + 1)
            for at, name in enumerate(self.names or numbered(self.width))
        ]
        if self.names is None:
            return Shape(
                fields, settings | {"header": Setting(False)}, [_NO_HEADER] * (not is_told)
            )
        return Shape(fields, settings, [_ODD_HEADER] * (not is_told and has_data(self.names)))


def find_table(rows: list[list[str]], header: bool | None, fewest: int = 2) -> Table | None:
    """It starts at a row that most of those below agree with in width. `fewest` is the least width."""
    filled = [(at, row) for at, row in enumerate(rows) if trimmed(row)]
    sizes = [(len(trimmed(row)), len(row)) for _, row in filled]
    found = None
    for place, (at, row) in enumerate(filled[:HEADER_WITHIN]):
        names, below = trimmed(row), [row for _, row in filled[place + 1 :]]
        fitting = sum(used <= len(names) < 2 * cells for used, cells in sizes[place + 1 :])
        if header is False or (header is None and not place and _is_record(names, below)):
            width = _usual_width(sizes)
            agreeing = sum(used <= width <= cells for used, cells in sizes)
            if width >= fewest and 2 * agreeing >= len(sizes) and len(row) >= width:
                return Table(at, None, [row, *below], width)
        if sum(map(bool, names)) >= fewest and fitting and 2 * fitting >= len(below):
            table = Table(at, names, below, len(names))
            if _are_names(names):
                return found if found and _is_blank_in_places(names, found) else table
            found = found if found and found.width >= table.width else table
    return None if header is False else found


def trimmed(cells: list[str]) -> list[str]:
    bare = [cell.strip(BLANKS) for cell in cells]
    while bare and not bare[-1]:
        bare.pop()
    return bare


def numbered(width: int) -> list[str]:
    return [f"column_{number}" for number in range(1, width + 1)]


def has_data(cells: list[str]) -> bool:
    return any(map(_LIKE_DATA.fullmatch, cells))


def _are_names(cells: list[str]) -> bool:
    return not has_data(cells) and not any(map(LIKE_BLANK.fullmatch, cells))


def _are_alike(row: list[str], other: list[str]) -> bool:
    """Whether both have numbers, in the same places, and start with text of about one length."""
    kinds = all(has_data([a]) == has_data([b]) for a, b in zip(row, other, strict=False) if a and b)
    return kinds and has_data(row) and abs(len(row[0]) - len(other[0])) <= 1


def _usual_width(sizes: list[tuple[int, int]]) -> int:
    usual = Counter(cells for _, cells in sizes).most_common(1)[0][0]
    return max(used for used, cells in sizes if cells == usual)


def _is_blank_in_places(names: list[str], above: Table) -> bool:
    """Then it is a record of the table above, and lacks only its numbers."""
    return sum(map(bool, names)) < above.width


def _is_record(first: list[str], below: list[list[str]]) -> bool:
    """Whether the first row is like the others, and no row of names follows it."""
    rows = [trimmed(row) for row in below[:HEADER_WITHIN]]
    if not has_data(first):
        # A name is seldom a value of its own column too, except in a header that is repeated.
        echoes = [[a == b != "" for a, b in zip(first, row, strict=False)] for row in rows]
        own = [echo for echo, row in zip(echoes, rows, strict=True) if set(row) != set(first)]
        return sum(map(any, own)) >= 2 and not any(map(has_data, rows))
    data = {at: cell for at, cell in enumerate(first) if _LIKE_DATA.fullmatch(cell)}
    columns = {at: [row[at] for row in rows if row[at:] and row[at]] for at in data}
    if any(len(row) >= max(len(first), 2) and all(row) and _are_names(row) for row in rows[:20]):
        return False
    for at, cell in data.items():
        forms = set(map(_form, columns[at]))
        if forms and (
            _form(cell) not in forms and not {_form(cell)} | forms <= {"9", "9.9", "9,9"}
        ):
            return False
    years = [at for at, cell in data.items() if _YEAR.fullmatch(cell)]
    return len(years) < len(data) or all(_YEAR.fullmatch(c) for at in years for c in columns[at])


def _form(cell: str) -> str:
    """Any amount is `9` or has one mark, and a date keeps its own."""
    digits = re.sub(r"(?<=\d)[.,' ](?=\d{3}(?!\d))|^\W+|\W+$|\s*[CD]R$", "", cell)
    return re.sub(r"[A-Za-z]+", "a", re.sub(r"\d+", "9", digits))

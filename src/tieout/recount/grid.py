"""From lines of cells, of delimited text or of a sheet, to the declared cells of each record."""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

from tieout.declaration.feed import Feed
from tieout.recount.cells import Row, is_blank
from tieout.recount.names import NO_CELL, bare, header_test, places_in

HEADER_WITHIN = 50

Line = tuple[int, list[str], str]
"""Its number, its cells, and the text that a trailer is matched against."""


class Layout:
    """Where the declared columns are, by a header's names or, without any, by the declaration."""

    def __init__(self, names: Sequence[str] | None, feed: Feed) -> None:
        places: Sequence[int | None]
        if names is None:
            in_file = [
                column
                for column in feed.columns
                if column.position != NO_CELL and not column.derived
            ]
            by_name = {
                column.name: (column.position or n) - 1 for n, column in enumerate(in_file, 1)
            }
            places = [by_name.get(column.name) for column in feed.columns]
            self.width = max(by_name.values(), default=0) + 1
        else:
            places = places_in(names, feed)
            self.width = max(n for n, name in enumerate(names, 1) if not is_blank([name]))
        self.found = sum(place is not None for place in places)
        self.places = places
        required = (p or 0 for p, c in zip(places, feed.columns, strict=True) if not c.optional)
        self._least = max(required, default=0) + 1
        self._is_as_declared = places == list(range(self.width))
        # A column that the header lacks reads a blank that is added to each record.
        self._pick = itemgetter(*(-1 if place is None else place for place in places), -1)

    def declared(self, cells: list[str]) -> Sequence[str] | None:
        """None if there are too many cells, or too few."""
        if len(cells) != self.width:
            if len(cells) < self._least or not is_blank(cells[self.width :]):
                return None
            cells = cells[: self.width] + [""] * (self.width - len(cells))
        if self._is_as_declared:
            return cells
        picked: Sequence[str] = self._pick([*cells, ""])
        return picked[:-1]


def grid_rows(lines: Iterable[Line], feed: Feed) -> Iterator[Row]:
    """Lines above the first header are no records."""
    is_header, names = header_test(feed), None
    layout = None if feed.header else Layout(None, feed)
    for number, cells, text in lines:
        if is_header(cells):
            new, words = Layout(cells, feed), [bare(cell) for cell in cells if bare(cell)]
            # One declared name may be a value, unless the line repeats the header.
            if new.found > 1 or names in (None, words):
                layout, names = new, words
                continue
        if layout and not is_blank(cells):
            yield number, layout.declared(cells), cells, layout.places, text

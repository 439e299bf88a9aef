"""Find the sheet of a workbook that holds the records, and its columns."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from tieout.draft.result import Setting
from tieout.draft.shapes.rows import Table, find_table
from tieout.draft.shapes.shape import Options, Shape, no_records
from tieout.labelling.hints import LIKE_AN_ERROR, LIKE_BLANK
from tieout.reading.formats.workbook import sheets_of, text_of
from tieout.reading.labels import has_total_word
from tieout.reading.source import Source
from tieout.text import normalise

_ROWS_SEEN = 2000


@dataclass(frozen=True)
class _Found:
    name: str
    table: Table
    rows: list[list[Any]]
    left: int
    size: int

    def could_be(self, other: "_Found") -> bool:
        """Whether it would do for the other's columns."""
        ours, theirs = ({normalise(n) for n in found.table.names or ()} for found in (self, other))
        return ours >= theirs if theirs else self.table.width == other.table.width


def workbook_shape(source: Source, options: Options) -> Shape:
    found, names = [], []
    for sheet in sheets_of(source, options.sheet):
        rows = list(islice(sheet.rows(), _ROWS_SEEN))
        texts = [list(map(text_of, row)) for row in rows]
        names.append(sheet.name)
        if table := find_table(texts, options.header) or find_table(texts, options.header, 1):
            size = table.width * (sheet.lines - table.start)
            found.append(_Found(sheet.name, table, rows, sheet.width - len(rows[0]), size))
    if not found:
        raise no_records()
    best = max(found, key=lambda one: (one.table.width > 1, bool(one.table.names), one.size))
    rivals = [one.name for one in found if one is not best and one.could_be(best)]
    settings = {}
    if rivals:
        settings["sheet"] = Setting.ask("Which sheet holds the records?", [best.name, *rivals])
    elif options.sheet or names[1:]:
        others = ", ".join(name for name in names if name != best.name)
        comment = f"To draft another, use --sheet: {others}" if others else None
        settings["sheet"] = Setting(best.name, comment)
    shape = best.table.shape(settings, options.header is not None, best.left)
    records = best.rows[best.table.start + bool(best.table.names) :]
    fields = [
        replace(field, stored="number") if _are_numbers([row[at] for row in records]) else field
        for at, field in enumerate(shape.fields)
    ]
    return replace(shape, fields=fields)


def _are_numbers(values: list[Any]) -> bool:
    others = {text_of(value) for value in values if type(value) not in (int, float)}
    return any(type(value) in (int, float) for value in values) and all(
        not text or LIKE_BLANK.fullmatch(text) or LIKE_AN_ERROR.fullmatch(text) or has_total_word(text)
        for text in others
    )  # fmt: skip

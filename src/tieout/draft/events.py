"""Recognise change capture: a column that says which records are deletes and before-images."""

from dataclasses import dataclass, field

from tieout.draft.cells import in_sql
from tieout.draft.names import has_word
from tieout.draft.result import Setting
from tieout.draft.sample import SampleColumn
from tieout.sql import literal

_NAMES = "op operation change action kind rowkind"
_VOCABULARIES = (
    ("update_preimage", "update_postimage", "delete", "insert"),
    ("update_before", "update_after", "delete", "insert"),
    ("-U", "+U", "-D", "+I"),
    ("3", "4", "1", "2"),
)
"""The words for a before-image, an update, a delete and an insert: Delta Lake, Flink's two and SQL Server."""


@dataclass(frozen=True)
class Events:
    settings: dict[str, Setting] = field(default_factory=dict)
    column: str | None = None
    ignored: set[int] = field(default_factory=set)
    """The places of the before-images in the sample."""


def find_events(sample: list[SampleColumn]) -> Events:
    for column in (column for column in sample if has_word(column.name, _NAMES)):
        seen = set(filter(None, column.cells))
        is_upper = all(map(str.isupper, seen))
        for words in _VOCABULARIES:
            before, after, delete, insert = (word.upper() if is_upper else word for word in words)
            is_paired = column.cells.count(before) == column.cells.count(after) > 0
            if is_paired and seen <= {before, after, delete, insert}:
                settings = {
                    "deleted_when": Setting(_is(column, delete)),
                    "ignore": Setting({"BEFORE_IMAGE": _is(column, before)}),
                }
                ignored = {at for at, cell in enumerate(column.cells) if cell == before}
                return Events(settings, column.name, ignored)
    return Events()


def _is(column: SampleColumn, word: str) -> str:
    return f"{in_sql(column.name)} = {word if word.isdigit() else literal(word)}"

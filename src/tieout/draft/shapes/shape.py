"""What one file shows of its columns, and the settings that lead to them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from tieout.draft.result import Setting
from tieout.reading.problems import Unreadable
from tieout.reading.text import Block


@dataclass(frozen=True)
class Options:
    """What the user has said."""

    encoding: str = "utf-8"
    header: bool | None = None
    sheet: str | None = None
    records_at: str | None = None


@dataclass(frozen=True)
class Field:
    header: str
    """Its name in the file, or its path."""
    stored: str | None = None
    """Where the format says so: `number`, `double`, or the exact decimal type."""
    is_left_out: bool = False
    """By some records."""
    position: int | None = None
    span: tuple[int, int] | None = None
    paths: tuple[str, ...] = ()
    """Where it is found, if not under `header`."""


@dataclass(frozen=True)
class Shape:
    fields: list[Field]
    settings: dict[str, Setting] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_keyed: bool = False
    """Whether cells are found by name alone, as in JSON and Parquet."""

    @property
    def has_header(self) -> bool:
        return "header" not in self.settings


def no_records() -> Unreadable:
    return Unreadable("There are no records to learn from. Draft from a file that has some.")


def first_lines(blocks: Iterable[Block], most: int) -> list[bytes]:
    """In UTF-8, with their line ends."""
    return list(islice((line for b in blocks for line in b.data.splitlines(keepends=True)), most))

"""What the report has read of a feed in the warehouse. It is kept for the runs that build nothing."""

from contextlib import suppress
from dataclasses import dataclass, field, fields
from decimal import Decimal
from pathlib import Path
from typing import Any

from tieout.caches import read_cache, write_cache
from tieout.report.limits import MOST
from tieout.sql import Row


@dataclass
class Contents:
    """Mostly rows of the files in sql/ with these names, in values that JSON holds."""

    read_at: str = ""
    loads: list[Row] = field(default_factory=list)
    outcomes: list[Row] = field(default_factory=list)
    held: list[Row] = field(default_factory=list)
    periods: list[Row] = field(default_factory=list)
    is_traced: bool = False
    """Whether `overtaken` was asked for."""
    overtaken: list[Row] = field(default_factory=list)
    bridges: dict[str, Row] = field(default_factory=dict)
    """By period."""
    breaks: list[Row] = field(default_factory=list)
    reasons: list[Row] = field(default_factory=list)
    rejects: list[Row] = field(default_factory=list)
    rejects_sheet: Row = field(default_factory=dict)
    lines: list[Row] = field(default_factory=list)
    superseded: list[Row] = field(default_factory=list)
    is_small: bool = True
    """Whether examples of versions and lookups were asked for."""
    versions: list[Row] = field(default_factory=list)
    lookups: dict[str, list[Row]] = field(default_factory=dict)
    groups: dict[str, list[Row]] = field(default_factory=dict)
    """These two by history feed."""


@dataclass(frozen=True)
class Kept:
    path: Path
    stamp: list[object]
    """Whatever changes with each build and each close."""

    def read(self) -> Contents | None:
        with suppress(OSError):
            kept = read_cache(self.path, {})
            if kept.get("stamp") == self._whole_stamp:
                return Contents(**kept["contents"])
        return None

    def write(self, contents: Contents, like: list[Path]) -> None:
        with suppress(OSError):  # Whoever may only read the project still gets a page.
            kept = {"stamp": self._whole_stamp, "contents": vars(contents)}
            write_cache(self.path, kept, like)

    @property
    def _whole_stamp(self) -> list[object]:
        return [*self.stamp, *(one.name for one in fields(Contents))]


def plain(value: Any) -> Any:
    """As JSON would give it back, with long texts cut."""
    if isinstance(value, dict):
        return {name: plain(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part) for part in value]
    if value is None or isinstance(value, int):
        return value
    text = f"{value:f}" if isinstance(value, Decimal) else str(value)
    return text if len(text) <= MOST.text_length else f"{text[: MOST.text_length]}…"


def label(row: Row, prefix: str = "_label_") -> str:
    """The numbered columns of a row that say what it is."""
    return ", ".join(str(v) for name, v in row.items() if name.startswith(prefix) and v is not None)

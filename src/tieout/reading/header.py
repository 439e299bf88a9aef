"""Match the names in a file to the declared columns."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from tieout.declaration.feed import Column
from tieout.reading.problems import MissingColumn

_LONGEST_NAME = 1000
_NAMES_SHOWN = 30


@lru_cache(maxsize=4096)
def normalise(name: str) -> str:
    """A name without its case, spaces and punctuation. One like `#` stays as it is."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    kept = "".join(char for char in folded if unicodedata.category(char)[0] in "LMN")
    return kept or folded.strip()


@dataclass(frozen=True)
class Header:
    """A list of names, and where each declared column stands in it."""

    names: tuple[str, ...]
    positions: dict[str, int]
    missing: list[str]
    repeated: list[str]
    extra: list[str]

    @classmethod
    def of(cls, names: Sequence[str], columns: Sequence[Column]) -> "Header":
        declared = {
            normalise(spelling): column.name
            for column in columns
            for spelling in (column.name, *column.aliases)
        }
        trimmed = tuple(name.strip()[:_LONGEST_NAME] for name in names)
        positions: dict[str, int] = {}
        repeated, extra = [], []
        for position, name in enumerate(trimmed):
            found = declared.get(normalise(name))
            if found is None:
                extra.append(name or f"(unnamed column {position + 1})")
            elif positions.setdefault(found, position) != position:
                repeated.append(found)
        missing = [c.name for c in columns if not c.optional and c.name not in positions]
        return cls(trimmed, positions, missing, repeated, extra)

    def require_all(self, place: str) -> None:
        if self.missing:
            raise MissingColumn(
                f"Missing {', '.join(self.missing)}: {place} holds {self._shown()}. "
                "If the sender uses another name, add it to the column's `aliases`; "
                "if the column may be left out, set `optional: true`."
            )

    def require_once(self, place: str) -> None:
        if self.repeated:
            raise MissingColumn(
                f"{', '.join(dict.fromkeys(self.repeated))} is there twice: {place} holds "
                f"{self._shown()}. Names match whatever their case and punctuation. "
                "Ask the sender to rename one, or correct the column's `aliases`."
            )

    def _shown(self) -> str:
        shown = ", ".join(repr(name[:60]) for name in self.names[:_NAMES_SHOWN])
        more = len(self.names) - _NAMES_SHOWN
        return f"{shown} and {more} more" if more > 0 else shown or "no names"

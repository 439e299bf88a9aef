"""Match the names in a file to the declared columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tieout.declaration.feed import Column
from tieout.reading.problems import MissingColumn
from tieout.text import counted, normalise

_LONGEST_NAME = 1000
_NAMES_SHOWN = 30
_LIKE_A_VALUE = re.compile(r'^\W*\d|\d{5}|[@"{<]')


@dataclass(frozen=True)
class Header:
    """A list of names, and where each declared column stands in it.

    It may be a record of a file that has no header. So messages take their names from `shown`.
    """

    names: tuple[str, ...]
    positions: dict[str, int]
    missing: list[str]
    repeated: list[str]
    extra: list[str]
    shown: list[str | None]
    """Each name, or None if it is blank or might be a record's value."""

    @classmethod
    def of(cls, names: Sequence[str], columns: Sequence[Column]) -> "Header":
        declared = {
            normalise(spelling): column.name
            for column in columns
            for spelling in (column.name, *column.aliases)
        }
        trimmed = tuple(name.strip()[:_LONGEST_NAME] for name in names)
        positions: dict[str, int] = {}
        repeated, others = [], {}
        for position, name in enumerate(trimmed):
            found = declared.get(normalise(name))
            if found is None:
                others[position] = name
            elif positions.setdefault(found, position) != position:
                repeated.append(found)
        missing = [c.name for c in columns if not c.optional and c.name not in positions]
        is_evident = len(positions) >= max(len(missing), 1) and not any(
            map(_LIKE_A_VALUE.search, others.values())
        )
        # A stray quote makes one name of the lines below it.
        shown = [
            name.splitlines()[0] if name and (is_evident or normalise(name) in declared) else None
            for name in trimmed
        ]
        extra = [
            shown[position] or f"({'' if name else 'unnamed '}column {position + 1})"
            for position, name in others.items()
        ]
        return cls(trimmed, positions, missing, repeated, extra, shown)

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
        listed = [repr(name[:60]) for name in self.shown if name][:_NAMES_SHOWN]
        if hidden := sum(map(bool, self.names)) - sum(map(bool, self.shown)):
            rest = f"{counted(hidden, 'name')} that may be a record's values (see the file)"
        else:
            more = sum(map(bool, self.shown)) - len(listed)
            rest = f"{more} more" if more else ""
        return " and ".join(filter(None, [", ".join(listed), rest])) or "no names"

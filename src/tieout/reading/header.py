"""Match the names in a file to the declared columns."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tieout.declaration.feed import Column, Feed
from tieout.reading.problems import MissingColumn
from tieout.text import counted, normalise, symbols_in

HEADER_WITHIN = 50
BLANKS = "".join(char for char in map(chr, range(0x3001)) if char.isspace()) + "\ufeff\0"

_LONGEST_NAME = 1000
_NAMES_SHOWN = 30
_LIKE_A_VALUE = re.compile(r'^\W*\d|\d{5}|[@"{<]')


class Claim(NamedTuple):
    """A column's claim to the name at a position. The least is the best."""

    distance: int
    spelling: str
    position: int


def distance(name: str, spelling: str, is_total: bool = False) -> int | None:
    """0 if only case differs, 1 for punctuation, 2 for a currency sign or `#`, 3 for `%`."""
    if normalise(name) != normalise(spelling):
        return None
    if len({unicodedata.normalize("NFC", text.casefold()) for text in (name, spelling)}) == 1:
        return 0
    ours, theirs = symbols_in(spelling), symbols_in(name)
    if ("%" in ours) == ("%" in theirs):
        return 1 if ours == theirs else 2
    return None if is_total and "%" in theirs else 3


def claims_to(names: Sequence[str], feed: Feed, has_order: bool = True) -> dict[str, list[Claim]]:
    """By column. A name goes to the column that is nearest to it, and to none if several are.

    Unless the list `has_order`, as a header does, a column's `position` says nothing.
    """
    spellings: dict[str, list[tuple[Column, str]]] = {}
    for column in feed.columns:
        for spelling in column.spellings:
            spellings.setdefault(normalise(spelling), []).append((column, spelling))
    found: dict[str, list[Claim]] = {}
    for position, name in enumerate(names):
        rivals = sorted(
            (not (has_order and column.position), far, column.name, spelling)
            for column, spelling in spellings.get(normalise(name), ())
            if (not has_order or column.position in (None, position + 1))
            and (far := distance(name, spelling, column in feed.amounts_sent)) is not None
        )
        if len({rival[2] for rival in rivals if rival[:2] == rivals[0][:2]}) == 1:
            _, far, owner, spelling = rivals[0]
            found.setdefault(owner, []).append(Claim(far, spelling, position))
    return {owner: sorted(claims) for owner, claims in found.items()}


@dataclass(frozen=True)
class Header:
    """A list of names, and where each declared column stands in it.

    It may be a record of a file that has no header. So messages take their names from `shown`.
    """

    names: tuple[str, ...]
    positions: dict[str, int]
    missing: list[str]
    repeated: list[str]
    taken: frozenset[int]
    """The positions that are no extra column."""
    fewest: int
    """How many cells a record needs."""

    @classmethod
    def of(cls, names: Sequence[str], feed: Feed) -> "Header":
        trimmed = [name.strip(BLANKS)[:_LONGEST_NAME] for name in names]
        while trimmed and not trimmed[-1]:
            trimmed.pop()
        claims = claims_to(trimmed, feed)
        repeated = [
            owner for owner, (best, *rest) in claims.items()
            if rest and rest[0].distance == best.distance
        ]  # fmt: skip
        positions = {owner: best.position for owner, (best, *_) in claims.items()}
        return cls._placed(trimmed, positions, repeated, feed)

    @classmethod
    def declared(cls, columns: Sequence[Column], feed: Feed) -> "Header":
        """For a file without one, whose cells are these columns."""
        columns = [column for column in columns if not column.derived]
        positions = {c.name: (c.position or place) - 1 for place, c in enumerate(columns, 1)}
        names = [""] * (max(positions.values(), default=-1) + 1)
        for name, position in positions.items():
            names[position] = name
        header = cls._placed(names, positions, [], feed)
        return cls(header.names, positions, [], [], frozenset(range(len(names))), header.fewest)

    @classmethod
    def _placed(
        cls, names: list[str], positions: dict[str, int], repeated: list[str], feed: Feed
    ) -> "Header":
        required = [column.name for column in feed.columns if not column.optional]
        missing = [name for name in required if name not in positions]
        fewest = max((positions.get(name, 0) for name in required), default=0) + 1
        return cls(
            tuple(names), positions, missing, repeated, frozenset(positions.values()), fewest
        )

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def closeness(self) -> tuple[int, int]:
        return -len(self.missing), len(self.positions)

    def lays_out_as(self, other: "Header") -> bool:
        return (self.positions, self.width) == (other.positions, other.width)

    @cached_property
    def shown(self) -> list[str | None]:
        """Each name, or None if it is blank or might be a record's value."""
        others = (name for position, name in enumerate(self.names) if position not in self.taken)
        is_evident = len(self.taken) >= max(len(self.missing), 1) and not any(
            map(_LIKE_A_VALUE.search, others)
        )
        known = {normalise(self.names[position]) for position in self.taken}
        # A stray quote makes one name of the lines below it.
        return [
            name.splitlines()[0] if name and (is_evident or normalise(name) in known) else None
            for name in self.names
        ]

    @property
    def extra(self) -> list[str]:
        return [
            self.shown[position] or f"({'' if name else 'unnamed '}column {position + 1})"
            for position, name in enumerate(self.names)
            if position not in self.taken
        ]

    def lacking(self, place: str, advice: str = "") -> MissingColumn:
        return MissingColumn(
            f"Missing {', '.join(self.missing)}: {place} holds {self._listed()}. "
            "If the sender uses another name, add it to the column's `aliases`; "
            f"if the column may be left out, set `optional: true`.{advice}"
        )

    def require_once(self, place: str) -> None:
        if self.repeated:
            raise MissingColumn(
                f"{', '.join(self.repeated)} is there twice: {place} holds {self._listed()}. "
                "Names match whatever their case and punctuation. Set the column's `position`, "
                "or add the exact name to its `aliases`."
            )

    def _listed(self) -> str:
        listed = [repr(name[:60]) for name in self.shown if name][:_NAMES_SHOWN]
        if hidden := sum(map(bool, self.names)) - sum(map(bool, self.shown)):
            rest = f"{counted(hidden, 'name')} that may be a record's values (see the file)"
        else:
            more = sum(map(bool, self.shown)) - len(listed)
            rest = f"{more} more" if more else ""
        return " and ".join(filter(None, [", ".join(listed), rest])) or "no names"


def no_header(nearest: tuple[Header, str] | None, feed: Feed, advice: str = "") -> MissingColumn:
    """`nearest` is the line that came closest, and the words for where it is."""
    if nearest:
        header, place = nearest
        if not header.positions:
            advice += " If the file has no header, set `header: false`."
        place = f"of the first {HEADER_WITHIN} lines the nearest to a header, {place},"
        return header.lacking(place, advice=advice)
    required = ", ".join(column.name for column in feed.columns if not column.optional)
    return MissingColumn(
        f"Missing {required}: there is no header, only blank lines, within the first "
        f"{HEADER_WITHIN}. Ask for the file again."
    )

"""A named run of business dates."""

import calendar
import re
import shlex
from dataclasses import dataclass
from datetime import date

from tieout.errors import TieoutError

LONGEST_NAME = 100
_OF_THE_CALENDAR = re.compile(r"((?!0000)[0-9]{4})-(?:(0[1-9]|1[0-2])|Q([1-4]))")


@dataclass(frozen=True)
class Period:
    name: str
    first: date
    last: date

    def __post_init__(self) -> None:
        name = self.name
        is_plain = name.isprintable() and name == name.strip() and not name.startswith("-")
        if not (is_plain and 0 < len(name) <= LONGEST_NAME):
            raise TieoutError(
                f"{name!r} cannot name a period. Use up to {LONGEST_NAME} printable characters, "
                "with no space at either end and no dash first."
            )
        if self.last < self.first:
            raise TieoutError(f"{name} would end on {self.last}, before it starts on {self.first}.")

    @classmethod
    def of_calendar(cls, name: str) -> "Period":
        if not (found := _OF_THE_CALENDAR.fullmatch(name)):
            raise TieoutError(
                f"{name!r} is not a period. Name a month or a quarter, such as 2026-03 or 2026-Q1, "
                "or one that `tieout close` has signed with --from and --to."
            )
        year, last = int(found[1]), int(found[2] or 3 * int(found[3]))
        first, days = last if found[2] else last - 2, calendar.monthrange(year, last)[1]
        return cls(name, date(year, first, 1), date(year, last, days))

    @property
    def word(self) -> str:
        """Its name in a command."""
        return shlex.quote(self.name)

    def holds(self, day: str) -> str:
        """SQL for whether a date lies in the period."""
        return f"({day} between date '{self.first}' and date '{self.last}')"

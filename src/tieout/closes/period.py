"""A calendar month of business dates."""

import re
from dataclasses import dataclass

from tieout.errors import TieoutError


@dataclass(frozen=True)
class Period:
    name: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"(?!0000)[0-9]{4}-(0[1-9]|1[0-2])", self.name):
            raise TieoutError(f"{self.name!r} is not a period. Name a month, such as 2026-03.")

    def holds(self, day: str) -> str:
        """SQL for whether a date lies in the period."""
        first = f"date '{self.name}-01'"
        return f"({day} between {first} and last_day({first}))"

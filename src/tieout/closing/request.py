"""What a person asks to sign."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from tieout.closes.period import Period
from tieout.closes.record import Close, period_named
from tieout.closing.book import Book
from tieout.declaration.faults import suggest
from tieout.errors import TieoutError


@dataclass(frozen=True)
class Request:
    """As it was typed."""

    period: str
    by: str
    first: str | None = None
    last: str | None = None
    groups: list[str] = field(default_factory=list)
    expect: list[str] = field(default_factory=list)
    accept_breaks: str | None = None

    def span(self, closes: list[Close]) -> Period:
        if self.first is None and self.last is None:
            return period_named(self.period, closes)
        if self.first is None or self.last is None:
            raise TieoutError("Give both --from and --to, or neither.")
        return Period(self.period, _day("--from", self.first), _day("--to", self.last))

    def own_groups(self, book: Book, before: Close | None) -> list[str]:
        """The fact's columns to sign by. Those of its lookups are signed by anyway."""
        feed = book.feed
        stamps = (*feed.updated_at, feed.sequence)
        columns = [column.name for column in feed.columns if column.name not in stamps]
        for name in (name for name in self.groups if name not in columns + book.groups):
            advice = suggest(name, columns, "Columns")
            reason = (
                "a close does not hold it still" if name in stamps else "there is no such column"
            )
            raise TieoutError(f"--group {name!r}: {reason}. {advice}")
        wanted = self.groups or (before.grouped_by if before else [])
        return [name for name in dict.fromkeys(wanted) if name in columns]


def _day(option: str, text: str) -> date:
    with suppress(ValueError):
        if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
            return date.fromisoformat(text)
    raise TieoutError(f"{option} {text!r} is not a date. Write one such as 2026-03-28.")

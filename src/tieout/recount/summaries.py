"""Leave out the lines that are no records: a declared trailer, summary lines and footers."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from tieout.currencies import CURRENCIES
from tieout.declaration.feed import Column, Feed
from tieout.recount.cells import Row, cleaned, is_blank, null_texts
from tieout.recount.numbers import number_reader

_WORDS = (
    "(?:sub|grand|sous)?tota(?:l|ls|le|les|li|lt|ux|al)|sum|summa|(?:zwischen|gesamt|end)?summe"
    "|gesamt(?:betrag|ergebnis)?|razem|итого|всего"
)
_WORD = rf"(?<![^\W_])(?:{_WORDS})(?![^\W_])|合計|小計|総計"
_MAY_HOLD_WORD = re.compile("tota|sum|gesamt|razem|итого|всего|計").search
_HOLDS_WORD = re.compile(_WORD).search
_IS_PLAIN = re.compile(rf"\W*((grand|sub|net|sous)\W+)?({_WORD})(\W+(grand|sub|net))?\W*").fullmatch


def without_trailer(rows: Iterable[Row], feed: Feed) -> Iterator[Row]:
    last = None
    for row in rows:
        if last:
            yield last
        last = row
    if last:
        text = last[4].rstrip("\r\n")
        if not (text and any(re.search(feed.trailer or "", t) for t in (text, text.strip()))):
            yield last


class _Candidate(NamedTuple):
    """A line with the form of a summary."""

    is_plain: bool
    filled: frozenset[int]


class Summaries:
    """`rows` reads the file from its start. It is read twice only if it may have a summary line."""

    def __init__(self, rows: Callable[[], Iterator[Row]], feed: Feed) -> None:
        self._rows, self._feed = rows, feed
        self._nulls = [null_texts(column, feed) for column in feed.columns]
        self._totals = {at for at, c in enumerate(feed.columns) if c.name in feed.totals}
        self._keys = {at for at, c in enumerate(feed.columns) if c.name in feed.key} - self._totals
        self._texts = self._keys | {at for at, c in enumerate(feed.columns) if not c.is_numeric}
        self._currencies = CURRENCIES | {feed.currency_symbol}
        self._number = number_reader(Column("", "double"), feed)

    def records(self) -> Iterator[Row]:
        is_below = False
        for row, candidate in self._marked():
            if candidate and self._is_summary(candidate):
                is_below = row[0] == self._last_summary
            elif not (is_below and _is_footer(row)):
                yield row

    def _marked(self) -> Iterator[tuple[Row, _Candidate | None]]:
        rows = self._rows()
        if row := next(rows, None):
            for following in rows:
                may_be = row[1] and _MAY_HOLD_WORD(" ".join(row[2] or row[1]).lower())
                yield row, self._candidate(row, is_last=False) if may_be else None
                row = following
            yield row, self._candidate(row, is_last=True)

    def _filled(self, row: Row) -> dict[int, str]:
        """By a column's place in the declaration, or below zero for an undeclared one's text."""
        _, declared, cells, undeclared, _ = row
        if not declared:
            return {}
        texts = enumerate(map(cleaned, declared))
        others = {~at: cleaned(cells[at]) for at in undeclared if at < len(cells)}
        return {at: text for at, text in texts if text not in self._nulls[at]} | {
            at: text for at, text in others.items() if text and not self._number(text)
        }

    def _candidate(self, row: Row, is_last: bool) -> _Candidate | None:
        filled = self._filled(row)
        if self._totals.isdisjoint(filled):
            return None
        others = {at: text for at, text in filled.items() if at not in self._totals}
        label = next((at for at, text in others.items() if _HOLDS_WORD(text.lower())), None)
        for at, text in others.items():
            is_text = (at < 0 or at in self._texts) and any(map(str.isalnum, text))
            if is_text and at != label and text not in self._currencies:
                return None
        if label is not None:
            return _Candidate(bool(_IS_PLAIN(others[label].lower())), frozenset(filled))
        if is_last and self._keys and self._keys.isdisjoint(filled):
            return _Candidate(False, frozenset(filled))
        return None

    def _is_summary(self, candidate: _Candidate) -> bool:
        return candidate.is_plain or not candidate.filled >= self._survey[0]

    @cached_property
    def _survey(self) -> tuple[set[int], dict[_Candidate, int]]:
        """The columns that the records fill, and the last line of each form of candidate."""
        filled: set[int] = set()
        lines: dict[_Candidate, int] = {}
        for row, candidate in self._marked():
            if candidate:
                lines[candidate] = row[0]
            elif len(filled) < len(self._nulls) + len(row[3]):
                filled.update(self._filled(row))
        return filled, lines

    @cached_property
    def _last_summary(self) -> int:
        return max(line for form, line in self._survey[1].items() if self._is_summary(form))


def _is_footer(row: Row) -> bool:
    cells = row[2]
    return bool(cells) and len(cells[0].split()) > 1 and is_blank(cells[1:])

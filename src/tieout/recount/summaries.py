"""Leave out the lines that are no records: a declared trailer, summary lines and footers."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from tieout.currencies import CURRENCIES
from tieout.declaration.feed import Feed
from tieout.recount.cells import Row, cleaned, is_blank, null_texts

_WORDS = (
    "(?:sub|grand|sous)?tota(?:l|ls|le|les|li|lt|ux|al)|sum|summa|(?:zwischen|gesamt|end)?summe"
    "|gesamt(?:betrag|ergebnis)?|razem|итого|всего"
)
_WORD = rf"(?<![^\W_])(?:{_WORDS})(?![^\W_])|合計|小計|総計"
_MAY_HOLD_WORD = re.compile("tota|sum|gesamt|razem|итого|всего|計").search
"""It only saves time."""
_HOLDS_WORD = re.compile(_WORD).search
_QUALIFIER = "(?:grand|general|général|sub|sous|net)"
_IS_PLAIN = re.compile(rf"\W*({_QUALIFIER}\W+)?({_WORD})(\W+{_QUALIFIER})?\W*").fullmatch
_IS_DATE = re.compile(r"\d[-/:]\d").search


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
    """Whether it is one whatever it fills."""
    filled: frozenset[int]

    def is_summary(self, by_records: set[int]) -> bool:
        return self.is_plain or not self.filled >= by_records


class Summaries:
    """`rows` reads the file from its start. It is read again only if it may have a summary line."""

    def __init__(
        self, rows: Callable[[], Iterator[Row]], feed: Feed, supplied: Container[int]
    ) -> None:
        """`supplied` has the columns that a folder gives."""
        self._rows = rows
        self._nulls = [null_texts(column, feed) for column in feed.columns]
        self._totals = {at for at, c in enumerate(feed.columns) if c in feed.amounts_sent}
        sent = [(at, c) for at, c in enumerate(feed.columns) if not c.derived]
        keys = {at for at, c in sent if c.name in feed.key} - self._totals
        self._texts = keys | {at for at, c in sent if not c.is_numeric}
        self._texts -= {at for at, c in sent if c.name == feed.currency_column}
        needed = set(feed.key) - set(feed.totals)
        for column in reversed(feed.columns):
            needed.update(used.name for used in feed.inputs_of(column) if column.name in needed)
        self._keys = {at for at, c in sent if c.name in needed and at not in supplied}
        """The cells from which the key comes."""
        self._currencies = CURRENCIES | {feed.currency_symbol}

    def records(self) -> Iterator[Row]:
        is_below = False
        for row, candidate in self._marked():
            if candidate and candidate.is_summary(self._survey[0]):
                is_below = row[0] == self._survey[1]
            elif not (is_below and _is_footer(row)):
                yield row

    def _marked(self) -> Iterator[tuple[Row, _Candidate | None]]:
        for row, following in pairwise(chain(self._rows(), [None])):
            assert row
            text = " ".join(row[2] or row[1] or ()).lower()
            is_labelled = _MAY_HOLD_WORD(text) and _HOLDS_WORD(text)
            may_be = is_labelled or following is None or _is_footer(following)
            yield row, self._candidate(row, following is None) if may_be else None

    def _filled(self, row: Row) -> dict[int, str]:
        """By a column's place in the declaration, or below zero if it is undeclared."""
        _, declared, cells, places, _ = row
        if not declared and len(cells) > max(filter(None, places), default=0) + 1:
            return {}  # A summary may have too few cells, but not too many.
        if not cells:
            cells, places = declared or (), range(len(self._nulls))
        owners = {place: at for at, place in enumerate(places)}
        texts = ((owners.get(place, ~place), cleaned(cell)) for place, cell in enumerate(cells))
        return {at: text for at, text in texts if text and (at < 0 or text not in self._nulls[at])}

    def _is_text(self, at: int, text: str) -> bool:
        if text in self._currencies or not any(map(str.isalnum, text)):
            return False
        return at in self._texts if at >= 0 else any(map(str.isalpha, text)) or bool(_IS_DATE(text))

    def _candidate(self, row: Row, is_last: bool) -> _Candidate | None:
        filled = self._filled(row)
        labels = [at for at, text in filled.items() if _HOLDS_WORD(text.lower())]
        has_total = not self._totals.isdisjoint(filled.keys() - labels)
        if (
            not has_total
            or len(labels) > 1
            or any(self._is_text(at, filled[at]) for at in filled.keys() - labels)
        ):
            return None
        if labels:
            return _Candidate(bool(_IS_PLAIN(filled[labels[0]].lower())), frozenset(filled))
        if not row[1] or not self._keys.isdisjoint(filled) or _is_footer(row):
            return None
        if (is_last or row[0] == self._last_line) and (self._keys or self._leaves_a_gap(row)):
            return _Candidate(True, frozenset())
        return None

    def _leaves_a_gap(self, last: Row) -> bool:
        """Whether it leaves blank a column that all the records above it fill."""
        own, gaps = self._filled(last), None
        for row in takewhile(lambda row: row[0] < last[0], self._rows()):
            if row[1] and not _is_footer(row) and not self._candidate(row, False):
                filled = self._filled(row).keys() - own
                if not (gaps := filled if gaps is None else gaps & filled):
                    break
        return bool(gaps)

    @cached_property
    def _last_line(self) -> int:
        """But for what may be footers."""
        return max(row[0] for row in self._rows() if not _is_footer(row))

    @cached_property
    def _survey(self) -> tuple[set[int], int]:
        """The columns that any record fills, and the last summary line."""
        filled: set[int] = set()
        lines: dict[_Candidate, int] = {}
        for row, candidate in self._marked():
            if candidate:
                lines[candidate] = row[0]
            elif row[1]:
                filled.update(self._filled(row))
        return filled, max((n for form, n in lines.items() if form.is_summary(filled)), default=0)


def _is_footer(row: Row) -> bool:
    cells = row[2]
    return bool(cells) and " " in cells[0] and len(cells[0].split()) > 1 and is_blank(cells[1:])

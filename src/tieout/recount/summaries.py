"""Leave out the lines that are no records: a declared trailer, summary lines and footers."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from tieout.declaration.feed import Feed
from tieout.recount.cells import Row, cleaned, is_blank, null_texts

_WORDS = (
    "totals?|sums?|summen?|gesamt|gesamtsumme|zwischensumme|insgesamt|totale|totales|totaux|totali|totaal"
    "|totalt|summa|suma|soma|somme|razem|celkem|toplam|yhteensä|összesen|итого|итог|всего"
)
_UNSPACED_WORDS = "合計|合计|小計|小计|総計|总计|總計|합계|소계|총계"
_WORD = rf"(?<![^\W_])(?:grand|sub|net)?(?:{_WORDS})(?![^\W_])|{_UNSPACED_WORDS}"
_MAY_HOLD_WORD = re.compile(f"{_WORDS}|{_UNSPACED_WORDS}").search
_HOLDS_WORD = re.compile(_WORD).search
_IS_PLAIN = re.compile(rf"\W*((grand|sub|net)\W*)?({_WORD})\W*").fullmatch
_IS_CURRENCY = re.compile("[A-Z]{3}").fullmatch


def without_trailer(rows: Iterable[Row], feed: Feed) -> Iterator[Row]:
    last = None
    for row in rows:
        if last:
            yield last
        last = row
    if last:
        text = last[3].rstrip("\r\n")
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
                may_be = row[1] and _MAY_HOLD_WORD(" ".join(row[1]).lower())
                yield row, self._candidate(row, is_last=False) if may_be else None
                row = following
            yield row, self._candidate(row, is_last=True)

    def _filled(self, row: Row) -> dict[int, str]:
        texts = enumerate(map(cleaned, row[1] or ()))
        return {at: text for at, text in texts if text not in self._nulls[at]}

    def _candidate(self, row: Row, is_last: bool) -> _Candidate | None:
        filled = self._filled(row)
        others = {at: text for at, text in filled.items() if at not in self._totals}
        label = next((at for at, text in others.items() if _HOLDS_WORD(text.lower())), None)
        texts = [text for at, text in others.items() if at != label and at in self._texts]
        if len(others) == len(filled) or len(texts) > 1 or not all(map(_IS_CURRENCY, texts)):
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
            elif len(filled) < len(self._nulls):
                filled.update(self._filled(row))
        return filled, lines

    @cached_property
    def _last_summary(self) -> int:
        return max(line for form, line in self._survey[1].items() if self._is_summary(form))


def _is_footer(row: Row) -> bool:
    cells = row[2]
    return bool(cells) and len(cells[0].split()) > 1 and is_blank(cells[1:])

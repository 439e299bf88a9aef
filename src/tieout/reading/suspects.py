"""Find the rows that may be summary lines or footers, and say what each holds."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from tieout.currencies import CURRENCIES
from tieout.declaration.feed import Column, Feed
from tieout.reading.amounts import read_units
from tieout.reading.cleaning import has_letters
from tieout.reading.labels import TOTAL_WORD, has_total_word
from tieout.reading.records import Batch, one_array

_SAMPLED = 20
"""How many records of a batch show which undeclared columns the records fill."""
_LIKE_A_NUMBER = re.compile(r"[^\w]*\d[\d.,' ]*[^\w]*")


@dataclass(frozen=True)
class Line:
    """A record that may be none."""

    index: int
    number: int
    filled: frozenset[str]
    claims: dict[str, str]
    """The totals that it holds."""
    currency: str | None
    """What it has in the feed's `currency` column, unless that is its label."""
    texts: list[str]
    """Its keys, texts and dates, but for a currency."""
    has_word: bool
    has_key: bool | None
    """None where only totals and folders make the key, or there is none."""
    may_be_footer: bool
    is_whole: bool


class Suspects:
    def __init__(self, feed: Feed, supplied: Collection[str]) -> None:
        """What folders supply, or `from` gives, is no sign of what a line is."""
        self._feed = feed
        self._sent = [c.name for c in feed.columns if not c.derived and c.name not in supplied]
        self._totals = {name: feed.column(name) for name in feed.totals}
        self._labels = [
            c.name
            for c in feed.columns
            if c.name in self._sent
            and c.name not in (*feed.totals, feed.currency_column)
            and (c.name in feed.key or not c.is_numeric)
        ]
        self._keys = [name for name in feed.key if name not in (*feed.totals, *supplied)]
        self.ever_filled: set[str] = set()
        self.always_filled: set[str] | None = None

    def among(
        self,
        batch: Batch,
        units: dict[str, pa.Array],
        may_tie: bool,
        has_summary: bool,
        is_last: bool,
    ) -> tuple[list[Line], Line | None]:
        """And the one that is the file's last but for footers. It notes what the records fill."""
        table = batch.table
        is_suspect = self._marks(table, units, may_tie, has_summary, is_last)
        lines = self._lines(batch, is_suspect)
        last = next((n for n in reversed(lines) if not n.may_be_footer), None) if is_last else None
        if last and sum(line.index >= last.index for line in lines) < len(table) - last.index:
            last = None
        self._note_fills(batch, is_suspect, [n for n in lines if n is not last])
        if last and last.is_whole and len(last.texts) > last.has_word:
            self.ever_filled |= last.filled
        return lines, last

    def _marks(
        self,
        table: pa.Table,
        units: dict[str, pa.Array],
        may_tie: bool,
        has_summary: bool,
        is_last: bool,
    ) -> pa.Array:
        """Marks at least each row that is, or could be taken for, a summary line or a footer."""
        cells = {name: one_array(table[name]) for name in self._sent}
        named = [name for name in self._labels if name in self._feed.key]
        if not named:  # The fullest column of texts that cannot be currencies stands in.
            long = [
                n for n in self._labels if (pc.max(pc.binary_length(cells[n])).as_py() or 0) > 3
            ]
            named = sorted(long or self._labels, key=lambda name: cells[name].null_count)[:1]
        # Its label may be in a column that is not declared, or the row malformed.
        marks = [table["_malformed"].is_valid()]
        marks += [reduce(pc.and_, (cells[name].is_null() for name in named))] if named else []
        # Looking for words is slow, so it is spared where no row is bare enough and none can tie.
        if may_tie or not _all_have_two_texts([cells[name] for name in self._labels]):
            marks += [
                pc.match_substring_regex(column, TOTAL_WORD, ignore_case=True)
                for column in cells.values()
                if has_letters(column)
            ]
        if is_last or has_summary or any(pc.any(mark).as_py() for mark in marks):
            filled = reduce(
                pc.add, (column.is_valid().cast(pa.int16()) for column in cells.values())
            )
            blanks = (amounts.is_null() for name, amounts in units.items() if name in cells)
            is_lone = reduce(pc.and_, blanks, pc.less_equal(filled, 1))
            marks.append(is_lone)
            if is_last and len(others := pc.indices_nonzero(pc.invert(is_lone))):
                marks.append(pc.equal(pa.arange(0, len(table)), others[-1].as_py()))
        return one_array(pa.chunked_array(reduce(pc.or_kleene, marks).fill_null(False)))

    def _lines(self, batch: Batch, is_suspect: pa.Array) -> list[Line]:
        rows = batch.table.filter(is_suspect).to_pylist()
        indices = pc.indices_nonzero(is_suspect).to_pylist()
        return [self._line(index, row, batch) for index, row in zip(indices, rows, strict=True)]

    def _line(self, index: int, row: dict[str, str], batch: Batch) -> Line:
        number, is_whole = int(row.pop("_line")), row.pop("_malformed") is None
        written = batch.written(number)
        own = {name: row[name] for name in self._sent if is_whole}
        cells = {name: cell for name, cell in (written.cells | own).items() if cell}
        words = [name for name, cell in cells.items() if has_total_word(cell)]
        texts = [
            cell
            for name, cell in cells.items()
            if name in words or self._is_text(name, cell, name in row)
        ]
        claims = {name: cells[name] for name in self._totals if name in cells and name not in words}
        amounts = [cells[c.name] for c in self._feed.amounts_sent if c.name in cells.keys() - words]
        derived = [name for name in self._totals if name not in self._sent and amounts]
        claims |= {name: row[name] for name in derived if row[name]}
        if not claims and len(amounts) == 1:  # It lacks what `from` needs besides, such as a sign.
            claims = dict.fromkeys(derived[:1], amounts[0])
        currency = self._feed.currency_column
        only = next(iter(cells.values())) if len(cells) == 1 and written.fills_first_cell else ""
        return Line(
            index=index,
            number=number,
            filled=frozenset(cells),
            claims={} if written.is_long else claims,
            currency=None if currency in words else cells.get(currency or ""),
            texts=texts,
            has_word=bool(words),
            has_key=all(row[name] for name in self._keys) if self._keys else None,
            may_be_footer=len(only.split()) > 1 and not any(map(self._is_amount, claims.items())),
            is_whole=is_whole,
        )

    def _is_text(self, name: str, cell: str, is_declared: bool) -> bool:
        if (
            cell in CURRENCIES
            or cell == self._feed.currency_symbol
            or not re.search(r"[^\W_]", cell)
        ):
            return False
        return name in self._labels if is_declared else not _LIKE_A_NUMBER.fullmatch(cell)

    def _is_amount(self, claim: tuple[str, str]) -> bool:
        return self.units(*claim) is not None

    def units(self, name: str, cell: str) -> int | None:
        # A sum may need more digits than one of its cells.
        return read_units(cell, Column(name, f"decimal(38,{self._totals[name].scale})"), self._feed)

    def _note_fills(self, batch: Batch, is_suspect: pa.Array, lines: list[Line]) -> None:
        table, names = batch.table, self._sent
        plain = table.filter(pc.invert(is_suspect)) if is_suspect.true_count else table
        fills = [
            line.filled for line in lines
            if line.is_whole and not (line.has_word and len(line.texts) == 1) and not line.may_be_footer
        ]  # fmt: skip
        if len(plain):
            sampled = plain["_line"][:_SAMPLED].to_pylist() if is_suspect.true_count else []
            others = [batch.written(line).cells.keys() - names for line in sampled]
            always = frozenset(name for name in names if not plain[name].null_count)
            if not others and self.always_filled:
                others = [self.always_filled.difference(names)]
            fills += [always | undeclared for undeclared in others or [set()]]
            self.ever_filled.update(name for name in names if plain[name].null_count < len(plain))
        for filled in fills:
            self.ever_filled |= filled
            known = self.always_filled
            self.always_filled = set(filled) if known is None else known & filled


def _all_have_two_texts(columns: list[pa.Array]) -> bool:
    """Each longer than a currency's code."""
    full = (cells for cells in columns if not cells.null_count)
    long = (cells for cells in full if pc.min(pc.binary_length(cells)).as_py() > 3)
    return len(list(islice(long, 2))) == 2

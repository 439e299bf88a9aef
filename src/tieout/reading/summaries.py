"""Sum a file's records, and take out and check the lines among them that are sums themselves."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from tieout.currencies import CURRENCIES
from tieout.declaration.feed import Column, Feed
from tieout.reading.amounts import read_units, scale_of
from tieout.reading.cleaning import has_letters
from tieout.reading.labels import TOTAL_WORD, has_total_word, is_plain_label
from tieout.reading.problems import Ambiguous
from tieout.reading.records import Batch, one_array
from tieout.reading.totals import Sums, as_total, check_size, units_of

_SAMPLED = 20
"""How many records of a batch show which undeclared columns the records fill."""
_LIKE_A_NUMBER = re.compile(r"[^\w]*\d[\d.,' ]*[^\w]*")
_SETTING = "If it is a record, set `summary_lines: false`."


@dataclass(frozen=True)
class _Line:
    """A record that may be none."""

    index: int
    number: int
    filled: frozenset[str]
    claims: dict[str, str]
    """The totals that it holds."""
    texts: list[str]
    """Its keys, texts and dates, but for a currency."""
    has_word: bool
    has_key: bool | None
    """None where only totals and folders make the key, or there is none."""
    may_be_footer: bool
    is_whole: bool


class Summaries:
    def __init__(self, feed: Feed, supplied: Collection[str]) -> None:
        """What folders supply, or `from` gives, is no sign of what a line is."""
        self._feed = feed
        self._sent = [c.name for c in feed.columns if not c.derived and c.name not in supplied]
        self._totals = {name: feed.column(name) for name in feed.totals}
        self._labels = [
            c.name
            for c in feed.columns
            if c.name in self._sent
            and c.name not in feed.totals
            and (c.name in feed.key or not c.is_numeric)
        ]
        self._keys = [name for name in feed.key if name not in (*feed.totals, *supplied)]
        self._above = dict.fromkeys(self._totals, Sums())
        self._group = dict(self._above)
        """Of the records since the last summary line. Such lines in a row share a group."""
        self._ever_filled: set[str] = set()
        self._always_filled: set[str] | None = None
        self._footers: list[pa.Table] = []
        """Those that are records after all, if another summary line follows."""
        self._is_below_summary = False
        self.count = 0
        self.mismatch: str | None = None

    @property
    def totals(self) -> dict[str, str]:
        return {name: as_total(self._above[name].net, c) for name, c in self._totals.items()}

    @property
    def end_the_file(self) -> bool:
        return self._is_below_summary and not self.mismatch

    def records_in(self, batch: Batch, is_last: bool) -> pa.Table:
        table = batch.table
        units = {n: units_of(one_array(table[n]), c, self._feed) for n, c in self._totals.items()}
        sums = {name: Sums.of(amounts) for name, amounts in units.items()}
        if not (self._totals and self._feed.summary_lines):
            self._add(sums)
            return table
        is_suspect = self._suspects(table, units, sums, is_last)
        lines = self._lines(batch, is_suspect)
        last = next((n for n in reversed(lines) if not n.may_be_footer), None) if is_last else None
        if last and sum(line.index >= last.index for line in lines) < len(table) - last.index:
            last = None
        self._note_fills(batch, is_suspect, [n for n in lines if n is not last])
        if last and last.is_whole and len(last.texts) > last.has_word:
            self._ever_filled |= last.filled
        if not lines:
            self._add(sums)
            return table

        start, dropped, restored = 0, [], []
        for line in lines:
            if start < line.index:
                self._add({n: Sums.of(u[start : line.index]) for n, u in units.items()})
            start = line.index + 1
            if self._is_summary(line, line is last):
                self._check(line)
                restored += self._footers
                self._footers = []
            elif self.count and line.may_be_footer:
                self._footers.append(table.take([line.index]))
            else:
                self._refuse_doubt(line, line is last)
                start = line.index
                continue
            dropped.append(line.number)
        if start < len(table):
            self._add({name: Sums.of(amounts[start:]) for name, amounts in units.items()})
        if dropped:
            table = table.filter(pc.invert(pc.is_in(table["_line"], pa.array(dropped))))
        return pa.concat_tables([*restored, table]).sort_by("_line") if restored else table

    def _add(self, sums: dict[str, Sums]) -> None:
        for name, more in sums.items():
            above = self._above[name] = self._above[name] + more
            self._group[name] = more if self._is_below_summary else self._group[name] + more
            check_size(above.positive - above.negative, self._totals[name], self._feed)
        self._is_below_summary = False

    def _suspects(
        self, table: pa.Table, units: dict[str, pa.Array], sums: dict[str, Sums], is_last: bool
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
        may_tie = any(self._may_tie(name, units[name], sums[name]) for name in sums)
        if may_tie or not _all_have_two_texts([cells[name] for name in self._labels]):
            marks += [
                pc.match_substring_regex(column, TOTAL_WORD, ignore_case=True)
                for column in cells.values()
                if has_letters(column)
            ]
        if is_last or self.count or any(pc.any(mark).as_py() for mark in marks):
            filled = reduce(
                pc.add, (column.is_valid().cast(pa.int16()) for column in cells.values())
            )
            blanks = (amounts.is_null() for name, amounts in units.items() if name in cells)
            is_lone = reduce(pc.and_, blanks, pc.less_equal(filled, 1))
            marks.append(is_lone)
            if is_last and len(others := pc.indices_nonzero(pc.invert(is_lone))):
                marks.append(pc.equal(pa.arange(0, len(table)), others[-1].as_py()))
        return one_array(pa.chunked_array(reduce(pc.or_kleene, marks).fill_null(False)))

    def _may_tie(self, name: str, units: pa.Array, sums: Sums) -> bool:
        """Whether any sum that a line could state comes within the range of the batch's amounts."""
        low, high = (int(bound or 0) for bound in pc.min_max(units).as_py().values())
        return self._is_below_summary or any(
            0 < high >= before.positive
            or 0 > low <= before.negative
            or (before.net + sums.negative <= high and before.net + sums.positive >= low)
            for before in (self._above[name], self._group[name])
        )

    def _lines(self, batch: Batch, is_suspect: pa.Array) -> list[_Line]:
        rows = batch.table.filter(is_suspect).to_pylist()
        indices = pc.indices_nonzero(is_suspect).to_pylist()
        return [self._line(index, row, batch) for index, row in zip(indices, rows, strict=True)]

    def _line(self, index: int, row: dict[str, str], batch: Batch) -> _Line:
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
        only = next(iter(cells.values())) if len(cells) == 1 and written.fills_first_cell else ""
        return _Line(
            index=index,
            number=number,
            filled=frozenset(cells),
            claims={} if written.is_long else claims,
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
        return self._units(*claim) is not None

    def _units(self, name: str, cell: str) -> int | None:
        # A sum may need more digits than one of its cells.
        return read_units(
            cell, Column(name, f"decimal(38,{scale_of(self._totals[name])})"), self._feed
        )

    def _note_fills(self, batch: Batch, is_suspect: pa.Array, lines: list[_Line]) -> None:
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
            if not others and self._always_filled:
                others = [self._always_filled.difference(names)]
            fills += [always | undeclared for undeclared in others or [set()]]
            self._ever_filled.update(name for name in names if plain[name].null_count < len(plain))
        for filled in fills:
            self._ever_filled |= filled
            known = self._always_filled
            self._always_filled = set(filled) if known is None else known & filled

    def _is_summary(self, line: _Line, is_last: bool) -> bool:
        if not line.claims or line.may_be_footer or len(line.texts) > line.has_word:
            return False
        if line.has_word:
            return is_plain_label(line.texts[0]) or not self._ever_filled <= line.filled
        if line.has_key is None:
            return is_last and line.is_whole and not (self._always_filled or set()) <= line.filled
        return is_last and line.is_whole and not line.has_key

    def _sums_for(self, name: str) -> Iterator[tuple[int, int]]:
        """Each sum that a summary line may state, and how many records make it up."""
        for sums in (self._above[name], self._group[name]):
            yield sums.net, sums.positives + sums.negatives
            yield sums.positive, sums.positives
            yield sums.negative, sums.negatives
        if self._is_below_summary:
            yield 0, 0

    def _ties(self, name: str, cell: str) -> list[int]:
        units = self._units(name, cell)
        return [records for amount, records in self._sums_for(name) if amount == units]

    def _check(self, line: _Line) -> None:
        for name, cell in line.claims.items():
            if not self.mismatch and not self._ties(name, cell):
                column, stated = self._totals[name], self._units(name, cell)
                above, group = (as_total(s[name].net, column) for s in (self._above, self._group))
                self.mismatch = (
                    f"For {name}, line {line.number} says "
                    f"{'no number that fits it' if stated is None else as_total(stated, column)}, "
                    f"and the records above it have {above}"
                    f"{'' if group == above else f', or {group} since the last such line'}. {_SETTING}"
                )
        self.count += 1
        self._is_below_summary = True

    def _refuse_doubt(self, line: _Line, is_last: bool) -> None:
        if not (line.claims and line.is_whole):
            return
        if line.has_word:
            ties = [self._ties(name, cell) for name, cell in line.claims.items()]
            if all(ties) and max(map(max, ties)) >= 2:
                raise Ambiguous(
                    f"Line {line.number} has the form of a record, but it has a word for total and "
                    f"equals a sum of the records above it. {_SETTING} If it is a total and the "
                    "last line, declare it as the `trailer`. Otherwise have it left out."
                )
        above = {name: self._above[name] for name in line.claims}
        if (
            is_last
            and not (self._always_filled or set()) <= line.filled
            and all(self._units(name, line.claims[name]) == s.net for name, s in above.items())
            and any(sums.positives + sums.negatives >= 3 for sums in above.values())
        ):
            raise Ambiguous(
                f"The last record, on line {line.number}, equals the sum of all above it and leaves "
                f"blank a column that they fill. {_SETTING} If it is a total, declare it as the `trailer`."
            )


def _all_have_two_texts(columns: list[pa.Array]) -> bool:
    """Each longer than a currency's code."""
    full = (cells for cells in columns if not cells.null_count)
    long = (cells for cells in full if pc.min(pc.binary_length(cells)).as_py() > 3)
    return len(list(islice(long, 2))) == 2

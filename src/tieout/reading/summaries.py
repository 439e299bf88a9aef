"""Sum a file's records, and take out and check the lines among them that are sums themselves."""

from collections.abc import Collection, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Feed
from tieout.declaration.measures import currency_in, measure, total_of
from tieout.reading.cells import SETTLED
from tieout.reading.labels import is_plain_label
from tieout.reading.problems import Ambiguous
from tieout.reading.records import Batch
from tieout.reading.sums import Amounts, as_totals, check_currencies, currencies_in
from tieout.reading.suspects import Line, Suspects
from tieout.reading.totals import Sums, as_total, check_size

_SETTING = "If it is a record, set `summary_lines: false`."


class Summaries:
    def __init__(self, feed: Feed, supplied: Collection[str]) -> None:
        self._feed = feed
        self._totals = {name: feed.column(name) for name in feed.totals}
        self._suspects = Suspects(feed, supplied)
        self._above: dict[str, Sums] = {}
        """By measure."""
        self._group: dict[str, Sums] = {}
        """Of the records since the last summary line. Such lines in a row share a group."""
        self._footers: list[pa.Table] = []
        """Those that are records after all, if another summary line follows."""
        self._is_below_summary = False
        self._unread: dict[str, int] = {}
        """By total, the first line on which it is no number."""
        self.count = 0
        self.mismatch: str | None = None

    @property
    def totals(self) -> dict[str, str]:
        return as_totals({name: sums.net for name, sums in self._above.items()}, self._feed)

    @property
    def end_the_file(self) -> bool:
        return self._is_below_summary and not self.mismatch

    def records_in(self, batch: Batch, is_last: bool) -> pa.Table:
        table = batch.table
        amounts = Amounts(table, self._feed)
        units, sums = amounts.units, amounts.sums()
        if not (self._totals and self._feed.summary_lines):
            self._add(sums)
            return table
        for total in units.keys() - self._unread.keys():
            if units[total].null_count > table[total].null_count:
                is_unread = pc.and_(units[total].is_null(), table[total].is_valid())
                self._unread[total] = table["_line"].filter(is_unread)[0].as_py()
        may_tie = any(
            self._may_tie(name, units[total_of(name)], sums.get(name, Sums()))
            for name in self._above | sums
        )
        lines, last = self._suspects.among(batch, units, may_tie, self.count > 0, is_last)
        if not lines:
            self._add(sums)
            return table

        start, dropped, restored = 0, [], []
        for line in lines:
            if start < line.index:
                self._add(amounts.sums(start, line.index))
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
            self._add(amounts.sums(start))
        if dropped:
            table = table.filter(pc.invert(pc.is_in(table["_line"], pa.array(dropped))))
        return pa.concat_tables([*restored, table]).sort_by("_line") if restored else table

    def _add(self, sums: dict[str, Sums]) -> None:
        if self._is_below_summary:
            self._group = {}
        for name, more in sums.items():
            above = self._above[name] = self._above.get(name, Sums()) + more
            self._group[name] = self._group.get(name, Sums()) + more
            check_size(above.positive - above.negative, self._totals[total_of(name)], self._feed)
        check_currencies(len(set(map(currency_in, self._above))), self._feed)
        self._is_below_summary = False

    def _may_tie(self, name: str, units: pa.Array, sums: Sums) -> bool:
        """Whether any sum that a line could state comes within the range of the batch's amounts."""
        low, high = (int(bound or 0) for bound in pc.min_max(units).as_py().values())
        return self._is_below_summary or any(
            0 < high >= before.positive
            or 0 > low <= before.negative
            or (before.net + sums.negative <= high and before.net + sums.positive >= low)
            for before in self._before(name)
        )

    def _is_summary(self, line: Line, is_last: bool) -> bool:
        if not line.claims or line.may_be_footer or len(line.texts) > line.has_word:
            return False
        if line.has_word:
            return is_plain_label(line.texts[0]) or not self._suspects.ever_filled <= line.filled
        if line.has_key is None:
            return (
                is_last
                and line.is_whole
                and not (self._suspects.always_filled or set()) <= line.filled
            )
        return is_last and line.is_whole and not line.has_key

    def _before(self, name: str) -> tuple[Sums, Sums]:
        return self._above.get(name, Sums()), self._group.get(name, Sums())

    def _measures(self, line: Line, total: str) -> list[str]:
        """Those that a line's total may state. If it names no currency, it may mean any one."""
        if line.currency:
            [code] = currencies_in(pa.array([line.currency]), self._feed).to_pylist()
            return [measure(self._feed, total, code)]
        return sorted(name for name in self._above if total_of(name) == total) or [total]

    def _sums_for(self, name: str) -> Iterator[tuple[int, int]]:
        """Each sum that a summary line may state, and how many records make it up."""
        for sums in self._before(name):
            yield sums.net, sums.positives + sums.negatives
            yield sums.positive, sums.positives
            yield sums.negative, sums.negatives
        if self._is_below_summary:
            yield 0, 0

    def _ties(self, line: Line, total: str) -> list[int]:
        units = self._suspects.units(total, line.claims[total])
        sums = (one for name in self._measures(line, total) for one in self._sums_for(name))
        return [records for amount, records in sums if amount == units]

    def _mismatch(self, line: Line, total: str) -> str:
        column, names = self._totals[total], self._measures(line, total)
        stated = self._suspects.units(total, line.claims[total])
        if line.claims[total].endswith(SETTLED):
            return (
                f"For {total}, line {line.number} has an error, or a formula without a saved value. "
                "Open the workbook, have it recalculated, and save it."
            )
        says = "no number that fits it" if stated is None else as_total(stated, column)
        if names[1:]:
            sums = ", ".join(f"{n} {as_total(self._above[n].net, column)}" for n in names)
            return (
                f"Line {line.number} says {says} and names no currency, and the records above it "
                f"have {sums}. Currencies are never added. If it is the last line, declare it as the "
                "`trailer` with a count of rows, or else have it left out."
            )
        above, group = (as_total(sums.net, column) for sums in self._before(names[0]))
        advice = _SETTING
        if (unread := self._unread.get(total, line.number)) < line.number:
            advice = f"That leaves out line {unread}, whose {total} cannot be read."
        return (
            f"For {names[0]}, line {line.number} says {says}, and the records above it have {above}"
            f"{'' if group == above else f', or {group} since the last such line'}. {advice}"
        )

    def _check(self, line: Line) -> None:
        for total in line.claims:
            if not self.mismatch and not self._ties(line, total):
                self.mismatch = self._mismatch(line, total)
        self.count += 1
        self._is_below_summary = True

    def _refuse_doubt(self, line: Line, is_last: bool) -> None:
        if not (line.claims and line.is_whole):
            return
        if line.has_word:
            ties = [self._ties(line, total) for total in line.claims]
            if all(ties) and max(map(max, ties)) >= 2:
                raise Ambiguous(
                    f"Line {line.number} has the form of a record, but it has a word for total and "
                    f"equals a sum of the records above it. {_SETTING} If it is a total and the "
                    "last line, declare it as the `trailer`. Otherwise have it left out."
                )
        equal = [
            [
                above
                for above, _ in map(self._before, self._measures(line, total))
                if above.net == self._suspects.units(total, cell)
            ]
            for total, cell in line.claims.items()
        ]
        if (
            is_last
            and not (self._suspects.always_filled or set()) <= line.filled
            and all(equal)
            and any(sums.positives + sums.negatives >= 3 for own in equal for sums in own)
        ):
            raise Ambiguous(
                f"The last record, on line {line.number}, equals the sum of all above it and leaves "
                f"blank a column that they fill. {_SETTING} If it is a total, declare it as the `trailer`."
            )

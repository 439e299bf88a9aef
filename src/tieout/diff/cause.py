"""Weigh the evidence in two files, once they have been compared."""

from collections.abc import Iterator

from tieout.diff.bench import Bench, Sheet, listed
from tieout.diff.compare import has_moved, is_restated
from tieout.diff.result import Pair
from tieout.diff.short import lacks_its_line_end, signs_of_a_cut
from tieout.diff.timing import Timing, weigh_timing
from tieout.text import counted, money

Finding = tuple[str, str]
"""A cause, and a sentence of evidence for it."""

PRECEDENCE = ("partial_file", "restated", "early_export", "undetermined", "none")

_LONG_TAIL, _LONG_TAIL_SHARE = 20, 0.4
_DATES_NAMED = 5
_GUARDS = {
    "TRUNCATED": "partial_file",
    "CONTROL_MISMATCH": "undetermined",
    "VOLUME": "undetermined",
}


def findings(bench: Bench, earlier: Sheet, later: Sheet, pair: Pair) -> Iterator[Finding]:
    for file in (pair.earlier, pair.later):
        if file.corrected:
            corrected = counted(file.corrected, "corrected record")
            yield "none", f"{file.name} has {corrected}, and is compared as it was sent."
    # Their folders or the formats that their names claim may still differ.
    is_same = earlier.is_readable and later.is_readable and not (pair.added or pair.changed)
    if earlier.side.sha256 == later.side.sha256 and is_same:
        yield "none", "The two files have the same bytes."
        return
    for sheet, other in ((earlier, later), (later, earlier)):
        for sign in signs_of_a_cut(sheet, other, bench.feed):
            yield "partial_file", sign
        is_outside = sheet.side.delivery is None  # The guards speak for the others.
        for name, reading in zip(sheet.side.paths, sheet.readings, strict=True):
            if reading.problem not in (None, "EMPTY_FILE"):
                yield (
                    "undetermined",
                    f"{name} cannot be read, so no key was compared. {reading.detail}",
                )
            elif fault := reading.summary_mismatch or reading.balance_break:
                yield from [("undetermined", f"{name} does not add up. {fault}")] * is_outside
    if earlier.is_readable and later.is_readable:
        yield from _Case(bench, earlier, later, pair).findings()


def dates_text(pair: Pair) -> str:
    days = list(pair.restated_by_date)
    if len(days) > _DATES_NAMED:
        dated = [day for day in days if day[0].isdigit()]
        return f" dated {dated[0]} to {dated[-1]}"
    return f" dated {', '.join(days)}" if days else ""


class _Case:
    def __init__(self, bench: Bench, earlier: Sheet, later: Sheet, pair: Pair) -> None:
        self.bench, self.feed = bench, bench.feed
        self.earlier, self.later, self.pair = earlier, later, pair
        self.shared, self.tail = bench.connection.execute(
            """select count(in_both), count(*) filter (
                earlier_row > (select coalesce(max(earlier_row), -1) from keys where in_both)
            ) from keys"""
        ).fetchall()[0]
        """The keys in both files, and those of the earlier file that follow the last of them."""
        spans = earlier.side.span, later.side.span
        self.is_resent = False
        """Whether the later file is another copy of the earlier one's day."""
        if spans[0] and spans[1]:
            is_related = self.shared > 0 or earlier.side.name == later.side.name
            self.is_resent = spans[0] == spans[1] and is_related
        elif not self.feed.is_snapshots:
            is_nested = not (pair.added and pair.removed)
            self.is_resent = self.shared > 0 and is_nested and not pair.changed
        self.covers_the_same = self.feed.is_snapshots or self.is_resent
        self.timing = (
            weigh_timing(bench, earlier, later, self.is_resent) if pair.added else Timing()
        )

    def findings(self) -> Iterator[Finding]:
        pair = self.pair
        found = [*self._removed(), *self._added(), *self._unkeyed()]
        if pair.added and self.is_resent and lacks_its_line_end(self.earlier, self.later):
            yield (
                "partial_file",
                f"{self.earlier.side.name} lacks its final line end, and keys that the later file has.",
            )
        yield from found
        yield from self._changed()
        if not (pair.added or pair.removed or pair.changed or found):
            yield (
                "none",
                "The files hold the same values, and differ only in spelling, order or repeats.",
            )
        else:
            yield from self._quarantines()

    def _quarantines(self) -> Iterator[Finding]:
        """The guards saw more than these two files: sidecars, and the deliveries before them."""
        for sheet in (self.earlier, self.later):
            delivery = sheet.side.delivery
            verdict = delivery.verdict if delivery and not delivery.is_released else None
            if (
                verdict
                and verdict.reason
                and verdict.reason in _GUARDS
                and not any(r.looks_cut for r in sheet.readings)
            ):
                yield _GUARDS[verdict.reason], f"{sheet.side.name} {verdict.detail}"

    def _changed(self) -> Iterator[Finding]:
        pair, feed = self.pair, self.feed
        if edits := pair.restated - self.timing.late_edits:
            swings = [
                f"{n} by {money(a)}" for n, a in pair.restated_totals.items() if a.strip("0.")
            ]
            yield (
                "restated",
                (
                    f"The later file changes {counted(pair.restated, 'row')}{dates_text(pair)} that had "
                    f"already been sent{', which moves ' + ' and '.join(swings) if swings else ''}."
                ),
            )
        if edits and feed.updated_at:
            stamped = " or ".join(map(has_moved, feed.updated_at))
            if silent := self.bench.count_keys(
                f"changes where {is_restated(feed)} and not ({stamped})"
            ):
                yield "restated", f"In {silent:,} of them {feed.updated_at[0]} did not move."
        if pair.nearly_all_moved:
            yield (
                "none",
                (
                    f"In {counted(pair.nearly_all_moved, 'row')} nearly every column moved, "
                    "which suggests a re-key or a merge."
                ),
            )
        if restamped := pair.changed - pair.restated:
            yield (
                "none",
                f"{counted(restamped, 'key')} came again with only a new time or sequence.",
            )

    def _removed(self) -> Iterator[Finding]:
        pair = self.pair
        keys = counted(pair.removed, "key")
        if not pair.removed:
            return
        if pair.retired:
            amounts = " and ".join(f"{n} {money(a)}" for n, a in pair.retired_totals.items())
            yield (
                "undetermined",
                f"The later file lacks {counted(pair.retired, 'row')} of the slices that it replaces"
                f"{f', with {amounts}' if amounts else ''}. Loading it retires them.",
            )
        if not self.covers_the_same:
            others = counted(pair.removed - pair.retired, "key")
            why = "which lie outside its slices" if self.feed.replaces else "as is usual"
            why += "" if self.feed.replaces else f" in a feed of {self.feed.delivers}"
            if pair.removed > pair.retired:
                yield "none", f"The later file does not repeat {others}, {why}."
            return
        is_only_the_tail = self.tail == pair.removed and not pair.added
        is_suspect = self.is_resent or lacks_its_line_end(self.later, self.earlier)
        # A snapshot's last few keys may simply have been deleted at the source.
        is_long = self.tail >= _LONG_TAIL or self.tail > max(
            1, _LONG_TAIL_SHARE * (pair.removed + self.shared)
        )
        outweighs_the_rest = self.tail > 2 * (pair.added + pair.removed - self.tail)
        is_whole = all(reading.ends_in_summary for reading in self.later.readings)
        if not is_whole and ((is_only_the_tail and is_suspect) or (is_long and outweighs_the_rest)):
            yield (
                "partial_file",
                (
                    f"{self.later.side.name} stops early: it lacks the last "
                    f"{counted(self.tail, 'key')} of the earlier file."
                ),
            )
        elif pair.removed > pair.retired:
            yield (
                "undetermined",
                (
                    f"The later file lacks {keys}. The source may have deleted or re-keyed them, "
                    "or the export may have left them out."
                ),
            )

    def _added(self) -> Iterator[Finding]:
        pair, timing = self.pair, self.timing
        is_whole = self.covers_the_same or isinstance(self.feed.replaces, str)
        if timing.early_export:
            yield "early_export", timing.early_export
        elif pair.added and (self.is_resent or (is_whole and timing.backdated)):
            yield (
                "undetermined",
                (
                    f"The later file adds {counted(timing.backdated or pair.added, 'key')} to a period that "
                    "the earlier one covered. Nothing shows whether they were entered late or left out."
                ),
            )
        elif pair.added:
            yield "none", f"The later file adds {counted(pair.added, 'key')}, as new activity does."

    def _unkeyed(self) -> Iterator[Finding]:
        sheets = self.earlier, self.later
        names, where = self.bench.names, "where _key is null and not _is_ignored"
        if not any(self.bench.rows(f"select 1 from {s.view} {where} limit 1") for s in sheets):
            return  # The rest takes seconds to plan for a wide feed.
        cells = (self.bench.unpacked(f"(from {sheet.view} {where})") for sheet in sheets)
        unkeyed = [
            f"select _malformed, {listed(names)} from {self.bench.typed(rows, names)}"
            for rows in cells
        ]
        for sheet, own, other in zip(sheets, unkeyed, unkeyed[::-1], strict=True):
            [found] = self.bench.rows(f"select count(*) as n from ({own} except all {other})")
            if count := found["n"]:
                yield (
                    "undetermined" if self.covers_the_same else "none",
                    (
                        f"{sheet.side.name} has {counted(count, 'record')} with no readable key, "
                        "which the counts leave out."
                    ),
                )

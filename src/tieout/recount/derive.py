"""From all the records of one key: their outcomes, and the fact row or versions that follow."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, groupby
from typing import NamedTuple
from uuid import UUID

from tieout.archive.delivery import Delivery
from tieout.declaration.feed import Feed
from tieout.recount.records import Key, Place, Record
from tieout.recount.slices import Slices
from tieout.recount.times import OPEN_END, written
from tieout.recount.values import INVALID, Value, pieces


class Judged(NamedTuple):
    record: Record
    outcome: str
    reason: str | None = None
    counts: bool = False
    """Whether it takes part in deciding what its key shows."""

    @property
    def is_clean(self) -> bool:
        return self.counts and self.outcome in ("loaded", "held")


@dataclass
class Version:
    values: tuple[Value, ...]
    start: str
    end: str = OPEN_END


@dataclass
class _Spell:
    """A key's records from its first appearance, or its return, until it is retired."""

    records: list[Judged]
    last_lacked_at: str = ""
    retired_at: str | None = None


class Deriver:
    def __init__(
        self,
        feed: Feed,
        ok: Sequence[Delivery],
        with_unreadable_keys: set[int],
        slices: Slices | None = None,
    ) -> None:
        self._feed, self._slices, self._suspended = feed, slices, with_unreadable_keys
        self._starts = [written(delivery.start) for delivery in ok]
        self._future_after = [written(delivery.end + feed.hold_after) for delivery in ok]
        self._reaches = list(accumulate((written(delivery.end) for delivery in ok), max))
        self.reached = max(self._reaches, default="")
        self._parts = {
            (order, file.name): part
            for order, delivery in enumerate(ok)
            for part, file in enumerate(delivery.files)
        }
        self._is_history = feed.publish == "history"
        self._retiring: list[str] = []
        """The starts of the snapshots that retire what they lack."""
        if feed.is_snapshots and feed.on_absent == "retire":
            suspended = {self._starts[order] for order in with_unreadable_keys}
            self._retiring = sorted(set(self._starts) - suspended)
        names = [column.name for column in feed.columns]
        self._sequence = names.index(feed.sequence) if feed.sequence else None
        self._tracked = [
            at
            for at, column in enumerate(feed.columns)
            if column.track and column.name not in (*feed.updated_at, feed.sequence)
        ]

    def judge(self, records: list[Record]) -> list[Judged]:
        """The records come, and go back, in source order."""
        if len(records) == 1 or not self._feed.key:
            return list(map(self.alone, records))
        beaten = dict(self._beaten(records))
        return [Judged(r, beaten[r.place]) if r.place in beaten else self.alone(r) for r in records]

    def alone(self, record: Record) -> Judged:
        """The outcome of a record that has no rival in its delivery."""
        if record.unranked:
            return Judged(record, "rejected", record.unranked)
        is_future = self._is_future(record)
        counts = not is_future or (
            not self._feed.is_snapshots and record.updated_at <= self.reached
        )
        if record.exclusion:
            return Judged(record, "excluded", record.exclusion, counts)
        if record.fault and not record.is_deleted:
            return Judged(record, "rejected", record.fault, counts)
        return Judged(record, "held" if is_future else "loaded", None, counts)

    def occurrences(self, judged: list[Judged]) -> Iterable[list[Judged]]:
        """Equal records of a feed without a key, by the row that each is a version of."""
        if self._feed.delivers == "additions":
            return ([entry] for entry in judged)
        seen: Counter[int] = Counter()
        rows: dict[int, list[Judged]] = defaultdict(list)
        for entry in judged:
            seen[entry.record.place[0]] += 1
            rows[seen[entry.record.place[0]]].append(entry)
        return rows.values()

    def fact(self, judged: list[Judged]) -> tuple[Value, ...] | None:
        if self._slices and not (judged := self._since_retirement(judged, self._slices)):
            return None
        top = judged[0]
        if len(judged) > 1 or self._retiring:
            spell = self._spells(judged)[-1]
            candidates = [entry for entry in spell.records if entry.counts]
            if spell.retired_at or not candidates:
                return None
            top = max(candidates, key=lambda entry: self._rank(entry.record))
        return top.record.values if top.is_clean and not top.record.is_deleted else None

    def versions(self, judged: list[Judged]) -> list[Version]:
        versions: list[Version] = []
        shown: list[Value] | None = None
        for time, values in self._in_force(judged):
            tracked = None if values is None else [values[at] for at in self._tracked]
            if tracked != shown:
                if shown is not None:
                    versions[-1].end = time
                if values is not None:
                    versions.append(Version(values, time))
                shown = tracked
        return versions

    def surrogate(self, key: Key, start: str) -> str:
        is_joined = len(key) > 1 or self._feed.column(self._feed.key[0]).nullable
        return str(UUID(md5(pieces(pieces(*key) if is_joined else key[0], start))))

    def _is_future(self, record: Record) -> bool:
        return record.updated_at > self._future_after[record.place[0]]

    def _rank(self, record: Record) -> tuple[str, Decimal, int]:
        sequence = None if self._sequence is None else record.values[self._sequence]
        return record.updated_at, Decimal(sequence or 0), record.place[0]

    def _digest(self, record: Record) -> str:
        marks = ("" if column.type == "varchar" else "!" for column in self._feed.columns)
        texts = (v and v.replace(INVALID, m) for v, m in zip(record.values, marks, strict=True))
        return md5(pieces(*texts))

    def _position(self, record: Record) -> tuple[int, int]:
        order, name, line = record.place
        return self._parts[order, name], line

    def _beaten(self, records: list[Record]) -> Iterator[tuple[Place, str]]:
        """The duplicates, and the records that another of their own delivery outranks."""
        contests: dict[tuple[int, str], list[Record]] = defaultdict(list)
        for record in records:
            if not record.unranked:
                is_apart = self._is_history or self._is_future(record)
                contests[record.place[0], record.updated_at if is_apart else ""].append(record)
        for rivals in contests.values():
            if len(rivals) == 1:
                continue
            firsts: dict[tuple[Value, ...], Record] = {}
            from_the_end = self._feed.ties == "last_line"
            for record in sorted(rivals, key=self._position, reverse=from_the_end):
                if firsts.setdefault(record.values, record) is not record:
                    yield record.place, "duplicate"
            ranked = sorted(firsts.values(), key=self._position if from_the_end else self._digest)
            ranked.sort(key=self._rank)
            yield from ((record.place, "superseded") for record in ranked[:-1])

    def _since_retirement(self, judged: list[Judged], slices: Slices) -> list[Judged]:
        """The counting records after the last delivery that was whole for the key and lacked it."""
        standing: list[Judged] = []
        following = [*(entry.record.place[0] for entry in judged[1:]), len(self._starts)]
        for entry, until in zip(judged, following, strict=True):
            if entry.counts:
                standing.append(entry)
            first = entry.record.place[0] + 1
            if first < until and self._is_retired(standing, first, until, slices):
                standing = []
        return standing

    def _is_retired(self, standing: list[Judged], first: int, until: int, slices: Slices) -> bool:
        """By one of the deliveries from `first` to before `until`, which all lack the key."""
        for record in sorted((entry.record for entry in standing), key=self._rank, reverse=True):
            # A future record decides from the delivery that reaches it. Before, the next one does.
            due = bisect_left(self._reaches, record.updated_at) if self._is_future(record) else 0
            covering = slices.covering(record.values)
            lacking = covering[
                bisect_left(covering, max(first, due)) : bisect_left(covering, until)
            ]
            if not self._suspended.issuperset(lacking):
                return True
            if (until := min(until, due)) <= first:
                break
        return False

    def _spells(self, judged: list[Judged]) -> list[_Spell]:
        retiring = self._retiring
        if not retiring:
            return [_Spell(judged)]
        spells, seen = [_Spell([])], None
        for start, together in groupby(judged, key=lambda j: self._starts[j.record.place[0]]):
            if seen:
                first, beyond = bisect_right(retiring, seen), bisect_left(retiring, start)
                if first < beyond:
                    spells[-1].retired_at = retiring[first]
                    spells.append(_Spell([], last_lacked_at=retiring[beyond - 1]))
            spells[-1].records += together
            seen = start
        if seen and seen < retiring[-1]:
            spells[-1].retired_at = retiring[bisect_right(retiring, seen)]
        return spells

    def _in_force(self, judged: list[Judged]) -> Iterator[tuple[str, tuple[Value, ...] | None]]:
        """Each instant at which another record comes into force, and its values unless it deletes."""
        for spell in self._spells(judged):
            first_sent: dict[str, int] = {}
            arrivals = []
            for entry in spell.records:
                if not entry.is_clean:
                    continue
                record, order = entry.record, entry.record.place[0]
                time, start = record.updated_at, self._starts[order]
                is_restated = first_sent.setdefault(time, order) < order
                if time <= spell.last_lacked_at:
                    time = start
                elif is_restated:
                    time = max(time, start)
                if time < (spell.retired_at or OPEN_END):
                    values = None if record.is_deleted else record.values
                    arrivals.append((time, self._rank(record), values))
            arrivals.sort(key=lambda arrival: arrival[:2])
            best = None
            for time, together in groupby(arrivals, key=lambda arrival: arrival[0]):
                *_, (_, rank, values) = together
                if best is None or rank > best:
                    best = rank
                    yield time, values
            if spell.retired_at:
                yield spell.retired_at, None


def without_key(record: Record) -> Judged:
    """It is ignored, unless its key cannot be read."""
    if record.unranked:
        return Judged(record, "rejected", record.unranked)
    return Judged(record, "excluded", record.exclusion)


def md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()

"""From all the records of one key: their outcomes, and the fact row or versions that follow."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

from tieout.archive.delivery import Delivery
from tieout.declaration.feed import Feed
from tieout.recount.records import Key, Place, Record
from tieout.recount.times import OPEN_END, written
from tieout.recount.values import INVALID, Value, pieces


class Ruling(NamedTuple):
    """What the feed's SQL rules made of a record, according to the warehouse."""

    exclusion: str | None = None
    rejection: str | None = None
    is_deleted: bool = False


class Judged(NamedTuple):
    record: Record
    outcome: str
    reason: str | None = None
    counts: bool = False
    """Whether it takes part in deciding what its key shows."""
    is_deleted: bool = False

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


_NO_RULING = Ruling()


class Deriver:
    def __init__(self, feed: Feed, ok: Sequence[Delivery], with_unreadable_keys: set[int]) -> None:
        self._feed = feed
        self._starts = [written(delivery.start) for delivery in ok]
        self._future_after = [written(delivery.end + feed.hold_after) for delivery in ok]
        self.reached = max((written(delivery.end) for delivery in ok), default="")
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

    def judge(self, records: list[Record], rulings: dict[Place, Ruling]) -> list[Judged]:
        """The records come, and go back, in source order."""
        if len(records) == 1:
            ruling = rulings.get(records[0].place, _NO_RULING)
            return [self._alone(records[0], ruling, ruling.is_deleted)]
        # A snapshot's repeats are not stored, but a rule sees nothing except a record's values.
        deletes = {r.values for r in records if rulings.get(r.place, _NO_RULING).is_deleted}
        beaten = dict(self._beaten(records))
        return [
            Judged(r, beaten[r.place])
            if r.place in beaten
            else self._alone(r, rulings.get(r.place, _NO_RULING), r.values in deletes)
            for r in records
        ]

    def fact(self, judged: list[Judged]) -> tuple[Value, ...] | None:
        top = judged[0]
        if len(judged) > 1 or self._retiring:
            spell = self._spells(judged)[-1]
            candidates = [entry for entry in spell.records if entry.counts]
            if spell.retired_at or not candidates:
                return None
            top = max(candidates, key=lambda entry: self._rank(entry.record))
        return top.record.values if top.is_clean and not top.is_deleted else None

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

    def _alone(self, record: Record, ruling: Ruling, is_deleted: bool) -> Judged:
        if record.unranked:
            return Judged(record, "rejected", record.unranked)
        is_future = self._is_future(record)
        counts = not is_future or (
            not self._feed.is_snapshots and record.updated_at <= self.reached
        )
        if ruling.exclusion:
            return Judged(record, "excluded", ruling.exclusion, counts)
        if not is_deleted and (fault := record.invalid or ruling.rejection):
            return Judged(record, "rejected", fault, counts)
        return Judged(record, "held" if is_future else "loaded", None, counts, is_deleted)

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
                    values = None if entry.is_deleted else record.values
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


def md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()

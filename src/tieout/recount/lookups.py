"""Resolve a fact's lookups again, against the dimension as it is published."""

from bisect import bisect_right
from pathlib import Path

from tieout.declaration.feed import Feed
from tieout.recount.piles import Piles
from tieout.recount.result import Recount
from tieout.recount.rows import key_text
from tieout.recount.stored import UNKNOWN_MEMBER, Stored, as_text
from tieout.recount.times import last_instant
from tieout.recount.values import folded


class Lookup:
    def __init__(self, stored: Stored, history: Feed, scratch: Path) -> None:
        self._feed, self._name = stored.feed, history.name
        feed, dimension = stored.feed, f"dim_{history.name}"
        size = stored.count(f"fct_{feed.name}") + stored.count(dimension)
        self._piles = Piles(scratch, size, 6)
        width = len(history.key)
        columns = [*history.key, "effective_from", "effective_to", f"{history.name}_key"]
        versions = stored.stream(
            f"select {as_text(columns)} from {stored.warehouse.relation(dimension)} "
            "where effective_from is not null and effective_to is not null"
        )
        self._piles.add("versions", ((row[:width], *row[width:]) for row in versions))

        folds = [history.column(name).fold for name in history.key]
        columns = [*feed.lookups[history.name], str(feed.business_date)]
        columns += [f"{history.name}_key", f"{history.name}_match", *feed.identity]
        facts = stored.stream(f"select {as_text(columns)} from {stored.table}")
        self._piles.add(
            "facts",
            (
                (
                    tuple(
                        part and folded(part, fold) for part, fold in zip(row, folds, strict=False)
                    ),
                    *row[width:],
                )
                for row in facts
            ),
        )

    def check(self, result: Recount) -> None:
        feed, zone = self._feed, self._feed.zone
        is_date = feed.column(str(feed.business_date)).type == "date"
        for versions, facts in self._piles.groups("versions", "facts"):
            for key, entries in facts.items():
                ranges = sorted(versions.get(key, ()), key=lambda version: version[1])
                starts = [version[1] for version in ranges]
                for _, when, found_key, found_match, *fact_key in entries:
                    expected = UNKNOWN_MEMBER, "no_version" if ranges else "unknown_key"
                    if when and ranges:
                        instant = last_instant(when, zone) if is_date else when
                        at = bisect_right(starts, instant)
                        if at and instant < ranges[at - 1][2]:
                            expected = ranges[at - 1][3], "matched"
                    if expected != (found_key, found_match):
                        subject = result.relation, key_text(fact_key)
                        result.compare(*subject, f"{self._name}_key", expected[0], found_key)
                        result.compare(*subject, f"{self._name}_match", expected[1], found_match)

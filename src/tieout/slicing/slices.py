"""Retire the keys that a delivery lacks in the slices for which it is whole.

As for a snapshot, a load holds a marker for each, and the models need know no more than that. The
markers depend on the earlier deliveries, so a load whose markers change is stored again.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date

from tieout.archive.delivery import Delivery
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.declaration.measures import money_columns
from tieout.intake.covers import Days, covered, last_holders
from tieout.judging.case import Loss
from tieout.labelling.work import Work
from tieout.reading.cells import business_day
from tieout.sql import Row, among, quoted
from tieout.warehouses.engine import Among, Engine

_RANK = (
    "_key _delivery_id _updated_at _sequence _is_future _is_deleted _is_ranked _outcome _reasons"
)


@dataclass(frozen=True)
class Retirements:
    redone: list[Row] = field(default_factory=list)
    """The standing loads that are stored again."""
    anew: list[Row] = field(default_factory=list)
    """The loads that take their place."""
    query: str | None = None
    """The records of those, and the markers of all new loads."""
    findings: list[Row] = field(default_factory=list)


class Slices:
    def __init__(
        self, engine: Engine, feed: Feed, outcomes: str, labelled: list[Delivery], loads: list[Row]
    ) -> None:
        """`outcomes` has the records of the `labelled` deliveries, and the warehouse those of `loads`."""
        self._engine, self._feed = engine, feed
        self._labelled = {delivery.id for delivery in labelled}
        self._loads = {load["delivery_id"]: load for load in loads if load["removed_step"] is None}
        self._last_id = max((load["load_id"] for load in loads), default=0)
        self._lacked: dict[tuple[str, ...], str] = {}
        self._work = Work(engine.local, feed, "slicing/sql")
        self._work.names |= slice_names(feed) | {"outcomes": outcomes}

    def close(self) -> None:
        self._work.close()

    def losses(self, delivery: Delivery, earlier: list[Delivery]) -> list[Loss]:
        """By month or in all, the keys that it lacks of those that its slices last had."""
        lacked = self._work.rows("months", counted=self._lacked_by(delivery, earlier))
        had = self._work.rows("months", counted=self._replaced(delivery, earlier)) if lacked else []
        whole = {row["slice_month"]: row["key_count"] for row in had}
        return [Loss(r["slice_month"], r["key_count"], whole[r["slice_month"]]) for r in lacked]

    def lacking_outside(self, delivery: Delivery, earlier: list[Delivery]) -> int:
        """How many keys of the earlier deliveries it lacks, in slices that it does not cover."""
        own, spans = self._records([delivery]), self._spans([(delivery, self._cover(delivery))])
        [found] = self._work.rows("outside", own=own, earlier=self._records(earlier), spans=spans)
        return int(found["key_count"])

    def retire(
        self, manifest: Manifest, added: list[Row], removed: list[Row], step: int
    ) -> Retirements:
        work, ok = self._work, manifest.ok
        new = {load["delivery_id"] for load in added}
        since = min((manifest[load["delivery_id"]].start for load in added + removed), default=None)
        reached = [d for d in ok if since and d.start >= since]
        if not reached:
            return Retirements()
        standing = [self._loads[d.id] for d in reached if d.id not in new]
        sources = [self._lacked_by(d, ok[:at]) for at, d in enumerate(ok) if d.id in new]
        sources += [self._records(ok, "_is_future")] if self._feed.updated_at else []
        if standing:
            sources += [self._records([d for d in ok if d.id in new]), self._stored(removed)]
        if self._is_empty(work.keep("table", "touched", sources=list(filter(None, sources)))):
            return Retirements()

        self._mark(ok, reached)
        ids = among([load["delivery_id"] for load in standing])
        stale = work.rows("stale", stored=self._markers(standing), ids=ids) if standing else []
        redone = [self._loads[row["delivery_id"]] for row in stale]
        anew = [
            load | {"load_id": id, "added_step": step, "is_attempt": False}
            for id, load in enumerate(redone, self._last_id + len(added) + 1)
        ]
        numbers = json.dumps(added + anew, default=str)
        rows = work.keep("table", "retirements", rows=numbers, copied=self._stored(redone, "*"))
        return Retirements(redone, anew, f"select * from {rows}", work.rows("retired_rows"))

    def _mark(self, ok: list[Delivery], reached: list[Delivery]) -> None:
        """Find the touched keys' markers in the last deliveries, one retirement of each at a time."""
        work, whole = self._work, [d for d in reached if not d.figures.unreadable_keys]
        places = [{"delivery_id": d.id, "place": at, "end_at": d.end} for at, d in enumerate(ok)]
        work.keep("table", "places", rows=json.dumps(places, default=str))
        before = [self._loads[d.id] for d in ok[: -len(reached)]]
        sent = self._records(ok, only=self._touched)
        work.keep("table", "history", sent=sent, settled=self._markers(before))
        spans = self._spans((d, self._cover(d)) for d in whole)
        own = self._records(whole if self._feed.slice_columns else [])
        work.keep("table", "covers", spans=spans, own=own)
        markers = latest = work.keep("table", "markers", latest=None)
        while not self._is_empty(latest):
            latest = work.keep("table", "markers", latest=latest)
            work.session.execute(f"insert into {markers} from {latest}")
        work.names["markers"] = markers

    def _lacked_by(self, delivery: Delivery, earlier: list[Delivery]) -> str:
        """A table of earlier records of keys that it lacks, among which are all that it may retire."""
        key = (delivery.id, *(f"{d.id} {days}" for d, days in self._holders(delivery, earlier)))
        if key not in self._lacked:
            replaced, own = self._replaced(delivery, earlier), self._records([delivery])
            self._lacked[key] = self._work.keep("table", "lacked", replaced=replaced, own=own)
        return self._lacked[key]

    def _replaced(self, delivery: Delivery, earlier: list[Delivery]) -> str:
        feed, holders = self._feed, self._holders(delivery, earlier)
        own, deliveries = self._records([delivery]), [d for d, _ in holders]
        # Records that lie in none of its slices need not be fetched. See sql/replaced.sql.
        parts = [quoted(n) for n in feed.slice_columns if not feed.column(n).nullable]
        only = (parts[0], f"select {parts[0]} from {own}") if parts else None
        is_by_day = not (feed.slice_columns or feed.updated_at or feed.sequence)
        near = _near(feed, [days for _, runs in holders for days in runs]) if is_by_day else "true"
        theirs = self._records(deliveries, near, only)
        return (
            f"({self._work.query('replaced', own=own, earlier=theirs, spans=self._spans(holders))})"
        )

    def _holders(self, delivery: Delivery, earlier: list[Delivery]) -> list[tuple[Delivery, Days]]:
        """The latest first. Only for days can the others be told without a look at their records."""
        if delivery.figures.unreadable_keys:
            return []
        if self._feed.slice_columns:
            return [(d, self._cover(d)) for d in reversed(earlier)]
        return list(last_holders(self._feed, self._cover(delivery), earlier))

    def _cover(self, delivery: Delivery) -> Days:
        """A slice of columns has no days, and any one stands in."""
        return [range(1, 2)] if self._feed.slice_columns else covered(self._feed, delivery)

    def _spans(self, holders: Iterable[tuple[Delivery, Days]]) -> str:
        """A relation of them, whose `age` counts the deliveries in the order given."""
        rows = [
            {
                "delivery_id": delivery.id,
                "age": age,
                "is_whole": not delivery.figures.unreadable_keys,
                "first_day": date.fromordinal(days[0]),
                "last_day": date.fromordinal(days[-1]),
            }
            for age, (delivery, runs) in enumerate(holders)
            for days in runs
        ]
        return f"({self._work.query('spans', rows=json.dumps(rows, default=str))})"

    def _records(
        self, deliveries: list[Delivery], condition: str = "true", only: Among | None = None
    ) -> str:
        """A relation of what they sent. Of what is stored, `only` those with one of some values."""
        loads = [self._loads[d.id] for d in deliveries if d.id not in self._labelled]
        labelled = [d.id for d in deliveries if d.id in self._labelled]
        stored = self._stored(loads, where=f"_outcome <> 'retired' and {condition}", only=only)
        ids = among(labelled) if labelled else None
        return f"({self._work.query('sliced', stored=stored, ids=ids, condition=condition)})"

    @property
    def _touched(self) -> Among:
        return "_key", f"select _key from {self._work.names['touched']}"

    def _markers(self, loads: list[Row]) -> str:
        return self._stored(loads, where="_outcome = 'retired'", only=self._touched)

    def _stored(
        self,
        loads: list[Row],
        columns: str | None = None,
        where: str = "true",
        only: Among | None = None,
    ) -> str:
        """The warehouse's rows of some loads, or blank for none."""
        if not loads:
            return ""
        where = f"_load_id in ({', '.join(str(load['load_id']) for load in loads)}) and {where}"
        columns = columns or str(self._work.names["needed"])
        return self._engine.records(self._feed.name, where, columns, only)

    def _is_empty(self, table: str) -> bool:
        return not self._work.session.execute(f"from {table} limit 1").fetchall()


def slice_names(feed: Feed) -> dict[str, object]:
    """For the files in sql/."""
    kept = list(map(quoted, dict.fromkeys([*feed.key, *money_columns(feed)])))
    parts = list(map(quoted, feed.slice_columns or [feed.business_date or ""]))
    return {
        "is_by_day": not feed.slice_columns,
        "slice": _values(feed) if feed.slice_columns else business_day(feed, parts[0]),
        "kept": kept,
        "needed": ", ".join(dict.fromkeys([*_RANK.split(), *kept, *parts])),
    }


def _near(feed: Feed, runs: Days) -> str:
    """A condition for any engine, true of each record on those days whatever its time zone."""
    first, last = min((d[0] for d in runs), default=0), max((d[-1] for d in runs), default=0)
    if first < 2 or last > date.max.toordinal() - 2:
        return "true"
    day = quoted(feed.business_date or "")
    since, until = date.fromordinal(first - 1), date.fromordinal(last + 2)
    return f"{day} >= date '{since}' and {day} < date '{until}'"


def _values(feed: Feed) -> str:
    """A blank is in no slice, unless it is a valid value of a key."""
    parts = {quoted(name): feed.column(name).nullable for name in feed.slice_columns}
    known = [f"{part} is not null" for part, may_be_blank in parts.items() if not may_be_blank]
    if len(parts) == len(known) == 1:
        return next(iter(parts))
    pieces = ", ".join(f"piece({part})" for part in parts)
    return f"case when {' and '.join(known) or 'true'} then concat({pieces}) end"

"""Count records and money by outcome, and compare them with the logs and the audit."""

from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

from tieout.archive.manifest import Manifest
from tieout.declaration.measures import measure
from tieout.recount.derive import Judged
from tieout.recount.money import Money, side_by_side
from tieout.recount.piles import Piles
from tieout.recount.result import Recount
from tieout.recount.stored import Stored

OUTCOMES = ("loaded", "rejected", "duplicate", "superseded", "held", "excluded")


class OutcomeCheck:
    def __init__(
        self, stored: Stored, manifest: Manifest, orders: dict[str, int], scratch: Path
    ) -> None:
        self._feed, self._ok = stored.feed, manifest.ok
        self._accepted = stored.ledger("deliveries", "status = 'ok'")
        self._log = stored.ledger("load_log", "status = 'ok'")
        self._logged_totals = stored.ledger("load_totals")
        self._audited = stored.audited()
        self._waiting = stored.count(f"held_{self._feed.name}")
        unusual = sum(count for (_, outcome), count in self._audited.items() if outcome != "loaded")
        self._piles = Piles(scratch, 2 * unusual, 4)
        self._piles.add("found", stored.not_loaded(orders))
        self._tally: dict[tuple[int, str], Money] = defaultdict(lambda: Money(self._feed))
        """By delivery and outcome."""
        self._held_at: Counter[str] = Counter()

    def count(self, entry: Judged) -> None:
        record, outcome = entry.record, entry.outcome
        self._tally[record.place[0], outcome].add(record.values)
        if outcome != "loaded":
            self._piles.add("expected", [(record.place, outcome, entry.reason)])
            if outcome == "held":
                self._held_at[record.updated_at] += 1

    def finish(self, reached: str, result: Recount) -> None:
        """`reached` is the latest end of an ok delivery."""
        name = self._feed.name
        result.records = sum(money.rows for money in self._tally.values())
        expected = {delivery.id: delivery.name for delivery in self._ok}
        found = {row["delivery_id"]: row["file_name"] for row in self._accepted}
        for id, file in (expected | found).items():
            states = ("ok" if id in ids else "not ok" for ids in (expected, found))
            result.compare("ops.deliveries", file, "status", *states)
        self._compare_counts(result)
        self._compare_totals(result)
        waiting = sum(count for time, count in self._held_at.items() if time > reached)
        result.compare(f"held_{name}", "(all rows)", "rows", waiting, self._waiting)
        for sides in self._piles.groups("expected", "found"):
            for place in sides[0].keys() | sides[1].keys():
                outcomes = (
                    " and ".join(" ".join(filter(None, e[1:])) for e in side.get(place, ()))
                    or "loaded"
                    for side in sides
                )
                result.compare(f"audit_{name}", f"{place[1]} line {place[2]}", "outcome", *outcomes)

    def _compare_counts(self, result: Recount) -> None:
        logged: Counter[tuple[str, str]] = Counter()
        for row in self._log:
            logged.update({(row["delivery_id"], o): row[f"rows_{o}"] for o in ("in", *OUTCOMES)})
        audit = f"audit_{self._feed.name}"
        for order, delivery in enumerate(self._ok):
            counts = {outcome: self._tally[order, outcome].rows for outcome in OUTCOMES}
            for outcome, count in counts.items():
                found = self._audited.get((delivery.id, outcome), 0)
                result.compare(audit, delivery.name, f"{outcome} records", count, found)
            for outcome, count in (counts | {"in": sum(counts.values())}).items():
                found = logged[delivery.id, outcome]
                result.compare("ops.load_log", delivery.name, f"rows_{outcome}", count, found)

    def _compare_totals(self, result: Recount) -> None:
        logged: dict[tuple[str, str], dict[str, Decimal]] = defaultdict(
            lambda: defaultdict(Decimal)
        )
        for row in self._logged_totals:
            name = measure(self._feed, row["total_name"], row["currency"])
            logged[row["delivery_id"], row["outcome"]][name] += row["amount"] or 0
        for order, delivery in enumerate(self._ok):
            for outcome in OUTCOMES:
                sides = self._tally[order, outcome].amounts(), logged[delivery.id, outcome]
                for name, texts in side_by_side(self._feed, *sides).items():
                    result.compare("ops.load_totals", delivery.name, f"{outcome} {name}", *texts)

"""A feed's figures from the archive and the last build's state. The warehouse stays closed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, localcontext

from tieout.archive.delivery import Delivery
from tieout.declaration.feed import Feed
from tieout.declaration.measures import in_order, places
from tieout.health.state import Load, Row
from tieout.text import exact

DELIVERIES_SHOWN = 60


@dataclass(frozen=True)
class Step:
    """A line of a waterfall or a roll-forward. An amount is decimal text, or None if unknown."""

    label: str
    rows: int
    amounts: dict[str, str | None]


@dataclass(frozen=True)
class Arrival:
    file_name: str
    day: date
    status: str
    rows: int
    baseline: float | None
    """The rows that the volume guard expected, when it judged this delivery."""


def waterfall(feed: Feed, load: Load, deliveries: list[Delivery]) -> list[Step]:
    """From what the reader counted in the files, through the outcomes that SQL gave, to `loaded`."""

    def step(outcome: str) -> Step:
        amounts = {total: by.get(outcome) for total, by in load.amounts.items()}
        return Step(outcome, load.rows[outcome], amounts)

    amounts = _texts(feed, _summed(deliveries, "totals", load.amounts))
    left_out = ("duplicate", "superseded", "excluded", "rejected", "held")
    return [
        Step("received", sum(d.figures.rows for d in deliveries), amounts),
        *(step(outcome) for outcome in left_out if load.rows[outcome]),
        step("loaded"),
    ]


def as_sent(feed: Feed, deliveries: list[Delivery]) -> list[Step]:
    """The sender's figures, and what corrections add to them to give those received. Empty without any."""
    if not (records := sum(len(d.corrections_to(file)) for d in deliveries for file in d.files)):
        return []
    names = in_order(feed, (name for d in deliveries for name in d.figures.totals))
    received, added = (_summed(deliveries, figure, names) for figure in ("totals", "corrected"))
    with localcontext(prec=80):
        sent = {total: received[total] - added[total] for total in names}
    return [
        Step("sent", sum(d.figures.rows for d in deliveries), _texts(feed, sent)),
        Step("corrected", records, _texts(feed, added)),
    ]


def _summed(deliveries: list[Delivery], figure: str, names: Iterable[str]) -> dict[str, Decimal]:
    with localcontext(prec=80):
        return {
            total: sum(
                (Decimal(getattr(d.figures, figure).get(total, 0)) for d in deliveries), Decimal(0)
            )
            for total in names
        }


def _texts(feed: Feed, amounts: dict[str, Decimal]) -> dict[str, str | None]:
    return {total: exact(amount, places(feed, total)) for total, amount in amounts.items()}


def is_balanced(steps: list[Step]) -> bool:
    received, *outcomes = steps
    with localcontext(prec=80):
        return received.rows == sum(step.rows for step in outcomes) and all(
            Decimal(amount or 0) == sum(Decimal(step.amounts[total] or 0) for step in outcomes)
            for total, amount in received.amounts.items()
        )


def roll_forward(feed: Feed, publish: Row) -> list[Step]:
    """A row of `ops.publish_log`, from its opening figures to its closing ones."""
    totals = {name: publish["totals"][name] for name in in_order(feed, publish["totals"])}
    return [
        Step(
            label,
            publish[f"rows_{rows}"],
            {name: exact(by.get(label, "0"), places(feed, name)) for name, by in totals.items()},
        )
        for label, rows in (
            ("opening", "before"),
            ("inserted", "inserted"),
            ("updated", "updated"),
            ("removed", "removed"),
            ("closing", "after"),
        )
    ]


def arrivals(deliveries: list[Delivery]) -> list[Arrival]:
    return [
        Arrival(d.name, d.day, d.status or "not judged", d.figures.rows, _baseline(d))
        for d in deliveries[-DELIVERIES_SHOWN:]
    ]


def _baseline(delivery: Delivery) -> float | None:
    verdict = delivery.verdict.guards.get("VOLUME", "") if delivery.verdict else ""
    found = re.search(r"(?:median is|, has) ([\d,]+(?:\.\d)?)\.(?: |$)", verdict)
    return float(found[1].replace(",", "")) if found else None

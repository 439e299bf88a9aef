"""Each delivery: when it came, what it held, how it was judged, and what was decided about it."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from tieout.archive.delivery import OUTCOMES, Decision, Delivery, File
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.declaration.measures import in_order, kept_apart
from tieout.health.items import Item
from tieout.report.contents import Contents, label
from tieout.report.controls import Control, guards_of
from tieout.report.flow import received, to_loaded
from tieout.report.limits import MOST
from tieout.report.sheets import Sheet, sheet_of
from tieout.report.sums import Step, Sum, grouped
from tieout.sql import Row


@dataclass(frozen=True)
class Line:
    file_name: str
    line: int
    key: str
    outcome: str
    """A held record whose time has come is `come_due`."""
    reasons: str
    sum: Sum


@dataclass(frozen=True)
class Arrival:
    id: str
    name: str
    day: str
    status: str
    """As in the archive, or `waiting` for a run, or `set_aside` for a quarantine that blocks no more."""
    detail: str | None
    files: list[File]
    business_dates: tuple[str | None, str | None]
    received: Sum
    baseline: float | None
    """The rows that the volume guard expected."""
    steps: list[Step]
    open_rejects: int
    still_held: int
    guards: list[Control]
    decision: Decision | None
    lines: list[Line]


@dataclass(frozen=True)
class Deliveries:
    statuses: dict[str, int]
    """Of them all."""
    shown: list[Arrival]
    """Those that wait for a decision, the oldest first, and then the newest others."""
    sheet: Sheet


def deliveries_shown(manifest: Manifest, items: list[Item]) -> list[Delivery]:
    deliveries, ids = manifest.deliveries, _blocking(items)
    blocked = [delivery for delivery in deliveries if delivery.id in ids][: MOST.blocked]
    return list(dict.fromkeys([*blocked, *reversed(deliveries[-MOST.deliveries :])]))


def _blocking(items: list[Item]) -> set[str | None]:
    return {item.delivery_id for item in items if item.is_blocking}


def deliveries_of(
    feed: Feed,
    manifest: Manifest,
    published: Collection[str],
    items: list[Item],
    contents: Contents,
) -> Deliveries:
    blocked, deliveries = _blocking(items), manifest.deliveries
    statuses = {d.id: _status(d, d.id in blocked, d.id in published) for d in deliveries}
    counts = grouped(contents.outcomes, "delivery_id")
    lines = grouped(contents.lines, "_delivery_id")
    rejects = {i.delivery_id: i.records or 0 for i in items if i.kind == "REJECTED_RECORDS"}
    waiting = grouped((row for row in contents.held if row["_waits"]), "_delivery_id")
    shown = [
        Arrival(
            id=d.id,
            name=d.name,
            day=str(d.day),
            status=statuses[d.id],
            detail=d.verdict.detail if d.verdict and d.verdict.status == "duplicate" else None,
            files=d.files[: MOST.examples],
            business_dates=(d.figures.first_business_date, d.figures.last_business_date),
            received=received(feed, d),
            baseline=_baseline(d),
            steps=to_loaded(feed, [d], counts[d.id]) if d.id in counts else [],
            open_rejects=rejects.get(d.id, 0),
            still_held=sum(row["_rows"] for row in waiting.get(d.id, [])),
            guards=guards_of(d, d.id in blocked),
            decision=d.decision,
            lines=[_line(feed, row) for row in lines.get(d.id, [])],
        )
        for d in deliveries_shown(manifest, items)
    ]
    return Deliveries(dict(Counter(statuses.values())), shown, _sheet(feed, deliveries, statuses))


def _status(delivery: Delivery, is_blocking: bool, is_published: bool) -> str:
    if delivery.status is None or (delivery.status == "ok") != is_published:
        return "waiting"
    return "set_aside" if delivery.status == "quarantined" and not is_blocking else delivery.status


def _line(feed: Feed, row: Row) -> Line:
    has_come = row["_outcome"] == "held" and not row["_waits"]
    outcome = ("lapsed" if feed.is_snapshots else "come_due") if has_come else row["_outcome"]
    reasons, amounts = (row["_reasons"] or "").replace(",", ", "), Sum.of_rows(feed, [row])
    return Line(row["_file_name"], row["_line"], label(row), outcome, reasons, amounts)


def _baseline(delivery: Delivery) -> float | None:
    verdict = delivery.verdict.guards.get("VOLUME", "") if delivery.verdict else ""
    found = re.search(r"(?:median is|, has) ([\d,]+(?:\.\d)?)\.(?: |$)", verdict)
    return float(found[1].replace(",", "")) if found else None


def _sheet(feed: Feed, deliveries: list[Delivery], statuses: dict[str, str]) -> Sheet:
    newest = deliveries[::-1][: MOST.sheet_rows]
    measures = in_order(feed, (name for d in newest for name in kept_apart(feed, d.figures.totals)))
    header = ["file_name", "source_date", "arrived_at", "status", "records", *OUTCOMES]
    rows = (
        [
            *(d.name, d.day, f"{d.arrived_at:%Y-%m-%d %H:%M:%S}", statuses[d.id], d.figures.rows),
            *map(d.figures.outcomes.get, OUTCOMES),
            *map(received(feed, d).amounts.get, measures),
            d.sha256,
        ]
        for d in newest
    )
    return sheet_of([*header, *measures, "sha256"], rows)

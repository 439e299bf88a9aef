"""From what the files held to what the table holds, and what the last publish moved."""

from dataclasses import dataclass, field

from tieout.archive.delivery import Delivery
from tieout.declaration.feed import Feed
from tieout.declaration.measures import kept_apart, measure
from tieout.report.contents import Contents
from tieout.report.sums import Step, Sum, added, grouped
from tieout.sql import Row

SET_ASIDE = ("duplicate", "superseded", "excluded", "rejected", "held")
_OVERTAKEN = ("replaced", "withdrawn", "deleted", "retired")


@dataclass(frozen=True)
class Flow:
    deliveries: int = 0
    steps: list[Step] = field(default_factory=list)

    def sum(self, label: str) -> Sum | None:
        return next((step.sum for step in self.steps if step.label == label), None)


def flow_of(feed: Feed, published: list[Delivery], contents: Contents, publish: Row | None) -> Flow:
    """Snapshots repeat each other, so of those only the newest count."""
    deliveries = counting(feed, published)
    if not deliveries:
        return Flow()
    ids = {delivery.id for delivery in deliveries}
    counts = [
        row for row in contents.outcomes if not feed.is_snapshots or row["delivery_id"] in ids
    ]
    steps = to_loaded(feed, deliveries, counts)
    if feed.publish == "fact":
        steps += _to_published(feed, steps[-1].sum, contents, publish)
    return Flow(len(deliveries), steps)


def counting(feed: Feed, published: list[Delivery]) -> list[Delivery]:
    return [d for d in published if not feed.is_snapshots or d.start == published[-1].start]


def received(feed: Feed, delivery: Delivery) -> Sum:
    return Sum.of(feed, delivery.figures.rows, kept_apart(feed, delivery.figures.totals))


def to_loaded(feed: Feed, deliveries: list[Delivery], counts: list[Row]) -> list[Step]:
    """From what the reader counted in the files, through the outcomes that SQL gave."""
    whole = added(received(feed, delivery) for delivery in deliveries)
    steps = [Step("received", whole, is_figure=True)]
    if corrected := [d for d in deliveries if any(map(d.corrections_to, d.files))]:
        change = added(Sum.of(feed, 0, d.figures.corrected) for d in corrected)
        steps[:0] = [Step("sent", whole - change, is_figure=True), Step("corrected", change)]
    sums = {
        outcome: added(_counted(feed, row) for row in rows)
        for outcome, rows in grouped(counts, "outcome").items()
    }
    steps += [Step(outcome, -sums[outcome]) for outcome in SET_ASIDE if sums.get(outcome)]
    if rest := added(sums.values()) - whole:
        steps.append(Step("unexplained", rest))
    return [*steps, Step("loaded", sums.get("loaded", Sum()), is_figure=True)]


def _counted(feed: Feed, row: Row) -> Sum:
    if row["total_name"] is None:
        return Sum(int(row["records"]))
    return Sum.of(feed, 0, {measure(feed, row["total_name"], row["currency"]): row["amount"]})


def _to_published(feed: Feed, loaded: Sum, contents: Contents, publish: Row | None) -> list[Step]:
    """Where no record is traced, one line is a difference: from the publish log, not the table."""
    table = Sum.of_rows(feed, (row for row in contents.periods if not row["_span"]))
    due = [row for row in contents.held if not (row["_waits"] or feed.is_snapshots)]
    causes = grouped(contents.overtaken, "_cause")
    steps = [Step("come_due", Sum.of_rows(feed, due))]
    steps += [Step(cause, -Sum.of_rows(feed, causes.get(cause, []))) for cause in _OVERTAKEN]
    reached = loaded + added(step.sum for step in steps)
    if not contents.is_traced:
        logged = roll_forward(feed, publish)[-1].sum if publish else table
        steps.append(Step("carried" if feed.is_snapshots else "overtaken", logged - reached))
        reached = logged
    steps.append(Step("unexplained", table - reached))
    return [*(step for step in steps if step.sum), Step("published", table, is_figure=True)]


def roll_forward(feed: Feed, publish: Row) -> list[Step]:
    """A row of `ops.publish_log`, from its opening figures to its closing ones."""

    def moved(label: str, rows: int) -> Sum:
        return Sum.of(feed, rows, {name: by.get(label) for name, by in publish["totals"].items()})

    return [
        Step("opening", moved("opening", publish["rows_before"]), is_figure=True),
        Step("inserted", moved("inserted", publish["rows_inserted"])),
        Step("updated", moved("updated", 0)),
        Step("removed", -moved("removed", publish["rows_removed"])),
        Step("closing", moved("closing", publish["rows_after"]), is_figure=True),
    ]

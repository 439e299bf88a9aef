"""Everything that the report shows, as plain data. A source that cannot be read leaves a note."""

from dataclasses import asdict, dataclass, field
from datetime import datetime

from tieout.archive.corrections import Shown, made
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.health.failures import last_errors
from tieout.health.inspection import Inspection
from tieout.health.items import Item
from tieout.health.state import State
from tieout.health.status import status_of
from tieout.project.layout import Project
from tieout.report import flow
from tieout.report.contents import Contents
from tieout.report.controls import Control, in_words, last_tests, table_controls
from tieout.report.deliveries import Deliveries, deliveries_of
from tieout.report.examples import Examples, examples_of
from tieout.report.items import Matter, in_order, matters_of
from tieout.report.limits import MOST
from tieout.report.periods import Periods, periods_of
from tieout.report.rejects import Rejects, rejects_of
from tieout.report.sources import Sources, Subject
from tieout.report.sums import Step
from tieout.sql import Row


@dataclass
class FeedPage:
    name: str
    table: str
    totals: list[str]
    is_fact: bool
    is_snapshots: bool
    has_periods: bool
    is_reconciled: bool
    kinds: list[str]
    """Of its open items."""
    read_at: str
    """When its figures were read from the warehouse. A blank if they could not be."""
    loaded_at: str | None
    flow: flow.Flow
    periods: Periods
    rejects: Rejects
    breaks: list[Row]
    deliveries: Deliveries
    controls: list[Control]
    publish: Row | None
    roll_forward: list[Step]
    examples: Examples
    names: dict[str, str]
    """By id, the deliveries that the periods and rejects mention."""


@dataclass
class Page:
    project: str
    target: str
    made_at: datetime
    is_served: bool = False
    matters: list[Matter] = field(default_factory=list)
    feeds: list[FeedPage] = field(default_factory=list)
    log: list[Row] = field(default_factory=list)
    decisions: list[Row] = field(default_factory=list)
    decision_count: int = 0
    corrections: list[Shown] = field(default_factory=list)
    correction_count: int = 0
    warehouse_fault: str | None = None


def failures(errors: list[str]) -> list[Matter]:
    """For what kept the feeds from being read."""
    return matters_of(None, [Item("RUN_FAILED", True, error) for error in dict.fromkeys(errors)])


def page_of(
    project: Project,
    now: datetime,
    found: Inspection,
    is_quick: bool = False,
    is_idle: bool = False,
) -> Page:
    """`is_quick` spares large tables every join. A run that `is_idle` has found nothing changed."""
    state = State(project.state)
    page = Page(project.settings.get("name", ""), project.target, now, project.is_served)
    try:
        status = status_of(project, now, found)
        declared = state.feeds or [project.manifest(name).feed for name in project.feed_names()]
        manifests = {f.name: Manifest(project.archive, f.name, f.zone) for f in declared}
    except TieoutError as error:
        page.matters = failures([*last_errors(project, state), str(error)])
        return page

    feeds = {feed.name: feed for feed in declared}
    published = state.published if found.obstacle else found.published
    subjects = [
        Subject.of(feeds[own.feed], manifests[own.feed], own.open_items, published)
        for own in status.feeds
        if own.feed in feeds
    ]
    subjects.sort(key=lambda subject: subject.feed.publish != "fact")
    sources = Sources(project, state, feeds, is_quick, is_idle)
    contents = sources.read(subjects)
    tests = last_tests(project, state)
    page.feeds = [_feed_page(s, contents[s.feed.name], feeds, state, tests) for s in subjects]
    page.matters = in_order([
        *matters_of(None, status.open_items),
        *(m for own in status.feeds for m in matters_of(feeds.get(own.feed), own.open_items)),
    ])  # fmt: skip
    page.log = [row | {"reason": in_words(row["reason"] or "")} for row in sources.log]
    page.warehouse_fault = sources.fault
    _add_decisions(page, manifests)
    return page


def _feed_page(
    subject: Subject,
    contents: Contents,
    feeds: dict[str, Feed],
    state: State,
    tests: dict[str, Row],
) -> FeedPage:
    feed, manifest, items = subject.feed, subject.manifest, subject.items
    publish = next(iter(state.rows("publishes", feed.name)), None)
    load = state.last_load(feed)
    in_table = {load["delivery_id"] for load in contents.loads}
    rejects = rejects_of(feed, contents)
    named = {row["_delivery_id"] for row in contents.periods}
    named |= {reason.last_delivery_id for reason in rejects.reasons}
    return FeedPage(
        name=feed.name,
        table=feed.published_table,
        totals=list(feed.totals),
        is_fact=feed.publish == "fact",
        is_snapshots=feed.is_snapshots,
        has_periods=feed.publish == "fact" and feed.business_date is not None,
        is_reconciled=bool(feed.reconcile),
        kinds=sorted({item.kind for item in items}),
        read_at=contents.read_at,
        loaded_at=load.finished_at if load else None,
        flow=flow.flow_of(
            feed, [d for d in manifest.deliveries if d.id in in_table], contents, publish
        ),
        periods=periods_of(feed, subject.closes, subject.moved, contents),
        rejects=rejects,
        breaks=contents.breaks,
        deliveries=deliveries_of(feed, manifest, subject.published, items, contents),
        controls=table_controls(feed, tests, items),
        publish=publish and {name: publish[name] for name in ("published_at", "rows_updated")},
        roll_forward=flow.roll_forward(feed, publish) if publish else [],
        examples=examples_of(feed, feeds, contents),
        names={id: manifest[id].name for id in sorted(filter(None, named)) if id in manifest},
    )


def _add_decisions(page: Page, manifests: dict[str, Manifest]) -> None:
    decisions = [
        {"delivery_id": delivery.id, "file_name": delivery.name, **asdict(delivery.decision)}
        for manifest in manifests.values()
        for delivery in manifest.deliveries
        if delivery.decision
    ]
    corrections = [one for manifest in manifests.values() for one in made(manifest)]
    page.decisions = sorted(decisions, key=lambda row: row["at"], reverse=True)[: MOST.listed]
    page.corrections = sorted(corrections, key=lambda one: one.at, reverse=True)[: MOST.listed]
    page.decision_count, page.correction_count = len(decisions), len(corrections)

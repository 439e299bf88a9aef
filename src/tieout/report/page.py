"""Everything that the report shows, as plain data. A source that cannot be read leaves a note."""

from dataclasses import asdict, dataclass, field
from datetime import datetime

import duckdb

from tieout.archive.corrections import Shown, made
from tieout.archive.manifest import Manifest
from tieout.closes.record import closes_of
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.health.failures import last_errors
from tieout.health.inspection import Inspection
from tieout.health.items import Item
from tieout.health.state import Load, Row, State
from tieout.health.status import FeedStatus, status_of
from tieout.project.layout import Project
from tieout.report import flow
from tieout.report.controls import Control, file_controls, last_tests, table_controls
from tieout.report.samples import Samples, samples_of
from tieout.report.stretches import Copies, Stretches
from tieout.warehouses.reader import WarehouseMissingError, open_warehouse

LOG_SHOWN = 12


@dataclass
class FeedPage:
    name: str
    table: str
    totals: list[str]
    is_snapshots: bool
    has_key: bool
    load: Load | None
    load_ids: list[str]
    open_items: list[Item]
    waterfall: list[flow.Step]
    as_sent: list[flow.Step]
    is_balanced: bool
    is_being_corrected: bool
    """Whether the archive has corrections to the load that the table lacks."""
    retired: list[Item]
    """What the slices of the last batch retire."""
    table_controls: list[Control]
    file_controls: list[Control]
    published_at: str | None
    roll_forward: list[flow.Step]
    closes: list[Row]
    deliveries: int
    arrivals: list[flow.Arrival]
    samples: Samples = field(default_factory=Samples)


@dataclass
class Page:
    project: str
    target: str
    made_at: datetime
    errors: list[str] = field(default_factory=list)
    """What kept the feeds from being read."""
    feeds: list[FeedPage] = field(default_factory=list)
    open_items: list[Item] = field(default_factory=list)
    """Those of no one feed."""
    log: list[Row] = field(default_factory=list)
    decisions: list[Row] = field(default_factory=list)
    corrections: list[Shown] = field(default_factory=list)
    correction_count: int = 0
    warehouse_fault: str | None = None


def page_of(project: Project, now: datetime, found: Inspection) -> Page:
    state = State(project.state)
    tests = last_tests(project, state)
    page = Page(project.settings.get("name", ""), project.target, now)
    try:
        status = status_of(project, now, found)
        declared = state.feeds or [project.manifest(name).feed for name in project.feed_names()]
        manifests = {f.name: Manifest(project.archive, f.name, f.zone) for f in declared}
    except TieoutError as error:
        page.errors = list(dict.fromkeys([*last_errors(project, state), str(error)]))
        return page

    feeds = {feed.name: feed for feed in declared}
    page.open_items = status.open_items
    page.feeds = [
        _feed_page(feeds[s.feed], manifests[s.feed], s, state, tests)
        for s in status.feeds
        if s.feed in feeds
    ]
    page.feeds.sort(key=lambda feed: feeds[feed.name].publish != "fact")
    decisions = [
        {"feed": name, "file_name": delivery.name, **asdict(delivery.decision)}
        for name, manifest in manifests.items()
        for delivery in manifest.deliveries
        if delivery.decision
    ]
    page.decisions = sorted(decisions, key=lambda row: row["at"], reverse=True)[:LOG_SHOWN]
    corrections = [one for manifest in manifests.values() for one in made(manifest)]
    page.corrections = sorted(corrections, key=lambda one: one.at, reverse=True)[:LOG_SHOWN]
    page.correction_count = len(corrections)
    attempts = [row for name in feeds for row in state.rows("attempts", name)]
    page.log = sorted(attempts, key=lambda row: row["finished_at"], reverse=True)[:LOG_SHOWN]
    _read_warehouse(project, page, feeds)
    return page


def _feed_page(
    feed: Feed, manifest: Manifest, status: FeedStatus, state: State, tests: dict[str, Row]
) -> FeedPage:
    load = status.last_good_load
    ids = load.delivery_ids if load else []
    loaded = [manifest[id] for id in ids if id in manifest]
    steps = flow.waterfall(feed, load, loaded) if load else []
    publish = next(iter(state.rows("publishes", feed.name)), None)
    # Landing measures a corrected delivery again before the table has it.
    is_being_corrected = any(len(d.corrections) > state.published.get(d.id, 0) for d in loaded)
    return FeedPage(
        name=feed.name,
        table=f"{feed.table_prefix}_{feed.name}",
        totals=list(feed.totals),
        is_snapshots=feed.is_snapshots,
        has_key=bool(feed.key),
        load=load,
        load_ids=ids,
        open_items=sorted(status.open_items, key=lambda item: item.delivery_id in ids),
        waterfall=steps,
        as_sent=[] if is_being_corrected else flow.as_sent(feed, loaded),
        is_balanced=not steps or flow.is_balanced(steps),
        is_being_corrected=is_being_corrected,
        retired=[
            item
            for item in status.open_items
            if item.kind == "RETIRED_BY_SLICE" and item.delivery_id in state.stored_last
        ],
        table_controls=table_controls(feed, tests, status.open_items),
        file_controls=file_controls(loaded + manifest.blocking(feed)),
        published_at=publish["published_at"] if publish else None,
        roll_forward=flow.roll_forward(feed, publish) if publish else [],
        closes=[
            {
                name: getattr(close, name)
                for name in ("period", "revision", "by", "at", "rows", "totals")
            }
            for close in closes_of(manifest.store)[-LOG_SHOWN:]
        ],
        deliveries=len(manifest.deliveries),
        arrivals=flow.arrivals(manifest.deliveries),
    )


def _read_warehouse(project: Project, page: Page, feeds: dict[str, Feed]) -> None:
    try:
        with open_warehouse(project) as warehouse:
            page.log = warehouse.rows(
                "select * replace (finished_at::varchar as finished_at) from ops.load_log "
                f"order by finished_at desc, feed, file_name desc limit {LOG_SHOWN}"
            )
            tables = (Copies if project.is_served else Stretches)(warehouse)
            for feed in page.feeds:
                if feed.load:
                    try:
                        feed.samples = samples_of(
                            tables, feeds[feed.name], feeds, feed.load, feed.load_ids
                        )
                    except (TieoutError, duckdb.BinderException):
                        page.warehouse_fault = f"{feed.table} is not built as it is declared"
    except (TieoutError, duckdb.Error) as error:
        is_missing = not project.profile or isinstance(error, WarehouseMissingError)
        page.warehouse_fault = (
            f"the warehouse {'is missing' if is_missing else 'could not be read'}"
        )

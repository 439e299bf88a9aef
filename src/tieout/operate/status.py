"""How each feed stands, from the archive and the last build's state. The warehouse stays closed."""

from dataclasses import dataclass
from datetime import datetime

from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.judging.findings import quarantine
from tieout.judging.verdict import GUARDS
from tieout.landing.arrivals import unlanded_files
from tieout.landing.inbox import offered_files
from tieout.operate.items import Item, item_lines
from tieout.operate.state import Load, State
from tieout.project.layout import Project
from tieout.schedule import next_due
from tieout.text import counted, money, printable


@dataclass(frozen=True)
class FeedStatus:
    feed: str
    last_good_load: Load | None
    next_due: datetime | None
    open_items: list[Item]


@dataclass(frozen=True)
class Status:
    needs_attention: bool
    feeds: list[FeedStatus]
    open_items: list[Item]
    """Those of no one feed."""


def status_of(project: Project, now: datetime) -> Status:
    state = State(project.state)
    feeds = state.feeds or [project.manifest(name).feed for name in project.feed_names()]
    found = [_feed_status(project, state, feed, feeds, now) for feed in feeds]
    general = [Item.of(row, None) for row in state.rows("open_items", None)]
    return Status(any(item.is_blocking for s in found for item in s.open_items), found, general)


def _feed_status(
    project: Project, state: State, feed: Feed, feeds: list[Feed], now: datetime
) -> FeedStatus:
    manifest = Manifest(project.archive, feed.name, feed.zone)
    # Quarantines come from the archive, which knows of decisions that no build has acted on.
    items = []
    for delivery in manifest.blocking(feed):
        row = quarantine(feed, manifest, delivery)
        items.append(Item.of(row | {"detail": f"{delivery.name} {row['detail']}"}, feed))
    items += [
        Item.of(row, feed)
        for row in state.rows("open_items", feed.name)
        if row["kind"] not in GUARDS
    ]

    waiting = unlanded_files(offered_files(project.root, feed, feeds), project.state, feed)
    waiting += [
        d.name for d in manifest.deliveries
        if d.status is None or (d.status == "ok") != (d.id in state.published)
    ]  # fmt: skip
    if waiting:
        detail = (
            f"The next build has work for {counted(len(waiting), 'file')}, such as {waiting[0]}."
        )
        items.append(Item("NOT_BUILT_YET", False, detail, "tieout run"))

    due = next_due(feed, manifest, now)
    if due and feed.due and now > due + feed.due.grace:
        advice = (
            "It may be among the files that wait."
            if waiting
            else "Check the sender's credentials and disk first."
        )
        detail = f"A delivery was due at {due:%Y-%m-%d %H:%M} UTC and has not been landed. {advice}"
        items.append(Item("OVERDUE", True, detail, "tieout run"))

    load = state.last_load(feed)
    if load and load.rows["rejected"]:
        items.append(Item.of({
            "kind": "REJECTED_RECORDS",
            "is_blocking": False,
            "detail": "The last load rejected records.",
            "records": load.rows["rejected"],
            "amount": load.amounts[feed.totals[0]].get("rejected") if feed.totals else None,
            "next_command": f"select * from rejected_{feed.name} where not is_resolved",
        }, feed))  # fmt: skip
    return FeedStatus(feed.name, load, due, sorted(items, key=lambda item: not item.is_blocking))


def status_lines(status: Status) -> list[str]:
    lines = []
    for feed in status.feeds:
        is_blocked = any(item.is_blocking for item in feed.open_items)
        lines.append(f"{feed.feed}: {'NEEDS ATTENTION' if is_blocked else 'ok'}")
        if load := feed.last_good_load:
            more = f" and {len(load.files) - 1} before it" if len(load.files) > 1 else ""
            totals = "".join(
                f", {name} {money(by.get('loaded'))}" for name, by in load.amounts.items()
            )
            lines.append(
                f"  last good load: {printable(load.files[-1])}{more}, at {load.finished_at} UTC"
            )
            lines.append(
                f"    {load.rows['loaded']:,} of {counted(load.rows_in, 'record')} loaded{totals}"
            )
        else:
            lines.append("  last good load: none")
        if feed.next_due:
            lines.append(f"  next due: {feed.next_due:%Y-%m-%d %H:%M} UTC")
        lines += [*item_lines(feed.open_items), ""]
    if not status.feeds:
        lines.append("No feed has been built here yet. Run: tieout run")
    return lines + item_lines(status.open_items)

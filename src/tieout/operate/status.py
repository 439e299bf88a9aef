"""How each feed stands, from the archive and the last build's state. The warehouse stays closed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.declaration.files import read_declarations
from tieout.errors import TieoutError
from tieout.judging.findings import name_counts, quarantines
from tieout.judging.verdict import GUARDS
from tieout.landing.arrivals import unlanded_files
from tieout.landing.inbox import offered_files
from tieout.landing.plan import needs_verdict
from tieout.operate.items import Item, item_lines
from tieout.operate.state import Load, State
from tieout.project.layout import Project
from tieout.schedule import last_read, next_due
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
    feeds = _feeds(project, state)
    manifests = [Manifest(project.archive, feed.name, feed.zone) for feed in feeds]
    names = name_counts(manifests)
    found = []
    for feed, manifest in zip(feeds, manifests, strict=True):
        unlanded = unlanded_files(offered_files(project.root, feed, feeds), project.state, feed)
        waiting = sorted({*unlanded, *state.unbuilt(manifest)})
        read_at = last_read(project.state, feed)
        due = next_due(feed, manifest, now, read_at)
        load = state.last_load(feed)
        items = [
            *_quarantines(feed, manifest, names, unlanded),
            *_overdue(feed, due, now, waiting),
            *_quiet(feed, manifest, read_at),
            *(
                Item.of(r, feed)
                for r in state.rows("open_items", feed.name)
                if r["kind"] not in GUARDS
            ),
            *_not_built(feed, state, waiting),
            *_rejected(feed, load),
        ]
        found.append(FeedStatus(feed.name, load, due, items))
    general = [Item.of(row, None) for row in state.rows("open_items", None)]
    return Status(any(item.is_blocking for s in found for item in s.open_items), found, general)


def _feeds(project: Project, state: State) -> list[Feed]:
    """As declared now. The last build's stand in for those that are faulty or hold Jinja."""
    built = state.feeds or [project.manifest(name).feed for name in project.feed_names()]
    try:
        declared = read_declarations(project.root)
        if all(entry in project.built_declarations for entry in declared):
            return built
        from tieout.declaration.validate import validate

        written = [feed for feed in validate(declared) if "{{" not in repr(feed)]
    except TieoutError:
        if built:
            return built
        raise
    return list({feed.name: feed for feed in built + written}.values())


def _quarantines(
    feed: Feed, manifest: Manifest, names: Counter[str], unlanded: list[str]
) -> Iterator[Item]:
    """These come from the archive, which knows of decisions that no build has acted on."""
    for row in quarantines(feed, manifest, names):
        delivery = manifest[row["delivery_id"]]
        item = Item.of(row | {"detail": f"{delivery.name} {row['detail']}"}, feed)
        if needs_verdict(manifest, feed, delivery):
            hope = "The next build judges it again."
        elif any(file.name in unlanded for file in delivery.files):
            hope = "A file of that name waits in the inbox, so build before you decide."
        else:
            yield item
            continue
        yield replace(item, detail=f"{item.detail}\n{hope}", next_command="tieout run")


def _not_built(feed: Feed, state: State, waiting: list[str]) -> Iterator[Item]:
    """`waiting` names the files that the next build would land, judge, publish or back out."""
    if any(built.name == feed.name and built != feed for built in state.feeds):
        detail = "The declaration has changed since the last build."
        yield Item("NOT_BUILT_YET", False, detail, "tieout run")
    elif waiting:
        files = counted(len(waiting), "file")
        detail = f"The next build has work for {files}, such as {waiting[0]}."
        yield Item("NOT_BUILT_YET", False, detail, "tieout run")


def _overdue(feed: Feed, due: datetime | None, now: datetime, waiting: list[str]) -> Iterator[Item]:
    if due and feed.due and now > due + feed.due.grace:
        advice = (
            "It may be among the files that wait."
            if waiting
            else "Check the sender's credentials and disk first."
        )
        detail = f"A delivery was due at {due:%Y-%m-%d %H:%M} UTC and has not been landed. {advice}"
        yield Item("OVERDUE", True, detail, "tieout run")


def _quiet(feed: Feed, manifest: Manifest, read_at: datetime | None) -> Iterator[Item]:
    """Reading a table answers the schedule, so this is all that shows a source that has stopped."""
    if feed.due and read_at and manifest.deliveries:
        due = next_due(feed, manifest, read_at)
        if due and read_at > due + feed.due.grace:
            since = manifest.deliveries[-1].end
            detail = f"The table has had nothing new since {since:%Y-%m-%d %H:%M} UTC."
            yield Item("TABLE_UNCHANGED", False, detail)


def _rejected(feed: Feed, load: Load | None) -> Iterator[Item]:
    if load and load.rows["rejected"]:
        yield Item.of({
            "kind": "REJECTED_RECORDS",
            "is_blocking": False,
            "detail": "The last load rejected records.",
            "records": load.rows["rejected"],
            "amount": load.amounts[feed.totals[0]].get("rejected") if feed.totals else None,
            "next_command": f"tieout rows {feed.name} --rejected",
        }, feed)  # fmt: skip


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
            lines.append("  last good load: none on record")
        if feed.next_due:
            lines.append(f"  next due: {feed.next_due:%Y-%m-%d %H:%M} UTC")
        lines += [*item_lines(feed.open_items), ""]
    if not status.feeds:
        lines.append("No feed is declared here. To draft one, run: tieout draft FILE")
    return lines + item_lines(status.open_items)

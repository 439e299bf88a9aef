"""How each feed stands, from the inbox, the archive, the last build's state and the warehouse."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.declaration.files import read_declarations
from tieout.declaration.measures import in_order, places
from tieout.errors import TieoutError
from tieout.health.agreement import archive_items, table_items, warehouse_items
from tieout.health.failures import last_errors
from tieout.health.inspection import Inspection
from tieout.health.items import (
    DRIFT,
    UNRECONCILED,
    Item,
    for_target,
    item_lines,
    items_of,
    unframed,
)
from tieout.health.state import Load, State
from tieout.intake.arrivals import unlanded_files
from tieout.intake.inbox import look_into_inbox
from tieout.intake.plan import needs_verdict
from tieout.intake.schedule import last_read, next_due
from tieout.judging.findings import name_counts, quarantines
from tieout.judging.verdict import GUARDS
from tieout.project.layout import Project, dbt_setting
from tieout.text import counted, exact, money, printable

_FOUND_LIVE = (*GUARDS, "INBOX_UNREADABLE")
_HEADLINES = {"NOT_CHECKED": "not checked", "NOT_BUILT_YET": "work waits"}
_HEADLINES |= dict.fromkeys(DRIFT, "differs from its source")
_HEADLINES |= dict.fromkeys(UNRECONCILED, "not reconciled")


@dataclass(frozen=True)
class FeedStatus:
    feed: str
    last_good_load: Load | None
    next_due: datetime | None
    open_items: list[Item]
    table: dict[str, str]
    """Its rows and totals, as last published."""


@dataclass(frozen=True)
class Status:
    needs_attention: bool
    feeds: list[FeedStatus]
    open_items: list[Item]
    """Those of no one feed."""


def status_of(project: Project, now: datetime, found: Inspection | None = None) -> Status:
    """Without an inspection of the warehouse, the last build's word for it is taken."""
    state = State(project.state)
    if found and not found.obstacle:
        state.correct(found.open_items, found.published)
    feeds = _feeds(project, state)
    manifests = [Manifest(project.archive, feed.name, feed.zone) for feed in feeds]
    names = name_counts(manifests)
    only_reads, is_behind = project.access.other_owner is not None, project.archive_behind()
    target = _target_to_name(project)
    statuses = []
    for feed, manifest in zip(feeds, manifests, strict=True):
        offered, rows = ({}, []) if only_reads else look_into_inbox(project.root, feed, feeds)
        unlanded = unlanded_files(offered, project.access.notes, feed)
        waiting = sorted({*unlanded, *state.unbuilt(manifest)})
        read_at = last_read(project.access.notes, feed)
        due = next_due(feed, manifest, now, read_at)
        load = state.last_load(feed)
        rows += [r for r in state.rows("open_items", feed.name) if r["kind"] not in _FOUND_LIVE]
        # A reader's copy of the journals is a cache, which may have been deleted.
        is_lost = only_reads and not manifest.deliveries
        items = [
            *_quarantines(feed, manifest, names, unlanded),
            *_overdue(feed, due, now, waiting),
            *(table_items(found, feed) if found else []),
            *_quiet(feed, manifest, read_at),
            *items_of(rows, feed),
            *_not_built(feed, state, waiting, is_behind or (is_lost and not state.run_id)),
        ]
        if found and not is_lost and not any(item.kind.endswith("_FAILED") for item in items):
            items += archive_items(found, feed, manifest, project.state)
        statuses.append(
            FeedStatus(feed.name, load, due, for_target(items, target), _table(feed, state))
        )

    general = items_of(state.rows("open_items", None), None)
    if found:
        general += warehouse_items(found, any(m.ok for m in manifests) or bool(state.run_id))
    listed = general + [item for status in statuses for item in status.open_items]
    general += _failed_run(last_errors(project, state), listed)
    is_blocked = any(item.is_blocking for item in listed + general)
    return Status(is_blocked, statuses, for_target(general, target))


def _table(feed: Feed, state: State) -> dict[str, str]:
    for publish in state.rows("publishes", feed.name):
        sums = publish["totals"]
        return {"rows": str(publish["rows_after"])} | {
            name: exact(sums[name]["closing"], places(feed, name)) for name in in_order(feed, sums)
        }
    return {}


def _target_to_name(project: Project) -> str | None:
    is_default = project.target == project.profile.get("target") and not dbt_setting("TARGET")
    return None if is_default or not project.profile else project.target


def _failed_run(errors: list[str], listed: list[Item]) -> Iterator[Item]:
    """An error starts with its node's name, which an item gives in another way."""
    told = [item.detail for item in listed if item.kind.endswith("_FAILED")]
    for error in errors:
        message = error.partition(": ")[2] or error
        wordings = {message[:60], unframed(error)[:60]}
        if not any(words in detail for words in wordings for detail in told):
            yield Item("RUN_FAILED", True, unframed(error), "tieout run")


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
    for found in items_of(quarantines(feed, manifest, names), feed):
        delivery = manifest[found.delivery_id or ""]
        item = replace(found, detail=f"{delivery.name} {found.detail}")
        if needs_verdict(manifest, feed, delivery):
            hope = "The next build judges it again."
        elif any(file.name in unlanded for file in delivery.files):
            hope = "A file of that name waits in the inbox, so build before you decide."
        else:
            yield item
            continue
        yield replace(item, detail=f"{item.detail}\n{hope}", next_command="tieout run")


def _not_built(feed: Feed, state: State, waiting: list[str], is_behind: bool) -> Iterator[Item]:
    """`waiting` names the files that the next build would land, judge, publish, correct or back out."""
    if any(built.name == feed.name and built != feed for built in state.feeds):
        detail = "The declaration has changed since the last build."
        yield Item("NOT_BUILT_YET", False, detail, "tieout run")
    elif waiting:
        files = counted(len(waiting), "file")
        detail = f"The next build has work for {files}, such as {waiting[0]}."
        yield Item("NOT_BUILT_YET", False, detail, "tieout run")
    elif is_behind:
        detail = "The archive that this target reads has entries that no build here has taken in."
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


def _headline(items: list[Item]) -> str:
    if any(item.is_blocking for item in items):
        return "NEEDS ATTENTION"
    kinds = {item.kind for item in items}
    return next((words for kind, words in _HEADLINES.items() if kind in kinds), "ok")


def status_lines(status: Status) -> list[str]:
    lines = []
    for feed in status.feeds:
        lines.append(f"{feed.feed}: {_headline(feed.open_items + status.open_items)}")
        if load := feed.last_good_load:
            more = f" and {len(load.files) - 1} before it" if len(load.files) > 1 else ""
            totals = "".join(
                f", {printable(name)} {money(by.get('loaded'))}"
                for name, by in load.amounts.items()
            )
            lines.append(
                f"  last good load: {printable(load.files[-1])}{more}, at {load.finished_at} UTC"
            )
            lines.append(
                f"    {load.rows['loaded']:,} of {counted(load.rows_in, 'record')} loaded{totals}"
            )
        else:
            lines.append("  last good load: none on record")
        if feed.table:
            figures = (f"{printable(name)} {money(sum)}" for name, sum in feed.table.items())
            lines.append(f"  published in all: {', '.join(figures)}")
        if feed.next_due:
            lines.append(f"  next due: {feed.next_due:%Y-%m-%d %H:%M} UTC")
        lines += [*item_lines(feed.open_items, load.delivery_ids if load else []), ""]
    if not status.feeds:
        lines.append("No feed is declared here. To load one, run: tieout add FILE")
    return lines + item_lines(status.open_items)

"""What one build did to each feed."""

from dataclasses import dataclass, field, replace
from decimal import Decimal

from tieout.archive.delivery import OUTCOMES
from tieout.declaration.feed import Feed
from tieout.declaration.measures import in_order, places
from tieout.health.failures import without_notice
from tieout.health.items import Item, item_lines, items_of, unframed
from tieout.health.state import Load, State
from tieout.operate.build import Build
from tieout.sql import Row
from tieout.text import counted, exact, money, printable, table

_CHANGES = ("inserted", "updated", "unchanged", "removed")


@dataclass(frozen=True)
class FeedSummary:
    feed: str
    table: str
    attempts: list[Row]
    """This build's rows of `ops.load_log`."""
    load: Load | None
    publish: Row | None
    """This build's row of `ops.publish_log`."""
    controls: dict[str, str]
    open_items: list[Item]
    stored: list[str] = field(default_factory=list)
    """Deliveries with findings that this build stored. A late file may change what a later one retires."""


@dataclass(frozen=True)
class Summary:
    succeeded: bool
    feeds: list[FeedSummary]
    open_items: list[Item]
    errors: list[str]


def summary_of(state: State, build: Build) -> Summary:
    if state.run_id != build.run_id:
        return Summary(build.succeeded, [], [], build.errors)
    feeds = [_feed_summary(state, build, feed) for feed in state.feeds]
    general = items_of(state.rows("open_items", None), None)
    errors = without_notice(build.errors)
    return Summary(build.succeeded, [feed for feed in feeds if feed.attempts], general, errors)


def idle_summary(state: State) -> Summary:
    """Of a run that found nothing to do without starting dbt."""
    attempts = [{"status": "nothing_new", "file_name": None}]
    feeds = [
        replace(_feed_summary(state, Build(), feed), attempts=attempts) for feed in state.feeds
    ]
    return Summary(True, feeds, items_of(state.rows("open_items", None), None), [])


def _feed_summary(state: State, build: Build, feed: Feed) -> FeedSummary:
    load = state.last_load(feed)
    publish = next(
        (r for r in state.rows("publishes", feed.name) if r["run_id"] == build.run_id), None
    )
    if publish:
        moves = publish["totals"]
        publish["totals"] = {
            total: {
                name: exact(amount, places(feed, total)) for name, amount in moves[total].items()
            }
            for total in in_order(feed, moves)
        }
    items = items_of(state.rows("open_items", feed.name), feed)
    with_findings = {item.delivery_id for item in items}
    return FeedSummary(
        feed.name,
        feed.published_table,
        [row for row in state.rows("attempts", feed.name) if row["run_id"] == build.run_id],
        load if load and load.run_id == build.run_id else None,
        publish,
        build.controls.get(feed.name, {}),
        items,
        [id for id in state.stored_last if publish and id in with_findings],
    )


def summary_lines(summary: Summary) -> list[str]:
    lines = []
    for feed in summary.feeds:
        lines.append(f"{feed.feed}: {_headline(feed.attempts)}")
        lines += _outcome_lines(feed.load) if feed.load else []
        lines += _publish_lines(feed.table, feed.publish) if feed.publish else []
        lines += _overlap_lines(feed)
        lines += _control_lines(feed)
        latest = feed.stored + (feed.load.delivery_ids if feed.load else [])
        lines += [*item_lines(_untold(feed.open_items, summary), latest), ""]
    lines += item_lines(_untold(summary.open_items, summary))
    lines += [f"ERROR {printable(unframed(error))}" for error in summary.errors]
    mends = [
        f"{feed.table} failed a control, as after an edit by hand. `tieout recount {feed.feed}` "
        f"lists the keys that differ.\nnext: {printable(item.next_command)}"
        for feed in summary.feeds
        for item in feed.open_items
        if item.kind == "CONTROL_FAILED" and item.next_command and summary.errors
    ]
    return lines + mends


def _untold(items: list[Item], summary: Summary) -> list[Item]:
    """A failure of this build is printed once, with the errors."""
    return [item for item in items if not (item.kind.endswith("_FAILED") and summary.errors)]


def _headline(attempts: list[Row]) -> str:
    names: dict[str, list[str]] = {}
    for attempt in attempts:
        names.setdefault(attempt["status"], []).append(attempt["file_name"])
    phrases = []
    for status, files in names.items():
        what = (
            printable(files[0])
            if len(files) == 1
            else counted(len(files), "delivery", "deliveries")
        )
        word = {"ok": "loaded"}.get(status, status.replace("_", " "))
        phrases.append(f"{word} {what}" if files[0] else word)
    return "; ".join(phrases)


def _outcome_lines(load: Load) -> list[str]:
    rows: list[list[str]] = [["outcome", "records", *load.amounts]]
    for outcome in OUTCOMES:
        if load.rows[outcome]:
            amounts = (money(by.get(outcome)) for by in load.amounts.values())
            rows.append([outcome, f"{load.rows[outcome]:,}", *amounts])
    sums = (sum((Decimal(a) for a in by.values() if a), Decimal(0)) for by in load.amounts.values())
    return table([*rows, ["read", f"{load.rows_in:,}", *map(money, sums)]])


def _publish_lines(name: str, publish: Row) -> list[str]:
    changes = ", ".join(f"{publish[f'rows_{change}']:,} {change}" for change in _CHANGES)
    if publish["rows_inserted"] and 0 < publish["rows_before"] == publish["rows_removed"]:
        changes = "all written anew"
    lines = [
        f"  {name}: {publish['rows_before']:,} -> {counted(publish['rows_after'], 'row')} ({changes})"
    ]
    return lines + [
        f"    {printable(total)}: {money(figures['opening'])} -> {money(figures['closing'])}"
        for total, figures in publish["totals"].items()
    ]


def _overlap_lines(feed: FeedSummary) -> list[str]:
    if not (feed.load and feed.load.files[1:] and feed.publish and feed.table.startswith("fct_")):
        return []
    more = feed.load.rows["loaded"] - sum(feed.publish[f"rows_{c}"] for c in _CHANGES[:3])
    said = f"    {counted(more, 'loaded record')} made no further row, as when files overlap"
    return [said] if more > 0 else []


def _control_lines(feed: FeedSummary) -> list[str]:
    failed = [name for name, result in feed.controls.items() if result in ("fail", "error")]
    passed = [name for name, result in feed.controls.items() if result == "pass"]
    if failed:
        return [f"  controls FAILED: {', '.join(sorted(failed))}"]
    if feed.publish and feed.publish["controls_checked"] == "touched keys":
        return [
            "  controls: passed on the keys that this load touched (`dbt test` checks everything)"
        ]
    return (
        [f"  controls: {len(passed)} of {len(feed.controls)} passed"]
        if passed and feed.publish
        else []
    )

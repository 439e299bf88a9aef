"""What loading one file would do. It is labelled and judged as in any landing, and nothing is kept."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from tieout.archive.delivery import OUTCOMES, Delivery
from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.declaration.feed import Declared, Feed
from tieout.declaration.files import read_declarations
from tieout.declaration.validate import validate
from tieout.errors import TieoutError
from tieout.health.items import Item, items_of
from tieout.health.state import Load, amounts_by_outcome
from tieout.intake.cache import Cache
from tieout.intake.naming import fits_files, name_in_feed
from tieout.intake.plan import Plan
from tieout.judging.step import text_files
from tieout.labelling.label import label
from tieout.landing.refresh import RefreshNeededError
from tieout.landing.run import explained
from tieout.operate.forecast import NO_PUBLISH, Forecast, moved_figures
from tieout.operate.rehearsal import Rehearsal, real_ledgers, rehearsal
from tieout.operate.summary import FeedSummary, Summary, summary_lines
from tieout.project.layout import Project
from tieout.sql import Row, among, render
from tieout.text import printable, table
from tieout.warehouses.ledgers import Ledgers


@dataclass(frozen=True)
class Check:
    file: str
    status: str
    """As `ops.deliveries` would show it."""
    reason: str | None
    is_landed: bool
    """Whether the archive holds this delivery already."""
    fits_pattern: bool
    """Whether the feed would take a file of this name from its folder."""
    guards: dict[str, str]
    rejects: list[Row]
    """By reason: how many records, and the first one's line and text."""
    summary: Summary
    rederived: dict[str, list[str]] | None = None
    """If the declaration has changed: the table's rows and totals as they are, and under it."""


def check_files(project: Project, name: str, paths: list[Path]) -> Check:
    """`paths` is one file, or the parts of one delivery. A sidecar is taken from beside each."""
    declarations = project.rendered(read_declarations(project.root))
    feeds = {feed.name: feed for feed in validate(declarations)}
    if name not in feeds:
        raise TieoutError(
            f"No feed is named {name}. The project declares: {', '.join(feeds) or 'none'}."
        )
    feed = feeds[name]
    if missing := [path for path in paths if not path.is_file()]:
        raise TieoutError(f"There is no file {missing[0]}.")
    if len(paths) != feed.parts:
        raise TieoutError(f"A delivery of {name} has parts: {feed.parts}. Name that many files.")
    files = {name_in_feed(project.root, feed, path): path for path in paths}
    fits = all(fits_files(feed, name) for name in files)
    if feed.sidecar:
        suffix = feed.sidecar.suffix
        files |= {name + suffix: Path(f"{path}{suffix}") for name, path in files.items()}
    files = {name: path.resolve() for name, path in files.items() if path.is_file()}

    declared = next(entry for entry in declarations if entry["name"] == name)

    with real_ledgers(project, name) as real:
        try:
            with explained():
                check = _try_out(project, declared, real, files)
        except _NoDeliveryError:
            raise
        except TieoutError as error:
            summary = Summary(False, [], [], [str(error)])
            check = Check(next(iter(files)), "failed", None, False, True, {}, [], summary)
    return replace(check, fits_pattern=fits)


class _NoDeliveryError(TieoutError):
    pass


def _try_out(
    project: Project, declared: Declared, real: Ledgers | None, files: dict[str, Path]
) -> Check:
    published = _last_publish(real) if real else NO_PUBLISH
    try:
        with rehearsal(project, declared, real) as scratch:
            return _load(scratch, files, _once_built(scratch, real, published))
    except RefreshNeededError:
        # The table is derived from the archive first, so that the summary is about these files alone.
        with rehearsal(project, declared, None) as scratch:
            scratch.land()
            derived = _derived(scratch)
            moved = moved_figures(published, derived)
            return replace(_load(scratch, files, derived), rederived=moved)


def _last_publish(real: Ledgers) -> Row:
    return max(real.select("_publishes"), key=lambda row: row["published_at"], default=NO_PUBLISH)


def _once_built(scratch: Rehearsal, real: Ledgers | None, last: Row) -> Row:
    """The last publish, or the one that is to come if a landing waits for it."""
    stages = real.progress() if real else {}
    step = stages.get("published", {}).get("to_step", 0)
    if real is None or step == stages["landed"]["to_step"]:
        return last
    is_settled = stages["landed"]["rebuilt_step"] <= step and 0 < last.get("step", 0) <= step
    if not is_settled or real.select("_loads", f"removed_step > {step}"):
        return _derived(scratch)
    with closing(Forecast(scratch.ledgers, scratch.feed)) as forecast:
        return forecast.catching_up(step, last)


def _derived(scratch: Rehearsal) -> Row:
    with closing(Forecast(scratch.ledgers, scratch.feed)) as forecast:
        return forecast.from_nothing()


def _load(scratch: Rehearsal, files: dict[str, Path], last: Row) -> Check:
    feed, ledgers = scratch.feed, scratch.ledgers
    path = next(iter(files.values()))
    waiting = scratch.take(files)
    with closing(Forecast(ledgers, feed)) as forecast:
        loads = ledgers.select("_loads")
        attempts = scratch.land()
        publish = forecast.publish(last) if ledgers.select("_loads") != loads else None
    manifest = scratch.manifest
    file = manifest.latest.get(next(iter(files)))
    found = [delivery for delivery in manifest.deliveries if file in delivery.files]
    if not found:
        why = " ".join(finding["detail"] for finding in waiting)
        raise _NoDeliveryError(f"{path} makes no delivery yet. {why}")
    delivery = max(found, key=lambda delivery: delivery.arrived_at)
    items = _items(ledgers, manifest, feed, attempts)
    told = FeedSummary(
        feed.name,
        feed.published_table,
        [_attempt(feed, d) for d in attempts] or [{"status": "nothing_new", "file_name": None}],
        _as_load(scratch, [d for d in attempts if d.status == "ok"]),
        publish,
        {},
        items,
    )
    is_attempted = any(attempt.id == delivery.id for attempt in attempts)
    return Check(
        file=delivery.name,
        status=delivery.status or "failed",
        reason=delivery.verdict.reason if delivery.verdict else None,
        is_landed=delivery.id in Manifest(scratch.context.project.archive, feed.name),
        fits_pattern=True,
        guards=delivery.verdict.guards if delivery.verdict else {},
        rejects=_rejects(scratch, manifest, delivery) if is_attempted else [],
        summary=Summary(not any(item.is_blocking for item in items), [told], [], []),
    )


def _attempt(feed: Feed, delivery: Delivery) -> Row:
    """As in `ops.load_log`."""
    figures = delivery.figures
    return {
        "feed": feed.name,
        "delivery_id": delivery.id,
        "file_name": delivery.name,
        "status": delivery.status,
        "reason": delivery.verdict and delivery.verdict.reason,
        "rows_in": figures.rows,
        **{f"rows_{outcome}": figures.outcomes.get(outcome, 0) for outcome in OUTCOMES},
    }


def _as_load(scratch: Rehearsal, loaded: list[Delivery]) -> Load | None:
    if not loaded:
        return None
    feed, ledgers, ids = scratch.feed, scratch.ledgers, [delivery.id for delivery in loaded]
    counts = f"{ledgers.engine.ops}_counts"
    sums = ledgers.engine.rows(render("operate/sql/amounts.sql", counts=counts, ids=among(ids)))
    return Load(
        run_id=ledgers.run_id,
        finished_at=str(utc_now())[:19],
        files=[delivery.name for delivery in loaded],
        delivery_ids=ids,
        rows_in=sum(delivery.figures.rows for delivery in loaded),
        rows={name: sum(d.figures.outcomes.get(name, 0) for d in loaded) for name in OUTCOMES},
        amounts=amounts_by_outcome(feed, sums),
    )


def _items(
    ledgers: Ledgers, manifest: Manifest, feed: Feed, attempts: list[Delivery]
) -> list[Item]:
    """What blocks the feed, and what landing has to say of it and of these deliveries."""
    own = f"is_blocking or delivery_id is null or delivery_id in {among([d.id for d in attempts])}"
    rows = []
    for row in ledgers.select("_findings", own):
        name = f"{manifest[row['delivery_id']].name} " if row["delivery_id"] else ""
        rows.append(row | {"detail": name + row["detail"]})
    return sorted(
        items_of(rows, feed), key=lambda item: (not item.is_blocking, item.kind, item.detail)
    )


def _rejects(scratch: Rehearsal, manifest: Manifest, delivery: Delivery) -> list[Row]:
    """Landing stores no records of a delivery that it quarantines, so they are labelled again."""
    if not delivery.figures.outcomes.get("rejected"):
        return []
    engine, cache = scratch.ledgers.engine, Cache(scratch.context.state, manifest, scratch.feed)
    with label(engine.local, scratch.feed, text_files(cache, Plan([delivery], [], []))) as labelled:
        return engine.rows(render("operate/sql/rejects.sql", outcomes=labelled.outcomes))


def check_lines(check: Check) -> list[str]:
    verdict = {
        "ok": "would be loaded",
        "duplicate": "would be archived as a duplicate",
        "failed": "could not be checked",
    }.get(check.status, f"would be {check.status}" + (f": {check.reason}" if check.reason else ""))
    lines = [f"{printable(check.file)} {verdict}. Nothing was written."]
    if check.rederived is not None:
        lines.append("The declaration has changed. A full refresh, before this file, would give:")
        lines += [f"  {figure}: {old} -> {new}" for figure, (old, new) in check.rederived.items()]
    if check.is_landed:
        lines.append("The archive holds it already, with these same bytes.")
    if not check.fits_pattern:
        lines.append("Its name does not match the feed's `files`, so a build would not take it.")
    lines += ["", *summary_lines(check.summary)]
    if check.guards:
        lines += [
            "guards:",
            *table([[name, found] for name, found in check.guards.items()], left=2),
            "",
        ]
    for reject in check.rejects:
        lines.append(f"rejected for {reject['reason']}: {reject['records']:,}")
        lines += table([[f"line {reject['first_line']}:", reject["first_text"][:200]]], left=2)
        lines += table([[reject["hint"]]]) if reject["hint"] else []
    return lines

"""landed_<feed>: archive what is new, and show the deliveries that need work as text records."""

import json
from pathlib import Path

from tieout.archive.completeness import check_deliveries
from tieout.archive.delivery import Delivery
from tieout.archive.manifest import Manifest
from tieout.archive.ownership import claim
from tieout.archive.source_date import utc_now
from tieout.capture.take import take_table
from tieout.capture.windows import window_rows
from tieout.closes.kept import check_closes, shown_closes
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.intake.arrivals import form_deliveries, landing_lock, take_files
from tieout.intake.cache import Cache
from tieout.intake.changes import placement, reading_settings, reads_the_same, reranked
from tieout.intake.dates import date_again
from tieout.intake.inbox import inbox_faults, not_deliveries, offered_files
from tieout.intake.plan import Plan, plan_work
from tieout.intake.schedule import last_read, overdue_at
from tieout.judging.findings import arrival_findings, reading_finding
from tieout.landing.context import Context
from tieout.landing.feeds import checked_feeds
from tieout.landing.work import landed_files, work_rows
from tieout.sql import among
from tieout.warehouses.engine import Engine
from tieout.warehouses.ledgers import Ledgers, Row


def land_feed(engine: Engine, context: Context, name: str) -> None:
    feed = next(feed for feed in checked_feeds(engine, context) if feed.name == name)
    ledgers = Ledgers(engine, name, context.run_id)
    progress = ledgers.progress()
    with engine.transaction():
        ledgers.log([] if context.is_empty else [{"event": "begun"}])
        stored = _stored_loads(ledgers, progress)
    loads = {row["delivery_id"]: row for row in stored if row["removed_step"] is None}

    with landing_lock(context.state, name):
        if context.only_reads:
            context.access.catch_up(context.declared(name))
        manifest = Manifest(context.archive, name, feed.zone)
        check_deliveries(manifest, ledgers.select("_deliveries"))
        check_closes(manifest.store, shown_closes(engine, name), context.state)
        # Even a build that is refused below must not ask for a decision that has been made.
        blocking = among([delivery.id for delivery in manifest.blocking(feed)])
        ledgers.delete("_findings", f"is_blocking and delivery_id not in {blocking}")
        if not context.is_empty:
            date_again(manifest, feed)
        is_whole = _must_start_afresh(ledgers, context, manifest, feed, loads, progress)
        archived = set(manifest.files)
        findings = _take_arrivals(engine, context, manifest, feed)
        redo = set(loads) if is_whole else _reloads(context, manifest, feed, loads)
        plan = plan_work(manifest, feed, set(loads), redo)

        with engine.transaction():
            ledgers.copy_manifest(manifest)
            ledgers.replace("_windows", window_rows(manifest))
            ledgers.log([] if context.is_empty else _attempts(ledgers, manifest, plan))
            ledgers.replace("_findings", findings, "stage = 'landed'")
            ledgers.replace("_schedule", [_schedule(context, feed, manifest)])

        cache = Cache(context.state, manifest, feed)
        cache.keep_only(plan.window + (manifest.ok[-1:] if feed.is_snapshots else []))
        for delivery in plan.window:
            is_reloaded = delivery.status == "ok" and delivery in plan.attempts
            _read(cache, delivery, archived, is_reloaded)

    if plan.window:
        engine.check_zone(feed.zone)
    step = progress.get("landed", {"to_step": 0})["to_step"] + 1
    with engine.transaction():
        ledgers.replace("_work", work_rows(cache, plan, step))
        columns = [f'"{column.name}"' for column in feed.columns]
        engine.show_landed(context.this, name, columns, landed_files(cache, plan))
        ledgers.advance("landed", context.rules, 0 if is_whole else step - 1, step)


def _attempts(ledgers: Ledgers, manifest: Manifest, plan: Plan) -> list[Row]:
    """One event for each delivery that this build may judge or publish."""
    published = ledgers.select("_stage_loads", "stage = 'published' and is_in_force")
    ids = {d.id for d in manifest.ok} - {row["delivery_id"] for row in published}
    return [
        {"event": "started", "delivery_id": id} for id in ids.union(d.id for d in plan.attempts)
    ]


def _schedule(context: Context, feed: Feed, manifest: Manifest) -> Row:
    return {
        "not_deliveries": not_deliveries(feed),
        "overdue_at": overdue_at(feed, manifest, utc_now(), last_read(context.state, feed)),
    }


def _stored_loads(ledgers: Ledgers, progress: dict[str, Row]) -> list[Row]:
    """Forgets what was planned by a build that never got as far as storing its records."""
    stored = progress.get("records", {"to_step": 0})["to_step"]
    planned = ledgers.select("_loads")
    loads = [
        load | {"removed_step": None} if (load["removed_step"] or 0) > stored else load
        for load in planned
        if load["added_step"] <= stored
    ]
    if loads != planned:
        ledgers.replace("_loads", loads)
    return loads


def _must_start_afresh(
    ledgers: Ledgers,
    context: Context,
    manifest: Manifest,
    feed: Feed,
    loads: dict[str, Row],
    progress: dict[str, Row],
) -> bool:
    """Whether every ok delivery is staged. Refuses a changed declaration without a full refresh."""
    if context.is_full_refresh or not context.has_records:
        return True
    then = _read_with(loads)
    if any("span" not in settings for settings in then.values()):
        raise TieoutError(
            f"The tables of {feed.name} were derived by an earlier tieout, and are left as they "
            f"are. Run: tieout upgrade --target {context.access.target.target}"
        )
    if any(then[id]["span"] != placement(manifest[id])["span"] for id in loads):
        raise TieoutError(context.rules_changed)
    if any(
        progress[s]["rules"] != context.rules for s in ("records", "published") if s in progress
    ):
        if loads or ledgers.select("_stage_loads", "stage = 'published' and is_in_force"):
            raise TieoutError(context.rules_changed)
        # Nothing is published, so there is nothing to protect.
        ledgers.engine.local.execute("set variable tieout_drop = 'records fct dim'")
        return True
    settings = reading_settings(feed)
    reread = [id for id in loads if then[id] != then[id] | settings]
    if not all(reads_the_same(manifest, feed, manifest[id], then[id]) for id in reread):
        raise TieoutError(context.rules_changed)
    if reread:
        renewed = [loads[id] | {"read_with": json.dumps(then[id] | settings)} for id in loads]
        ledgers.replace("_loads", renewed, "removed_step is null")
    return False


def _take_arrivals(engine: Engine, context: Context, manifest: Manifest, feed: Feed) -> list[Row]:
    """Gives findings about a table's audit columns, and what could not be taken yet."""
    if context.is_empty:
        return []
    now = utc_now()
    manifest.note_declaration(context.declared(feed.name))
    if context.trial is None and not context.only_reads:
        claim(context.archive, context.access.target)
    if context.only_reads or context.takes_nothing:
        manifest.commit()
        return [reading_finding(context.access)] if context.only_reads else []
    findings = []
    if context.trial is None:
        findings = take_table(engine, context, manifest, feed, now)
        findings += inbox_faults(context.project, feed)
        offered = offered_files(context.project, feed, [Feed.of(d) for d in context.declarations])
    else:
        offered = {name: Path(path) for name, path in context.trial.get(feed.name, {}).items()}
    unfinished = take_files(manifest, feed, offered, context.state, now)
    waiting = form_deliveries(manifest, feed)
    manifest.commit()
    return findings + arrival_findings(feed, waiting, unfinished)


def _read_with(loads: dict[str, Row]) -> dict[str, Row]:
    return {id: json.loads(load["read_with"]) for id, load in loads.items()}


def _reloads(context: Context, manifest: Manifest, feed: Feed, loads: dict[str, Row]) -> set[str]:
    wanted = set(context.reload)
    return reranked(manifest, feed, _read_with(loads)) | {
        d.id for d in manifest.ok if d.figures.is_borrowed or wanted & {d.id, d.name, feed.name}
    }


def _read(cache: Cache, delivery: Delivery, archived: set[str], is_reloaded: bool) -> None:
    for file in delivery.files:
        # A rebuild vouches for the archive, so there the cache does not spare a file its hash check.
        cache.manifest.path(file, verify=is_reloaded)
        reading = cache.reading(file, is_verified=is_reloaded or file.stored not in archived)
        if delivery.status == "ok" and reading.problem not in (None, "EMPTY_FILE"):
            raise TieoutError(
                f"{file.name} was loaded, but cannot be read under the present declaration, so its "
                f"history would be lost. {reading.detail} Or run: tieout discard {delivery.id} "
                "--reason '<why>'"
            )

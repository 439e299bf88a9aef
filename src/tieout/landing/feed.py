"""Land one feed. The watermark is written last, and nothing that landed counts without it."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass

from tieout.archive.completeness import check_corrections, check_deliveries
from tieout.archive.delivery import Delivery
from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.capture.windows import window_rows
from tieout.closes.kept import check_closes, shown_closes
from tieout.closes.relations import show_closes
from tieout.declaration.feed import Feed
from tieout.intake.arrivals import landing_lock
from tieout.intake.cache import Cache
from tieout.intake.dates import date_again
from tieout.intake.patterns import not_deliveries
from tieout.intake.plan import Plan, plan_work
from tieout.intake.schedule import last_read, overdue_at
from tieout.judging.findings import delivery_findings
from tieout.judging.step import judge, text_files
from tieout.labelling.label import Anchor, Labelled, label
from tieout.landing.arrive import take_arrivals
from tieout.landing.context import Context
from tieout.landing.inputs import Input
from tieout.landing.loads import changed_loads, stored_loads
from tieout.landing.refresh import insist_on_readable, must_start_afresh, reloads
from tieout.slicing.slices import Retirements, Slices
from tieout.sql import Row, among
from tieout.warehouses.engine import Engine
from tieout.warehouses.ledgers import Ledgers

_NEVER_LANDED = {"rules": "", "to_step": 0, "rebuilt_step": 0}


@dataclass(frozen=True)
class Step:
    """What a landing found when it began, and means to do."""

    ledgers: Ledgers
    cache: Cache
    plan: Plan
    landed: Row
    """The watermark before it."""
    loads: list[Row]
    is_afresh: bool

    @property
    def number(self) -> int:
        return int(self.landed["to_step"]) + 1


def land_feed(
    engine: Engine,
    context: Context,
    feed: Feed,
    input: Input | None,
    say: Callable[[str], None] = lambda doing: None,
) -> list[Delivery]:
    """Gives the deliveries that it judged or loaded. `say` is told of each part of the work."""
    with landing_lock(context.state, feed.name):
        say("archiving and reading files")
        step = _begin(Ledgers(engine, feed.name, context.run_id), context, feed, input)
        say("giving each record its outcome")
        files = text_files(step.cache, step.plan)
        with (
            label(engine.local, feed, files, _anchor(step)) as labelled,
            _slices(step, labelled) as slices,
        ):
            judged = judge(step.cache, step.plan, labelled, slices)
            step.cache.manifest.commit()
            step.cache.manifest.store.journal.pack()
            say("storing records")
            _store(step, context, labelled, judged, slices)
    return step.plan.attempts


def _begin(ledgers: Ledgers, context: Context, feed: Feed, input: Input | None) -> Step:
    engine, access = ledgers.engine, context.access
    landed = ledgers.progress().get("landed", _NEVER_LANDED)
    with engine.transaction():
        ledgers.log([] if context.is_empty else [{"event": "begun"}])
        stored = stored_loads(ledgers, landed["to_step"])
    loads = {row["delivery_id"]: row for row in stored if row["removed_step"] is None}

    if access.other_owner:
        access.catch_up(context.declared(feed.name))
    manifest = Manifest(access.folder, feed.name, feed.zone)
    check_deliveries(manifest, ledgers.select("_deliveries"))
    check_corrections(manifest, ledgers.select("_corrections"))
    check_closes(manifest.store, shown_closes(engine, feed.name), context.state)
    # Even a landing that is refused below must not ask for a decision that has been made.
    blocking = among([delivery.id for delivery in manifest.blocking(feed)])
    ledgers.delete("_findings", f"is_blocking and delivery_id not in {blocking}")
    if not context.is_empty:
        date_again(manifest, feed)
    is_afresh = must_start_afresh(ledgers, context, manifest, feed, loads, landed)
    archived = set(manifest.files)
    findings = take_arrivals(engine, context, manifest, feed, input)
    redo = set(loads) if is_afresh else reloads(context, manifest, feed, loads)
    plan = plan_work(manifest, feed, set(loads), redo)

    attempts = {d.id for d in manifest.ok} - ledgers.published() | {d.id for d in plan.attempts}
    overdue = overdue_at(feed, manifest, utc_now(), last_read(access.notes, feed))
    with engine.transaction():
        ledgers.copy_manifest(manifest)
        ledgers.replace("_windows", window_rows(manifest))
        if not context.is_empty:
            ledgers.log([{"event": "started", "delivery_id": id} for id in attempts])
        ledgers.replace("_findings", findings, "stage = 'landed'")
        ledgers.replace(
            "_schedule", [{"not_deliveries": not_deliveries(feed), "overdue_at": overdue}]
        )

    cache = Cache(context.state, manifest, feed)
    cache.keep_only(plan.window + (manifest.ok[-1:] if feed.is_snapshots else []))
    for delivery in plan.window:
        _read(cache, delivery, archived, delivery.status == "ok" and delivery in plan.attempts)
    insist_on_readable(context, cache, plan.window)
    if plan.window and feed.business_date:
        engine.check_zone(feed.zone)
    return Step(ledgers, cache, plan, landed, stored, is_afresh)


def _read(cache: Cache, delivery: Delivery, archived: set[str], is_reloaded: bool) -> None:
    for file in delivery.files:
        # A rebuild vouches for the archive, so there the cache does not spare a file its hash check.
        if is_reloaded:
            cache.manifest.path(file)
        cache.reading(file, is_verified=is_reloaded or file.stored not in archived)


def _anchor(step: Step) -> Anchor | None:
    """Quiet records are found by their declared key, which an ignored one does not have."""
    if (anchor := step.plan.anchor) is None or step.cache.feed.ignore or not step.cache.feed.key:
        return None
    engine = step.ledgers.engine
    load = next(r for r in step.loads if (r["delivery_id"], r["removed_step"]) == (anchor.id, None))
    unloaded = f"_load_id = {load['load_id']} and _outcome not in ('loaded', 'absent', 'retired')"
    keys, rows = anchor.figures.distinct_keys, anchor.figures.rows
    relation = engine.records(step.ledgers.feed, unloaded, "_key")
    is_plain = keys == rows and not step.plan.neighbours[1:]
    has_past = bool(step.cache.feed.updated_at) and rows > 2 * keys
    return Anchor(anchor.id, relation, keys if is_plain else None, has_past)


def _slices(step: Step, labelled: Labelled) -> AbstractContextManager[Slices | None]:
    engine, feed = step.ledgers.engine, step.cache.feed
    if not feed.replaces:
        return nullcontext()
    return closing(Slices(engine, feed, labelled.outcomes, step.plan.window, step.loads))


def _store(
    step: Step, context: Context, labelled: Labelled, judged: list[Delivery], slices: Slices | None
) -> None:
    ledgers, manifest, feed = step.ledgers, step.cache.manifest, step.cache.feed
    engine, number, landed = ledgers.engine, step.number, step.landed
    added, removed = changed_loads(step.loads, manifest, feed, step.plan, number)
    stored = labelled.records(added)
    retired = slices.retire(manifest, added, removed, number) if slices else Retirements()
    counts = labelled.counts + [
        row
        for load in retired.redone
        for row in ledgers.select(
            "_counts", f"step = {load['added_step']} and delivery_id = '{load['delivery_id']}'"
        )
    ]
    added += retired.anew
    removed += [load | {"removed_step": number} for load in retired.redone]
    stamp = {"step": number}
    events = _refusals(ledgers, manifest, judged)
    with engine.transaction():
        ledgers.copy_manifest(manifest)
        show_closes(engine, manifest.store, None if context.is_full_refresh else context.state)
        ledgers.replace("_findings", delivery_findings(feed, manifest), "stage = 'judged'")
        ledgers.replace("_counts", [row | stamp for row in counts], f"step = {number}")
        ledgers.log([event | stamp for event in events])
        if feed.is_snapshots:
            _store_comparisons(step, labelled, added, stored.repeats)
        if feed.is_snapshots or feed.replaces or step.is_afresh:
            ledgers.replace(
                "_findings",
                [
                    r | {"stage": "records", "is_blocking": False}
                    for r in stored.findings + retired.findings
                ],
                f"stage = 'records' and delivery_id in {among([r['delivery_id'] for r in added])}",
            )
        if step.is_afresh:
            # Blank rules have the next landing start afresh too, should this one go no further.
            ledgers.mark_landed(landed | {"rules": ""})
        leaving = among([row["delivery_id"] for row in removed])
        ledgers.replace(
            "_loads", removed + added, f"removed_step is null and delivery_id in {leaving}"
        )
        if added or step.is_afresh:
            query = "\nunion all\n".join(filter(None, [stored.query, retired.query]))
            engine.append(f"records_{feed.name}", query, replaces=step.is_afresh)
        declared = json.dumps(context.declared(feed.name))
        ledgers.replace("_feeds", [r | {"landed_as": declared} for r in ledgers.select("_feeds")])
        ledgers.mark_landed({
            "rules": feed.rules,
            "to_step": number,
            "rebuilt_step": number if step.is_afresh else landed["rebuilt_step"],
        })  # fmt: skip


def _store_comparisons(step: Step, labelled: Labelled, added: list[Row], repeats: int) -> None:
    """What stands for the records that snapshots repeat."""
    ledgers, number = step.ledgers, step.number
    ledgers.replace("_repeats", [{"step": number, "keys": repeats}], f"step = {number}")
    ledgers.delete("_lines", f"step = {number}")
    if added:
        lines = f"select '{ledgers.feed}', {number}, * from ({labelled.lines})"
        ledgers.engine.append("_lines", lines)


def _refusals(ledgers: Ledgers, manifest: Manifest, judged: list[Delivery]) -> list[Row]:
    """An event for each delivery that will not be published, unless the log has it already."""
    logged = {
        row["delivery_id"]
        for row in ledgers.select(
            "_events", "delivery_id is not null and event not in ('started', 'ok')"
        )
    }
    return [
        {"event": d.status, "delivery_id": d.id, "message": d.verdict and d.verdict.reason}
        for d in manifest.deliveries
        if d.status not in (None, "ok")
        and (d in judged or (d.status != "replaced" and d.id not in logged))
    ]

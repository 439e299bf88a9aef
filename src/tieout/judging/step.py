"""judged_<feed>: give each staged delivery its verdict, and plan the loads that follow."""

from dataclasses import fields

from tieout.archive.delivery import Delivery, Figures
from tieout.archive.manifest import Manifest
from tieout.closes.relations import show_closes
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.intake.cache import Cache
from tieout.intake.plan import needs_verdict
from tieout.judging.case import Case
from tieout.judging.findings import delivery_findings
from tieout.judging.loads import update_loads
from tieout.judging.verdict import verdict_on
from tieout.landing.context import Context
from tieout.sql import among, literal
from tieout.warehouses.engine import Engine
from tieout.warehouses.ledgers import Ledgers, Row


def judge_feed(engine: Engine, context: Context, name: str) -> None:
    feed = Feed.of(context.declared(name))
    ledgers = Ledgers(engine, name, context.run_id)
    progress = ledgers.progress()
    step = progress.get("landed", {}).get("to_step")
    staged = progress.get("outcomes", {"to_step": -1})
    if staged["to_step"] != step or staged["rules"] != context.rules:
        raise TieoutError(
            f"The latest deliveries have not been staged. Run: dbt build --select +judged_{name}"
        )
    if progress.get("judged", {}).get("to_step") == step:
        return

    manifest = Manifest(context.archive, name, feed.zone)
    cache = Cache(context.state, manifest, feed)
    work = {row["delivery_id"]: row for row in ledgers.select("_work")}
    # A delivery that was decided, or that another process landed, after this step began must wait.
    known = {row["delivery_id"]: row["status"] for row in ledgers.select("_deliveries")}
    candidates = [
        d for d in manifest.deliveries
        if d.id in known and d.status == known[d.id] and needs_verdict(manifest, feed, d)
    ]  # fmt: skip
    candidates = [d for d in candidates if d.id in work or not cache.is_readable(d)]
    measured = [manifest[id] for id, row in work.items() if not row["is_neighbour"]]
    _measure(ledgers, cache, staged["to_step"], list({*candidates, *measured}))

    def keys_lacking(earlier: list[Delivery], later: list[Delivery]) -> int:
        keys = f"select _key from {context.outcomes} where _key is not null and _delivery_id in"
        first, second = (among([d.id for d in group]) for group in (earlier, later))
        lacking = f"{keys} {first} except {keys} {second}"
        return int(engine.rows(f"select count(*) as keys from ({lacking})")[0]["keys"])

    for delivery in candidates:
        manifest.note(
            delivery,
            verdict_on(Case(feed, manifest, delivery, cache.readings(delivery), keys_lacking)),
        )
    manifest.commit()

    logged = {
        row["delivery_id"] for row in ledgers.select("_events", "event not in ('started', 'ok')")
    }
    refused = [
        d for d in manifest.deliveries
        if d.status not in (None, "ok", "replaced") and (d in candidates or d.id not in logged)
    ]  # fmt: skip
    refused += [d for d in candidates if d.status == "replaced"]
    with engine.transaction():
        ledgers.copy_manifest(manifest)
        show_closes(engine, manifest.store, None if context.is_full_refresh else context.state)
        update_loads(ledgers, manifest, feed, staged["to_step"], work)
        ledgers.log([_event(delivery, staged["to_step"]) for delivery in refused])
        ledgers.replace("_findings", delivery_findings(feed, manifest), "stage = 'judged'")
        engine.execute(
            f"create or replace view {context.this} as "
            "select delivery_id, file_name, status, reason, detail, guards "
            f"from {context.ops}_deliveries where feed = {literal(name)}"
        )
        ledgers.advance("judged", context.rules, staged["to_step"] - 1, staged["to_step"])


def _measure(ledgers: Ledgers, cache: Cache, step: int, deliveries: list[Delivery]) -> None:
    """Put what Python read and what SQL counted into the manifest."""
    if not deliveries:
        return
    names = {field.name for field in fields(Figures)}
    profiles = {row["delivery_id"]: row for row in ledgers.select("_profiles")}
    outcomes: dict[str, dict[str, int]] = {delivery.id: {} for delivery in deliveries}
    for row in ledgers.select("_counts", f"step = {step} and total_name is null"):
        outcomes[row["delivery_id"]][row["outcome"]] = row["records"]

    for delivery in sorted(deliveries, key=lambda delivery: delivery.order):
        readings = cache.readings(delivery)
        rows, totals = cache.rows_and_totals(delivery)
        profile: Row = {
            name: str(value) if name.endswith("_date") and value else value
            for name, value in profiles.get(delivery.id, {}).items()
            if name in names
        }
        figures = Figures(
            lines=sum(reading.lines for reading in readings),
            rows=rows,
            totals=totals,
            extra_columns=sorted({name for reading in readings for name in reading.extra_columns}),
            ends_with_line_end=readings[-1].ends_with_line_end,
            summary_lines=sum(reading.trailer is not None for reading in readings),
            outcomes=outcomes[delivery.id],
            **profile,
        )
        if figures != delivery.figures:
            cache.manifest.note(delivery, figures)


def _event(delivery: Delivery, step: int) -> Row:
    reason = delivery.verdict.reason if delivery.verdict else None
    return {"event": delivery.status, "delivery_id": delivery.id, "step": step, "message": reason}

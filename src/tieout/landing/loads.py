"""The loads in the warehouse, and those that the ok deliveries call for."""

from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.intake.changes import read_with
from tieout.intake.plan import Plan
from tieout.judging.comparisons import comparisons
from tieout.landing.refresh import newly_corrected
from tieout.sql import Row
from tieout.warehouses.ledgers import Ledgers


def stored_loads(ledgers: Ledgers, step: int) -> list[Row]:
    """Forgets what a landing wrote after `step`, if it never got as far as its watermark."""
    written = ledgers.select("_loads")
    loads = [
        load | {"removed_step": None} if (load["removed_step"] or 0) > step else load
        for load in written
        if load["added_step"] <= step
    ]
    if unfinished := [load["load_id"] for load in written if load["added_step"] > step]:
        records = f"records_{ledgers.feed.lower()}"
        if records in ledgers.engine.tables():
            table = ledgers.engine.ops + records
            ledgers.engine.execute(f"delete from {table} where _load_id >= {min(unfinished)}")
    if loads != written:
        ledgers.replace("_loads", loads)
    return loads


def changed_loads(
    stored: list[Row], manifest: Manifest, feed: Feed, plan: Plan, step: int
) -> tuple[list[Row], list[Row]]:
    """The rows of `ops._loads` that this step adds, and those that it removes."""
    wanted = comparisons(feed, manifest.ok)
    in_force = {row["delivery_id"]: row for row in stored if row["removed_step"] is None}
    attempts, affected, read = (
        {delivery.id for delivery in some} for some in (plan.attempts, plan.affected, plan.window)
    )
    compared = {
        id: {*row.get("expected", []), *row.get("together", [])} for id, row in wanted.items()
    }
    corrected = newly_corrected(manifest, in_force)
    standing = {
        id for id, load in in_force.items()
        if id in wanted and wanted[id].items() <= load.items() and id not in attempts
        and corrected.isdisjoint(compared[id])
    }  # fmt: skip
    needed = [id for id in wanted if id not in standing]
    for id in needed:
        if not (compared[id] <= read and (id in attempts or id in affected)):
            raise TieoutError(
                f"The archive changed while {manifest[id].name} was being loaded. Run the build again."
            )
    first_id = max((row["load_id"] for row in stored), default=0) + 1
    added = [
        {
            "load_id": load_id,
            "delivery_id": id,
            "added_step": step,
            "is_attempt": id in attempts,
            "read_with": read_with(feed, manifest[id]),
            **wanted[id],
        }
        for load_id, id in enumerate(needed, start=first_id)
    ]
    return added, [
        row | {"removed_step": step} for id, row in in_force.items() if id not in standing
    ]

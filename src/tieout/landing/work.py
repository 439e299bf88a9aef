"""A plan in the form that the SQL reads: rows of `ops._work`, and the files of landed_<feed>."""

from tieout.archive.delivery import Delivery
from tieout.intake.cache import Cache
from tieout.intake.plan import Plan
from tieout.warehouses.engine import LandedFile, Row


def work_rows(cache: Cache, plan: Plan, step: int) -> list[Row]:
    rows = []
    for delivery in _staged(cache, plan):
        row_count, totals = cache.rows_and_totals(delivery)
        rows.append({
            "step": step,
            "delivery_id": delivery.id,
            "is_neighbour": delivery in plan.neighbours,
            "is_anchor": delivery is plan.anchor,
            "is_attempt": delivery in plan.attempts,
            "row_count": row_count,
            "totals": totals,
        })  # fmt: skip
    return rows


def landed_files(cache: Cache, plan: Plan) -> list[LandedFile]:
    return [
        LandedFile(
            path=cache.path(file),
            rows=rows,
            delivery_id=delivery.id,
            name=file.name,
            future_after=delivery.end + cache.feed.hold_after,
            is_neighbour=delivery in plan.neighbours,
            has_anchor=plan.anchor is not None,
        )
        for delivery in _staged(cache, plan)
        for file in delivery.files
        if (rows := cache.reading(file).rows)
    ]


def _staged(cache: Cache, plan: Plan) -> list[Delivery]:
    return [delivery for delivery in plan.window if cache.is_readable(delivery)]

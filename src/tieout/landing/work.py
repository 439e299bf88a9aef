"""A plan in the form that the SQL reads: rows of `ops._work`, and the query of landed_<feed>."""

import glob

from tieout.archive.delivery import Delivery
from tieout.landing.cache import Cache
from tieout.landing.plan import Plan
from tieout.ledgers import Row, literal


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


def landed_query(cache: Cache, plan: Plan) -> str:
    """One branch per file. Its constants let DuckDB skip the files that a query does not want."""
    columns = [f'"{column.name}"' for column in cache.feed.columns]
    blanks = ", ".join(f"null::varchar as {column}" for column in columns)
    branches = [
        f"select {blanks}, null::varchar as _delivery_id, null::varchar as _file_name, "
        "null::bigint as _line, null::bigint as _position, null::varchar as _malformed, "
        "null::timestamp as _future_after, false as _is_neighbour, false as _has_anchor where false"
    ]
    for delivery in _staged(cache, plan):
        future_after = delivery.end + cache.feed.hold_after
        for file in delivery.files:
            if cache.reading(file).rows:
                path = literal(glob.escape(str(cache.path(file))))
                branches.append(
                    f"select {', '.join(columns)}, '{delivery.id}', {literal(file.name)}, _line, "
                    f"file_row_number, _malformed, timestamp '{future_after}', "
                    f"{delivery in plan.neighbours}, {plan.anchor is not None} "
                    f"from read_parquet({path}, hive_partitioning = false)"
                )
    return "\nunion all\n".join(branches)


def _staged(cache: Cache, plan: Plan) -> list[Delivery]:
    return [delivery for delivery in plan.window if cache.is_readable(delivery)]

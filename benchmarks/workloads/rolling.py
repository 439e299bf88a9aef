"""Synthetic orders that come as a rolling file of the last 30 days.

Against yesterday's file, the oldest day has aged out and a new one has come. Of the other rows, 1%
have changed and 0.1% are voided.
"""

from datetime import timedelta

from benchmarks.workloads.orders import COLUMNS, FIRST_DAY, STATUSES
from benchmarks.workloads.workload import File, Workload, draw, pick, scaled, source_table

DAYS = 30
DAYS_BEFORE = 300


def rolling(scale: float, *, replaces: bool = True, has_key: bool = True) -> Workload:
    """Without `replaces` it is the keyed load of the same files, to which the others are held."""
    daily = scaled(33_300, scale)
    settings: dict[str, object] = {"key": ["order_id"]} if has_key else {}
    settings |= {"replaces": f"{DAYS}d"} if replaces else {}
    table = source_table(
        "orders",
        COLUMNS,
        delivers="changes",
        publish="fact",
        business_date="order_date",
        totals=["revenue", "cost"],
        **settings,
    )
    files = [
        File(f"orders_{FIRST_DAY + timedelta(day)}.csv", _rows(daily, day, days))
        for day, days in enumerate((DAYS_BEFORE, DAYS, DAYS))
    ]
    whole_from = FIRST_DAY + timedelta(3 - DAYS) if replaces else None
    rows_after = (DAYS_BEFORE + 2) * daily
    return Workload("orders", [table], files[:2], files[2:], files[0].sql, rows_after, whole_from)


def _rows(daily: int, day: int, days: int) -> str:
    end = (DAYS_BEFORE + day) * daily
    is_today = "true" if day == 2 else "false"
    return f"""
        select
            'ORD-' || (1000000000 + id) as order_id,
            'C-' || {draw("id", 3, 1_000_000)} as customer_id,
            'P-' || {draw("id", 4, 5000)} as product_id,
            date '{FIRST_DAY}' + (id // {daily} - {DAYS_BEFORE - 1})::integer as order_date,
            {pick("version", 5, STATUSES)} as status,
            1 + {draw("version", 6, 9)} as quantity,
            (100 + {draw("version", 2, 99900)}) * 0.01 as revenue,
            {draw("version", 7, 50000)} * 0.01 as cost,
            if(version = id, order_date, date '{FIRST_DAY + timedelta(day)}')
                + to_seconds(if(version = id, 0, 1) + {draw("id", 1, 43200)}) as updated_at
        from (
            select id, if({is_today} and id % 100 = 7, id + {end}, id) as version
            from range({end - days * daily}, {end}) as ids(id)
            where not ({is_today} and id % 1000 = 13)
        )
    """

"""Synthetic orders: daily files of changes into a fact.

Of every 100 rows of a day, 70 are new orders, 25 update old ones from all over the history, 4 are
earlier versions of that day's new orders, and 1 is invalid.
"""

from datetime import date, timedelta

from benchmarks.workloads.workload import File, Workload, draw, pick, scaled, source_table

COLUMNS = {
    "order_id": "varchar",
    "customer_id": "varchar",
    "product_id": "varchar",
    "order_date": "date",
    "status": "varchar",
    "quantity": "integer",
    "revenue": "decimal(18,2)",
    "cost": "decimal(18,2)",
    "updated_at": "timestamp",
}
FIRST_DAY = date(2025, 1, 1)
STATUSES = ["placed", "paid", "shipped", "delivered", "returned"]
STRIDE = 1_000_003
"""A prime. Steps of this length visit no old order twice."""


def orders(
    scale: float,
    *,
    fact_rows: int = 10_000_000,
    day_rows: int = 1_000_000,
    days: int = 1,
    days_before: int = 0,
    invalid_percent: int = 1,
    is_history_short: bool = False,
    columns: int = len(COLUMNS),
    feeds: int = 1,
) -> Workload:
    """A short history has every tenth order. Only those are ever updated, so its day is the same."""
    old, rows = scaled(fact_rows, scale, 1000), scaled(day_rows, scale)
    extra = [f"extra_{number}" for number in range(columns - len(COLUMNS))]
    names = ["orders"] if feeds == 1 else [f"orders{number:02}" for number in range(feeds)]
    step = 10 if is_history_short else 1
    sources = [_first_load(old, step)]
    sources += [_day(day, old, rows, 1) for day in range(1, days_before + 1)]
    sources += [_day(days_before + day, old, rows, invalid_percent) for day in range(1, days + 1)]
    files = [
        File(f"{name}_{FIRST_DAY + timedelta(day)}.csv", _cells(source, old, extra))
        for day, source in enumerate(sources)
        for name in names
    ]
    tables = [
        source_table(
            name,
            COLUMNS | {column: _extra(number)[0] for number, column in enumerate(extra)},
            delivers="changes",
            publish="fact",
            key=["order_id"],
            updated_at="updated_at",
            business_date="order_date",
            totals=["revenue", "cost"],
            reject={"MISSING_CUSTOMER": "customer_id is null", "NEGATIVE_REVENUE": "revenue < 0"},
        )
        for name in names
    ]
    past, timed = files[: -days * feeds], files[-days * feeds :]
    rows_after = old // step + (days_before + days) * rows * 7 // 10
    return Workload("orders", tables, past, timed, files[0].sql, rows_after)


def _first_load(old: int, step: int) -> str:
    return f"""
        select id, id as version, null::bigint as fault, {_placed(old)} as updated_at
        from range(0, {old}, {step}) as ids(id)
    """


def _day(day: int, old: int, rows: int, invalid_percent: int) -> str:
    """A row's place among each hundred decides what it is."""
    first_new = old + (day - 1) * rows
    return f"""
        select
            case
                when n % 100 < 25
                    then ((n // 100 * 25 + n % 100) * {STRIDE} + {day * 7919}) % {old // 10} * 10
                when n % 100 < 29 then {first_new} + n + 40
                else {first_new} + n
            end as id,
            {first_new} + n as version,
            case when n % 100 >= {100 - invalid_percent} then (n // 100 + n % 100) % 3 end as fault,
            timestamp '{FIRST_DAY + timedelta(day)}' + to_seconds(
                {draw(f"{first_new} + n", 1, 43200)}
                + case when n % 100 between 25 and 28 then 0 else 43200 end
            ) as updated_at
        from range({rows}) as numbers(n)
    """


def _placed(old: int) -> str:
    """The old orders were placed evenly over three years."""
    return f"timestamp '{FIRST_DAY}' - to_seconds(({old} - id) * {3 * 365 * 86400} // {old})"


def _cells(source: str, old: int, extra: list[str]) -> str:
    revenue = f"(100 + {draw('version', 2, 99900)}) * 0.01"
    return f"""
        select
            'ORD-' || (1000000000 + id) as order_id,
            case when fault = 0 then null else 'C-' || {draw("id", 3, 1_000_000)} end as customer_id,
            'P-' || {draw("id", 4, 5000)} as product_id,
            (case when id < {old} then {_placed(old)} else updated_at end)::date as order_date,
            {pick("version", 5, STATUSES)} as status,
            1 + {draw("version", 6, 9)} as quantity,
            case fault when 1 then 'n/a' when 2 then '-' || {revenue} else ({revenue})::varchar end
                as revenue,
            {draw("version", 7, 50000)} * 0.01 as cost,
            updated_at
            {"".join(f", {_extra(number)[1]} as {name}" for number, name in enumerate(extra))}
        from ({source})
    """


def _extra(number: int) -> tuple[str, str]:
    """The type and value of one more column of a wide feed."""
    value = draw("version", 10 + number, 1000)
    return [
        ("varchar", f"'code-' || {value}"),
        ("integer", value),
        ("decimal(18,2)", f"{value} * 0.25"),
        ("date", f"date '{FIRST_DAY}' - {value}::integer"),
    ][number % 4]

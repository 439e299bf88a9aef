"""Synthetic accounts: daily snapshots into a dimension with history.

In the day's snapshot, 3% of the accounts have changed, up to five times each and with a row for
each change. 0.2% are new and 0.1% are gone. Every other row is as it was the day before.
"""

from datetime import date, timedelta

from benchmarks.workloads.workload import File, Workload, draw, pick, scaled, source_table

COLUMNS = {
    "account_id": "varchar",
    "name": "varchar",
    "email": "varchar",
    "segment": "varchar",
    "region": "varchar",
    "status": "varchar",
    "owner_id": "varchar",
    "credit_limit": "integer",
    "balance": "decimal(18,2)",
    "is_paperless": "boolean",
    "opened_on": "date",
    "updated_at": "timestamp",
}
DAY = date(2026, 3, 4)
MONTH = 30 * 86400


def accounts(
    scale: float, *, dimension_rows: int = 40_000_000, late: int = 0, is_renumbered: bool = False
) -> Workload:
    """The first snapshot carries every past version. Yesterday's is an ordinary one.

    `late` accounts also get a version from about a year ago that no earlier file had. A day that
    `is_renumbered` comes shuffled, with each row's position as a last column.
    """
    keys = scaled(3_000_000, scale, 1000)
    versions = max(keys, scaled(dimension_rows, scale, 1000))
    table = source_table(
        "accounts",
        COLUMNS,
        delivers="snapshots",
        publish="history",
        key=["account_id"],
        updated_at="updated_at",
        totals=["balance"],
        on_absent="retire",
    )
    past = [
        File(f"accounts_{DAY - timedelta(2)}.csv", _cells(_past(keys, versions))),
        File(
            f"accounts_{DAY - timedelta(1)}.csv",
            _cells(_past(keys, keys)),
            is_new_normal=keys < 0.6 * versions,
        ),
    ]
    today = _today(keys, scaled(late, scale, 1) if late else 0)
    rows = _cells(today)
    if is_renumbered:
        order = "order by md5(account_id), updated_at"
        rows = (
            f"select *, row_number() over ({order}) as export_row from ({rows}) order by export_row"
        )
    day = [File(f"accounts_{DAY}.csv", rows)]
    valid_to = f", case when age > 0 then {_past_time('(age - 1)')} end as valid_to"
    dimension = _cells(_past(keys, versions), valid_to)
    rows_after = versions + keys * 92 // 1000
    return Workload("accounts", [table], past, day, dimension, rows_after, None, is_renumbered)


def tiny_snapshot(day: int) -> str:
    """Of 20 accounts from the start of 2020. The first has a new balance each day."""
    first = date(2020, 1, 1)
    rows = [f"A{id},n,e,s,r,active,o,1,0.00,true,{first},{first}" for id in range(1, 20)]
    rows.append(f"A0,n,e,s,r,active,o,1,{day}.00,true,{first},{first + timedelta(day)}")
    return "\n".join([",".join(COLUMNS), *rows, ""])


def _past(keys: int, versions: int) -> str:
    """One version a month, oldest first. An account's latest has age 0."""
    return f"""
        select id, age, {_past_time("age")} as updated_at
        from (
            select {keys - 1} - n % {keys} as id, n // {keys} as age
            from range({versions - 1}, -1, -1) as numbers(n)
        )
    """


def _past_time(age: str) -> str:
    seconds = f"1 + {age} * {MONTH} + 2 * {draw(f'id * 64 + {age}', 1, MONTH // 2)}"
    return f"timestamp '{DAY - timedelta(2)}' - to_seconds({seconds})"


def _today(keys: int, late: int) -> str:
    """An account's lot, out of 1,000, decides what happens to it. Today's versions have ages under 0."""
    return f"""
        with lots as (
            select id, (id * 387 + {draw("id // 1000", 2, 1000)}) % 1000 as lot
            from range({keys + keys // 500}) as ids(id)
        ),
        versions as (
            select id, unnest(case
                when id >= {keys} then [-1]
                when lot < 30 then range(-1, -2 - lot % 5, -1)
                when lot = 30 then []
                when lot = 31 and id // 1000 < {late} then [50, 0]
                else [0]
            end) as age
            from lots
        )
        select id, age, case
            when age < 0 then timestamp '{DAY}' + to_seconds(-age * 14400 + {draw("id", 3, 14400)})
            when age = 50 then {_past_time("11")} - interval 1 second
            else {_past_time("age")}
        end as updated_at
        from versions
    """


def _cells(source: str, more: str = "") -> str:
    """The cents of the balance hold the age, so that no two versions of an account are equal."""
    version = "id * 64 + age + 8"
    names = ["Harbor", "Summit", "Cedar", "Granite", "Meadow", "Beacon", "Willow", "Orchard"]
    return f"""
        select
            'ACC-' || (100000000 + id) as account_id,
            {pick("id", 4, names)} || ' ' || {draw("id", 5, 100_000)} as name,
            'a' || id || '@example.com' as email,
            {pick("id", 6, ["retail", "business", "public", "partner"])} as segment,
            {pick("id", 7, ["north", "south", "east", "west"])} as region,
            {pick(version, 8, ["active", "active", "dormant", "overdue"])} as status,
            'E-' || {draw(version, 9, 900)} as owner_id,
            500 * (1 + {draw(version, 10, 40)}) as credit_limit,
            ({draw(version, 11, 20_000)} * 100 + age + 8) * 0.01 as balance,
            {draw("id", 12, 2)} = 1 as is_paperless,
            date '2015-01-01' + {draw("id", 13, 3000)}::integer as opened_on,
            updated_at{more}
        from ({source})
    """

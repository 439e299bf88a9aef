"""The SQL that all peers share: read and clean the inbox's file, and check keys afterwards."""

from benchmarks.workloads import accounts, orders
from benchmarks.workloads.workload import Workload

CHECKED_WHOLE = 500_000
"""As in tieout, a larger table is checked only on the keys that the load touched."""

TABLE = {"orders": "fct_orders", "accounts": "dim_accounts"}
KEY = {"orders": "order_id", "accounts": "account_id"}
COLUMNS = {"orders": orders.COLUMNS, "accounts": accounts.COLUMNS}


def clean_rows(workload: Workload, files: str = "*") -> str:
    """The latest valid row of each key."""
    columns = COLUMNS[workload.kind]
    cells = ", ".join(
        f"try_cast({name} as {kind}) as {name}"
        if name == "revenue"
        else f"{name}::{kind} as {name}"
        for name, kind in columns.items()
    )
    types = {name: "varchar" if name == "revenue" else kind for name, kind in columns.items()}
    valid = "where customer_id is not null and revenue >= 0" if workload.kind == "orders" else ""
    lenient = ", strict_mode = false" if workload.is_renumbered else ""
    return f"""
with typed as (
    select {cells}
    from read_csv('inbox/{files}.csv', header = true, auto_detect = false, columns = {types}{lenient})
)

select {", ".join(columns)}
from typed
{valid}
qualify row_number() over (partition by {KEY[workload.kind]} order by updated_at desc) = 1
"""


def checks(workload: Workload, table: str, starts: str, ends: str) -> dict[str, str]:
    """Queries that must return no rows. `starts` and `ends` name a version's range."""
    key = KEY[workload.kind]
    day = f"(select max(updated_at)::date from {table})"
    touched = f"select {key} from {table} where updated_at >= {day}"
    if workload.kind == "accounts":
        touched += f" union all select {key} from {table} where {ends} >= {day}"
    scope = f"{key} in ({touched})" if workload.rows_after > CHECKED_WHOLE else "true"
    duplicates = f"select {key} from {table} where {scope} %s group by {key} having count(*) > 1"
    if workload.kind == "orders":
        return {"no_duplicate_keys": duplicates % ""}
    return {
        "no_duplicate_keys": duplicates % f"and {ends} is null",
        "no_overlapping_versions": f"""
select {key}
from (
    select {key}, {ends} as ends, lead({starts}) over (partition by {key} order by {starts}) as next_starts
    from {table}
    where {scope}
) as versions
where coalesce(ends, '9999-12-31') > next_starts
""",
    }

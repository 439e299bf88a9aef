"""Show a feed's closes in the warehouse, as `ops.closes_<feed>` and `ops.signed_<feed>`."""

import glob
import json
from pathlib import Path

from duckdb import DuckDBPyConnection

from tieout.archive.store import Store
from tieout.closing.record import closes_of, in_force
from tieout.ledgers import Ledgers, literal


def parquet(path: Path) -> str:
    return f"read_parquet({literal(glob.escape(str(path)))}, hive_partitioning = false)"


def show_closes(session: DuckDBPyConnection, ops: str, store: Store) -> None:
    """The signed rows stay in the archive, where no statement can change them."""
    closes = closes_of(store)
    if not closes:
        return
    table, latest = f"closes_{store.feed}", in_force(closes)
    ledgers = Ledgers(session, ops, store.feed, run_id="")
    session.execute(f"""
        create table if not exists {ops}{table} (
            feed varchar, period varchar, revision integer, is_latest boolean, signed_by varchar,
            signed_at timestamp, row_count bigint, totals map(varchar, decimal(38, 10)),
            groups varchar[], deliveries varchar[], declaration varchar, _checked_at timestamp
        )
    """)
    shown = {(row["period"], row["revision"]) for row in ledgers.select(table)}
    if shown != {(close.period, close.revision) for close in closes}:
        ledgers.replace(table, [
            {
                "period": close.period,
                "revision": close.revision,
                "is_latest": latest[close.period] is close,
                "signed_by": close.by,
                "signed_at": close.at,
                "row_count": close.rows,
                "totals": close.totals,
                "groups": list(close.groups),
                "deliveries": close.basis[close.feed].ids,
                "declaration": json.dumps(close.basis[close.feed].declared),
            }
            for close in closes
        ])  # fmt: skip
    branches = [
        f"select *, {literal(close.period)} as _period, {close.revision} as _revision, "
        f"{latest[close.period] is close} as _is_latest "
        f"from {parquet(close.path(store, 'signed', (close.period, close.revision) not in shown))}"
        for close in closes
    ]
    session.execute(
        f"create or replace view {ops}signed_{store.feed} as {' union all by name '.join(branches)}"
    )

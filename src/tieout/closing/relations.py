"""Show a feed's closes in the warehouse, as `ops.closes_<feed>` and `ops.signed_<feed>`."""

import json

from tieout.archive.store import Store
from tieout.closing.record import closes_of, in_force
from tieout.engines.duck import parquet
from tieout.engines.engine import Engine
from tieout.ledgers import Ledgers, literal


def show_closes(engine: Engine, store: Store) -> None:
    closes = closes_of(store)
    if not closes:
        return
    table, latest = f"closes_{store.feed}", in_force(closes)
    ledgers = Ledgers(engine, store.feed)
    engine.execute(f"""
        create table if not exists {engine.ops}{table} (
            feed varchar, period varchar, revision integer, is_latest boolean, signed_by varchar,
            signed_at timestamp(6), row_count bigint, totals map(varchar, decimal(38, 10)),
            groups varchar array, deliveries varchar array, declaration varchar,
            _checked_at timestamp(6)
        )
    """)
    engine.local.execute("set variable tieout_made = ?", [f"ops.{table}"])
    shown = {(row["period"], row["revision"]) for row in ledgers.select(table)}
    is_changed = shown != {(close.period, close.revision) for close in closes}
    branches = [
        f"select *, {literal(close.period)} as _period, {close.revision} as _revision, "
        f"{latest[close.period] is close} as _is_latest "
        f"from {parquet(close.path(store, 'signed', (close.period, close.revision) not in shown))}"
        for close in closes
    ]
    engine.show_archived(f"signed_{store.feed}", " union all by name ".join(branches), is_changed)
    if is_changed:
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

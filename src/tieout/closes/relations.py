"""Show a feed's closes in the warehouse, as `ops.closes_<feed>` and `ops.signed_<feed>`."""

import json
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from tieout.archive.store import Store
from tieout.closes.kept import check_closes, shown_closes
from tieout.closes.record import in_force
from tieout.closes.signed_rows import signed_rows
from tieout.warehouses.engine import Engine
from tieout.warehouses.ledgers import Ledgers


def show_closes(engine: Engine, store: Store, state: Path | None = None) -> None:
    closes = check_closes(store, shown_closes(engine, store.feed), state)
    if not closes:
        return
    table, latest = f"closes_{store.feed}", in_force(closes)
    ledgers = Ledgers(engine, store.feed)
    engine.execute(f"""
        create table if not exists {engine.ops}{table} (
            feed varchar, period varchar, revision integer, is_latest boolean, signed_by varchar,
            signed_at timestamp(6), row_count bigint, totals {engine.maps["amounts"]},
            groups varchar array, deliveries varchar array, declaration varchar,
            _checked_at timestamp(6)
        )
    """)
    rows = [
        {
            "period": close.period,
            "revision": close.revision,
            "is_latest": latest[close.period] is close,
            "signed_by": close.by,
            "signed_at": datetime.fromisoformat(close.at),
            "row_count": close.rows,
            "totals": {name: Decimal(amount) for name, amount in close.totals.items()},
            "groups": list(close.groups),
            "deliveries": close.basis[close.feed].ids,
            "declaration": json.dumps(close.basis[close.feed].declared),
        }
        for close in closes
    ]
    shown = [{name: row[name] for name in rows[0]} for row in ledgers.select(table)]
    is_changed = len(shown) != len(rows) or any(row not in shown for row in rows)
    engine.show_archived(
        f"signed_{store.feed}", signed_rows(engine.local, store, closes), is_changed
    )
    if is_changed:
        ledgers.replace(table, rows)

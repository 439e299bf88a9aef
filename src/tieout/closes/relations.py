"""Show a feed's closes in the warehouse, as `ops.closes_<feed>` and `ops.signed_<feed>`.

`ops._closed_<feed>` has a row for each column of each close in force, for the macro `check_closes`.
"""

import json
from datetime import datetime
from decimal import Decimal
from pathlib import Path

from tieout.archive.store import Store
from tieout.archive.url import Url
from tieout.closes.kept import check_closes, shown_closes
from tieout.closes.record import Close, in_force
from tieout.closes.signed_rows import SignedRows
from tieout.sql import Row
from tieout.warehouses.engine import Engine
from tieout.warehouses.ledgers import Ledgers


def show_closes(engine: Engine, store: Store, state: Path | None = None) -> None:
    shown = shown_closes(engine, store.feed)
    if not (closes := check_closes(store, shown, state)):
        return
    feed, latest = store.feed, in_force(closes)
    if not {f"_closed_{feed.lower()}", f"closes_{feed.lower()}"} <= engine.tables():
        _create(engine, feed)
    ledgers, is_in_a_store = Ledgers(engine, feed), isinstance(store.origin, Url)
    listed = [_close_row(close, latest[close.period] is close) for close in closes]
    # What follows would download the signed files. A full refresh, which has no `state`, does.
    is_copied = is_in_a_store and state and engine.has_copied(f"signed_{feed}")
    if (
        is_copied
        and ledgers.select(f"_closed_{feed}")
        and not _differ(ledgers, f"closes_{feed}", listed)
    ):
        return
    signed = SignedRows(engine.local, store, closes)
    wanted = {
        f"_closed_{feed}": [
            row
            for number, close in enumerate(latest.values())
            for row in _column_rows(close, number, signed.types_of(close))
        ],
        f"closes_{feed}": listed,
    }
    changed = {table: rows for table, rows in wanted.items() if _differ(ledgers, table, rows)}
    if is_in_a_store:
        engine.copy_archived(f"signed_{feed}", signed.query())
    else:
        engine.show_archived(f"signed_{feed}", signed.query(), bool(changed))
    for table, rows in changed.items():
        ledgers.replace(table, rows)


def _create(engine: Engine, feed: str) -> None:
    closes = f"{engine.ops}closes_{feed}"
    engine.execute(f"""
        create table if not exists {closes} (
            feed varchar, period varchar, revision integer, is_latest boolean, signed_by varchar,
            signed_at timestamp(6), row_count bigint, totals {engine.maps["amounts"]},
            groups varchar array, deliveries varchar array, declaration varchar
        )
    """)
    for name in ("first_day", "last_day"):  # The table may be one that 0.2.0 made.
        engine.execute(f"alter table {closes} add column if not exists {name} date")
    engine.execute(f"""
        create table if not exists {engine.ops}_closed_{feed} (
            feed varchar, place integer, period varchar, revision integer, first_day date,
            last_day date, next_command varchar, column_name varchar, column_type varchar,
            is_total boolean, checked_at timestamp(6)
        )
    """)


def _differ(ledgers: Ledgers, table: str, rows: list[Row]) -> bool:
    shown = [{name: row[name] for name in rows[0]} for row in ledgers.select(table)]
    return len(shown) != len(rows) or any(row not in shown for row in rows)


def _close_row(close: Close, is_latest: bool) -> Row:
    return _naming(close) | {
        "is_latest": is_latest,
        "signed_by": close.by,
        "signed_at": datetime.fromisoformat(close.at),
        "row_count": close.rows,
        "totals": {name: Decimal(amount) for name, amount in close.totals.items()},
        "groups": list(close.groups),
        "deliveries": close.basis[close.feed].ids,
        "declaration": json.dumps(close.basis[close.feed].declared),
    }


def _column_rows(close: Close, place: int, types: dict[str, str]) -> list[Row]:
    totals = {name.lower() for name in close.declaration.totals}
    own = _naming(close) | {"place": place, "next_command": close.explain_command}
    return [
        own | {"column_name": name, "column_type": kind, "is_total": name in totals}
        for name, kind in types.items()
    ]


def _naming(close: Close) -> Row:
    return {
        "period": close.period,
        "revision": close.revision,
        "first_day": close.span.first,
        "last_day": close.span.last,
    }

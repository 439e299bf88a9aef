"""Show a feed's closes in the warehouse, as `ops.closes_<feed>` and `ops.signed_<feed>`."""

import json
from datetime import datetime
from pathlib import Path

from tieout.archive.store import Store
from tieout.caches import read_cache, write_cache
from tieout.closing.record import Close, closes_of, in_force
from tieout.closing.signed_rows import signed_rows
from tieout.engines.engine import Engine, Row
from tieout.errors import TieoutError
from tieout.landing.inbox import signature
from tieout.ledgers import Ledgers


def check_closes(engine: Engine, store: Store, state: Path | None = None) -> list[Close]:
    """The archive's closes, provided that their files are whole and the warehouse has no other.

    Given the folder of caches, a file is hashed only if it has been touched since it last was.
    """
    closes = closes_of(store)
    check_none_lost(engine, store, closes)
    _check_files(store, closes, state)
    return closes


def verify_files(store: Store) -> None:
    """Hash every file of every close."""
    _check_files(store, closes_of(store), None)


def check_none_lost(engine: Engine, store: Store, closes: list[Close]) -> None:
    archived = {(c.period, c.revision, c.by, datetime.fromisoformat(c.at)) for c in closes}
    for row in _shown(engine, store):
        if (row["period"], row["revision"], row["signed_by"], row["signed_at"]) not in archived:
            raise TieoutError(
                f"The warehouse holds a close of {store.feed} that the archive {store.root} lacks: "
                f"revision {row['revision']} of {row['period']}, signed by {row['signed_by']} at "
                f"{row['signed_at']:%Y-%m-%d %H:%M} UTC. Restore the archive from a backup that has it."
            )


def show_closes(engine: Engine, store: Store, state: Path | None = None) -> None:
    closes = check_closes(engine, store, state)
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
    is_changed = len(ledgers.select(table)) != len(closes)
    engine.show_archived(
        f"signed_{store.feed}", signed_rows(engine.local, store, closes), is_changed
    )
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


def _shown(engine: Engine, store: Store) -> list[Row]:
    table = f"closes_{store.feed}"
    listed = engine.rows(f"show tables from {engine.ops.removesuffix('.')}")
    exists = table.lower() in {name.lower() for row in listed for name in row.values()}
    return Ledgers(engine, store.feed).select(table) if exists else []


def _check_files(store: Store, closes: list[Close], state: Path | None) -> None:
    cache = state and state / f"closes_{store.feed}.json"
    known = read_cache(cache, {}) if cache else {}
    found = {}
    for close in closes:
        for part, file in close.files.items():
            name = file["stored"]
            found[name] = [file["sha256"], *signature(close.path(store, part, verify=False))]
            close.path(store, part, verify=found[name] != known.get(name))
    if cache and found != known:
        write_cache(cache, found)

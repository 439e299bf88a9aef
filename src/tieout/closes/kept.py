"""Whether the archive still has every close, and each one's files as they were signed."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from tieout.archive.places import notes_for, signature
from tieout.archive.store import Store
from tieout.caches import read_cache, write_cache
from tieout.closes.record import Close, closes_of
from tieout.errors import TieoutError
from tieout.warehouses.engine import Engine
from tieout.warehouses.ledgers import Ledgers

Mark = list[str]
"""What tells one close from another: its period, revision, signer and time."""


def mark_of(close: Close) -> Mark:
    return [close.period, str(close.revision), close.by, str(datetime.fromisoformat(close.at))]


def shown_closes(engine: Engine, feed: str) -> list[Mark]:
    """Those that the warehouse holds."""
    table = f"closes_{feed}"
    exists = table.lower() in engine.tables()
    return [
        [str(row[name]) for name in ("period", "revision", "signed_by", "signed_at")]
        for row in (Ledgers(engine, feed).select(table) if exists else [])
    ]


def check_closes(store: Store, shown: list[Mark], state: Path | None = None) -> list[Close]:
    """The archive's closes, provided that their files are whole and the warehouse has no other.

    Given the folder of caches, a file is hashed only if it has been touched since it last was.
    """
    closes = closes_of(store)
    archived = [mark_of(close) for close in closes]
    for period, revision, by, at in (mark for mark in shown if mark not in archived):
        raise TieoutError(
            f"The warehouse holds a close of {store.feed} that the archive {store.root} lacks: "
            f"revision {revision} of {period}, signed by {by} at {at[:16]} UTC. "
            "Restore the archive from a backup that has it."
        )
    _check_files(store, closes, state)
    return closes


def _check_files(store: Store, closes: list[Close], state: Path | None) -> None:
    cache = state and notes_for(store.root, state) / f"closes_{store.feed}.json"
    known = read_cache(cache, {}) if cache else {}
    found = {}
    for close in closes:
        for part, file in close.files.items():
            name = file["stored"]
            found[name] = [file["sha256"], *signature(close.place(store, part))]
            if found[name] != known.get(name):
                close.path(store, part)
    if cache and found != known:
        # Whoever may only read the project still gets an answer.
        with suppress(OSError, TieoutError):
            write_cache(cache, found)

"""Tell that a table gives what it gave last time, without fetching its deliveries from a store."""

import hashlib
import json
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal

from tieout import __version__
from tieout.archive.places import Place
from tieout.caches import read_cache, write_cache
from tieout.capture.source import Source, moment
from tieout.sql import Row, render


def unless_unchanged(source: Source, note: Place, take: Callable[[Source], list[Row]]) -> list[Row]:
    """Take the table, or else give the findings of the last time that it was taken."""
    content, last = _content(source), read_cache(note, {})
    if (
        last.get("mark") == _mark(source, content)
        and datetime.fromisoformat(last["cutoff"]) <= source.cutoff
    ):
        return [r | {"amount": r["amount"] and Decimal(r["amount"])} for r in last["findings"]]
    findings = take(source)
    # Rows that were withheld are offered again, and a table may be written while it is read.
    if all(row["kind"] != "ROWS_NOT_LOADED" for row in findings) and _content(source) == content:
        kept = json.loads(json.dumps(findings, default=str))
        mark = _mark(source, content)
        write_cache(note, {"mark": mark, "cutoff": str(source.cutoff), "findings": kept})
    return findings


def _content(source: Source) -> tuple[int, ...]:
    marked, cutoff = source.columns.marked(), moment(source.cutoff)
    return source.one(render("capture/sql/content.sql", marked=marked, cutoff=cutoff))


def _mark(source: Source, content: tuple[int, ...]) -> str:
    """Of all that decides what is taken. A delivery that waits for its verdict counts as an ok one."""
    manifest = source.manifest
    deliveries = [(delivery.id, delivery.status or "ok") for delivery in manifest.deliveries]
    facts = [__version__, manifest.declared, source.columns.types, content, deliveries]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()

"""What a close records of a period's breaks, and its refusal to pass over them."""

from dataclasses import asdict

from tieout.closes.period import Period
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.reconciling.breaks import Breaks, Sum, read_breaks
from tieout.reconciling.lines import summary_lines
from tieout.sql import Row
from tieout.text import printable
from tieout.warehouses.reader import Warehouse

MOST_KEPT = 1000
"""Of each reconciliation's breaks. Their count and their sums are always whole."""


def accept_breaks(warehouse: Warehouse, feed: Feed, period: Period, reason: str | None) -> Row:
    """Each reconciliation is recorded, also one that ties."""
    if reason is not None and not reason.strip():
        raise TieoutError("Say why, after --accept-breaks. It is kept with the close for good.")
    found = [
        read_breaks(warehouse, feed, one, period, MOST_KEPT) for one in feed.reconcile.values()
    ]
    if unknown := [line for breaks in found if breaks.error for line in summary_lines(breaks)]:
        raise TieoutError("\n".join(["Nothing was signed.", *unknown]))
    broken = [breaks for breaks in found if breaks.count]
    if broken and reason is None:
        lines = [f"Nothing was signed: {feed.name} does not reconcile in {period.name}."]
        for breaks in broken:
            lines += [*summary_lines(breaks), f"  To list them, run: {breaks.command}"]
        raise TieoutError("\n".join([*lines, "To sign all the same, add: --accept-breaks REASON"]))
    kept = {"reason": reason if broken else None, "reconciliations": [*map(asdict, found)]}
    return kept if found else {}


def accepted_lines(kept: Row) -> list[str]:
    lines = []
    for fields in kept.get("reconciliations", []):
        breaks = Breaks(**fields | {"sums": [Sum(**part) for part in fields["sums"]]})
        head, *figures = summary_lines(breaks)
        lines += [f"reconciled with {head}", *figures]
    return lines + ([f"breaks accepted: {printable(kept['reason'])}"] if kept.get("reason") else [])

"""The open items of reconciliations as of now. A build logs the same, in macros/logs/breaks.sql."""

from tieout.declaration.feed import Feed
from tieout.health.items import UNRECONCILED
from tieout.reconciling.breaks import read_breaks
from tieout.sql import Row
from tieout.warehouses.reader import Warehouse


def reads_outside(feeds: list[Feed]) -> bool:
    """Any other side but a feed's table may be a view of a file, or of the clock."""
    own = [[feed.published_table] for feed in feeds]
    return any(one.other_names not in own for feed in feeds for one in feed.reconcile.values())


def recounted(warehouse: Warehouse, feeds: list[Feed], items: list[Row]) -> list[Row]:
    """The other side may have changed without a build."""
    found = [row for row in items if row["kind"] not in UNRECONCILED]
    for feed in feeds:
        for one in feed.reconcile.values():
            breaks = read_breaks(warehouse, feed, one, None, 0)
            if breaks.error or breaks.count:
                found.append({
                    "feed": feed.name,
                    "kind": "NOT_RECONCILED" if breaks.error else "RECONCILIATION_BREAKS",
                    "is_blocking": False,
                    "records": breaks.count or None,
                    "amount": None,
                    "detail": breaks.error or f"fct_{feed.name} does not tie with {one.name}.",
                    "next_command": "tieout run" if breaks.error else breaks.command,
                })  # fmt: skip
    return found

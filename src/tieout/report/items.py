"""Open items for the page: those of one feed and kind together."""

from dataclasses import dataclass, replace

from tieout.declaration.feed import Feed
from tieout.health.items import Item
from tieout.judging.verdict import GUARDS
from tieout.report.controls import in_words
from tieout.report.limits import MOST
from tieout.report.sums import Sum, added

_TITLES = {
    "REJECTED_RECORDS": "Open rejects",
    "HELD_RECORDS": "Records held until their date",
    "CLOSED_PERIOD_MOVED": "A signed period has moved",
    "NOT_BUILT_YET": "Work waits for the next run",
    "NOT_CHECKED": "Not compared with its records",
    "TABLE_DIFFERS": "The table differs from its records",
    "WITHDRAWN_FACT": "Rows withdrawn by a reject",
    "UNMATCHED_LOOKUP": "Rows that found no version",
    "RECONCILIATION_BREAKS": "A reconciliation has breaks",
    "OVERDUE": "A delivery is overdue",
}
_TO_DECIDE = ("CLOSED_PERIOD_MOVED", "RECONCILIATION_BREAKS", "NOT_RECONCILED", "REJECTED_RECORDS")
"""The kinds that block no build, and still wait for someone."""


@dataclass(frozen=True)
class Matter:
    feed: str | None
    kind: str
    title: str
    weight: str
    """`blocking`, `open` or `note`."""
    count: int
    sum: Sum | None
    """None if several items might count the same rows."""
    items: list[Item]
    """The oldest if they block, since those are decided first, and otherwise the newest."""


def matters_of(feed: Feed | None, items: list[Item]) -> list[Matter]:
    kinds: dict[tuple[str, bool], list[Item]] = {}
    for item in items:
        kinds.setdefault((item.kind, item.is_blocking), []).append(item)
    return [_matter(feed, alike) for alike in kinds.values()]


def in_order(matters: list[Matter]) -> list[Matter]:
    return sorted(matters, key=lambda matter: ["blocking", "open", "note"].index(matter.weight))


def _matter(feed: Feed | None, alike: list[Item]) -> Matter:
    kind, is_blocking = alike[0].kind, alike[0].is_blocking
    words = kind.replace("_", " ").lower()
    title = f"Quarantined: {words}" if kind in GUARDS else _TITLES.get(kind, words.capitalize())
    is_apart = len(alike) == 1 or all(item.delivery_id for item in alike)
    shown = (alike if is_blocking else alike[::-1])[: MOST.items]
    return Matter(
        feed=feed.name if feed else None,
        kind=kind,
        title=title,
        weight="blocking" if is_blocking else "open" if kind in _TO_DECIDE else "note",
        count=len(alike),
        sum=added(Sum(item.records or 0, item.amounts) for item in alike) if is_apart else None,
        items=[replace(item, detail=in_words(item.detail)) for item in shown],
    )

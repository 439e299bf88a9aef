"""What needs a person, in one shape whether it comes from the warehouse, the archive or the clock."""

import re
import shlex
import textwrap
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from tieout.declaration.feed import Feed
from tieout.declaration.measures import measure, places
from tieout.text import counted, exact, money, printable

MOST_SHOWN = 5
DRIFT = ("KEYS_LOST", "OLDER_THAN_DELIVERED", "ROWS_NOT_LOADED")
"""The findings which say that a feed differs from the table that it reads."""
UNRECONCILED = ("RECONCILIATION_BREAKS", "NOT_RECONCILED")
"""A feed has one of these for each reconciliation that does not tie, or that cannot be read."""

_STEP_FRAME = re.compile(
    r"\A\w+: \w+ Error in model (landed_|tieout_)\w+ \(.*\.py\)\s+|\s+compiled code at .*\.py$"
)


@dataclass(frozen=True)
class Item:
    kind: str
    is_blocking: bool
    detail: str
    next_command: str | None = None
    records: int | None = None
    amount: str | None = None
    """With `total_name`, the one entry of `amounts`. Neither is given for several currencies."""
    total_name: str | None = None
    delivery_id: str | None = None
    amounts: dict[str, str] = field(default_factory=dict)
    """The feed's first total, by measure."""


def items_of(rows: Iterable[dict[str, Any]], feed: Feed | None) -> list[Item]:
    """From rows of `ops.open_items`, where one that involves several currencies has a row for each."""
    rows = list(rows)
    split = {_identity(row) for row in rows if row.get("currency")}
    alike: dict[object, list[dict[str, Any]]] = {}
    for place, row in enumerate(rows):
        alike.setdefault(_identity(row) if _identity(row) in split else place, []).append(row)
    return [_item(own, feed) for own in alike.values()]


def _identity(row: dict[str, Any]) -> tuple[object, ...]:
    return tuple(
        row.get(name) for name in ("feed", "kind", "delivery_id", "detail", "next_command")
    )


def _item(rows: list[dict[str, Any]], feed: Feed | None) -> Item:
    given: dict[str, Any] = {name: rows[0].get(name) for name in ("next_command", "delivery_id")}
    counts = [row["records"] for row in rows if row.get("records") is not None]
    given["records"] = sum(counts) if counts else None
    if feed and feed.totals:
        total = feed.totals[0]
        amounts = {
            measure(feed, total, row.get("currency")): exact(row["amount"], places(feed, total))
            for row in rows
            if row.get("amount") is not None
        }
        given["amounts"] = dict(sorted(amounts.items()))
        if len(amounts) == 1:
            [(given["total_name"], given["amount"])] = amounts.items()
    return Item(rows[0]["kind"], rows[0]["is_blocking"], unframed(rows[0]["detail"]), **given)


def for_target(items: list[Item], target: str | None) -> list[Item]:
    """With commands that name the target, which is None for the profile's default."""
    return [
        replace(item, next_command=f"{item.next_command} --target {shlex.quote(target)}")
        if target and item.next_command and " --target " not in item.next_command
        else item
        for item in items
    ]


def unframed(error: str) -> str:
    """tieout's own message, without the "Database Error" that dbt wraps around it."""
    return _STEP_FRAME.sub("", error)


def item_lines(items: list[Item], latest: Collection[str] = ()) -> list[str]:
    """The first few blocking items of each kind, since those are decided first, and of reconciliations.

    Of other kinds, the last few about the `latest` deliveries, or else the last one.
    """
    kinds: dict[str, list[Item]] = {}
    for item in items:
        kinds.setdefault(item.kind, []).append(item)
    lines = []
    for alike in kinds.values():
        fresh = [item for item in alike if item.delivery_id in latest][-MOST_SHOWN:]
        all_stand = alike[-1].is_blocking or alike[-1].kind in UNRECONCILED
        shown = alike[:MOST_SHOWN] if all_stand else fresh or alike[-1:]
        hidden = [item for item in alike if not any(item is one for one in shown)]
        for item in shown:
            lines += lines_of(item, hidden if item is shown[-1] else [])
    return lines


def lines_of(item: Item, hidden: Collection[Item] = ()) -> list[str]:
    figures = [f"records: {item.records:,}"] if item.records else []
    figures += [f"{printable(name)}: {money(amount)}" for name, amount in item.amounts.items()]
    if hidden:
        records = sum(other.records or 0 for other in hidden)
        held = f", with {counted(records, 'record')}," if records else ""
        figures.append(f"{len(hidden):,} more like it{held} in --json")
    label = "BLOCKING" if item.is_blocking else "note"
    lines = [f"  {label} {item.kind}" + (f" ({'; '.join(figures)})" if figures else "")]
    for paragraph in printable(item.detail).splitlines():
        lines += textwrap.wrap(
            paragraph.strip(), 100, initial_indent="    ", subsequent_indent="    ",
            break_long_words=False, break_on_hyphens=False,
        )  # fmt: skip
    return lines + ([f"    next: {printable(item.next_command)}"] if item.next_command else [])

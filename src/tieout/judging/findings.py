"""Open items that follow from the manifest alone."""

import shlex
from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from tieout.archive.delivery import Delivery, File
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.judging.verdict import CANNOT_BE_RELEASED
from tieout.landing.plan import suspends_retirement
from tieout.text import counted

Item = dict[str, Any]
"""A row of ops._findings. Its `detail` goes on from the delivery's file name."""

STALE_DAYS = 2


def arrival_findings(feed: Feed, waiting: list[list[File]], unfinished: list[str]) -> list[Item]:
    details = [
        (
            "WAITING_FOR_PARTS",
            f"{len(parts)} of {feed.parts} parts are here: {', '.join(f.name for f in parts)}.",
        )
        for parts in waiting
    ] + [
        ("STILL_BEING_WRITTEN", f"{name} is still being written, so it was not taken.")
        for name in unfinished
    ]
    return [
        {
            "stage": "landed",
            "kind": kind,
            "is_blocking": False,
            "detail": detail,
            "next_command": "dbt build",
        }
        for kind, detail in details
    ]


def delivery_findings(feed: Feed, manifest: Manifest) -> list[Item]:
    names = name_counts([manifest])
    items = [quarantine(feed, delivery, names) for delivery in manifest.blocking(feed)]
    for delivery in manifest.ok:
        found = _remarks(feed, manifest, delivery)
        items += [item | {"is_blocking": False, "delivery_id": delivery.id} for item in found]
    return [item | {"stage": "judged"} for item in items]


def name_counts(manifests: list[Manifest]) -> Counter[str]:
    return Counter(delivery.name for manifest in manifests for delivery in manifest.deliveries)


def quarantine(feed: Feed, delivery: Delivery, names: Counter[str]) -> Item:
    """The next command has the delivery's id where its name is shared, or cannot be typed."""
    assert delivery.verdict is not None
    reason, name = delivery.verdict.reason, delivery.name
    is_name_enough = names[name] == 1 and name.isprintable() and not name.startswith("-")
    handle = shlex.quote(name) if is_name_enough else delivery.id
    is_read = reason not in (*CANNOT_BE_RELEASED, "EMPTY_FILE")
    action = "release" if is_read and reason != "FUTURE_FILE" else "discard"
    return {
        "kind": reason,
        "is_blocking": True,
        "delivery_id": delivery.id,
        "records": delivery.figures.rows if is_read else None,
        "amount": _amount(feed, delivery) if is_read else None,
        "detail": delivery.verdict.detail,
        "next_command": f"tieout {action} {handle} --reason '<why>'",
    }


def _remarks(feed: Feed, manifest: Manifest, delivery: Delivery) -> Iterator[Item]:
    figures = delivery.figures
    if figures.extra_columns:
        names = ", ".join(figures.extra_columns)
        yield {"kind": "EXTRA_COLUMN", "detail": f"has columns that are not declared: {names}."}
    if figures.last_business_date and not delivery.is_seed and not delivery.window:
        behind = (delivery.day - date.fromisoformat(figures.last_business_date)).days
        if behind >= STALE_DAYS:
            newest = figures.last_business_date
            detail = (
                f"has no {feed.business_date} after {newest}, {behind} days before its own date."
            )
            yield {"kind": "STALE_BUSINESS_DATE", "detail": detail}
    replaced = delivery.verdict.replaces if delivery.verdict else []
    if replaced and (earlier := manifest[replaced[-1]]).sha256 != delivery.sha256:
        now, then = _amount(feed, delivery), _amount(feed, earlier)
        yield {
            "kind": "CHANGED_REDELIVERY",
            "records": figures.rows,
            "amount": None if now is None or then is None else now - then,
            "detail": f"replaced a file of {counted(earlier.figures.rows, 'row')} with one of "
            f"{figures.rows:,}.",
        }
    if suspends_retirement(feed, [delivery]):
        yield {
            "kind": "RETIREMENT_SUSPENDED",
            "records": figures.unreadable_keys,
            "detail": "has records whose key cannot be read, so it retires nothing.",
            "next_command": f"select * from rejected_{feed.name} where delivery_id = '{delivery.id}'",
        }
    if figures.hash_ties:
        yield {
            "kind": "TIE_DECIDED_BY_HASH",
            "records": figures.hash_ties,
            "detail": "has keys whose records rank equally, as on line "
            f"{figures.first_tie_line}. A hash chose among them.",
        }


def _amount(feed: Feed, delivery: Delivery) -> Decimal | None:
    text = delivery.figures.totals.get(feed.totals[0]) if feed.totals else None
    return None if text is None else Decimal(text)

"""Open items that follow from the manifest alone, as rows of ops._findings.

A `detail` goes on from the delivery's file name.
"""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial

from tieout.archive.access import Access
from tieout.archive.delivery import Delivery, File
from tieout.archive.manifest import Manifest
from tieout.archive.source_date import span
from tieout.declaration.feed import Feed
from tieout.declaration.measures import currency_in, kept_apart, per_currency, total_of
from tieout.intake.dates import doubt_about, name_date
from tieout.intake.plan import COMPARING_GUARDS, by_start, needs_verdict, suspends_retirement
from tieout.judging.file_guards import dating_advice
from tieout.judging.verdict import can_be_released
from tieout.sql import Row
from tieout.text import counted

_NAMES_A_SETTING = re.compile(r"file_date|`[a-z_]+(`|: )")
STALE_DAYS = 2
LISTED_FOR = timedelta(days=7)


def arrival_findings(feed: Feed, waiting: list[list[File]], unfinished: list[str]) -> list[Row]:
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
            "next_command": "tieout run",
        }
        for kind, detail in details
    ]


def reading_finding(access: Access) -> Row:
    return {
        "stage": "landed",
        "kind": "READS_ANOTHER_ARCHIVE",
        "is_blocking": False,
        "detail": f"The archive {access.root} belongs to {access.other_owner}, so this target takes "
        f"nothing from the inbox or from tables. To make it the owner, run: {access.adoption}",
    }


def delivery_findings(feed: Feed, manifest: Manifest) -> list[Row]:
    items = [*quarantines(feed, manifest, name_counts([manifest])), *_lone_sidecars(feed, manifest)]
    for delivery in manifest.ok:
        items += [
            item | {"delivery_id": delivery.id} for item in _remarks(feed, manifest, delivery)
        ]
    items += [*_undated(feed, manifest), *_sent_twice(manifest), *_orphaned(feed, manifest)]
    return [{"stage": "judged", "is_blocking": False} | item for item in items]


def name_counts(manifests: list[Manifest]) -> Counter[str]:
    return Counter(delivery.name for manifest in manifests for delivery in manifest.deliveries)


def quarantines(feed: Feed, manifest: Manifest, names: Counter[str]) -> list[Row]:
    """Those that block. Of a run of snapshots held against one ok one, the first decides the rest."""
    items = []
    first: Delivery | None = None
    for delivery in manifest.blocking(feed):
        item = _quarantine(feed, delivery, names)
        if (
            feed.is_snapshots
            and item["kind"] in COMPARING_GUARDS
            and not needs_verdict(manifest, feed, delivery)
        ):
            first = first or delivery
            if first.start < delivery.start:
                item["detail"] += (
                    f" Start with {first.name}: its release has this one judged again."
                )
        is_read = item["records"] is not None
        items += per_currency(item, _amounts(feed, delivery.figures.totals if is_read else {}))
    return items


def _quarantine(feed: Feed, delivery: Delivery, names: Counter[str]) -> Row:
    """The next command has the delivery's id where its name is shared, or cannot be typed."""
    assert delivery.verdict is not None
    reason, name = delivery.verdict.reason, delivery.name
    is_name_enough = names[name] == 1 and name.isprintable() and not name.startswith("-")
    handle = shlex.quote(name) if is_name_enough else delivery.id
    is_read = can_be_released(delivery.verdict) and reason != "EMPTY_FILE"
    action = "release" if is_read and reason != "FUTURE_FILE" else "discard"
    command, advice = f"tieout {action} {handle} --reason '<why>'", _advice(feed, delivery, reason)
    if not is_read and _NAMES_A_SETTING.search(delivery.verdict.detail or ""):
        advice = f" A run under the corrected declaration reads it again. To give it up: {command}"
        command = "tieout run"
    return {
        "kind": reason,
        "is_blocking": True,
        "delivery_id": delivery.id,
        "records": delivery.figures.rows if is_read else None,
        "detail": f"{delivery.verdict.detail}{advice}",
        "next_command": command,
    }


def _advice(feed: Feed, delivery: Delivery, reason: str | None) -> str:
    """Where a release is the exception, what to try first."""
    if reason == "TOO_MANY_REJECTS":
        return f" To see them, run: tieout check {feed.name} FILE"
    if reason not in ("TRUNCATED", "CONTROL_MISMATCH"):
        return ""
    is_dated = delivery.files[0].source_date
    then = " under this name, which needs no decision" if is_dated else ", and discard this one"
    return f" Have it sent again{then}. Release it only if you know that it is whole."


def _lone_sidecars(feed: Feed, manifest: Manifest) -> Iterator[Row]:
    """A sidecar is no delivery, so nobody can discard it. It is listed until the feed has moved on."""
    if feed.sidecar is None:
        return
    newest = max((delivery.arrived_at for delivery in manifest.ok), default=datetime.min)
    for file in manifest.latest.values():
        name = file.name.removesuffix(feed.sidecar.suffix)
        is_recent = newest - datetime.fromisoformat(file.arrived_at) <= LISTED_FOR
        if name not in manifest.latest and is_recent:
            detail = f"The sidecar {file.name} has come, and {name} has not. Ask the sender for it."
            yield {"kind": "WAITING_FOR_DATA", "detail": detail}


def _undated(feed: Feed, manifest: Manifest) -> Iterator[Row]:
    """Files that were accepted before their names were in doubt. It blocks if their order is too."""
    ok = manifest.ok
    doubts = {d: found for d in ok if (found := doubt_about(feed, d.files[0]))}
    if not doubts:
        return

    def start(delivery: Delivery, pattern: str) -> datetime:
        found = name_date(replace(feed, file_date=pattern), delivery.name, delivery.arrived_at)
        is_read = delivery in doubts and found.date
        return span(found.date, delivery.arrived_at, feed.zone)[0] if is_read else delivery.start

    patterns = set.intersection(*(set(found.patterns) for found in doubts.values()))
    first, found = next(iter(doubts.items()))
    yield {
        "kind": "DATED_BY_ARRIVAL",
        "is_blocking": any(sorted(ok, key=partial(start, pattern=p)) != ok for p in patterns),
        "detail": f"{counted(len(doubts), 'loaded file')} could not be dated, and may outrank newer "
        f"ones. The first is {first.name}: {dating_advice(feed, found)} Then derive the tables again.",
        "next_command": "tieout rebuild",
    }


def _sent_twice(manifest: Manifest) -> Iterator[Row]:
    """Those that were accepted side by side while their name had no date."""
    last: dict[str, Delivery] = {}
    for delivery in sorted(manifest.ok, key=lambda delivery: delivery.arrived_at):
        earlier = last.get(delivery.name)
        if earlier and delivery.redelivers(earlier) and not delivery.is_added:
            yield {
                "kind": "SENT_TWICE",
                "delivery_id": delivery.id,
                "detail": "counts together with an earlier file of its name, as it did while that "
                "name had no date. If it is a correction, discard the earlier one.",
                "next_command": f"tieout discard {earlier.id} --reason '<why>'",
            }
        last[delivery.name] = delivery


def _orphaned(feed: Feed, manifest: Manifest) -> Iterator[Row]:
    """A duplicate that overruled another file, and whose original has been sent again otherwise."""
    for group in [] if feed.is_snapshots else by_start(manifest.deliveries).values():
        ok = [d for d in group if d.status == "ok"]
        replaced = {d.sha256: d for d in group if d.status == "replaced"}
        for copy in (d for d in group if d.status == "duplicate" and d.sha256 in replaced):
            original = replaced[copy.sha256]
            between = [
                d for d in ok if original.order < d.order < copy.order and d.name != original.name
            ]
            if between and not any(d.sha256 == copy.sha256 or d.redelivers(copy) for d in ok):
                yield {
                    "kind": "COPY_OF_REPLACED",
                    "is_blocking": True,
                    "detail": f"{copy.name} overruled {between[-1].name}, as a copy of "
                    f"{original.name}, which has been replaced. Release it if it still holds, or discard it.",
                    "next_command": f"tieout release {copy.id} --reason '<why>'",
                }


def _remarks(feed: Feed, manifest: Manifest, delivery: Delivery) -> Iterator[Row]:
    figures = delivery.figures
    if figures.extra_columns:
        names = ", ".join(figures.extra_columns)
        yield {
            "kind": "EXTRA_COLUMN",
            "detail": f"has columns that are not declared: {names}. To load one, declare it with "
            "`optional: true`.",
        }
    if figures.last_business_date and delivery.files[0].source_date and not delivery.window:
        behind = (delivery.day - date.fromisoformat(figures.last_business_date)).days
        if behind >= STALE_DAYS:
            newest = figures.last_business_date
            detail = (
                f"has no {feed.business_date} after {newest}, {behind} days before its own date."
            )
            yield {"kind": "STALE_BUSINESS_DATE", "detail": detail}
    replaced = delivery.verdict.replaces if delivery.verdict else []
    if replaced and (earlier := manifest[replaced[-1]]).sha256 != delivery.sha256:
        now, then = (_amounts(feed, d.figures.totals) for d in (delivery, earlier))
        finding = {
            "kind": "CHANGED_REDELIVERY",
            "records": figures.rows,
            "detail": f"replaced a file of {counted(earlier.figures.rows, 'row')} with one of "
            f"{figures.rows:,}.",
        }
        is_known = then or (feed.currency_column and not earlier.figures.totals)
        zero = Decimal(0)
        moves = {code: now.get(code, zero) - then.get(code, zero) for code in now | then}
        yield from per_currency(finding, moves if is_known else {})
    if suspends_retirement(feed, [delivery]):
        yield {
            "kind": "RETIREMENT_SUSPENDED",
            "records": figures.unreadable_keys,
            "detail": "has records whose key cannot be read, so it retires nothing.",
            "next_command": f"tieout rows {feed.name} --rejected",
        }
    if corrections := sum(len(delivery.corrections_to(file)) for file in delivery.files):
        finding = {
            "kind": "CORRECTED_RECORDS",
            "records": corrections,
            "detail": "has records that were corrected. Its totals differ from the sender's by that amount.",
        }
        yield from per_currency(finding, _amounts(feed, figures.corrected))
    if figures.hash_ties:
        yield {
            "kind": "TIE_DECIDED_BY_HASH",
            "records": figures.hash_ties,
            "detail": "has keys whose records rank equally, as on line "
            f"{figures.first_tie_line}. A hash chose among them. If the later line is the newer, "
            "declare ties: last_line.",
        }


def _amounts(feed: Feed, totals: dict[str, str]) -> dict[str | None, Decimal]:
    """The first total, by currency."""
    first = (name for name in kept_apart(feed, totals) if total_of(name) in feed.totals[:1])
    return {currency_in(name): Decimal(totals[name]) for name in first}

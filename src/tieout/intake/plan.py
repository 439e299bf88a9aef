"""Which deliveries a landing must read: the difference between the manifest and the warehouse."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby

from tieout.archive.delivery import Delivery, File
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import READING_RULES, Feed

COMPARING_GUARDS = ("VOLUME", "TOO_MANY_RETIRED")
"""Those that hold a delivery against the ok ones before it."""
_READING_GUARDS = ("UNREADABLE", "MISSING_COLUMN", "CONTROL_MISMATCH", "TOO_MANY_REJECTS")
"""Those that a later release may pass, because it reads more."""


@dataclass(frozen=True)
class Plan:
    attempts: list[Delivery]
    """Those to be judged, and the ok ones that the warehouse lacks."""
    affected: list[Delivery]
    """Loaded snapshots whose predecessor may change, so that they are compared again."""
    neighbours: list[Delivery]
    """Loaded deliveries that the others are compared with."""
    is_snapshots: bool = False

    @cached_property
    def window(self) -> list[Delivery]:
        return sorted(self.attempts + self.affected + self.neighbours, key=lambda d: d.order)

    @cached_property
    def anchor(self) -> Delivery | None:
        """A snapshot whose loaded records vouch for their copies in all the others."""
        window = self.window
        if not self.is_snapshots or window[0] not in self.neighbours:
            return None
        first = window[0]
        if any(d.is_added or d.end < first.end or d.start == first.start for d in window[1:]):
            return None
        return first


def sidecar_of(manifest: Manifest, feed: Feed, file: File) -> File | None:
    return manifest.latest.get(file.name + feed.sidecar.suffix) if feed.sidecar else None


def grounds(manifest: Manifest, feed: Feed, delivery: Delivery, reason: str | None) -> str:
    """A hash of what a quarantine rests on, other than the files themselves.

    A decision can change what it was held against. A file that merely arrives never does.
    """
    sidecars = [sidecar_of(manifest, feed, file) for file in delivery.files]
    declared = manifest.declared or {}
    facts = [declared.get("settings"), declared.get("columns"), [s and s.sha256 for s in sidecars]]
    if reason in COMPARING_GUARDS:
        facts += [
            [d.id, d.decision.at]
            for d in manifest.deliveries
            if d.decision
            and d.start < delivery.start
            and (d.is_released or (d.verdict and d.verdict.status == "ok"))
        ]
    facts += [correction.at for correction in delivery.corrections[-1:]]
    if reason in _READING_GUARDS:
        facts.append(READING_RULES)
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]


def needs_verdict(manifest: Manifest, feed: Feed, delivery: Delivery) -> bool:
    if delivery.status == "quarantined" and delivery.verdict:
        now = grounds(manifest, feed, delivery, delivery.verdict.reason)
        then = delivery.verdict.grounds
        return not (then and now.startswith(then)) and not manifest.is_overtaken(delivery)
    return delivery.status is None


def suspends_retirement(feed: Feed, snapshots: list[Delivery]) -> bool:
    """A record whose key cannot be read might be any key that seems absent."""
    return (feed.on_absent == "retire" or bool(feed.replaces)) and any(
        d.figures.unreadable_keys for d in snapshots
    )


def by_start(deliveries: list[Delivery]) -> dict[datetime, list[Delivery]]:
    """Snapshots with one start count together."""
    return {start: list(group) for start, group in groupby(deliveries, key=lambda d: d.start)}


def plan_work(manifest: Manifest, feed: Feed, loaded: set[str], redo: set[str]) -> Plan:
    """`loaded` holds the ids in the warehouse, and `redo` those to be loaded again regardless."""
    deliveries = manifest.deliveries
    settled = [d for d in manifest.ok if d.id in loaded and d.id not in redo]
    unsettled = set(deliveries).difference(settled)
    attempts = [
        d for d in deliveries
        if d in unsettled and (d.status == "ok" or needs_verdict(manifest, feed, d))
    ]  # fmt: skip
    if not feed.is_snapshots:
        redelivered = [d for d in settled if any(new.redelivers(d) for new in attempts)]
        return Plan(attempts, [], redelivered)

    # An edited seed replaces one with an earlier start.
    leaving = [
        d for d in deliveries if d.id in loaded and (d in unsettled or (d.is_seed and attempts))
    ]
    in_doubt = {d.start for d in attempts + leaving}
    groups = by_start(settled)
    affected: set[Delivery] = set()
    neighbours: set[Delivery] = set()
    starts = sorted(in_doubt.union(groups))
    for reached, direction in ((affected, starts), (neighbours, starts[::-1])):
        # From each start in doubt, on to the first snapshot that is sure to stand and to retire.
        is_open = False
        for start in direction:
            group = groups.get(start, [])
            if is_open or start in in_doubt:
                reached.update(group)
            is_open = start in in_doubt or (is_open and suspends_retirement(feed, group))
    if not attempts and not affected:
        return Plan([], [], [])
    return Plan(attempts, list(affected), list(neighbours - affected), is_snapshots=True)

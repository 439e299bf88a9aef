"""A delivery's verdict: a duplicate, quarantined by the first guard that fails, or ok."""

from tieout.archive.delivery import Delivery, Verdict
from tieout.declaration.feed import READING_RULES
from tieout.intake.arrivals import content_of
from tieout.intake.plan import grounds
from tieout.judging import file_guards, record_guards
from tieout.judging.case import NOT_EVALUATED, Case

GUARDS = {
    "EMPTY_FILE": file_guards.empty_file,
    "UNREADABLE": file_guards.unreadable,
    "MISSING_COLUMN": file_guards.missing_column,
    "AMBIGUOUS": file_guards.ambiguous,
    "FUTURE_FILE": file_guards.future_file,
    "TRUNCATED": file_guards.truncated,
    "CONTROL_MISMATCH": file_guards.control_mismatch,
    "SECOND_SNAPSHOT": record_guards.second_snapshot,
    "VOLUME": record_guards.volume,
    "TOO_MANY_REJECTS": record_guards.too_many_rejects,
    "MOSTLY_FUTURE": record_guards.mostly_future,
    "UNRANKED_VERSIONS": record_guards.unranked_versions,
    "TOO_MANY_RETIRED": record_guards.too_many_retired,
    "REDELIVERY_DROPS_KEYS": record_guards.redelivery_drops_keys,
}
"""In the order in which they name the reason. A guard gives None where it does not apply."""

_UNREAD = ("UNREADABLE", "MISSING_COLUMN", "AMBIGUOUS")


def can_be_released(verdict: Verdict) -> bool:
    return verdict.reason not in _UNREAD or verdict.is_read


def verdict_on(case: Case) -> Verdict:
    delivery = case.delivery
    if not (delivery.is_released or case.redelivered) and (original := _original(case)):
        return Verdict("duplicate", detail=f"has the same bytes as {original.name}.")

    is_read = not any(reading.problem for reading in case.readings)
    found = {
        reason: guard(case) if is_read or position < 5 else NOT_EVALUATED
        for position, (reason, guard) in enumerate(GUARDS.items())
    }
    guards = {reason: result for reason, result in found.items() if result}
    is_for_a_person = file_guards.doubt_of_meaning(case) is not None
    failures = {
        reason: result.removeprefix("failed: ")
        for reason, result in guards.items()
        if result.startswith("failed")
        and (not delivery.is_released or (reason in _UNREAD and not is_for_a_person))
    }
    if not failures:
        return Verdict("ok", guards=guards, replaces=_replaced(case), reading_rules=READING_RULES)
    # All failures are shown, since a release waives them all.
    (reason, detail), *others = failures.items()
    detail += "".join(f" Also {other}: {text}" for other, text in others)
    rests_on = grounds(case.manifest, case.feed, delivery, reason)
    return Verdict("quarantined", reason, detail, guards, grounds=rests_on, is_read=is_for_a_person)


def _original(case: Case) -> Delivery | None:
    """The ok delivery of which this one is a copy. A stray part's set may not be judged yet."""
    delivery, parts = case.delivery, case.feed.parts
    others = case.beside
    if len(delivery.files) < parts:
        same_start = (d for d in case.manifest.deliveries if d.start == delivery.start)
        others = [d for d in same_start if len(d.files) == parts]
    own = {content_of(file, case.feed) for file in delivery.files}
    return next((d for d in others if own <= {content_of(f, case.feed) for f in d.files}), None)


def _replaced(case: Case) -> list[str]:
    """Those already replaced are named too, so that discarding one between revives none."""
    delivery = case.delivery
    if delivery.is_added:
        # If it was ok before this release, what it replaced then stays replaced.
        return delivery.verdict.replaces if delivery.verdict else []
    takes_the_day = case.feed.is_snapshots and not case.redelivered
    return [
        other.id
        for other in case.manifest.deliveries
        if other.status in ("ok", "replaced")
        and (delivery.redelivers(other) or (takes_the_day and other.start == delivery.start))
    ]

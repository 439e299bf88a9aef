"""Guards on the labelled records of a delivery: are there as many, and as good, as there should be?"""

from datetime import datetime, timedelta
from fractions import Fraction
from statistics import median

from tieout.archive.delivery import Delivery
from tieout.intake.covers import dated
from tieout.intake.plan import by_start, suspends_retirement
from tieout.judging.case import NOT_EVALUATED, PASSED, Case, Sliced, failed
from tieout.judging.comparisons import expected_from
from tieout.text import counted

FEWEST = 20
"""A handful of records says nothing, whatever its share."""
FEWEST_OF_A_MAJORITY = 5
"""But a small feed must not lose most of its rows either."""

MAX_VOLUME_CHANGE = 0.4
BASELINE_SPAN = timedelta(weeks=8)
BASELINE_DELIVERIES = 3

_REPLACES = "A release replaces that file; with --add, both count."


def second_snapshot(case: Case) -> str | None:
    if not case.feed.is_snapshots:
        return None
    if case.beside and not case.redelivered:
        return failed(f"has the same start as the snapshot {case.beside[0].name}. {_REPLACES}")
    return PASSED


def volume(case: Case) -> str:
    baseline = None if case.delivery.is_seed or case.delivery.window else _baseline(case)
    if baseline is None:
        return NOT_EVALUATED
    expected, source = baseline
    rows = sum(delivery.figures.rows for delivery in case.together)
    figures = f"has {counted(rows, 'row')}; {source} {format(expected, ',.1f').removesuffix('.0')}."
    if _is_too_many(abs(rows - expected), expected, MAX_VOLUME_CHANGE):
        return failed(f"{figures} If that will last, release it with --new-normal.")
    return f"{PASSED}: {figures}"


def _baseline(case: Case) -> tuple[float, str] | None:
    """The usual number of rows, and the words for where it comes from."""
    day = case.delivery.day
    since = _new_normal(case)
    comparable = [
        d for d in case.earlier
        if day - BASELINE_SPAN <= d.day < day and d.day.weekday() == day.weekday()
        and d.start >= since and not d.is_seed and not d.window
    ]  # fmt: skip
    groups = by_start(comparable).values() if case.feed.is_snapshots else ([d] for d in comparable)
    sizes = [sum(delivery.figures.rows for delivery in group) for group in groups]
    if case.feed.replaces in ("month", "dates"):
        # Such files grow with the days that they span.
        days = _days(case.delivery)
        daily = [d.figures.rows / _days(d) for d in comparable if _days(d)]
        if days and len(daily) >= BASELINE_DELIVERIES:
            return median(daily) * days, f"for its {counted(days, 'day')} the {day:%A} median is"
        sizes = [] if days else sizes
    if len(sizes) >= BASELINE_DELIVERIES:
        return median(sizes), f"the {day:%A} median is"
    previous = [d for d in case.previous_snapshot if d.start >= since]
    if not case.feed.is_snapshots or not previous:
        return None
    rows = sum(delivery.figures.rows for delivery in previous)
    return rows, f"the previous snapshot, {previous[-1].name}, has"


def _days(delivery: Delivery) -> int:
    return sum(map(len, dated(delivery)))


def _new_normal(case: Case) -> datetime:
    """Where the baseline starts. It stays there when the released file is delivered again."""
    starts = [
        d.start for d in case.manifest.deliveries
        if d.decision and d.decision.new_normal and d.start <= case.delivery.start
    ]  # fmt: skip
    return max(starts, default=datetime.min)


def too_many_rejects(case: Case) -> str:
    figures = case.delivery.figures
    rejected = figures.outcomes.get("rejected", 0)
    if _loses_too_many(rejected, figures.rows, case.feed.max_rejected):
        return failed(
            f"has {rejected:,} rejected records of {figures.rows:,}, most often for "
            f"{figures.commonest_reject}; max_rejected is {case.feed.max_rejected}."
        )
    return PASSED


def mostly_future(case: Case) -> str | None:
    if not case.feed.updated_at:
        return None
    figures = case.delivery.figures
    held = figures.outcomes.get("held", 0)
    if _is_too_many(held, figures.rows, 0.5):
        return failed(
            f"has {held:,} records of {figures.rows:,} that were updated after {case.delivery.day}. "
            "Check the date in its name, and the settings timezone and hold_after."
        )
    return PASSED


def unranked_versions(case: Case) -> str:
    figures = case.delivery.figures
    if figures.money_ties:
        return failed(
            f"has {counted(figures.money_ties, 'key')}, the first on line {figures.first_tie_line}, "
            "whose records differ with nothing to say which is newer. If the sender writes them "
            "in order, declare ties: last_line. Otherwise declare updated_at or sequence, or add a "
            "column to the key."
        )
    return PASSED


def too_many_retired(case: Case) -> str | None:
    if (window := case.delivery.window) and case.feed.hard_deletes:
        limit = case.feed.max_retired
        figures = f"would delete {window.gone:,} keys of {window.keys:,}; max_retired is {limit}."
        return failed(figures) if _loses_too_many(window.gone, window.keys, limit) else PASSED
    if case.slices:
        return _too_many_of_a_slice(case, case.slices)
    if case.feed.on_absent != "retire":
        return None
    previous = case.previous_snapshot
    if not previous or suspends_retirement(case.feed, case.together):
        return NOT_EVALUATED
    retired = case.keys_lacking(expected_from(case.feed, case.earlier) or previous, case.together)
    keys = sum(delivery.figures.distinct_keys for delivery in previous)
    # With those that a suspension put off, there may be more than all of the previous keys.
    if case.feed.max_retired < 1 and _loses_too_many(retired, keys, case.feed.max_retired):
        return failed(
            f"would retire {retired:,} keys, and {previous[-1].name} has {keys:,}; "
            f"max_retired is {case.feed.max_retired}."
        )
    return PASSED


def _too_many_of_a_slice(case: Case, slices: Sliced) -> str:
    earlier = [delivery for delivery in case.ok if delivery.order < case.delivery.order]
    earlier += [delivery for delivery in case.redelivered if delivery not in earlier]
    if not earlier or suspends_retirement(case.feed, [case.delivery]):
        return NOT_EVALUATED
    for month, lacked, had in slices.losses(case.delivery, earlier):
        if _loses_too_many(lacked, had, case.feed.max_retired):
            return failed(
                f"would retire {lacked:,} of the {had:,} rows that its slices{f' of {month}' * bool(month)} "
                f"had; max_retired is {case.feed.max_retired}."
            )
    return PASSED


def redelivery_drops_keys(case: Case) -> str | None:
    if case.feed.is_snapshots or case.delivery.is_seed or not case.redelivered:
        return None
    if case.slices:
        dropped = case.slices.lacking_outside(case.delivery, case.redelivered)
    else:
        dropped = case.keys_lacking(case.redelivered, [case.delivery])
    if dropped:
        return failed(
            f"lacks {dropped:,} of the {'keys' if case.feed.key else 'rows'} that the earlier file of "
            f"this name had. {_REPLACES}"
        )
    return PASSED


def _loses_too_many(count: int, whole: int, limit: float) -> bool:
    return _is_too_many(count, whole, limit, FEWEST_OF_A_MAJORITY if 2 * count > whole else FEWEST)


def _is_too_many(count: float, whole: float, limit: float, fewest: int = FEWEST) -> bool:
    return count >= fewest and count > Fraction(str(limit)) * Fraction(whole)

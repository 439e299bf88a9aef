"""Where a chart's bars go, in percent of its width. Only these positions are floats."""

from collections.abc import Sequence
from datetime import datetime

from tieout.report.examples import Version
from tieout.report.sums import Step, Sum

Span = tuple[float, float]
"""A bar's start and length."""


def falls(steps: Sequence[Step], total: str | None) -> list[Span]:
    """Figures stand on zero, and each change starts where the line before it ended."""
    ranges, reached = [], 0.0
    for step, size in zip(steps, _sizes([step.sum for step in steps], total), strict=True):
        start = 0.0 if step.is_figure else reached
        reached = start + size
        ranges.append((start, reached))
    return _spans(ranges)


def timeline(versions: Sequence[Version]) -> list[Span]:
    """A version that is still in force runs to the right edge."""
    times = [
        [datetime.fromisoformat(time) for time in (one.effective_from, one.effective_to) if time]
        for one in versions
    ]
    first = min(own[0] for own in times)
    seconds = [[(time - first).total_seconds() for time in own] for own in times]
    edge = max(own[-1] for own in seconds) * 1.4 or 1
    return _spans([(own[0], own[1] if own[1:] else edge) for own in seconds])


def _sizes(sums: list[Sum], total: str | None) -> list[float]:
    """By a total, or by rows if that has currencies or there is none."""
    has_total = any(total in one.amounts for one in sums)
    return [float(one.amounts.get(total or "", 0)) if has_total else one.rows for one in sums]


def _spans(ranges: list[tuple[float, float]]) -> list[Span]:
    """Ranges on one scale that includes zero. What is not zero stays visible."""
    ends = [0.0, *(end for pair in ranges for end in pair)]
    scale = 99.4 / (max(ends) - min(ends) or 1)
    return [
        (
            round((min(a, b) - min(ends)) * scale, 2),
            round(max(abs(a - b) * scale, 0.6 * (a != b)), 2),
        )
        for a, b in ranges
    ]

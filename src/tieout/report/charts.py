"""Where a chart's bars go, in percent of its width or height. Only these positions are floats."""

from collections.abc import Iterable
from datetime import datetime

from tieout.health.state import Row

Span = tuple[float, float]
"""A bar's start and length."""

Figure = int | float | str | None


def spans(ranges: list[tuple[float, float]]) -> list[Span]:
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


def bars(figures: Iterable[Figure]) -> list[Span]:
    return spans([(0, float(figure or 0)) for figure in figures])


def falls(figures: Iterable[Figure]) -> list[Span]:
    """The first and last figures stand on zero, and each between is taken off what is left."""
    first, *steps, last = (float(figure or 0) for figure in figures)
    ranges, left = [(0.0, first)], first
    for step in steps:
        ranges.append((left - step, left))
        left -= step
    return spans([*ranges, (0, last)])


def timeline(versions: list[Row]) -> list[Span]:
    """A version that is still in force runs to the right edge."""
    times: list[datetime] = [
        time for row in versions for time in (row["effective_from"], row["effective_to"]) if time
    ]
    first = min(times)
    edge = (max(times) - first).total_seconds() * 1.4 or 1
    return spans([
        (
            (row["effective_from"] - first).total_seconds(),
            (row["effective_to"] - first).total_seconds() if row["effective_to"] else edge,
        )
        for row in versions
    ])  # fmt: skip

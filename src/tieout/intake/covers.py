"""The days for which a delivery is whole, under `replaces: month`, `dates` or a duration."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date

from tieout.archive.delivery import Delivery
from tieout.archive.source_date import local_day
from tieout.declaration.feed import Feed

Days = list[range]
"""Runs of ordinal days that do not overlap."""


def covered(feed: Feed, delivery: Delivery) -> Days:
    if feed.replaces == "dates":
        return dated(delivery)
    if feed.replaces == "month":
        firsts = map(date.fromisoformat, delivery.figures.months)
        return [_days(first, monthrange(first.year, first.month)[1]) for first in firsts]
    last = local_day(delivery.end, feed.zone).toordinal()
    return [range(max(1, last + 1 - int(str(feed.replaces)[:-1])), last + 1)]


def dated(delivery: Delivery) -> Days:
    """From its first business date to its last."""
    first, last = delivery.figures.first_business_date, delivery.figures.last_business_date
    if not (first and last):
        return []
    return [range(date.fromisoformat(first).toordinal(), date.fromisoformat(last).toordinal() + 1)]


def last_holders(
    feed: Feed, days: Days, earlier: list[Delivery]
) -> Iterator[tuple[Delivery, Days]]:
    """Each delivery that may have records on some of these days, and those that no later one has covered."""
    for delivery in reversed(earlier):
        if not days:
            return
        if own := overlap(days, dated(delivery)):
            yield delivery, own
        for gone in [] if delivery.figures.unreadable_keys else covered(feed, delivery):
            days = overlap(days, [range(gone.start), range(gone.stop, date.max.toordinal() + 1)])


def overlap(some: Days, others: Days) -> Days:
    shared = (range(max(a.start, b.start), min(a.stop, b.stop)) for a in some for b in others)
    return [days for days in shared if days]


def _days(first: date, count: int) -> range:
    return range(first.toordinal(), first.toordinal() + count)

"""Which snapshots each snapshot is compared with."""

from itertools import groupby

from tieout.archive.delivery import Delivery
from tieout.declaration.feed import Feed
from tieout.intake.plan import by_start, suspends_retirement
from tieout.sql import Row


def expected_from(feed: Feed, earlier: list[Delivery]) -> list[Delivery]:
    """The snapshots whose keys the next one should have: back to the last that could retire any."""
    expected: list[Delivery] = []
    for _, members in groupby(reversed(earlier), key=lambda delivery: delivery.start):
        group = list(members)[::-1]
        expected = group + expected
        if not suspends_retirement(feed, group):
            break
    return expected


def comparisons(feed: Feed, ok: list[Delivery]) -> dict[str, Row]:
    """By delivery, what its stored records are the difference from."""
    if not feed.is_snapshots:
        return {delivery.id: {} for delivery in ok}
    found: dict[str, Row] = {}
    earlier: list[Delivery] = []
    previous: list[Delivery] = []
    for group in by_start(ok).values():
        expected = expected_from(feed, earlier)
        for delivery in group:
            found[delivery.id] = {
                "repeats": previous[0].id if len(previous) == len(group) == 1 else None,
                # The last of a group speaks for all of it about what is absent.
                "expected": [d.id for d in expected] if delivery is group[-1] else [],
                "together": [d.id for d in group],
                "retires": feed.on_absent == "retire" and not suspends_retirement(feed, group),
                "previous_start": expected[0].start if expected else None,
            }
        earlier += group
        previous = group
    return found

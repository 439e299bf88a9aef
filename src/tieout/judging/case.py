"""One delivery before the guards, with the deliveries that it is measured against."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from tieout.archive.delivery import Delivery
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.reading.result import Reading

PASSED = "passed"
NOT_EVALUATED = "not evaluated"


def failed(figures: str) -> str:
    return f"failed: {figures}"


class Loss(NamedTuple):
    month: str | None
    lacked: int
    had: int


class Sliced(Protocol):
    """What the guards ask about a feed with `replaces`."""

    def losses(self, delivery: Delivery, earlier: list[Delivery]) -> list[Loss]: ...

    def lacking_outside(self, delivery: Delivery, earlier: list[Delivery]) -> int: ...


@dataclass(frozen=True)
class Case:
    feed: Feed
    manifest: Manifest
    delivery: Delivery
    readings: list[Reading]
    keys_lacking: Callable[[list[Delivery], list[Delivery]], int]
    """How many keys of the first deliveries none of the second has."""
    slices: Sliced | None = None

    @cached_property
    def ok(self) -> list[Delivery]:
        return self.manifest.ok

    @cached_property
    def redelivered(self) -> list[Delivery]:
        """The ok versions of this same file."""
        return [other for other in self.ok if self.delivery.redelivers(other)]

    @cached_property
    def beside(self) -> list[Delivery]:
        """The ok deliveries with the same start and another name."""
        same_start = [other for other in self.ok if other.start == self.delivery.start]
        return [other for other in same_start if other not in self.redelivered]

    @cached_property
    def together(self) -> list[Delivery]:
        """What would make up this snapshot. A re-delivery keeps the company that it had."""
        return [
            self.delivery,
            *(self.beside if self.redelivered and self.feed.is_snapshots else []),
        ]

    @cached_property
    def earlier(self) -> list[Delivery]:
        """The ok deliveries that start before this one and would stay."""
        before = [other for other in self.ok if other.start < self.delivery.start]
        return [other for other in before if other not in self.redelivered]

    @cached_property
    def previous_snapshot(self) -> list[Delivery]:
        """For the first snapshot's re-delivery, the file that it would replace stands in."""
        if not self.earlier:
            return [] if self.delivery.is_seed else self.redelivered + self.together[1:]
        return [other for other in self.earlier if other.start == self.earlier[-1].start]

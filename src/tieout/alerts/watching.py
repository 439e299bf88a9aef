"""Follow a command to its end, whatever that is, and then send its alert."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tieout.alerts.message import Ending
from tieout.alerts.sending import send
from tieout.archive.source_date import utc_now
from tieout.errors import TieoutError
from tieout.health.inspection import inspect
from tieout.health.items import Item
from tieout.health.status import Status, status_of
from tieout.project.layout import Project


@contextmanager
def alerting(command: str, when: str | None) -> Iterator[Ending]:
    """`when` is `problems`, `always` or None. The command's own result is left as it is."""
    ending = Ending(command)
    try:
        yield ending
    finally:
        if when:
            with suppress(OSError):
                sys.stdout.flush()
            _name_files(ending)
            for fault in send(ending, when == "always"):
                print(f"tieout: An alert was not sent. {fault}", file=sys.stderr)


def status_items(status: Status) -> list[tuple[str | None, Item]]:
    own = [(feed.feed, item) for feed in status.feeds for item in feed.open_items]
    return [*own, *((None, item) for item in status.open_items)]


def items_after_run(project: Project) -> list[tuple[str | None, Item]]:
    """A build does not know that a delivery is overdue."""
    try:
        return status_items(status_of(project, utc_now(), inspect(project, is_quick=True)))
    except (TieoutError, OSError):
        return [(None, Item("STATUS_UNKNOWN", True, ""))]


def _name_files(ending: Ending) -> None:
    for feed in {feed for feed, item in ending.items if item.delivery_id}:
        if feed and ending.project:
            with suppress(TieoutError, OSError):
                ending.files |= {d.id: d.name for d in ending.project.manifest(feed).deliveries}

"""The sentence at the top of the report. It claims no more than the page shows."""

import re
from dataclasses import dataclass

from tieout.health.items import DRIFT
from tieout.judging.case import PASSED
from tieout.report.controls import FAILED
from tieout.report.page import FeedPage, Page
from tieout.text import counted

_RESERVATIONS = {
    "NOT_CHECKED": "not every table was compared with its records",
    "NOT_BUILT_YET": "newer work waits for the next run",
    **dict.fromkeys(DRIFT, "a feed differs from the table that it reads"),
    "CLOSED_PERIOD_MOVED": "a signed period has moved",
    "RECONCILIATION_BREAKS": "a reconciliation has breaks",
    "NOT_RECONCILED": "a reconciliation was not made",
}


@dataclass(frozen=True)
class Verdict:
    tone: str
    """`good`, `caution` or `bad`."""
    sentence: str
    feeds: dict[str, str]
    """The tone of each."""


def verdict_of(page: Page) -> Verdict:
    tone, sentence = _judged(page)
    blocked = {matter.feed for matter in page.matters if matter.weight == "blocking"}

    def tone_of(feed: FeedPage) -> str:
        if _fails(feed) or blocked & {feed.name, None}:
            return "bad"
        is_open = _reservations(feed) or page.warehouse_fault or not feed.flow.steps
        return "caution" if is_open else "good"

    return Verdict(tone, sentence, {feed.name: tone_of(feed) for feed in page.feeds})


def _judged(page: Page) -> tuple[str, str]:
    if failing := [feed.name for feed in page.feeds if _fails(feed)]:
        return "bad", f"Do not rely on {_listed(failing)}: a control failed."
    blocking = [matter for matter in page.matters if matter.weight == "blocking"]
    if own := [matter for matter in blocking if matter.feed]:
        items = counted(sum(m.count for m in own), "blocking item needs", "blocking items need")
        feeds = _listed([str(matter.feed) for matter in own])
        return "bad", f"Not complete: {items} a person, in {feeds}."
    if faults := [matter.items[0].detail for matter in blocking if matter.kind != "RUN_FAILED"]:
        return "bad", f"Do not rely on these figures. {re.split('[.:]', faults[0])[0]}."
    if blocking:
        return "bad", "The last run failed, so these figures may be out of date."

    received = [whole for feed in page.feeds if (whole := feed.flow.sum("received")) is not None]
    if not received:
        if page.warehouse_fault and any(feed.loaded_at for feed in page.feeds):
            return "caution", f"Nothing was tied out, because {page.warehouse_fault}."
        return "caution", "No finished load is on record, so there is nothing to tie out."
    records = sum(whole.rows for whole in received)
    claim = f"All {records:,} records are" if records != 1 else "The one record is"
    claim = f"{claim} accounted for" if records else "The deliveries have no records"
    held_back = [page.warehouse_fault] if page.warehouse_fault else []
    unsaid = _RESERVATIONS["NOT_CHECKED"] if held_back else None
    held_back += [words for feed in page.feeds for words in _reservations(feed) if words != unsaid]
    if held_back:
        return "caution", f"{claim}, but {_listed(held_back)}."
    if rejects := sum(feed.rejects.sum.rows for feed in page.feeds):
        return "good", f"{claim}. {counted(rejects, 'reject is', 'rejects are')} open."
    return "good", f"{claim}."


def _fails(feed: FeedPage) -> bool:
    """Landing measures a delivery again before the table has it, so waiting work explains a difference."""
    is_unexplained = feed.flow.sum("unexplained") is not None and "NOT_BUILT_YET" not in feed.kinds
    return (
        is_unexplained
        or any(control.result == FAILED for control in feed.controls)
        or not {"TABLE_DIFFERS", "CONTROL_FAILED"}.isdisjoint(feed.kinds)
    )


def _reservations(feed: FeedPage) -> list[str]:
    kinds = set(feed.kinds)
    if any(period.state == "moved" for period in feed.periods.months + feed.periods.others):
        kinds.add("CLOSED_PERIOD_MOVED")
    kinds.update("NOT_RECONCILED" for one in feed.breaks if one["error"])
    kinds.update("RECONCILIATION_BREAKS" for one in feed.breaks if one["count"])
    found = [words for kind, words in _RESERVATIONS.items() if kind in kinds]
    if feed.flow.steps and all(control.result != PASSED for control in feed.controls):
        found.append("the last run did not test every table")
    return found


def _listed(words: list[str]) -> str:
    words = list(dict.fromkeys(words))
    if len(words) > 4:
        words = [*words[:3], f"{len(words) - 3} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))

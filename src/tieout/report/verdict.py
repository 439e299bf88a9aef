"""The sentence at the top of the report. It claims no more than the page shows."""

import re
from dataclasses import dataclass

from tieout.health.items import DRIFT
from tieout.judging.case import PASSED
from tieout.report.controls import FAILED
from tieout.report.page import Page
from tieout.text import counted


@dataclass(frozen=True)
class Verdict:
    tone: str
    """`good`, `caution` or `bad`."""
    sentence: str


def verdict_of(page: Page) -> Verdict:
    loads = [feed.load for feed in page.feeds if feed.load]
    blocking = {f.name: n for f in page.feeds if (n := sum(i.is_blocking for i in f.open_items))}
    failing = [
        feed.name
        for feed in page.feeds
        if not (feed.is_balanced or feed.is_being_corrected)
        or any(control.result == FAILED for control in feed.table_controls)
        or any(item.kind in ("TABLE_DIFFERS", "CONTROL_FAILED") for item in feed.open_items)
    ]
    if failing:
        return Verdict("bad", f"Do not rely on {_listed(failing)}: a control failed.")
    if blocking:
        items = counted(sum(blocking.values()), "blocking item needs", "blocking items need")
        return Verdict("bad", f"Not complete: {items} a person, in {_listed(list(blocking))}.")
    general = [item for item in page.open_items if item.is_blocking]
    if faults := [item.detail for item in general if item.kind != "RUN_FAILED"]:
        return Verdict("bad", f"Do not rely on these figures. {re.split('[.:]', faults[0])[0]}.")
    if general or page.errors:
        return Verdict("bad", "The last run failed, so these figures may be out of date.")
    if not loads:
        return Verdict("caution", "No finished load is on record, so there is nothing to tie out.")

    records = sum(load.rows_in for load in loads)
    claim = f"All {records:,} records are" if records != 1 else "The one record is"
    claim = f"{claim} accounted for" if records else "The latest load had no records"
    kinds = {item.kind for feed in page.feeds for item in feed.open_items}
    reservations = {
        f"{page.warehouse_fault}": page.warehouse_fault is not None,
        "not every table was compared with its records": "NOT_CHECKED" in kinds
        and page.warehouse_fault is None,
        "newer work waits for the next run": "NOT_BUILT_YET" in kinds,
        "a feed differs from the table that it reads": not kinds.isdisjoint(DRIFT),
        "a signed period has moved": "CLOSED_PERIOD_MOVED" in kinds,
        "the last run did not test every table": any(
            feed.load and all(control.result != PASSED for control in feed.table_controls)
            for feed in page.feeds
        ),
    }
    if held_back := [words for words, applies in reservations.items() if applies]:
        return Verdict("caution", f"{claim}, but {_listed(held_back)}.")
    rejected = sum(load.rows["rejected"] for load in loads)
    rest = f", {rejected:,} of them as rejected" if rejected else ""
    return Verdict("good", f"{claim}{rest}.")


def _listed(words: list[str]) -> str:
    if len(words) > 4:
        words = [*words[:3], f"{len(words) - 3} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))

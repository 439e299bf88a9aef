"""Each control of a feed as passed, failed or not evaluated. What did not run never passes."""

import re
from dataclasses import dataclass

from tieout.archive.delivery import Delivery
from tieout.caches import read_cache
from tieout.declaration.feed import Feed
from tieout.health.items import Item
from tieout.health.state import State
from tieout.judging.case import NOT_EVALUATED, PASSED
from tieout.project import properties
from tieout.project.layout import Project
from tieout.sql import Row
from tieout.text import counted

FAILED = "failed"

_CLAIMS = {
    "records_accounted_for": "Every record and cent has one outcome",
    "control_total": "The table's totals match its records",
    "no_duplicate_keys": "No key appears twice",
    "keys_agree": "No key is missing or extra",
    "matches_winners": "Each row is its key's newest record",
    "held_stays_out": "Nothing future-dated is published",
    "facts_point_at_versions": "Each fact points at the version of its date",
    "one_current_version": "A key has at most one current version",
    "no_overlapping_versions": "Versions never overlap",
    "matches_history": "Every version is as the snapshot has it",
}

_GOT = re.compile(r"Got (\d+) results?, configured to \w+ if [!<>=]+ ?\d+")
_GATED = ("no_duplicate_keys", "one_current_version", "no_overlapping_versions")
"""The controls that a load checks on the keys that it touched, when a table is large."""


@dataclass(frozen=True)
class Control:
    name: str
    result: str
    note: str = ""
    claim: str = ""
    """What it asserts, for a control on the table."""


def last_tests(project: Project, state: State) -> dict[str, Row]:
    """dbt's results by the test's name. Every command overwrites them, so they may be another's."""
    path = project.root / project.settings.get("target-path", "target") / "run_results.json"
    run = read_cache(path)
    if not run or state.run_id != run["metadata"].get("invocation_id"):
        return {}
    results = {tuple(result["unique_id"].split(".")): result for result in run["results"]}
    return {id[2]: result for id, result in results.items() if id[0] == "test"}


def table_controls(feed: Feed, tests: dict[str, Row], items: list[Item]) -> list[Control]:
    controls = []
    for name in properties.controls(feed):
        test = tests.get(f"{name}_{feed.name}", {})
        is_gated = name in _GATED or (name == "control_total" and feed.publish == "fact")
        if kinds := [item.kind for item in items if f"The control {name} failed" in item.detail]:
            is_undone = "CONTROL_FAILED" in kinds
            result, note = (
                FAILED,
                "The load was undone." if is_undone else "On the table as it is now.",
            )
        elif test.get("status") in ("fail", "error", "warn"):
            result, note = FAILED, in_words(test["message"] or "")
        elif test.get("status") != "pass":
            result, note = NOT_EVALUATED, "The last run has no result for it."
        elif "This table is large" not in (test.get("compiled_code") or ""):
            result, note = PASSED, ""
        elif is_gated:
            result, note = PASSED, "On the keys that the load touched."
        else:
            result, note = NOT_EVALUATED, "The table is large; dbt test checks it."
        controls.append(Control(name, result, note, _CLAIMS.get(name, name)))
    return controls


def guards_of(delivery: Delivery, is_blocking: bool) -> list[Control]:
    """A failure that has been decided or overtaken is one no longer."""
    past = "waived" if delivery.is_released else "found"
    controls = []
    for name, text in (delivery.verdict.guards if delivery.verdict else {}).items():
        result, note = NOT_EVALUATED if text.startswith(NOT_EVALUATED) else PASSED, ""
        if text.startswith(FAILED):
            result, note = FAILED if is_blocking else past, text.removeprefix(f"{FAILED}: ")
        controls.append(Control(name, result, note))
    return controls


def in_words(message: str) -> str:
    """dbt tells of a failed test as "Got 1 result"."""
    return _GOT.sub(lambda got: f"The test fails in {counted(int(got[1]), 'case')}", message)

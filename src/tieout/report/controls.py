"""Each control of a feed as passed, failed or not evaluated. What did not run never passes."""

from dataclasses import dataclass

from tieout.archive.delivery import Delivery
from tieout.caches import read_cache
from tieout.declaration.feed import Feed
from tieout.health.items import Item
from tieout.health.state import Row, State
from tieout.judging.case import NOT_EVALUATED, PASSED
from tieout.judging.verdict import GUARDS
from tieout.project import properties
from tieout.project.layout import Project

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
    "EMPTY_FILE": "The file is not empty",
    "UNREADABLE": "The file can be read",
    "MISSING_COLUMN": "The required columns are there",
    "FUTURE_FILE": "The file is not dated ahead",
    "TRUNCATED": "The file is not cut short",
    "CONTROL_MISMATCH": "The sender's own totals agree",
    "SECOND_SNAPSHOT": "It is the only snapshot of its date",
    "VOLUME": "The volume is near its baseline",
    "TOO_MANY_REJECTS": "Rejects are within the limit",
    "MOSTLY_FUTURE": "Future-dated records are within the limit",
    "UNRANKED_VERSIONS": "No tie decides an amount",
    "TOO_MANY_RETIRED": "Retired keys are within the limit",
    "REDELIVERY_DROPS_KEYS": "A re-delivery keeps its keys",
}

_GATED = ("no_duplicate_keys", "one_current_version", "no_overlapping_versions")
"""The controls that a load checks on the keys that it touched, when a table is large."""


@dataclass(frozen=True)
class Control:
    name: str
    claim: str
    result: str
    note: str = ""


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
            result, note = FAILED, test["message"] or ""
        elif test.get("status") != "pass":
            result, note = NOT_EVALUATED, "The last run has no result for it."
        elif "This table is large" not in (test.get("compiled_code") or ""):
            result, note = PASSED, ""
        elif is_gated:
            result, note = PASSED, "On the keys that the load touched."
        else:
            result, note = NOT_EVALUATED, "The table is large; dbt test checks it."
        controls.append(Control(name, _CLAIMS.get(name, name), result, note))
    return controls


def file_controls(deliveries: list[Delivery]) -> list[Control]:
    """Each guard's worst result over some deliveries."""
    controls = []
    for name in GUARDS:
        found = [
            (d, d.verdict.guards[name])
            for d in deliveries
            if d.verdict and name in d.verdict.guards
        ]
        failures = [(d, text) for d, text in found if text.startswith(FAILED)]
        unjudged = sum(text.startswith(NOT_EVALUATED) for _, text in found)
        if failures:
            delivery, decision = failures[-1][0], failures[-1][0].decision
            waiver = f", released by {decision.by}" if decision and delivery.is_released else ""
            more = f", and {len(failures) - 1:,} more" if len(failures) > 1 else ""
            result, note = FAILED, f"{delivery.name}{waiver}{more}"
        elif unjudged:
            is_all = unjudged == len(found)
            result = NOT_EVALUATED
            note = (
                ""
                if is_all
                else f"For {unjudged:,} of {len(found):,} deliveries; the others passed."
            )
        else:
            result, note = PASSED, ""
        if found:
            controls.append(Control(name, _CLAIMS.get(name, name), result, note))
    return controls

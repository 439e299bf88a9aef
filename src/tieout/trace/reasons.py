"""Why a stored record has its outcome, and what became of it."""

from datetime import datetime
from typing import Any

from tieout.declaration.feed import Feed

_MARKERS = {
    "absent": "This snapshot lacks the key, which is kept.",
    "retired": "This snapshot lacks the key, which is retired.",
    "duplicate": "An earlier record of this delivery has the same values.",
    "superseded": "Another record of this delivery outranks it.",
}


def why(record: dict[str, Any], shown: dict[str, Any] | None, feed: Feed, reached: datetime) -> str:
    """`shown` is the published row that names the record, and `reached` the latest delivery's end."""
    outcome = record["_outcome"]
    if outcome == "retired" and feed.replaces:
        return "This delivery is whole for the slice that it lay in, and lacks it."
    if outcome == "excluded" and not record["_is_ranked"]:
        rule = feed.ignore.get(record["_reasons"], "of a rule")
        return f"It is ignored, and is no version, because {rule}."
    if outcome in _MARKERS:
        return _MARKERS[outcome]
    if outcome == "excluded":
        return f"It is left out on purpose, because {feed.exclude.get(record['_reasons'], 'of a rule')}."
    if outcome == "rejected":
        faults = [_fault(reason, feed) for reason in record["_reasons"].split(",")]
        return " ".join(filter(None, [*faults, record["_hint"]]))
    lead = ""
    if outcome == "held":
        lead = f"Its time, {record['_updated_at']} UTC, lies beyond its delivery's end. "
        if feed.is_snapshots:
            return f"{lead}Only a later snapshot's own copy can count."
        if record["_updated_at"] > reached:
            return f"{lead}It waits for a delivery that reaches that time."
        lead += "That time has since come. "
    return lead + _effect(record, shown, feed)


def _effect(record: dict[str, Any], shown: dict[str, Any] | None, feed: Feed) -> str:
    if record["_is_deleted"]:
        return f"It is a delete, because {feed.deleted_when}."
    if feed.publish == "history":
        if shown:
            return f"It opens version {shown['version_number']}, from {shown['effective_from']}."
        return "It opens no version: it changes no tracked column, or another record outranks it."
    if shown:
        return "It is the published row."
    retires = feed.on_absent == "retire" or feed.replaces
    if not feed.key:
        return (
            f"It is not published: a later delivery repeats{' or retires' if retires else ''} it."
        )
    retired = ", or the key was retired after it" if retires else ""
    return f"It is not published: another record outranks it{retired}."


def _fault(reason: str, feed: Feed) -> str:
    if reason in feed.reject:
        return f"It breaks {reason}: {feed.reject[reason]}."
    if reason.startswith("ERROR_IN_"):
        return f"The rule {reason.removeprefix('ERROR_IN_')} raises an error on its values."
    column = next((c for c in feed.columns if reason == f"INVALID_{c.name.upper()}"), None)
    return f"{column.name} is not a valid {column.type}." if column else f"{reason}."

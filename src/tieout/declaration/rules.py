"""Ask DuckDB whether a feed's rules and date formats are sound, and give one answer for ever."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from tieout.declaration.faults import Fault, suggest
from tieout.declaration.feed import NUMBERED_TIMES, Column, Feed
from tieout.declaration.probe import (
    Node,
    catalog,
    fits,
    gist,
    nodes,
    result_type,
    serialise,
    strptime_error,
)
from tieout.declaration.shape import UNKNOWN_TYPE

_OWN_RECORD = "A rule sees the declared columns of one record, and nothing else."
_REFUSED_NODES = {
    "SUBQUERY": "a subquery",
    "WINDOW": "a window function",
    "STAR": "a star",
    "PARAMETER": "a parameter",
    "POSITIONAL_REFERENCE": "a column position",
}
# SQL writes these without brackets, so the parser reports them as columns.
_BARE_FUNCTIONS = {
    *("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"),
    *("current_catalog", "current_role", "current_schema", "current_user", "session_user", "user"),
}
# The catalog calls these stable, or lacks them, but they describe the machine or the session.
# It is also wrong about age() with one argument, which counts from today.
_ENVIRONMENT = {"getenv", "version", *_BARE_FUNCTIONS}
# Stable given their arguments; `_bound_refusal` judges what is done with the result.
_CONVERT_ZONE = "timezone"
_CHECKED_CASTS = {
    "DATE",
    "TIMESTAMP",
    "TIME",
    "INTERVAL",
    "BOOLEAN",
    "INTEGER",
    "BIGINT",
    "DECIMAL",
}
_UNSTABLE = (
    "depends on the clock, on chance or on the session, so a rebuild could give another answer. "
    "Compare with a column or a fixed value."
)
_CLOCK_WORDS = {"now", "today", "tomorrow", "yesterday"}
_ZONED = "TIMESTAMP WITH TIME ZONE"
_DATE_PARTS = {"year": "YyGcx", "month": "mbBhjVUWcx", "day": "dejuwcx"}


def rule_faults(feed: Feed) -> Iterator[Fault]:
    rules = {f"reject.{reason}": rule for reason, rule in feed.reject.items()}
    rules |= {f"exclude.{reason}": rule for reason, rule in feed.exclude.items()}
    rules |= {f"ignore.{reason}": rule for reason, rule in feed.ignore.items()}
    if feed.deleted_when:
        rules["deleted_when"] = feed.deleted_when
    for setting, rule in rules.items():
        if message := _rule_fault(rule, feed):
            yield Fault(setting, message)
    for column in feed.columns:
        if column.derived and (message := _rule_fault(column.derived, feed, column)):
            yield Fault(f"column {column.name}, from", message.replace("condition", "expression"))


def format_faults(feed: Feed) -> Iterator[Fault]:
    for column in feed.columns:
        for pattern in column.formats:
            if pattern not in NUMBERED_TIMES and (message := _format_fault(pattern)):
                yield Fault(f"column {column.name}, format", message)


def _format_fault(pattern: str) -> str | None:
    advice = (
        'Write a strptime pattern such as "%d/%m/%Y" or "%m/%d/%Y %H:%M", or one of '
        f"{', '.join(NUMBERED_TIMES)}."
    )
    if error := strptime_error(pattern):
        return f"DuckDB refuses {pattern!r}: {error}. {advice}"
    used = set(re.findall(r"%-?(.)", pattern))
    if missing := [part for part, letters in _DATE_PARTS.items() if not used & set(letters)]:
        return f"{pattern!r} has no {' or '.join(missing)}. {advice}"
    return None


def _rule_fault(rule: str, feed: Feed, derived: Column | None = None) -> str | None:
    """Of a condition, or of the `from` of a `derived` column."""
    if "\0" in rule:
        return "it holds a NUL character. Remove it."
    # Only a single, balanced expression parses both with and without brackets around it.
    wrapped, bare = serialise("sql", f"select ({rule}\n)"), serialise("sql", f"select {rule}")
    names = {column.name.lower() for column in feed.columns}
    if wrapped["error"] and not bare["error"]:
        return "it is more than one SQL condition. Remove any `;`, alias or further clause."
    if not wrapped["error"] and (message := _refusal(wrapped["statements"], names)):
        return message
    if bare["error"]:
        return (
            f"it is not a SQL condition: {bare['error_message']}. Check its brackets and quotes, "
            'and put double quotes around a column named like a keyword, as in "order" > 0.'
        )
    if not feed.columns or any(column.type == UNKNOWN_TYPE for column in feed.columns):
        return None
    return _binding_fault(rule, feed, derived)


def _refusal(tree: Any, columns: set[str]) -> str | None:
    """Why a parsed rule could give another answer for the same record, if it could."""
    for node in nodes(tree, "class"):
        if node["class"] in _REFUSED_NODES:
            return f"it holds {_REFUSED_NODES[node['class']]}. {_OWN_RECORD}"
        if node["class"] == "FUNCTION" and _is_aggregate(node["function_name"].lower()):
            return f"{node['function_name'].removesuffix('_star')}() is an aggregate. {_OWN_RECORD}"
        if unstable := _unstable(node, columns):
            return f"{unstable} {_UNSTABLE}"
    return None


def _unstable(node: Node, columns: set[str]) -> str | None:
    if node["class"] == "COLUMN_REF":
        name = node["column_names"][-1].lower()
        return name if name in _BARE_FUNCTIONS - columns else None
    if node["class"] == "FUNCTION":
        name = node["function_name"].lower()
        # In `placed.age()` the parser takes the first argument for a schema.
        count = len(node["arguments"]) + (node.get("schema", "").lower() in columns)
        return f"{name}()" if _is_unstable(name, count) else None
    return None


@cache
def _is_unstable(function: str, arguments: int) -> bool:
    """Whether the catalog has no stable form of this call. A macro is judged by its body."""
    if function in _ENVIRONMENT or (function, arguments) == ("age", 1):
        return True
    if function == _CONVERT_ZONE:
        return False
    forms = catalog().get(function, [])
    stabilities = [form["stability"] for form in forms if form["arguments"] == arguments]
    if any(stabilities):
        return "CONSISTENT" not in stabilities
    bodies = [form["body"] for form in forms if form["body"] and form["arguments"] == arguments]
    return any(_refusal(serialise("sql", f"select {body}"), set()) for body in bodies)


def _is_aggregate(function: str) -> bool:
    return {form["kind"] for form in catalog().get(function, [])} == {"aggregate"}


def _binding_fault(rule: str, feed: Feed, derived: Column | None) -> str | None:
    usable = feed.usable_by(derived) if derived else feed.columns
    columns = {column.name.lower(): column for column in usable}.values()
    blanks = ", ".join(f'null::{column.type} as "{column.name}"' for column in columns)
    record = f'(select {blanks}) as "the record"'
    # Only a where clause refuses unnest, and only a select list keeps the rule's own type.
    query = f"select ({rule}\n) from {record} where ({rule}\n) is null"
    bound = serialise("plan", query)
    if bound["error"]:
        message = bound["error_message"]
        if unknown := re.search(r'Referenced column "(.+?)" (?:was )?not found', message):
            if derived and unknown[1].lower() in (c.name.lower() for c in feed.columns):
                return f"it can use {unknown[1]}, which has `from` too, only if that is declared above it."
            advice = suggest(unknown[1], [column.name for column in columns], "Columns")
            return f"{unknown[1]!r} is not a declared column. {advice} Text takes single quotes."
        return f"DuckDB refuses it: {gist(message)}. Correct the condition."
    found = result_type(query)
    if derived and derived.is_exact and found in ("DOUBLE", "FLOAT"):
        return "it gives a float, which is not exact. In place of `x / 100`, write `x * 0.01`."
    if derived and found == _ZONED:
        return "it gives a timestamp with time zone. End it in `at time zone 'UTC'`."
    if not derived and found != "BOOLEAN":
        return f"it gives {found.lower()}, not true or false. Write a condition, such as `x < 0`."
    return next(filter(None, map(_bound_refusal, nodes(bound, "expression_class"))), None)


def _bound_refusal(node: Node) -> str | None:
    children = node.get("children", [])
    zoned = [child for child in children if _type(child) == _ZONED]
    if any({_function(node), _function(child)} != {_CONVERT_ZONE} for child in zoned):
        return (
            "it uses a timestamp with time zone, whose meaning depends on the machine. "
            "Timestamps are in UTC: compare with a plain one, or convert with "
            "`placed at time zone 'UTC' at time zone 'Europe/Paris'`."
        )
    # Text that cannot be cast, such as '2026-13-01', would fail only once a record meets it.
    if node["type"] == "OPERATOR_CAST" and _type(node) in _CHECKED_CASTS:
        text = children[0].get("value", {}).get("value")
        if isinstance(text, str) and text.strip().lower() in _CLOCK_WORDS:
            return f"{text!r} {_UNSTABLE}"
        if isinstance(text, str) and not fits(text, _type(node)):
            return f"{text!r} is not a valid {_type(node).lower()}. Correct the value."
    return None


def _type(bound: Node) -> str:
    return str(bound.get("return_type", bound.get("value", {}).get("type", {})).get("id"))


def _function(bound: Node) -> str:
    return str(bound.get("qname", {}).get("path", [""])[-1])

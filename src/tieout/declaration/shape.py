"""Check a declaration's shape against feeds.schema.json, and keep the parts that pass."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING, Any

from tieout.declaration.faults import UNANSWERED, Fault, nearest, shown, suggest
from tieout.declaration.feed import Declared, Feed

if TYPE_CHECKING:
    from jsonschema import ValidationError

UNKNOWN_TYPE = "unknown"
"""Stands in for a faulty data_type, so that one mistake is reported once."""

_PLAIN_TYPES = ("varchar", "integer", "bigint", "double", "boolean", "date", "timestamp")
_DECIMAL = re.compile(r"decimal\(([1-9][0-9]?),([0-9]|[1-9][0-9])\)")
_OTHER_TYPE_NAMES = {
    "varchar": ("text", "string", "char", "varchar", "nvarchar", "uuid"),
    "integer": ("int", "smallint", "tinyint"),
    "bigint": ("long", "int64"),
    "decimal(18,2)": ("numeric", "number", "money"),
    "double": ("float", "real", "float64"),
    "timestamp": ("datetime", "timestamptz"),
}
_QUESTION = (
    f"{UNANSWERED} marks a question from `tieout draft`. "
    "Read the comment beside it, and write the answer in its place."
)


@dataclass
class Shaped:
    """A declaration with its ill-shaped parts set aside."""

    feed: Feed
    faults: list[Fault] = field(default_factory=list)
    unsure: set[str] = field(default_factory=set)
    """The settings that were set aside, or are missing or misspelt."""


@cache
def schema() -> dict[str, Any]:
    """The JSON Schema that is shipped for editors."""
    text = resources.files(__package__).joinpath("feeds.schema.json").read_text(encoding="utf-8")
    return dict(json.loads(text))


def check_shape(declared: Declared) -> Shaped:
    faults = [Fault("name", message) for message in name_faults("feed_name", declared["name"])]
    settings, wrong = _sift("feed_settings", declared["settings"])
    faults += wrong
    unsure = {name for fault in wrong for name in (fault.setting.split(".")[0], *fault.assumes)}

    most = schema()["definitions"]["feed"]["properties"]["columns"]["maxItems"]
    if not declared["columns"]:
        faults.append(Fault("columns", "there are none. List each with its name and data_type."))
    elif len(declared["columns"]) > most:
        faults.append(Fault("columns", f"there are more than {most:,}. Declare only those needed."))
    columns = [_sift_column(column, faults) for column in declared["columns"]]

    feed = Feed.of({"name": str(declared["name"]), "settings": settings, "columns": columns})
    return Shaped(feed, [Fault(fault.setting, fault.message) for fault in faults], unsure)


def _sift_column(column: Declared, faults: list[Fault]) -> Declared:
    name = str(column["name"])
    own = [Fault("name", message) for message in name_faults("column_name", column["name"])]
    if message := _type_fault(column["data_type"]):
        own.append(Fault("data_type", message))
    data_type = UNKNOWN_TYPE if own else column["data_type"]
    settings, wrong = _sift("column_settings", column["settings"])
    faults += [Fault(f"column {name}, {fault.setting}", fault.message) for fault in own + wrong]
    return {"name": name, "data_type": data_type, "settings": settings}


def _type_fault(written: object) -> str | None:
    allowed = f"Types: {', '.join(_PLAIN_TYPES)}, decimal(p,s)."
    if written is None:
        return f"it is missing. {allowed}"
    if written == UNANSWERED:
        return _QUESTION
    name = written.lower().replace(" ", "") if isinstance(written, str) else ""
    digits = _DECIMAL.fullmatch(name)
    if name in _PLAIN_TYPES or (digits and int(digits[2]) <= int(digits[1]) <= 38):
        return None
    if name.startswith("decimal"):
        return (
            f"{shown(written)} is not a whole decimal type. Write decimal(p,s), with p from 1 to "
            '38 and s from 0 to p. Inside { } it needs quotes: "decimal(18,2)".'
        )
    stem = name.partition("(")[0]
    meant = next((ours for ours, theirs in _OTHER_TYPE_NAMES.items() if stem in theirs), None)
    guess = meant or nearest(stem, _PLAIN_TYPES)
    advice = f"Did you mean {guess}? " if guess else ""
    return f"{shown(written)} is not a type that tieout reads. {advice}{allowed}"


def name_faults(definition: str, name: object) -> list[str]:
    errors = _validator(definition).iter_errors(name)
    return [fault.message for error in errors for fault in _explain(error, definition)][:1]


def _sift(definition: str, settings: Any) -> tuple[dict[str, Any], list[Fault]]:
    """Split settings into those that are well shaped, and faults for the rest."""
    known = schema()["definitions"][definition]["properties"]
    errors = list(_validator(definition).iter_errors(settings))
    faults = [fault for error in errors for fault in _explain(error, definition)]
    if not isinstance(settings, dict):
        return {}, faults[:1]
    wrong = {error.path[0] for error in errors if error.path}
    for name, value in settings.items():
        if value == UNANSWERED or (isinstance(value, list) and UNANSWERED in value):
            faults = [fault for fault in faults if fault.setting != name]
            faults.append(Fault(str(name), _QUESTION))
            wrong.add(name)
    kept = {name: value for name, value in settings.items() if name in known and name not in wrong}
    return kept, list(dict.fromkeys(faults))


def _explain(error: "ValidationError", definition: str) -> Iterator[Fault]:
    """Put a schema error in plain words. A misspelling `assumes` the setting it stands for."""
    path = [step for step in error.path if isinstance(step, str)]
    value: Any = error.instance
    rule: Any = error.schema
    if error.validator == "additionalProperties":
        known = rule["properties"]
        for name in (name for name in value if name not in known):
            meant = nearest(name, known)
            advice = _other_level(name, definition) or suggest(name, known, "Settings")
            where = ".".join([*path, str(name)])
            yield Fault(where, f"no such setting. {advice}", (meant,) if meant else ())
    elif error.validator in ("required", "anyOf"):
        known = rule["properties"]
        misspelt = {nearest(name, known) for name in value if name not in known}
        if error.validator == "required":
            for name in (name for name in rule["required"] if name not in {*value, *misspelt}):
                yield Fault(".".join([*path, name]), f"it is missing. {_fix(known[name])}")
        elif not misspelt & {"files", "table"}:
            yield Fault("files", f"a feed needs files, table or both. {_fix(known['files'])}")
    else:
        if "errorMessage" not in rule and "enum" not in rule:
            rule = _enclosing_rule(error, definition)
        fix = suggest(value, rule["enum"], "Allowed") if "enum" in rule else _fix(rule)
        yield Fault(".".join(path) or "tieout", f"{shown(value)} is not allowed. {fix}")


def _fix(rule: dict[str, Any]) -> str:
    return str(rule.get("errorMessage") or f"Write one of: {', '.join(rule['enum'])}.")


def _other_level(name: object, definition: str) -> str | None:
    """Advice for a feed's setting written on a column, or the reverse."""
    other = "column" if definition == "feed_settings" else "feed"
    if name in schema()["definitions"][f"{other}_settings"]["properties"]:
        return f"It belongs under config.meta.tieout of the {other}."
    return None


def _enclosing_rule(error: "ValidationError", definition: str) -> Any:
    """The rule of the list or mapping that holds a faulty item."""
    rule = schema()["definitions"][definition]
    for step in list(error.schema_path)[:-2]:
        rule = rule[step]
    return rule


@cache
def _validator(definition: str) -> Any:
    """Draft 7, read as strictly as JSON: YAML also has .nan, and Python's `$` skips a line end."""
    from jsonschema import Draft7Validator, ValidationError, validators

    def pattern(_: Any, regex: str, value: object, __: Any) -> Iterator[ValidationError]:
        if isinstance(value, str) and not re.search(re.sub(r"\$$", r"\\Z", regex), value):
            yield ValidationError(regex)

    types = Draft7Validator.TYPE_CHECKER.redefine_many(
        {
            "integer": lambda _, value: type(value) is int,
            "number": lambda _, value: (
                type(value) is int or (type(value) is float and math.isfinite(value))
            ),
        }
    )
    extend: Any = validators.extend
    strict = extend(Draft7Validator, {"pattern": pattern}, type_checker=types)
    return strict(schema()["definitions"][definition])

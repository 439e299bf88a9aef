"""Put a draft's questions to a person, or take the answers that were given ahead."""

import re
import sys
from collections.abc import Iterator
from typing import Any

import yaml

from tieout.declaration.faults import UNANSWERED, suggest
from tieout.draft.render import as_value
from tieout.draft.result import Draft, Setting, Value
from tieout.errors import TieoutError
from tieout.text import printable

_DELETE = "-"
_FIRST = ("replaces", "key", "delivers", "publish")
"""The answer to one may settle those after it."""
_MEANINGS = {
    "replaces": {
        "dates": "Each has every row from its first date to its last, as a bank statement does.",
        "month": "Each has all of its month so far. If one is sent again, what it lacks is gone.",
    },
    "delivers": {
        "changes": "Some of the rows, such as a day's or a month's. Those of other files stay.",
        "snapshots": "Every row there is, such as a list of all customers or of all invoices.",
        "additions": "Rows that no other file repeats.",
    },
    "publish": {
        "fact": "The latest, as for invoices, sales or payments. A month of them can be signed.",
        "history": "Every version and when it held, as for customers or prices.",
    },
}


def questions(draft: Draft) -> list[str]:
    """The open ones: a setting's name, or for a column's `column.setting`."""
    return [
        prefix + name
        for prefix, settings in _homes(draft)
        for name, setting in settings.items()
        if setting.value == UNANSWERED
    ]


def answer(draft: Draft, given: str) -> None:
    """From `NAME=VALUE`, with the value in YAML. It may also be a setting that was not asked about."""
    name, equals, text = given.partition("=")
    if not equals:
        raise TieoutError(f"--set takes NAME=VALUE, such as publish=fact, and not {given}.")
    settings, name = _home_of(draft, name.strip())
    _put(settings, name, text.strip())


def ask(draft: Draft) -> None:
    """On the terminal. A blank answer leaves the question in the file."""
    for question in dict.fromkeys([*_FIRST, *questions(draft)]):
        if question not in questions(draft):
            continue
        settings, name = _home_of(draft, question)
        asked = settings[name]
        lines = [
            "",
            f"{question}: {re.sub('[Dd]elete this line', 'Answer -', asked.comment or '')}",
        ]
        lines += [
            f"  {n}) {as_value(choice)}  {_meaning(question, choice)}".rstrip()
            for n, choice in enumerate(asked.choices, 1)
        ]
        print(printable("\n".join(lines)), file=sys.stderr)
        numbered = {str(n): choice for n, choice in enumerate(asked.choices, 1)}
        none = "" if question in ("delivers", "publish") else f", or {_DELETE} for none"
        print(f"A number or a value{none}: ", end="", file=sys.stderr, flush=True)
        if (text := sys.stdin.readline().strip()) in numbered:
            settings[name] = Setting(numbered[text])
        elif text:
            _put(settings, name, text)
        settle(draft)


def settle(draft: Draft) -> None:
    """Answer or narrow the questions that follow from the answers so far."""
    settings, left = draft.settings, questions(draft)
    given = {name: setting.value for name, setting in settings.items() if name not in left}
    if "replaces" in left and (
        given.get("delivers", "changes") != "changes" or given.get("publish", "fact") != "fact"
    ):
        del settings["replaces"]
    if "key" in left and given.get("delivers") == "additions":
        del settings["key"]
    if "publish" in left and ("replaces" in given or "key" not in settings):
        settings["publish"] = Setting("fact")
    if "delivers" in left and "replaces" in given:
        settings["delivers"] = Setting("changes")
    elif "delivers" in left and settings.keys().isdisjoint(["key", "replaces"]):
        question = "Does a file hold only new rows, or the whole table?"
        settings["delivers"] = Setting.ask(question, ["additions", "snapshots"])


def _meaning(question: str, choice: Value) -> str:
    if question == "replaces" and (days := re.fullmatch(r"(\d+)d", str(choice))):
        return f"Each has the last {days[1]} days, up to the date in its name."
    return _MEANINGS.get(question, {}).get(str(choice), "")


def _homes(draft: Draft) -> Iterator[tuple[str, dict[str, Setting]]]:
    yield "", draft.settings
    yield from ((f"{column.name}.", column.settings) for column in draft.columns)


def _home_of(draft: Draft, name: str) -> tuple[dict[str, Setting], str]:
    column, dot, setting = name.rpartition(".")
    if (settings := dict(_homes(draft)).get(column + dot)) is None:
        advice = suggest(column, [column.name for column in draft.columns], "Columns")
        raise TieoutError(f"The draft has no column {printable(column)}. {advice}")
    return settings, setting


def _put(settings: dict[str, Setting], name: str, text: str) -> None:
    if text in (_DELETE, ""):
        settings.pop(name, None)
        return
    try:
        value: Any = yaml.safe_load(text)
    except yaml.YAMLError:  # Such as %d/%m/%Y.
        value = text
    settings[name] = Setting(value if _is_writable(value) else text)


def _is_writable(value: object) -> bool:
    """Unlike a date or a null, which YAML may make of text."""
    if isinstance(value, dict):
        return _is_writable([*value, *value.values()])
    return (
        all(map(_is_writable, value))
        if isinstance(value, list)
        else isinstance(value, str | int | float)
    )

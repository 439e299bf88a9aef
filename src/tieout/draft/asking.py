"""Put a draft's questions to a person, or take the answers that were given ahead."""

import sys
from collections.abc import Iterator
from typing import Any

import yaml

from tieout.declaration.faults import UNANSWERED, suggest
from tieout.draft.render import as_value
from tieout.draft.result import Draft, Setting
from tieout.errors import TieoutError
from tieout.text import printable

_DELETE = "-"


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
    for question in questions(draft):
        settings, name = _home_of(draft, question)
        asked = settings[name]
        lines = ["", f"{question}: {asked.comment}"]
        lines += [f"  {n}) {as_value(choice)}" for n, choice in enumerate(asked.choices, 1)]
        print(printable("\n".join(lines)), file=sys.stderr)
        numbered = {str(n): choice for n, choice in enumerate(asked.choices, 1)}
        print(f"A number, a value, or {_DELETE} to delete this line: ", end="", file=sys.stderr)
        sys.stderr.flush()
        if (text := sys.stdin.readline().strip()) in numbered:
            settings[name] = Setting(numbered[text])
        elif text:
            _put(settings, name, text)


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

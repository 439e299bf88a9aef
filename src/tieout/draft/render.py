"""Write a draft as a dbt sources file."""

import math
import re
import textwrap

import yaml

from tieout.draft.result import Draft, DraftColumn, Setting, Value
from tieout.text import counted

_PLAIN = re.compile(r"[A-Za-z][\w/*.-]*", re.ASCII)


def as_yaml(draft: Draft) -> str:
    files = counted(len(draft.files), "file") if draft.files[1:] else draft.files[0]
    notes = [f"Drafted from {counted(draft.records, 'record')} of {files}.", *draft.notes]
    lines = [
        *(f"# {line}" for note in notes for line in textwrap.wrap(_printable(note), 98)),
        "version: 2",
        "",
        "sources:",
        "  - name: feeds",
        "    schema: ops",
        "    tables:",
        f"      - name: {as_value(draft.name)}",
        f"        identifier: {as_value(f'records_{draft.name}')}  # What dbt docs query for this source.",
        "        description: Its key, ranking, rules and totals are told in words on its models' pages.",
        *_indented(_config(draft.settings), 8),
        "        columns:",
        *(line for column in draft.columns for line in _indented(_column(column), 10)),
    ]
    return "\n".join(lines) + "\n"


def as_summary(draft: Draft) -> str:
    """The settings that say what its rows are."""
    return "; ".join(
        f"{name}: {as_value(draft.settings[name].value) if name in draft.settings else 'none'}"
        for name in ("files", "delivers", "publish", "key", "business_date", "totals")
    )


def _column(column: DraftColumn) -> list[str]:
    name, data_type = as_value(column.name), as_value(column.data_type)
    comment = _comment(column.comment)
    if not column.settings:
        return [f"- {{name: {name}, data_type: {data_type}}}{comment}"]
    config = _indented(_config(column.settings), 2)
    return [f"- name: {name}", f"  data_type: {data_type}{comment}", *config]


def _config(settings: dict[str, Setting]) -> list[str]:
    lines = ["config:", "  meta:", "    tieout:"]
    for name, found in settings.items():
        has_jinja = re.search("{[{%#]", str(found.value))
        setting = (
            Setting.ask("It has braces, which dbt reads as Jinja.", []) if has_jinja else found
        )
        choices = " | ".join(map(as_value, setting.choices))
        comment = " ".join(filter(None, [setting.comment, choices]))
        lines.append(f"      {name}: {as_value(setting.value)}{_comment(comment)}")
    return lines


def as_value(value: Value) -> str:
    if isinstance(value, int | float):
        return str(value).lower()
    if isinstance(value, list):
        return f"[{', '.join(map(as_value, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_value(k)}: {as_value(v)}" for k, v in value.items()) + "}"
    # YAML reads some bare words, such as no and null, as other than text.
    if _PLAIN.fullmatch(value) and yaml.safe_load(value) == value:
        return value
    style = "'" if '"' in value and "'" not in value and value.isprintable() else '"'
    return yaml.safe_dump(value, default_style=style, allow_unicode=True, width=math.inf).strip()


def _comment(text: str | None) -> str:
    return f"  # {_printable(text)}" if text else ""


def _printable(text: str) -> str:
    """Text from a file, with nothing that could end a comment or look like Jinja."""
    return "".join(char if char.isprintable() and char not in "{}" else "?" for char in text)


def _indented(lines: list[str], depth: int) -> list[str]:
    return [" " * depth + line for line in lines]

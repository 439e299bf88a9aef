"""The YAML file that describes a feed's models in dbt docs, and lists their tests.

Fixed texts are doc blocks of the package, and the rules are a block of `words`, so neither goes stale.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from tieout.declaration.feed import Feed
from tieout.declaration.meaning import HISTORY_COLUMNS
from tieout.project.layout import read_yaml
from tieout.project.words import words_block

_COLOURS = {
    "rejected": "#b3402f",
    "held": "#b3402f",
    "fct": "#1b2f6b",
    "dim": "#1b2f6b",
    "audit": "#7a4fa3",
}
"""In the lineage graph. Other models are dbt's blue."""

_LANDING = """\
sources:
  - name: landed
    schema: ops
    tables:
      - name: records_{feed}
        description: {records}

models:
  - name: landed_{feed}
    description: '{{{{ doc("tieout_landed") }}}}'
    config:
      # A server runs no Python, so there `tieout land` comes before dbt.
      enabled: "{{{{ (target.type == 'duckdb') | as_bool }}}}"
      pre_hook: "{{{{ tieout.start_landing() }}}}"
      post_hook: "{{{{ tieout.end_landing() }}}}"
      docs: {{node_color: "#8c6239"}}

"""

_ORIGIN = ["_delivery_id", "_file_name", "_line"]
_VERSION = ["_version_time", "_is_deleted", "_is_restated"]
_REJECTED = [
    "raw_text", "reject_reason", "reject_reasons", "hint", "delivery_id", "file_name", "line", "is_resolved",
]  # fmt: skip
_BLOCKS = {
    "dbt_updated_at": "believed_at",
    "dbt_valid_from": "believed_at",
    "dbt_valid_to": "believed_until",
}
"""Columns whose doc block has another name than theirs."""


@dataclass(frozen=True)
class Source:
    """What a feed's source table says of itself, besides its settings."""

    name: str
    descriptions: dict[str, str]

    @classmethod
    def of(cls, document: dict[str, Any], feed: str) -> "Source":
        return next(
            cls(str(source.get("name")), _descriptions(table))
            for source in document["sources"]
            for table in source.get("tables") or []
            if table.get("name") == feed and "tieout" in _meta(table)
        )


def properties(feed: Feed, source: Source) -> str:
    prefixes = ["stg", "rejected", "held", "audit", feed.table_prefix]
    text = landing_properties(feed) + "\n".join(_entry(p, feed, source) for p in prefixes)
    if feed.publish == "history":
        text += "\nsnapshots:\n" + _entry("snap", feed, source)
    return text


def landing_properties(feed: Feed) -> str:
    return _LANDING.format(feed=feed.name, records=description("records", feed))


def control_line(test: str, feed: Feed) -> str:
    arguments = f'{{name: {test}_{feed.name}, arguments: {{feed: "{feed.name}"}}}}'
    return f"      - tieout.{test}: {arguments}"


def controls(feed: Feed) -> list[str]:
    """The generic tests that a feed gets."""
    return _tests("audit", feed) + _tests(feed.table_prefix, feed)


def undescribed(feed: Feed, source: Source, path: Path) -> list[str]:
    """What the published table's entry in a file lacks, or describes otherwise."""
    for model in read_yaml(path).get("models") or []:
        if model.get("name") == feed.published_table:
            written = _descriptions(model)
            listed = str(model.get("data_tests"))
            block = words_block(feed.name)
            lacked = [] if block in str(model.get("description")) else [f"doc('{block}')"]
            lacked += [test for test in _tests(feed.table_prefix, feed) if test not in listed]
            return lacked + [
                name
                for name, declared in source.descriptions.items()
                if name not in written or declared not in written[name]
            ]
    return []


def _meta(entry: dict[str, Any]) -> dict[str, Any]:
    return (entry.get("config") or {}).get("meta") or {}


def _descriptions(entry: dict[str, Any]) -> dict[str, str]:
    columns = entry.get("columns") or []
    return {c.get("name"): str(c.get("description") or "").strip() for c in columns}


def _entry(prefix: str, feed: Feed, source: Source) -> str:
    lines = [f"  - name: {prefix}_{feed.name}", f"    description: {description(prefix, feed)}"]
    if prefix in _COLOURS:
        lines.append(f'    config: {{docs: {{node_color: "{_COLOURS[prefix]}"}}}}')
    if tests := _tests(prefix, feed):
        lines.append("    data_tests:")
    lines += [control_line(test, feed) for test in tests]
    if columns := _columns(prefix, feed, source):
        lines.append("    columns:")
    lines += [f"      - {_flow({'name': n, 'description': text})}" for n, text in columns.items()]
    return "\n".join(lines) + "\n"


def description(prefix: str, feed: Feed) -> str:
    """In YAML's double quotes."""
    return f"\"{{{{ doc('tieout_{prefix}') }}}}\\n\\n{{{{ doc('{words_block(feed.name)}') }}}}\""


def _tests(prefix: str, feed: Feed) -> list[str]:
    if prefix != feed.table_prefix:
        return ["records_accounted_for"] if prefix == "audit" else []
    tests = ["control_total", "no_duplicate_keys", "keys_agree", "matches_winners"]
    tests += ["held_stays_out"] if feed.updated_at else []
    tests += ["facts_point_at_versions"] if feed.lookups else []
    history = ["one_current_version", "no_overlapping_versions", "matches_history"]
    return tests + (history if prefix == "dim" else [])


def _columns(prefix: str, feed: Feed, source: Source) -> dict[str, str]:
    """By name, the descriptions of a published relation's columns."""
    declared = {
        name: text or f"As declared on the source `{source.name}.{feed.name}`."
        for name, text in source.descriptions.items()
    }
    match prefix:
        case "stg":
            version = _VERSION if feed.publish == "history" else []
            return declared | _fixed(*_ORIGIN, "_key", *version)
        case "rejected":
            sent = {n + "_as_sent" * (n.lower() in _REJECTED): t for n, t in declared.items()}
            return sent | _fixed(*_REJECTED)
        case "held":
            return declared | _fixed(*_ORIGIN)
        case "audit":
            return _fixed("delivery_id", "file_name", "line", "outcome", "reason")
        case "fct":
            parts = [(history, part) for history in feed.lookups for part in ("key", "match")]
            lookups = {f"{history}_{part}": _block(f"lookup_{part}") for history, part in parts}
            return declared | lookups | _fixed(*_ORIGIN, "_key")
        case "dim":
            key = {f"{feed.name}_key": _block("surrogate_key")}
            return key | declared | _fixed(*HISTORY_COLUMNS, *_ORIGIN, "_key", "_next_from")
        case "snap":
            belief = ["_version_id", "_is_withdrawn", "_content", "_step", "_believed_at"]
            return declared | _fixed(*_ORIGIN, "_key", *_VERSION, *belief, "dbt_scd_id", *_BLOCKS)
    return {}


def _fixed(*names: str) -> dict[str, str]:
    return {name: _block(_BLOCKS.get(name, name.lstrip("_"))) for name in names}


def _block(name: str) -> str:
    return f'{{{{ doc("tieout_{name}") }}}}'


def _flow(value: object) -> str:
    """YAML in braces or brackets, quoted as need be."""
    text: str = yaml.safe_dump(
        value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=float("inf")
    )
    return text.strip()

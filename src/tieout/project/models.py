"""The short files that give a declared feed its models and tests. All logic stays in the package."""

import json

from tieout.declaration.feed import Feed

_PYTHON_STEP = """\
from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from tieout.steps import {step}

    dbt.config(materialized="tieout_step")
    return {step}(session, "{feed}")


def depends_on(dbt: Any) -> None:
    # dbt reads this for the graph. It is never called.
{inputs}
"""

_SQL_MODELS = {
    "outcomes": "outcomes",
    "records": "records",
    "stg": "staged",
    "rejected": "rejected",
    "held": "held",
}
"""By the prefix of the model, the macro that is its body."""

_DESCRIPTIONS = {
    "landed": "The deliveries that this build works on, as text. One row per record.",
    "outcomes": "The landed records, typed, each with one outcome. A snapshot's unchanged keys are left out.",
    "judged": "Each delivery's verdict, with what every guard found.",
    "records": "The evidence: the records of every accepted delivery. For snapshots, only what changed.",
    "stg": "The clean, deduplicated records that this build publishes.",
    "rejected": "Every rejected record of the ok deliveries, as it was sent, and why it was refused.",
    "held": "Records dated after their delivery that still wait for their time.",
    "audit": "Every record of the ok deliveries, with its file, line and outcome.",
    "fct": "One row per live key: its top-ranked record over all deliveries.",
    "dim": "One row per version of a key, in force from effective_from until before effective_to.",
}


def model_files(feed: Feed) -> dict[str, str]:
    """By file name, what goes into the feed's folder of models."""
    name = feed.name
    inputs = ['dbt.ref("tieout", "tieout_feeds")']
    if feed.table:
        names = feed.table_names
        function = "source" if feed.table.startswith("source") and len(names) == 2 else "ref"
        inputs.append(f"dbt.{function}({', '.join(map(repr, names))})".replace("'", '"'))
    files = {
        f"landed_{name}.py": _python_step("land", name, inputs),
        f"judged_{name}.py": _python_step("judge", name, [f'dbt.ref("outcomes_{name}")']),
    }
    files |= {f"{prefix}_{name}.sql": _call(macro, name) for prefix, macro in _SQL_MODELS.items()}
    files[f"audit_{name}.sql"] = _call("audit", name, f", after='{feed.table_prefix}_{name}'")
    if feed.publish == "history":
        files[f"dim_{name}.sql"] = _call("dimension", name)
    else:
        files[f"fct_{name}.sql"] = _call(
            "fact", name, f", lookups={list(feed.lookups)}" if feed.lookups else ""
        )
    return files | {f"_{name}.yml": _properties(feed)}


def snapshot_files(feed: Feed) -> dict[str, str]:
    if feed.publish != "history":
        return {}
    body = _call("version_log", feed.name)
    return {
        f"snap_{feed.name}.sql": f"{{% snapshot snap_{feed.name} %}}\n    {body}{{% endsnapshot %}}\n"
    }


def _python_step(step: str, feed: str, inputs: list[str]) -> str:
    return _PYTHON_STEP.format(
        step=step, feed=feed, inputs="\n".join(f"    {line}" for line in inputs)
    )


def _call(macro: str, feed: str, more: str = "") -> str:
    return f"{{{{ tieout.{macro}('{feed}'{more}) }}}}\n"


def _properties(feed: Feed) -> str:
    controls = ["control_total", "no_duplicate_keys", "keys_agree", "matches_winners"]
    controls += ["held_stays_out"] if feed.updated_at else []
    controls += ["facts_point_at_versions"] if feed.lookups else []
    controls += (
        ["one_current_version", "no_overlapping_versions"] if feed.publish == "history" else []
    )
    tests = {"audit": ["records_accounted_for"], feed.table_prefix: controls}

    lines = ["models:"]
    for prefix, description in _DESCRIPTIONS.items():
        if prefix in ("fct", "dim") and prefix not in tests:
            continue
        lines += [f"  - name: {prefix}_{feed.name}", f"    description: {json.dumps(description)}"]
        lines += ["    data_tests:"] if prefix in tests else []
        for test in tests.get(prefix, []):
            arguments = f'{{name: {test}_{feed.name}, arguments: {{feed: "{feed.name}"}}}}'
            lines.append(f"      - tieout.{test}: {arguments}")
        lines.append("")
    return "\n".join(lines)

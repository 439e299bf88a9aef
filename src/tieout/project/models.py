"""The short files that give a declared feed its models and tests. All logic stays in the package."""

import yaml

from tieout.declaration.feed import Feed
from tieout.landing.tables import table_names

_PYTHON_STEP = """\
def model(dbt, session):
    dbt.config(materialized="tieout_step")
{inputs}
    from tieout.steps import {step}

    return {step}(session, "{feed}")
"""

_SQL_MODELS = {
    "outcomes": "outcomes",
    "records": "records",
    "stg": "staged",
    "rejected": "rejected",
    "held": "held",
    "audit": "audit",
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
        names = table_names(feed.table)
        function = "source" if feed.table.startswith("source") and len(names) == 2 else "ref"
        inputs.append(f"dbt.{function}({', '.join(map(repr, names))})".replace("'", '"'))
    files = {
        f"landed_{name}.py": _python_step("land", name, inputs),
        f"judged_{name}.py": _python_step("judge", name, [f'dbt.ref("outcomes_{name}")']),
    }
    files |= {f"{prefix}_{name}.sql": _call(macro, name) for prefix, macro in _SQL_MODELS.items()}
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
        f"snap_{feed.name}.sql": f"{{% snapshot snap_{feed.name} %}}\n{body}{{% endsnapshot %}}\n"
    }


def _python_step(step: str, feed: str, inputs: list[str]) -> str:
    return _PYTHON_STEP.format(
        step=step, feed=feed, inputs="\n".join(f"    {line}" for line in inputs)
    )


def _call(macro: str, feed: str, more: str = "") -> str:
    return f"{{{{ tieout.{macro}('{feed}'{more}) }}}}\n"


def _properties(feed: Feed) -> str:
    is_history = feed.publish == "history"
    controls = [
        "control_total",
        "no_duplicate_keys",
        "keys_agree",
        "matches_winners",
        "held_stays_out",
    ]
    controls += (
        ["one_current_version", "no_overlapping_versions"]
        if is_history
        else ["facts_point_at_versions"]
    )
    tests = {"audit": ["records_accounted_for"], "dim" if is_history else "fct": controls}

    models = []
    for prefix, description in _DESCRIPTIONS.items():
        if prefix not in ("fct", "dim") or prefix in tests:
            model: dict[str, object] = {"name": f"{prefix}_{feed.name}", "description": description}
            if prefix in tests:
                model["data_tests"] = [
                    {
                        f"tieout.{test}": {
                            "name": f"{test}_{feed.name}",
                            "arguments": {"feed": feed.name},
                        }
                    }
                    for test in tests[prefix]
                ]
            models.append(model)
    return yaml.safe_dump({"models": models}, sort_keys=False, width=100, default_flow_style=None)

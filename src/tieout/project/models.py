"""The short files that give a declared feed its models and tests. All logic stays in the package."""

import json

from tieout.declaration.feed import Feed

_LANDED = """\
from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from tieout.steps import land

    dbt.config(materialized="table")
    return land(session, "{feed}")


def depends_on(dbt: Any) -> None:
    # dbt reads this for the graph. It is never called.
{inputs}
"""

_SQL_MODELS = {"stg": "staged", "rejected": "rejected", "held": "held"}
"""By the prefix of the model, the macro that is its body."""


def model_files(feed: Feed, source: str | None = None) -> dict[str, str]:
    """By file name, the code of the feed's models. Its `source` starts the lineage graph."""
    name = feed.name
    inputs = ['dbt.ref("tieout", "tieout_open_items")']
    if source and "{" not in source:
        inputs.append(f'dbt.source({json.dumps(source, ensure_ascii=False)}, "{name}")')
    if feed.table:
        function = "source" if feed.reads_source else "ref"
        inputs.append(f"dbt.{function}({', '.join(map(repr, feed.table_names))})".replace("'", '"'))
    lines = "\n".join(f"    {line}" for line in dict.fromkeys(inputs))
    files = {f"landed_{name}.py": _LANDED.format(feed=name, inputs=lines)}
    files |= {f"{prefix}_{name}.sql": _call(macro, name) for prefix, macro in _SQL_MODELS.items()}
    files[f"audit_{name}.sql"] = _call("audit", name, f", after='{feed.published_table}'")
    if feed.publish == "history":
        files[f"dim_{name}.sql"] = _call("dimension", name)
    else:
        files[f"fct_{name}.sql"] = _call(
            "fact", name, f", lookups={list(feed.lookups)}" if feed.lookups else ""
        )
    return files


def snapshot_files(feed: Feed) -> dict[str, str]:
    if feed.publish != "history":
        return {}
    body = _call("version_log", feed.name)
    return {
        f"snap_{feed.name}.sql": f"{{% snapshot snap_{feed.name} %}}\n    {body}{{% endsnapshot %}}\n"
    }


def _call(macro: str, feed: str, more: str = "") -> str:
    return f"{{{{ tieout.{macro}('{feed}'{more}) }}}}\n"

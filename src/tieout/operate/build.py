"""Run `dbt build` in this process, quietly, and keep what it did."""

import gc
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tieout.operate.progress import progress
from tieout.project.dbt import explained, invoke_dbt, release_warehouse
from tieout.project.layout import Project

_DOING = {
    "landed": "landing deliveries",
    "stg": "finding the keys that changed",
    "snap": "placing versions",
    "dim": "publishing",
    "fct": "publishing",
}


@dataclass
class Build:
    run_id: str | None = None
    succeeded: bool = False
    errors: list[str] = field(default_factory=list)
    controls: dict[str, dict[str, str]] = field(default_factory=dict)
    """By feed and generic test: `pass`, `fail`, `error` or `skipped`."""
    models: set[str] = field(default_factory=set)
    """Whatever else ran, but for seeds, unit tests and the package's own models and hook."""
    seeds: set[str] = field(default_factory=set)
    fixed_views: list[str] = field(default_factory=list)
    """Selectors of tieout's own views that no test reads. The project's files alone decide them."""
    has_other_hooks: bool = False
    """Whether SQL ran that could have written to any table."""


def dbt_build(
    project: Project, options: list[str], await_landing: Callable[[], None] | None = None
) -> Build:
    """`await_landing` is called once dbt has read the project, and before it opens the warehouse."""
    build = Build()
    with progress("waiting for dbt") as running:

        def watch(event: Any) -> None:
            if event.info.name == "MainReportVersion":
                build.run_id = event.info.invocation_id
            elif event.info.name == "FoundStats" and await_landing:
                running[""] = _DOING["landed"]
                await_landing()
                del running[""]
            elif event.info.name == "NodeStart":
                running[event.data.node_info.unique_id] = _doing(event.data.node_info)
            elif event.info.name == "NodeFinished":
                running.pop(event.data.node_info.unique_id, None)

        outcome = invoke_dbt(project, ["build", *options], callbacks=[watch])
        release_warehouse()
    gc.freeze()
    build.succeeded = outcome.success
    build.has_other_hooks = any(project.settings.get(f"on-run-{end}") for end in ("start", "end"))
    build.has_other_hooks &= project.settings.get("name") != "tieout"
    if outcome.exception:
        build.errors.append(explained(str(outcome.exception)))
    results = getattr(outcome.result, "results", [])
    build.fixed_views = _fixed_views([result.node for result in results])
    for result in results:
        hooks = (getattr(result.node.config, f"{end}_hook", []) for end in ("pre", "post"))
        build.has_other_hooks |= not all(is_our_hook(h.sql) for some in hooks for h in some)
        test = getattr(result.node, "test_metadata", None)
        if test and test.namespace == "tieout" and "feed" in test.kwargs:
            build.controls.setdefault(test.kwargs["feed"], {})[test.name] = str(result.status)
        elif result.node.resource_type == "seed":
            build.seeds.add(result.node.name)
        elif result.node.resource_type != "unit_test" and not _is_packaged(result.node):
            build.models.add(result.node.name)
        if result.status in ("error", "fail") and not _is_quarantine_notice(result):
            build.errors.append(explained(f"{result.node.name}: {result.message}"))
    return build


def is_our_hook(sql: str) -> bool:
    return sql.startswith("{{ tieout.") or sql == "drop table {{ this }}"


def _fixed_views(nodes: list[Any]) -> list[str]:
    tested = {id for node in nodes if "test" in node.resource_type for id in node.depends_on.nodes}
    return [
        f"package:{node.package_name},resource_type:model,file:{Path(node.path).name}"
        for node in nodes
        if node.resource_type == "model" and node.unique_id not in tested
        if node.config.materialized == "view" or node.name == "tieout_ledgers"
        if _is_packaged(node)
        or re.fullmatch(r"{{ tieout\.(rejected|held)\('\w+'\) }}", node.raw_code)
    ]


def _is_quarantine_notice(result: Any) -> bool:
    """The summary shows these deliveries as open items."""
    return "Quarantined deliveries need a decision" in str(result.message)


def _is_packaged(node: Any) -> bool:
    return bool(node.package_name == "tieout" and node.name.startswith("tieout"))


def _doing(node: Any) -> str:
    prefix, _, feed = node.node_name.partition("_")
    if node.resource_type in ("test", "unit_test"):
        return "running tests"
    if prefix in _DOING:
        return f"{feed}: {_DOING[prefix]}"
    return "updating views" if node.materialized == "view" else f"building {node.node_name}"

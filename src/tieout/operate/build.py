"""Run `dbt build` in this process, quietly, and keep what it did."""

import gc
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tieout.operate.progress import progress
from tieout.project.dbt import invoke_dbt, release_warehouse, with_advice
from tieout.project.layout import Project
from tieout.project.nodes import has_other_hooks, is_packaged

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
    has_begun: bool = False
    """Whether dbt got as far as the warehouse."""
    has_other_hooks: bool = False
    """Whether SQL ran that could have written to any table."""


def dbt_build(
    project: Project, options: list[str], await_landing: Callable[[Any], list[str]] | None = None
) -> Build:
    """`await_landing` is given the manifest before dbt opens the warehouse, and gives more options."""
    build, manifest = Build(), None
    with progress("waiting for dbt") as running:

        def watch(event: Any) -> None:
            if event.info.name == "MainReportVersion":
                build.run_id = event.info.invocation_id
                if manifest:  # Or manifest.json would name another invocation than the results.
                    manifest.metadata.invocation_id = build.run_id
            elif event.info.name == "FoundStats":
                build.has_begun = True
            elif event.info.name == "NodeStart":
                running[event.data.node_info.unique_id] = _doing(event.data.node_info)
            elif event.info.name == "NodeFinished":
                running.pop(event.data.node_info.unique_id, None)

        if await_landing:
            outcome = invoke_dbt(project, ["parse", "--no-write-json"], callbacks=[watch])
            if manifest := outcome.result:
                running[""] = _DOING["landed"]
                options = [*options, *await_landing(manifest)]
                del running[""]
        if manifest or not await_landing:
            outcome = invoke_dbt(project, ["build", *options], manifest=manifest, callbacks=[watch])
        release_warehouse()
    gc.freeze()
    build.succeeded = outcome.success
    build.has_other_hooks = any(project.settings.get(f"on-run-{end}") for end in ("start", "end"))
    build.has_other_hooks &= project.settings.get("name") != "tieout"
    if outcome.exception:
        build.errors.append(with_advice(str(outcome.exception)))
    for result in getattr(outcome.result, "results", []):
        build.has_other_hooks |= has_other_hooks(result.node)
        test = getattr(result.node, "test_metadata", None)
        if test and test.namespace == "tieout" and "feed" in test.kwargs:
            build.controls.setdefault(test.kwargs["feed"], {})[test.name] = str(result.status)
        elif result.node.resource_type == "seed":
            build.seeds.add(result.node.name)
        elif result.node.resource_type != "unit_test" and not is_packaged(result.node):
            build.models.add(result.node.name)
        if result.status in ("error", "fail") and not _is_quarantine_notice(result):
            build.errors.append(with_advice(f"{result.node.name}: {result.message}"))
    return build


def _is_quarantine_notice(result: Any) -> bool:
    """The summary shows these deliveries as open items."""
    return "Quarantined deliveries need a decision" in str(result.message)


def _doing(node: Any) -> str:
    prefix, _, feed = node.node_name.partition("_")
    if node.resource_type in ("test", "unit_test"):
        return "running tests"
    if prefix in _DOING:
        return f"{feed}: {_DOING[prefix]}"
    return "updating views" if node.materialized == "view" else f"building {node.node_name}"

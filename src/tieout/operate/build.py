"""Run `dbt build` in this process, quietly, and keep what it did."""

import gc
import logging
import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tieout.operate.jinja_cache import compiled_jinja
from tieout.project.layout import Project

PROGRESS_SECONDS = 5

_DOING = {
    "landed": "archiving and reading files",
    "outcomes": "giving each record its outcome",
    "judged": "judging deliveries",
    "records": "storing records",
    "snap": "placing versions",
    "dim": "publishing",
    "fct": "publishing",
    "stg": "finding the keys that changed",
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
    has_other_hooks: bool = False
    """Whether SQL ran that could have written to any table."""


def invoke_dbt(
    project: Project, words: list[str], profiles_dir: Path | None = None, **runner: Any
) -> Any:
    """`words` are a command and its options, and `runner` the arguments of dbt's `dbtRunner`."""
    command = [words[0], "--project-dir", str(project.root), "--log-level", "none"]
    command += ["--log-level-file", "debug"]
    command += ["--profiles-dir", str(profiles_dir or project.profiles_dir)]
    command += ["--target", project.chosen_target] if project.chosen_target else []
    # dbt makes millions of objects that live to the end, and collecting costs a quarter of its start.
    gc.disable()
    state = Path(os.environ.get("TIEOUT_STATE", project.state))
    logging.raiseExceptions = False  # A full disk is reported once, not for each line of dbt's log.
    with chdir(project.root), compiled_jinja(state):
        from dbt.cli.main import dbtRunner

        return dbtRunner(**runner).invoke(command + words[1:])


def dbt_build(
    project: Project, options: list[str], profiles_dir: Path | None = None, manifest: Any = None
) -> Build:
    with _progress() as running:

        def watch(event: Any) -> None:
            if event.info.name == "NodeStart":
                running[event.data.node_info.unique_id] = _doing(event.data.node_info)
            elif event.info.name == "NodeFinished":
                running.pop(event.data.node_info.unique_id, None)

        outcome = invoke_dbt(
            project, ["build", *options], profiles_dir, manifest=manifest, callbacks=[watch]
        )
        _release_warehouse()
    gc.freeze()
    from dbt_common.invocation import get_invocation_id

    build = Build(get_invocation_id(), outcome.success)
    build.has_other_hooks = any(project.settings.get(f"on-run-{end}") for end in ("start", "end"))
    build.has_other_hooks &= project.settings.get("name") != "tieout"
    if outcome.exception:
        build.errors.append(explained(str(outcome.exception)))
    for result in getattr(outcome.result, "results", []):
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
    return sql.removeprefix("drop table if exists ").startswith("{{ tieout.")


def _is_quarantine_notice(result: Any) -> bool:
    """The summary shows these deliveries as open items."""
    return "Quarantined deliveries need a decision" in str(result.message)


def _is_packaged(node: Any) -> bool:
    return bool(node.package_name == "tieout" and node.name.startswith("tieout"))


def _release_warehouse() -> None:
    """dbt-duckdb would keep the file open until the process ends."""
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager

    DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]


def explained(error: str) -> str:
    """An error of dbt's or DuckDB's, without its stack and with what to do about it."""
    error = re.sub(r"\s*> (in macro|called by) .*", "", error).strip()
    if "Could not set lock on file" in error:
        error += (
            "\nAnother build, or someone's open connection, holds the warehouse. Nothing was "
            "changed. Wait for that process or have it closed, and run this again."
        )
    if (
        re.search("No space left|File too large|quota exceeded", error)
        and "disk space" not in error
    ):
        error += "\nNothing was lost. Free some disk space and run this again."
    return error


def _doing(node: Any) -> str:
    prefix, _, feed = node.node_name.partition("_")
    if node.resource_type in ("test", "unit_test"):
        return "running tests"
    if prefix in _DOING and node.materialized != "view":
        return f"{feed}: {_DOING[prefix]}"
    return (
        "updating views" if node.materialized.startswith("tieout") else f"building {node.node_name}"
    )


@contextmanager
def _progress() -> Iterator[dict[str, str]]:
    """Say what is going on every few seconds, so that a long load is never silent."""
    running: dict[str, str] = {}
    started, finished = time.monotonic(), threading.Event()

    def report() -> None:
        while not finished.wait(PROGRESS_SECONDS):
            words = "; ".join(sorted(set(running.copy().values()))) or "waiting for dbt"
            print(f"{time.monotonic() - started:4.0f}s  {words}", file=sys.stderr, flush=True)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield running
    finally:
        finished.set()

"""`dbt build` and its summary."""

import gc
import json
import os
import sys
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from typing import TYPE_CHECKING

from tieout.errors import TieoutError
from tieout.health.failures import keep_errors
from tieout.health.inspection import is_sound, keep_sound
from tieout.health.state import State
from tieout.landing.early import landing_early
from tieout.operate.build import dbt_build
from tieout.operate.idle import Idleness
from tieout.operate.late_close import LateClose
from tieout.operate.summary import Summary, idle_summary, summary_of
from tieout.project.layout import Project, dbt_setting
from tieout.project.link import link_package

if TYPE_CHECKING:
    from tieout.warehouses.reader import Warehouse

_NARROWING = ("EMPTY", "SAMPLE", "FULL_REFRESH", "RESOURCE_TYPES", "EXCLUDE_RESOURCE_TYPES")
"""dbt's flags that change what a build does, and that the environment can set."""


def run_feeds(project: Project, dbt_options: list[str], reload: list[str]) -> Summary:
    try:
        link_package(project)
    except (TieoutError, OSError) as error:
        raise _failed(project, error) from error
    if reload:
        _ask_for_reload(project, reload)
    # An option may select other models or another archive, so only a plain run takes short cuts.
    is_plain = not (dbt_options or reload or any(map(dbt_setting, _NARROWING)))
    try:
        run = _run_on_trino if project.is_on_trino else _run_on_duckdb
        return run(project, dbt_options, is_plain)
    except (TieoutError, OSError) as error:
        raise _failed(project, error) from error


def _failed(project: Project, error: Exception) -> TieoutError:
    """The status and the report must not go on showing the run before."""
    from tieout.report.write import write_failure

    with suppress(TieoutError, OSError):
        keep_errors(project, [str(error)])
    with suppress(TieoutError, OSError):
        write_failure(project, str(error))
    return TieoutError(str(error))


def _run_on_duckdb(project: Project, dbt_options: list[str], is_plain: bool) -> Summary:
    idleness = Idleness(project)
    if is_plain and idleness.holds() and idleness.log():
        return _reported(project, idle_summary(State(project.state)))
    idleness.forget()
    was_sound = is_sound(project)
    with ExitStack() as stack:
        with _landing(project, is_plain):
            closing = stack.enter_context(LateClose())
            build = dbt_build(project, dbt_options)
        was_sound &= not build.has_other_hooks
        warehouse = closing.built()
        summary = _reported(project, summary_of(State(project.state), build), warehouse, was_sound)
    if was_sound:
        keep_sound(project)
    if is_plain:
        idleness.note(build)
    return summary


def _run_on_trino(project: Project, dbt_options: list[str], is_plain: bool) -> Summary:
    """No file tells whether a cluster's tables have changed, so dbt always runs."""
    from tieout.warehouses.trino.lock import build_lock

    with build_lock(project), _landing(project, is_plain):
        gc.disable()
        from tieout.warehouses.trino.build import python_steps

        with python_steps(project):
            build = dbt_build(project, dbt_options)
    return _reported(project, summary_of(State(project.state), build))


def _landing(project: Project, is_plain: bool) -> AbstractContextManager[None]:
    return landing_early(project) if is_plain else nullcontext()


def _reported(
    project: Project,
    summary: Summary,
    warehouse: "Warehouse | None" = None,
    was_sound: bool = False,
) -> Summary:
    from tieout.report.write import write_report

    try:
        write_report(project, errors=summary.errors, warehouse=warehouse, was_sound=was_sound)
    except (TieoutError, OSError) as error:
        print(f"The report could not be refreshed: {error}", file=sys.stderr)
    return summary


def _ask_for_reload(project: Project, handles: list[str]) -> None:
    known = {
        text
        for name in project.feed_names()
        for delivery in project.manifest(name).ok
        for text in (name, delivery.id, delivery.name)
    }
    if unknown := [handle for handle in handles if handle not in known]:
        raise TieoutError(f"No ok delivery has the name, id or feed {unknown[0]}.")
    os.environ["TIEOUT_RELOAD"] = json.dumps(handles)

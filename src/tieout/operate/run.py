"""Landing, `dbt build` and the summary of both."""

import json
import os
import sys
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from tieout.errors import TieoutError
from tieout.health.failures import keep_errors
from tieout.health.inspection import is_sound, keep_sound
from tieout.health.state import State
from tieout.operate.build import Build, dbt_build
from tieout.operate.early import landing_early
from tieout.operate.idle import Idleness
from tieout.operate.standing import build_what_moves
from tieout.operate.summary import Summary, idle_summary, summary_of
from tieout.project.layout import Project, dbt_setting
from tieout.project.package import COPY, install_package

if TYPE_CHECKING:
    from tieout.landing.run import Landed

_NARROWING = ("EMPTY", "SAMPLE", "FULL_REFRESH", "RESOURCE_TYPES", "EXCLUDE_RESOURCE_TYPES")
"""dbt's flags that change what a build does, and that the environment can set."""


def run_feeds(project: Project, dbt_options: list[str], reload: list[str]) -> Summary:
    try:
        if install_package(project):
            print(f"{COPY}/ was brought to this release. Commit it.", file=sys.stderr)
    except (TieoutError, OSError) as error:
        raise _failed(project, error) from error
    if reload:
        _ask_for_reload(project, reload)
    # An option may select other models or another archive, so only a plain run takes short cuts.
    is_plain = not (dbt_options or reload or any(map(dbt_setting, _NARROWING)))
    try:
        if project.is_served:
            from tieout.operate.served import run_on_server

            return _reported(project, run_on_server(project, dbt_options, is_plain))
        return _run_on_duckdb(project, dbt_options, is_plain)
    except (TieoutError, OSError) as error:
        raise _failed(project, error) from error


def land_alone(
    project: Project, names: list[str] | None, is_full_refresh: bool, reload: list[str]
) -> list["Landed"]:
    from tieout.operate.land import context_of, land_feeds

    if reload:
        _ask_for_reload(project, reload)
    try:
        was_sound = is_sound(project)
        landed = land_feeds(replace(context_of(project), is_full_refresh=is_full_refresh), names)
    except (TieoutError, OSError) as error:
        raise _failed(project, error) from error
    if was_sound:
        keep_sound(project)
    return landed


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
        return _reported(project, idle_summary(State(project.state)), is_idle=True)
    idleness.forget()
    from tieout.declaration.files import read_declarations

    read_declarations(project.root)  # dbt passes over a setting that is misplaced or given twice.
    build, was_sound = _plain_build(project) if is_plain else _build(project, dbt_options)
    if was_sound and not build.has_other_hooks:
        keep_sound(project)
    summary = _reported(project, summary_of(State(project.state), build))
    if is_plain:
        idleness.note(build)
    return summary


def _build(project: Project, dbt_options: list[str]) -> tuple[Build, bool]:
    """And whether the tables were sound before it."""
    was_sound = is_sound(project)
    return dbt_build(project, dbt_options), was_sound


def _plain_build(project: Project) -> tuple[Build, bool]:
    """The same, with landing beside dbt's start, and without the nodes that have nothing to do."""
    was_sound = is_sound(project)
    with landing_early(project) as early:
        build = build_what_moves(project, lambda: (early.outcome.landed, early.outcome.views))
        if not build.has_begun:
            early.end_alone()
    return build, was_sound or early.outcome.was_sound


def _reported(project: Project, summary: Summary, is_idle: bool = False) -> Summary:
    from tieout.report.write import refresh_report

    refresh_report(project, summary.errors, is_idle)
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

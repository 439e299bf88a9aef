"""`dbt build` and its summary."""

import json
import os
import sys
from contextlib import nullcontext

from tieout.errors import TieoutError
from tieout.landing.early import landing_early
from tieout.operate.build import dbt_build
from tieout.operate.idle import Idleness
from tieout.operate.state import State
from tieout.operate.summary import Summary, idle_summary, summary_of
from tieout.project.layout import Project
from tieout.project.link import link_package


def run_feeds(project: Project, dbt_options: list[str], reload: list[str]) -> Summary:
    summary = _build(project, dbt_options, reload)
    from tieout.report.write import write_report

    try:
        write_report(project, errors=summary.errors)
    except (TieoutError, OSError) as error:
        print(f"The report could not be refreshed: {error}", file=sys.stderr)
    return summary


def _build(project: Project, dbt_options: list[str], reload: list[str]) -> Summary:
    link_package(project)
    if reload:
        _ask_for_reload(project, reload)
    if project.is_on_trino:
        return _build_on_trino(project, dbt_options, reload)
    idleness = Idleness(project)
    # An option may select other models or another archive, so only a plain run takes short cuts.
    if dbt_options or reload or "DBT_EMPTY" in os.environ:
        idleness.forget()
        build = dbt_build(project, dbt_options)
    elif idleness.holds() and idleness.log():
        return idle_summary(State(project.state))
    else:
        idleness.forget()
        with landing_early(project):
            build = dbt_build(project, [])
        idleness.note(build)
    return summary_of(State(project.state), build)


def _build_on_trino(project: Project, dbt_options: list[str], reload: list[str]) -> Summary:
    """No file tells whether a cluster's tables have changed, so dbt always runs."""
    from tieout.engines.trino.build import python_steps
    from tieout.engines.trino.lock import build_lock

    is_plain = not (dbt_options or reload or "DBT_EMPTY" in os.environ)
    with (
        build_lock(project),
        landing_early(project) if is_plain else nullcontext(),
        python_steps(project),
    ):
        build = dbt_build(project, dbt_options)
    return summary_of(State(project.state), build)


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

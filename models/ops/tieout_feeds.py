"""Checks every feed's declaration before anything is landed, and lists the feeds."""

import json
from typing import Any

MISSING = """tieout's Python part is not installed where dbt runs, so no file can be landed.
Install it from the same repository and revision as the dbt package ({version}), for example:
pip install 'git+<the URL in packages.yml>@<its revision>'"""

MISMATCH = """tieout's dbt package is version {version}, but its Python part is {installed}.
Install both from the same release, then run: dbt deps"""

OVERRIDDEN = """A `+materialized` directly under `models:` in dbt_project.yml overrides every package's own.
Move it one level down, under your project's name."""


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="tieout_step", schema="ops", alias="feeds")
    given = session.execute("select getvariable('tieout_context')").fetchall()[0][0]
    if given is None:
        raise RuntimeError(OVERRIDDEN)
    context = json.loads(given)
    try:
        from tieout import __version__ as installed
    except ImportError:
        installed = ""

    if installed == context["version"]:
        from tieout.steps import declare

        declare(session)
    elif context["declarations"]:
        fault = (MISMATCH if installed else MISSING).format(installed=installed, **context)
        session.execute("set variable tieout_fault = ?", [fault])
    return None

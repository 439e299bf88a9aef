"""Checks every feed's declaration before anything is landed, and makes the ledgers."""

import json
from typing import Any

MISSING = """tieout's Python part is not installed where dbt runs, so no file can be landed.
Install it from the same release as the dbt package ({version}), for example:
pip install 'git+<the URL of the repository>@<the tag of that release>'"""

MISMATCH = """tieout's dbt package is version {version}, but its Python part is {installed}.
Install both from the same release, then run: tieout init && dbt deps"""


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    [(build,)] = session.sql("select getvariable('tieout_build')").fetchall()
    if build is None:  # The project uses the generic tests alone.
        return session.sql("select 0 as feeds")
    version = json.loads(build)["version"]
    try:
        from tieout import __version__ as installed
    except ImportError:
        installed = ""

    if installed == version:
        from tieout.steps import land

        return land(session)
    fault = (MISMATCH if installed else MISSING).format(installed=installed, version=version)
    session.execute("set variable tieout_fault = ?", [fault])
    return session.sql("select 1 as failed")

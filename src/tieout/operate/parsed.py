"""Start dbt for tieout's own ends, which the user's flags and variables are not meant for."""

import gc
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from tieout.errors import TieoutError
from tieout.operate.build import explained, invoke_dbt
from tieout.project.layout import Project
from tieout.project.link import link_package

_KEPT = ("TARGET", "PROFILE", "PROFILES_DIR", "PROJECT_DIR", "TARGET_PATH", "LOG_PATH", "HOST")
"""Flags that an option overrides or a build does not read. The project may, with `env_var`."""


@contextmanager
def apart(project: Project, folder: Path, **variables: str) -> Iterator[list[str]]:
    """Hide dbt's flags from it. Gives options under which it writes only there, and sends nothing."""
    from dbt.cli.params import KNOWN_ENV_VARS

    flags = {known.name.removeprefix("DBT_ENGINE_") for known in KNOWN_ENV_VARS} - set(_KEPT)
    with (
        mock.patch.dict(os.environ, variables),
        mock.patch.object(tempfile, "tempdir", str(folder)),
    ):
        for flag in (*flags, "RECORDER_MODE"):
            os.environ.pop(f"DBT_{flag}", None)
            os.environ.pop(f"DBT_ENGINE_{flag}", None)
        yield [
            *("--profile", project.profile_name),
            *("--target-path", str(folder / "target"), "--log-path", str(folder / "logs")),
            *("--no-partial-parse", "--no-write-json", "--no-send-anonymous-usage-stats"),
        ]


def parse_project(project: Project, options: list[str], profiles_dir: Path | None = None) -> Any:
    """dbt's manifest."""
    outcome = invoke_dbt(project, ["parse", *options], profiles_dir)
    if not outcome.success:
        raise TieoutError(f"dbt cannot read the project. {explained(str(outcome.exception))}")
    return outcome.result


def manifest_of(project: Project) -> Any:
    """It takes seconds, so ask only what the warehouse cannot tell."""
    link_package(project)
    with (
        tempfile.TemporaryDirectory(prefix="tieout-") as folder,
        apart(project, Path(folder), TIEOUT_STATE=folder) as options,
    ):
        try:
            return parse_project(project, options)
        finally:
            gc.enable()

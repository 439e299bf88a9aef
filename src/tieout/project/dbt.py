"""Run dbt in this process, through its programmatic interface."""

import gc
import logging
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from tieout.errors import TieoutError
from tieout.project.environment import environment
from tieout.project.layout import Project
from tieout.project.package import install_package

_KEPT = ("TARGET", "PROFILE", "PROFILES_DIR", "PROJECT_DIR", "TARGET_PATH", "LOG_PATH", "HOST")
"""Flags that an option overrides or a build does not read. The project may, with `env_var`."""


def invoke_dbt(project: Project, words: list[str], **runner: Any) -> Any:
    """`words` are a command and its options, and `runner` the arguments of dbt's `dbtRunner`."""
    command = [
        words[0],
        "--project-dir",
        str(project.root),
        "--log-level",
        "none",
        "--no-use-colors",
    ]
    command += ["--log-level-file", "debug", "--profiles-dir", str(project.profiles_dir)]
    command += ["--target", project.chosen_target] if project.chosen_target else []
    _prepare_process()
    with chdir(project.root):
        from dbt.cli.main import dbtRunner

        return dbtRunner(**runner).invoke(command + words[1:])


@contextmanager
def importing_dbt(project: Project) -> Iterator[None]:
    """That takes over a second, so do it beside work that leaves Python idle."""
    _prepare_process()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)  # Each of that work's many calls has to win Python back.
    try:
        with chdir(project.root), ThreadPoolExecutor(1) as beside:
            beside.submit(import_module, "dbt.cli.main")
            yield
    finally:
        sys.setswitchinterval(interval)


def _prepare_process() -> None:
    # dbt makes millions of objects that live to the end, and collecting costs a quarter of its start.
    gc.disable()
    logging.raiseExceptions = False  # A full disk is reported once, not for each line of dbt's log.
    # dbt's imports turn logging on, and Trino's client then remarks on each optional package.
    logging.getLogger("trino.auth").setLevel(logging.WARNING)


def release_warehouse() -> None:
    """dbt-duckdb keeps the file open until the process ends, and then calls this.

    `dbtRunner` has no way to close it, and `keep_open: false` is the profile's to set.
    """
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager

    DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]


@contextmanager
def apart(project: Project, folder: Path, **variables: str) -> Iterator[list[str]]:
    """Hide dbt's flags from it. Gives options under which it writes only there, and sends nothing."""
    from unittest import mock

    from dbt.cli.main import cli

    read = [option.envvar for command in (cli, *cli.commands.values()) for option in command.params]
    flags = set(re.findall(r"DBT_(?:ENGINE_)?(\w+)", str(read))) - set(_KEPT)
    with (
        environment(**variables),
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


def manifest_of(project: Project) -> Any:
    """It takes seconds, so ask only what the warehouse cannot tell."""
    install_package(project)
    with (
        tempfile.TemporaryDirectory(prefix="tieout-") as folder,
        apart(project, Path(folder)) as options,
    ):
        outcome = invoke_dbt(project, ["parse", *options])
    gc.enable()
    if not outcome.success:
        raise TieoutError(f"dbt cannot read the project. {with_advice(str(outcome.exception))}")
    return outcome.result


def with_advice(error: str) -> str:
    """An error of dbt's or DuckDB's, without its stack and with what to do about it."""
    error = re.sub(r"\s*> (in macro|called by) .*", "", error).strip()
    if "Could not set lock on file" in error and "holds the warehouse" not in error:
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

"""What the benchmark needs from a tool, and what the three peers have in common."""

import sys
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path
from typing import ClassVar

from duckdb import DuckDBPyConnection

from benchmarks.prepare import deliver
from benchmarks.process import Measure, measure
from benchmarks.workloads.workload import File, Workload, connect, fingerprint

REPOSITORY = Path(__file__).parents[2]


class Tool(ABC):
    name: str
    command: ClassVar[dict[str, list[str]]]
    """By the label that it gets in a report, each way to load what is in the inbox."""
    keeps_every_version = False
    """Whether several changes to a key within one snapshot each become a version."""
    loads_many_files = False

    def __init__(self, work: Path) -> None:
        self.environment = work / "environments" / self.name
        self.data = work / "data"

    def run(self, command: list[str], folder: Path, status: int = 0) -> Measure:
        return measure(command, folder, self.environment, status)

    @abstractmethod
    def install(self) -> None: ...

    @abstractmethod
    def version(self, workload: Workload) -> str:
        """Changes whenever a prepared state may no longer be what the tool would build."""

    @abstractmethod
    def prepare(self, workload: Workload, folder: Path) -> list[Measure]:
        """Make the state before the day. Gives the cost of each command, if the loads were real."""

    @abstractmethod
    def rows(self, workload: Workload, feed: str) -> str:
        """SQL for the published table. A dimension's has `is_current`."""

    def save(self, state: str) -> None:  # noqa: B027
        """Keep what the project's folder does not hold."""

    def restore(self, state: str) -> None:  # noqa: B027
        """Bring that back."""

    def forget(self, state: str) -> None:  # noqa: B027
        """Delete it."""

    def published(
        self, workload: Workload, folder: Path
    ) -> AbstractContextManager[DuckDBPyConnection]:
        """Where `rows` can be read."""
        return connect(folder / "warehouse.duckdb", read_only=True)

    def _install(self, wanted: str, *requirements: str) -> None:
        installed = self.environment / "installed"
        if installed.exists() and installed.read_text() == wanted:
            return
        self.environment.mkdir(parents=True, exist_ok=True)
        python = Path(sys.executable)
        command = [python.name, "-m", "venv", str(self.environment)]
        measure(command, self.environment, python.parents[1])
        self._pip(*requirements)
        installed.write_text(wanted)

    def _pip(self, *requirements: str) -> None:
        self.run(["python", "-m", "pip", "install", "--compile", *requirements], self.environment)


class Peer(Tool):
    """A peer loads a few rows to make its own tables, and SQL then fills them with the past."""

    @abstractmethod
    def files(self, workload: Workload) -> dict[str, str]:
        """The project, by path."""

    @abstractmethod
    def seed(self, workload: Workload) -> str:
        """SQL for the rows that the peer would have stored by the day before."""

    @property
    def first_command(self) -> list[str]:
        return next(iter(self.command.values()))

    @property
    def requirements(self) -> Path:
        return REPOSITORY / "benchmarks/requirements" / f"{self.name}.txt"

    def install(self) -> None:
        self._install(self.requirements.read_text(), "--requirement", str(self.requirements))

    def version(self, workload: Workload) -> str:
        return fingerprint(self.requirements.read_text(), self.files(workload), self.seed(workload))

    def write(self, workload: Workload, folder: Path) -> None:
        for name, text in self.files(workload).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def prepare(self, workload: Workload, folder: Path) -> list[Measure]:
        self.write(workload, folder)
        firsts = workload.past[: len(workload.feeds)]
        deliver([File(first.name, f"{first.sql} limit 100") for first in firsts], self.data, folder)
        self.run(self.first_command, folder)
        with connect(folder / "warehouse.duckdb") as warehouse:
            for (table,) in warehouse.execute(
                "select schema_name || '.' || table_name from duckdb_tables() "
                "where regexp_matches(table_name, '(fct|dim)_') and schema_name not like '%staging'"
            ).fetchall():
                warehouse.execute(f"create or replace table {table} as from {table} limit 0")
                warehouse.execute(f"insert into {table} by name {self.seed(workload)}")
        return []

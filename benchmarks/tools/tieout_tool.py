"""tieout, installed from this checkout as a user would install it. Its past is really loaded."""

from pathlib import Path
from typing import ClassVar

import yaml

from benchmarks.prepare import declare, load_past
from benchmarks.process import Measure
from benchmarks.tools.tool import REPOSITORY, Tool
from benchmarks.workloads.workload import Workload, connect, fingerprint

RUN = "tieout run"
BUILD = "tieout, dbt build"

FIRST_LOAD_MEMORY = "3GB"
"""About the limit that DuckDB gives itself on a machine with 4 GB."""


class Tieout(Tool):
    name = "tieout"
    command: ClassVar = {RUN: ["tieout", "run"], BUILD: ["dbt", "build"]}
    keeps_every_version = True
    loads_many_files = True
    extras = ""

    def install(self) -> None:
        constraints = REPOSITORY / "constraints.txt"
        package = f"{REPOSITORY}{self.extras}"
        self._install(constraints.read_text(), "--constraint", str(constraints), package)
        self._pip("--force-reinstall", "--no-deps", str(REPOSITORY))

    def version(self, workload: Workload) -> str:
        [package] = self.environment.glob("lib/*/site-packages/tieout")
        paths = sorted(p for p in package.rglob("*") if p.suffix in (".py", ".sql", ".yml"))
        return fingerprint([path.read_bytes() for path in paths])

    def prepare(self, workload: Workload, folder: Path) -> list[Measure]:
        measures: list[Measure] = []
        declare(workload, folder, lambda command, status: self.run(command, folder, status))
        profiles = folder / "profiles.yml"
        ordinary = profiles.read_text()
        limited = yaml.safe_load(ordinary)
        [profile] = limited.values()
        profile["outputs"]["dev"]["settings"] = {"memory_limit": FIRST_LOAD_MEMORY}
        profiles.write_text(yaml.safe_dump(limited))
        load_past(
            workload,
            self.data,
            folder,
            lambda command, status: measures.append(self.run(command, folder, status)),
        )
        profiles.write_text(ordinary)
        self.run(["dbt", "parse"], folder)
        return measures

    def rows(self, workload: Workload, feed: str) -> str:
        if workload.kind == "orders":
            return f"from fct_{feed}"
        return f"from dim_{feed} where account_id is not null"

    def disk_use(self, folder: Path) -> dict[str, int]:
        """Bytes, by what they hold. The warehouse's free blocks, which it reuses, do not count."""
        with connect(folder / "warehouse.duckdb", read_only=True) as warehouse:
            [(used,)] = warehouse.execute(
                "select used_blocks * block_size from pragma_database_size()"
            ).fetchall()
        return {"warehouse": used} | self.files_use(folder)

    def files_use(self, folder: Path) -> dict[str, int]:
        return {
            part: sum(
                path.stat().st_size for path in (folder / inside).rglob("*") if path.is_file()
            )
            for part, inside in {"archive": "archive", "cache": ".tieout/dev"}.items()
        }

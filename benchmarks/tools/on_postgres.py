"""tieout and stock dbt on one private PostgreSQL server. A state is a project and a template database."""

import atexit
import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import psycopg2
import yaml
from duckdb import DuckDBPyConnection

from benchmarks.prepare import declare, deliver, load_past
from benchmarks.process import Measure
from benchmarks.tools.peer_sql import COLUMNS, KEY, TABLE
from benchmarks.tools.stock_dbt import FACT, SNAPSHOT, StockDbt
from benchmarks.tools.tieout_tool import Tieout
from benchmarks.tools.tool import Tool
from benchmarks.workloads.workload import File, Workload, connect
from tests.postgres.server import Server

RUN_ON_POSTGRES = "tieout run, PostgreSQL"
STOCK_ON_POSTGRES = "stock dbt, PostgreSQL"

SETTINGS = {
    "fsync": "on",
    "shared_buffers": "4GB",
    "work_mem": "256MB",
    "maintenance_work_mem": "1GB",
    "max_wal_size": "8GB",
    "random_page_cost": "1.1",
}
"""As for a warehouse on a solid-state disk."""

LOAD = """\
import glob, os, psycopg2, yaml

target = yaml.safe_load(open("profiles.yml"))["stock"]["outputs"]["dev"]
with psycopg2.connect(**{{n: target[n] for n in ("host", "port", "user", "password", "dbname")}}) as server:
    cursor = server.cursor()
    cursor.execute("create unlogged table if not exists public.raw ({columns}); truncate public.raw")
    for path in glob.glob("inbox/*.csv"):
        cursor.copy_expert("copy public.raw from stdin (format csv, header)", open(path, "rb"), 1 << 20)
os.execvp("dbt", ["dbt", "build"])
"""


@cache
def server_in(work: Path) -> Server:
    server = Server(work / "postgres").start(**SETTINGS)
    atexit.register(server.stop)
    return server


class OnPostgres(Tool):
    def __init__(self, work: Path) -> None:
        super().__init__(work)
        self._work, self._database = work, self.name.replace("-", "_")

    @property
    def server(self) -> Server:
        return server_in(self._work)

    def start_afresh(self, folder: Path) -> None:
        """An empty database, and the project's profile for it. The role is one for all states."""
        known = self._work / f"{self.name}.json"
        if not known.exists():
            known.write_text(json.dumps(self.server.database(self._database)))
        self._copy("template0", self._database)
        profile = yaml.safe_load((folder / "dbt_project.yml").read_text())["profile"]
        outputs = {"dev": json.loads(known.read_text())}
        (folder / "profiles.yml").write_text(
            yaml.safe_dump({profile: {"target": "dev", "outputs": outputs}})
        )

    def save(self, state: str) -> None:
        """As autovacuum leaves it by the next day."""
        self.server.sql("vacuum analyze", self._database)
        self._copy(self._database, f"{self._database}_{state}")

    def restore(self, state: str) -> None:
        self._copy(f"{self._database}_{state}", self._database)

    def forget(self, state: str) -> None:
        for name in (self._database, f"{self._database}_{state}"):
            self.server.sql(f'drop database if exists "{name}" with (force)')

    @contextmanager
    def published(self, workload: Workload, folder: Path) -> Iterator[DuckDBPyConnection]:
        table = TABLE[workload.kind]
        with self._through_csv() as path, connect() as copy:
            self._run_copy(f"copy main.{table} to stdout (format csv, header)", path, "wb")
            copy.execute(f"create view {table} as from read_csv('{path}', all_varchar = true)")
            yield copy

    def _copy(self, template: str, name: str) -> None:
        self.server.sql(f'drop database if exists "{name}" with (force)')
        self.server.sql(
            f'create database "{name}" template "{template}" owner {self._database} strategy file_copy'
        )

    def _run_copy(self, statement: str, path: Path, mode: str) -> None:
        session = psycopg2.connect(self.server.url, dbname=self._database)
        with closing(session), session, path.open(mode) as file:
            session.cursor().copy_expert(statement, file, 1 << 20)

    @contextmanager
    def _through_csv(self) -> Iterator[Path]:
        with TemporaryDirectory() as folder:
            yield Path(folder, "rows.csv")


class TieoutOnPostgres(OnPostgres, Tieout):
    name = "tieout-postgres"
    command: ClassVar = {RUN_ON_POSTGRES: ["tieout", "run"]}
    extras = "[postgres]"

    def prepare(self, workload: Workload, folder: Path) -> list[Measure]:
        measures: list[Measure] = []
        declare(workload, folder, lambda command, status: self.run(command, folder, status))
        self.start_afresh(folder)
        load_past(
            workload,
            self.data,
            folder,
            lambda command, status: measures.append(self.run(command, folder, status)),
        )
        return measures

    def disk_use(self, folder: Path) -> dict[str, int]:
        [(used,)] = self.server.sql(f"select pg_database_size('{self._database}')")
        return {"warehouse": used} | self.files_use(folder)


class StockDbtOnPostgres(OnPostgres, StockDbt):
    """COPY into an unlogged table, a staging table, and indexes for its joins and its tests."""

    name = "dbt-postgres"
    command: ClassVar = {STOCK_ON_POSTGRES: ["python", "load.py"]}

    def files(self, workload: Workload) -> dict[str, str]:
        kind, key, columns = workload.kind, KEY[workload.kind], COLUMNS[workload.kind]
        raw = (f"{name} {'text' if name == 'revenue' else t}" for name, t in columns.items())
        revenue = "case when revenue ~ '^[0-9.]+$' then revenue::decimal(18,2) end"
        cells = (f"{revenue} as {name}" if name == "revenue" else name for name in columns)
        valid = f"where customer_id is not null and {revenue} >= 0" if kind == "orders" else ""
        files = super().files(workload) | {
            "load.py": LOAD.format(columns=", ".join(raw)),
            f"models/stg_{kind}.sql": "{{ config(materialized='table', unlogged=true, post_hook="
            f"'analyze {{{{ this }}}}') }}}}\nselect distinct on ({key}) {', '.join(cells)} "
            f"from public.raw {valid} order by {key}, updated_at desc",
        }
        indexes = [{"columns": [key]}, {"columns": ["updated_at"]}]
        if kind == "orders":
            files["models/fct_orders.sql"] = FACT.replace(") }}", f", indexes={indexes}) }}}}", 1)
        else:
            indexes += [{"columns": ["dbt_scd_id"]}, {"columns": ["dbt_valid_to"]}]
            files["snapshots/dim_accounts.yml"] = (
                f"{SNAPSHOT}      indexes: {json.dumps(indexes)}\n"
            )
        return files

    def prepare(self, workload: Workload, folder: Path) -> list[Measure]:
        self.write(workload, folder)
        self.start_afresh(folder)
        first, table = workload.past[0], f"main.{TABLE[workload.kind]}"
        deliver([File(first.name, f"{first.sql} limit 100")], self.data, folder)
        self.run(self.first_command, folder)
        self.server.sql(f"truncate {table}", self._database)
        with self._through_csv() as path, connect() as source:
            rows = source.sql(self.seed(workload))
            rows.write_csv(str(path))
            listed = ", ".join(rows.columns)
            self._run_copy(f"copy {table} ({listed}) from stdin (format csv, header)", path, "rb")
        return []

"""What a workload is: feeds, the files that came before, and the files whose load is timed."""

import hashlib
import os
import time
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

import duckdb

SEED = 1


@dataclass(frozen=True)
class File:
    name: str
    sql: str
    """Gives the file's rows, always the same and in the same order."""
    is_new_normal: bool = False
    """The volume guard stops this file, and a person releases it."""

    def written(self, data: Path) -> Path:
        """The CSV, which is generated only once."""
        path = data / fingerprint(self.sql) / self.name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            with connect() as database:
                database.sql(self.sql).write_csv(str(partial))
            # tieout waits for a file that was written within the last second.
            os.utime(partial, (time.time() - 60,) * 2)
            partial.rename(path)
        return path


@dataclass(frozen=True)
class Workload:
    kind: Literal["orders", "accounts"]
    feeds: list[dict[str, Any]]
    """Source tables with their tieout declarations."""
    past: list[File]
    day: list[File]
    first_table: str
    """SQL for the table that the first file makes, from which a peer's state is seeded."""
    rows_after: int
    """About how many rows the table has after the day."""
    whole_from: date | None = None
    """The first business date from which the day's file has every order that is left."""
    is_renumbered: bool = False
    """Whether the day's file has one more column, which no tool is to load."""

    @property
    def state_name(self) -> str:
        """Workloads with the same past share their prepared states."""
        return f"{self.kind}-{fingerprint(self.feeds, self.past)}"


def source_table(name: str, columns: dict[str, str], **settings: object) -> dict[str, Any]:
    return {
        "name": name,
        "description": "Synthetic data, generated for the benchmark.",
        "config": {"meta": {"tieout": {"files": f"inbox/{name}_*", **settings}}},
        "columns": [{"name": column, "data_type": kind} for column, kind in columns.items()],
    }


def draw(number: str, salt: int, below: int) -> str:
    """SQL for a whole number under `below` that looks random, and follows from `number` alone."""
    return f"(hash(({number})::bigint + {(SEED * 1000 + salt) << 44}) % {below})::bigint"


def pick(number: str, salt: int, choices: list[str]) -> str:
    return f"{choices}[1 + {draw(number, salt, len(choices))}]"


def scaled(rows: int, scale: float, step: int = 100) -> int:
    """A multiple of `step`, so that every share of a file is exact."""
    return max(1, round(rows * scale / step)) * step


def fingerprint(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:10]


def connect(path: Path | str = ":memory:", read_only: bool = False) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(path, read_only=read_only)
    database.execute("set enable_progress_bar = false; set TimeZone = 'UTC'")
    return database

"""Measure a query, and a write, with and without an index, on a scratch copy of the warehouse."""

import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Literal

import duckdb

from tieout.errors import TieoutError
from tieout.query_plan.measure import Plan, plan_of, relation_of, tables_of
from tieout.sql import quoted
from tieout.text import printable
from tieout.warehouses.reader import DuckFile, Warehouse

BLOCK_ROWS = 122_880
"""The rows in one of DuckDB's row groups."""
QUERY_RUNS = 5
WRITE_RUNS = 3
WRITE_ROWS = 100_000

Verdict = Literal["too_small", "unused", "faster", "no_faster"]


@dataclass(frozen=True)
class IndexTrial:
    table: str
    columns: list[str]
    rows_in_table: int
    verdict: Verdict
    before: Plan
    after: Plan
    """Each is the run with the median time."""
    build_seconds: float
    index_bytes: int
    rows_written: int
    write_seconds_before: float
    write_seconds_after: float


def try_index(file: DuckFile, sql: str, columns: list[str]) -> IndexTrial:
    with TemporaryDirectory(prefix="tieout-plan-") as folder:
        with file.connect() as connection:
            warehouse = Warehouse(connection)
            table, relation, rows = _table_with(warehouse, plan_of(warehouse, sql), columns)
        # The whole file, so that blocks stay as they are.
        scratch = file.copy(Path(folder) / file.path.name)
        try:
            return _trial(scratch, sql, table, relation, rows, columns)
        except duckdb.Error as error:
            raise TieoutError(
                f"The index could not be tried on {table}. The warehouse is unchanged. {printable(error)}"
            ) from error


def _table_with(warehouse: Warehouse, plan: Plan, columns: list[str]) -> tuple[str, str, int]:
    """Of the tables that have the columns, the one that the query reads most."""
    tables = tables_of(warehouse)
    scans = [scan for scan in plan.scans if scan.source in tables]
    if not scans:
        raise TieoutError("The query reads no rows of a warehouse table, so no index can help it.")
    for scan in sorted(scans, key=lambda scan: -(scan.rows_read or 0)):
        relation = relation_of(tables[scan.source])
        present = {row["column_name"].lower() for row in warehouse.rows(f"describe {relation}")}
        if {column.lower() for column in columns} <= present:
            return scan.source, relation, scan.rows_in_table or 0
    names = ", ".join(sorted({scan.source for scan in scans}))
    raise TieoutError(
        printable(
            f"No table that the query reads has {', '.join(columns)}. Name columns of: {names}."
        )
    )


def _trial(
    scratch: DuckFile, sql: str, table: str, relation: str, rows: int, columns: list[str]
) -> IndexTrial:
    before = _runs(scratch, sql)
    with scratch.connect(writes=True) as database:
        size = _stored_bytes(database)
        build = _seconds(
            database, f"create index tieout_trial on {relation} ({', '.join(map(quoted, columns))})"
        )
        index_bytes = max(0, _stored_bytes(database) - size)
    after = _runs(scratch, sql)
    # Writes come last, because they move rows.
    with scratch.connect(writes=True) as database:
        write_after = _write_seconds(database, relation)
        schema = relation.rpartition('."')[0]
        database.execute(f"drop index {schema}.tieout_trial; checkpoint")
        write_before = _write_seconds(database, relation)

    verdict: Verdict = "faster" if after[-1].seconds < before[0].seconds else "no_faster"
    if rows <= BLOCK_ROWS:
        verdict = "too_small"
    elif _lookups(after[0], table) <= _lookups(before[0], table):
        verdict = "unused"
    middle = QUERY_RUNS // 2
    return IndexTrial(
        table, columns, rows, verdict, before[middle], after[middle],
        build, index_bytes, min(rows, WRITE_ROWS), write_before, write_after,
    )  # fmt: skip


def _lookups(plan: Plan, table: str) -> int:
    return sum(scan.source == table and scan.access == "index" for scan in plan.scans)


def _runs(file: DuckFile, sql: str) -> list[Plan]:
    """Fastest first. A run before them warms the caches."""
    with file.connect() as connection:
        plans = [plan_of(Warehouse(connection), sql) for _ in range(1 + QUERY_RUNS)]
    return sorted(plans[1:], key=lambda plan: plan.seconds)


def _write_seconds(database: duckdb.DuckDBPyConnection, relation: str) -> float:
    """Replace rows as a load does: delete and insert in one transaction."""
    times = []
    for _ in range(WRITE_RUNS):
        database.execute(
            f"create or replace temp table _batch as select rowid as _trial_row, * from {relation} "
            f"limit {WRITE_ROWS}"
        )
        write = f"""
            begin;
            delete from {relation} where rowid in (select _trial_row from temp._batch);
            insert into {relation} select * exclude (_trial_row) from temp._batch;
            commit
        """
        times.append(_seconds(database, write))
    return median(times)


def _seconds(database: duckdb.DuckDBPyConnection, sql: str) -> float:
    """Until the change is in the file."""
    started = time.perf_counter()
    database.execute(f"{sql}; checkpoint")
    return time.perf_counter() - started


def _stored_bytes(database: duckdb.DuckDBPyConnection) -> int:
    [(size,)] = database.execute(
        "checkpoint; select used_blocks * block_size from pragma_database_size() "
        "where database_name = current_database()"
    ).fetchall()
    return int(size)

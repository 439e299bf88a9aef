"""The generators run in a process of their own, where this folder cannot hide the real package."""

import subprocess
import sys

import duckdb
import pytest
from harness import REPOSITORY

GENERATE = """
import shutil, sys
from pathlib import Path
from benchmarks.workloads.catalog import WORKLOADS

out = Path(sys.argv[1])
for name in ("orders", "orders-short", "rejects", "accounts", "accounts-short", "late"):
    workload = WORKLOADS[name](0.001)
    for role, file in [*enumerate(workload.past), ("day", *workload.day)]:
        shutil.copy(file.written(out / "data"), out / f"{name}.{role}.csv")
"""


def generate(folder):
    subprocess.run([sys.executable, "-c", GENERATE, folder], cwd=REPOSITORY, check=True)
    return {path.name: path.read_bytes() for path in folder.glob("*.csv")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workloads")
    generate(folder)
    return folder


@pytest.fixture
def row(folder, monkeypatch):
    monkeypatch.chdir(folder)
    with duckdb.connect() as database:
        yield lambda sql: database.execute(sql).fetchone()


def test_the_same_bytes_every_time_and_for_a_short_history(folder, tmp_path):
    again = generate(tmp_path)
    assert again == {path.name: path.read_bytes() for path in folder.glob("*.csv")}
    assert again["orders.day.csv"] == again["orders-short.day.csv"]
    assert again["accounts.day.csv"] == again["accounts-short.day.csv"]


@pytest.mark.parametrize(
    ("past", "day", "mix"),
    [
        ("orders", "orders", (10_000, 700, 250, 40, 10)),
        ("orders-short", "orders", (1_000, 700, 250, 40, 10)),
        ("orders", "rejects", (10_000, 610, 250, 40, 100)),
    ],
)
def test_old_orders_and_the_days_new_updated_repeated_and_invalid_ones(row, past, day, mix):
    assert mix == row(f"""
        select
            (select count(distinct order_id) from '{past}.0.csv'),
            count(distinct order_id) filter (is_valid and not is_old),
            count(distinct order_id) filter (is_valid and is_old),
            count(*) - count(distinct order_id),
            count(*) filter (not is_valid)
        from (
            select
                order_id,
                order_id in (select order_id from '{past}.0.csv') as is_old,
                customer_id is not null and regexp_matches(revenue, '^[0-9]') as is_valid
            from read_csv('{day}.day.csv', all_varchar = true)
        )
    """)


def test_the_mix_of_accounts(row):
    first, yesterday, today = (f"'accounts.{role}.csv'" for role in (0, 1, "day"))
    versions = "count(distinct account_id), count(distinct (account_id, updated_at))"
    assert row(f"select {versions} from {first}") == (3_000, 40_000)
    latest = f"from {first} qualify updated_at = max(updated_at) over (partition by account_id)"
    assert row(f"select count(*) from ({latest} intersect from {yesterday})") == (3_000,)
    assert row(f"select count(*) from {today} anti join {yesterday} using (account_id)") == (6,)
    assert row(f"select count(*) from {yesterday} anti join {today} using (account_id)") == (3,)
    assert row(f"""
        select count(*), min(changes), max(changes), min(earliest)::date::varchar
        from (
            select account_id, count(*) as changes, min(updated_at) as earliest
            from (from {today} except from {yesterday}) semi join {yesterday} using (account_id)
            group by account_id
        )
    """) == (90, 1, 5, "2026-03-04")
    late = f"from 'late.day.csv' except from {today} except from {first}"
    assert row(f"select count(*), max(year(updated_at)) from ({late})") == (1, 2025)

"""One load meets fault after fault, and still ends as on DuckDB, where nothing went wrong.

Builds on Trino are slow, so each test starts from the wreck that the one before it left.
This file runs last, since a restarted worker is slow for a while.
"""

import fcntl
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from builds.test_controls import plant_bug
from cluster import WORKERS
from faults.depot import FEEDS, FIRST, SECOND, failures
from faults.mishaps import kill, pause
from interruptions import ENDLESS, after
from twins import NO_TESTS

JOBS = "select * from fct_jobs order by id"
PUBLISHES = "select feed, count(*) from ops.publish_log group by feed order by feed"
VERSION = """select snapshot_id from "fct_jobs$refs" where name = 'main'"""


@pytest.fixture(scope="module")
def twins(twins_of):
    """DuckDB has loaded the second files, and on Trino they are in the inbox."""
    twins = twins_of(**FEEDS).load(FIRST, *NO_TESTS)
    twins.duckdb.drop(SECOND).build(*NO_TESTS)
    twins.served.drop(SECOND)
    return twins


@pytest.fixture
def project(twins):
    return twins.served


def wait_until(condition, build):
    while not condition():
        assert build.is_alive(), "The build ended first."
        time.sleep(0.001)


@pytest.mark.parametrize(
    ("statement", "table"),
    [
        ("insert into", "records_staff"),
        ("create table", "snap_staff__dbt_tmp"),
        ("merge into", "snap_staff"),
        ("insert into", "_publishes"),
        ("merge into", "dim_staff"),
    ],
)
def test_a_history_is_killed_after_each_of_its_writes(project, statement, table):
    step = (
        ["tieout", "run"] if table in ("records_staff", "snap_staff__dbt_tmp") else ["dbt", "build"]
    )
    words = [*step, "--select", "+dim_staff", *NO_TESTS]
    project.run(*words, prepare=after(statement, table, kill), exit=-signal.SIGKILL)
    assert project.rows(PUBLISHES) == [("jobs", 1), ("staff", 1)]


def test_a_table_that_is_ahead_of_its_log_is_not_taken_for_an_edited_one(project):
    status = project.tieout("status", exit=1)
    assert "stopped before it finished" in status and "TABLE_DIFFERS" not in status


def test_dbt_does_not_write_beside_a_statement_that_runs_on(project, server):
    statement = f"""
        delete from "{project.catalog}"."main"."dim_staff" where version_number > ({ENDLESS})
    """
    with server.connect() as connection, ThreadPoolExecutor(1) as pool:
        cursor = connection.cursor()
        running = pool.submit(cursor.execute, statement)
        try:
            output = project.dbt("run", "--select", "dim_staff", exit=1)
        finally:
            server.sql(f"call system.runtime.kill_query('{cursor._query.query_id}', 'Enough.')")
        assert running.exception()
    assert "is still writing the feed staff" in output


def test_a_gate_stops_a_bug_before_anything_is_published(project):
    version, package = project.rows(VERSION), project.root / "dbt_packages/tieout"
    right, wrong = (
        " }} as staged\n",
        " }} as staged inner join (values '4') as kept (id) on staged.id = kept.id\n",
    )
    source = package.resolve()
    plant_bug(project, "macros/publish/fact.sql", right, wrong)
    output = project.build(*NO_TESTS, exit=1)
    (package / "macros/publish/fact.sql").write_bytes(
        (source / "macros/publish/fact.sql").read_bytes()
    )
    assert "The control control_total failed" in output
    assert project.rows(VERSION) == version
    assert any("control_total" in reason for reason in failures(project, "jobs"))


def test_a_worker_killed_in_mid_merge_leaves_the_table_as_it_was(project, server):
    """Either worker may have the task that writes, so both are killed."""
    version, workers = project.rows(VERSION), list(map(server.pid, WORKERS))
    [path] = project.values('select "$path" from fct_jobs limit 1')
    folder = Path(path.removeprefix("file:")).parent
    files = set(folder.iterdir())

    build = project.start("tieout", "run", "--select", "+fct_jobs", *NO_TESTS)
    # The merge is the only statement that writes there.
    wait_until(lambda: set(folder.iterdir()) - files, build)
    for worker in workers:
        os.kill(worker, signal.SIGKILL)
    server.restart_workers()
    build.join()

    assert build.exitcode == 1, project.log.read_text()
    failed = [text for state, text in project.queries() if state == "FAILED"]
    assert any("merge into" in text and "fct_jobs" in text for text in failed)
    assert project.rows(VERSION) == version


def test_a_second_build_is_refused_and_the_first_is_killed_before_it_logs(twins, project):
    logged = project.rows("select * from ops.publish_log where feed = 'jobs'")
    build = project.start(
        "tieout", "run", *NO_TESTS, prepare=after("merge into", "fct_jobs", pause)
    )
    try:
        wait_until((project.root / "paused").exists, build)
        assert "Another build or command holds the warehouse" in project.build(exit=2)
    finally:
        build.kill()
        build.join()
    assert project.rows(JOBS) == twins.duckdb.rows(JOBS)
    assert project.rows("select * from ops.publish_log where feed = 'jobs'") == logged


def test_a_command_is_refused_while_the_lock_is_held(project):
    events = project.rows("select count(*) from ops._events")
    with (project.root / "archive/trino/.trino.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for words in (["land"], ["close", "jobs", "2026-03", "--by", "me"], ["trace", "jobs", "1"]):
            assert "holds the warehouse" in project.tieout(*words, exit=2)
    assert project.rows("select count(*) from ops._events") == events


def test_both_workers_have_been_given_tasks(twins, server):
    twins.served.rows("select * from audit_jobs inner join audit_staff using (outcome)")
    busy = {node for [node] in server.sql("select node_id from system.runtime.tasks")}
    assert busy >= set(WORKERS)


def test_the_next_build_finishes_the_load_with_nothing_lost_or_doubled(twins, project):
    project.build(*NO_TESTS)
    twins.assert_same([table for table in twins.tables() if table != "ops.load_log"])
    for query in [
        "select delivery_id, rows_in, rows_loaded from ops.load_log where status = 'ok' order by 1",
        "select id, region, dbt_valid_to is null from snap_staff order by 1, 2, 3",
    ]:
        assert project.rows(query) == twins.duckdb.rows(query)

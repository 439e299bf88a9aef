"""One load meets fault after fault, and still ends as on DuckDB, where nothing went wrong.

Each test starts from the wreck that the one before it left.
"""

import signal
from contextlib import contextmanager
from copy import copy

import pytest
from builds.test_controls import plant_bug
from faults.depot import FEEDS, FIRST, SECOND, jobs, staff
from faults.mishaps import at, kill, pause
from hooks import before_commit, wait_until
from twins import NO_TESTS

STORED = ["ops.records_staff", "snap_staff", "dim_staff", "fct_jobs", "ops._publishes"]
WAITING = "select 1 from pg_locks where locktype = 'advisory' and not granted"


@pytest.fixture(scope="module")
def twins(twins_of):
    """DuckDB has loaded the second files, and on the server they are in the inbox."""
    twins = twins_of(**FEEDS).load(FIRST, *NO_TESTS)
    twins.duckdb.drop(SECOND).build(*NO_TESTS)
    twins.served.drop(SECOND)
    return twins


@pytest.fixture
def project(twins):
    return twins.served


def stored(project, tables=STORED):
    return {table: sorted(project.rows(f"select * from {table}"), key=str) for table in tables}


def beside(project):
    """For a second command at the same time."""
    other = copy(project)
    other.log = project.log.with_suffix(".other")
    return other


@contextmanager
def paused(project, *words, prepare):
    """The command goes on afterwards, and is waited for."""
    process = project.start(*words, prepare=prepare)
    try:
        wait_until((project.root / "paused").exists, process)
        yield process
    finally:
        (project.root / "paused").unlink(missing_ok=True)
        process.join()


def assert_as_on_duckdb(twins):
    twins.assert_same([table for table in twins.tables() if table != "ops.load_log"])
    for query in [
        "select delivery_id, rows_in, rows_loaded from ops.load_log where status = 'ok' order by 1",
        "select id, region, dbt_valid_to is null from snap_staff order by 1, 2, 3",
    ]:
        assert twins.served.rows(query) == twins.duckdb.rows(query)
    assert "jobs: ok" in twins.served.tieout("status")


def test_a_landing_is_killed_before_it_commits(project):
    before = stored(project)
    hook = at("after watermark _", "staff", kill)
    project.run("tieout", "run", prepare=hook, exit=-signal.SIGKILL)
    assert stored(project) == before
    assert "stopped before it finished" in project.tieout("status", exit=1)


def test_the_server_restarts_during_a_landing(project, server):
    before = stored(project)
    with paused(project, "tieout", "run", prepare=at("after watermark _", "staff", pause)) as run:
        server.crash()
    output = project.log.read_text()
    assert run.exitcode == 2 and "PostgreSQL did not answer" in output, output
    assert stored(project) == before
    assert "did not answer" in project.tieout("status", exit=1)


def test_a_run_is_killed_while_dbt_has_dropped_the_views_of_ops(project):
    hook = at("after tieout", "deliveries", kill)
    project.run("tieout", "run", prepare=hook, exit=-signal.SIGKILL)
    assert project.values("select to_regclass('ops.open_items')") == [None]
    status = project.tieout("status", exit=1)
    assert "is making the views of the logs anew, or was stopped" in status
    assert "warehouse is missing" not in status


@pytest.mark.parametrize("model", ["snap_staff", "dim_staff"])
def test_a_history_is_killed_before_each_commit(project, model):
    before = stored(project, [model, "ops._publishes"])
    words = ["dbt", "build", "--select", f"+{model}", *NO_TESTS]
    project.run(*words, prepare=before_commit(model, kill), exit=-signal.SIGKILL)
    assert stored(project, before) == before


def test_a_second_run_is_refused_and_then_the_server_restarts_during_the_merge(project, server):
    before, other = stored(project, ["fct_jobs"]), beside(project)
    hook = before_commit("fct_jobs", pause)
    with paused(project, "tieout", "run", *NO_TESTS, prepare=hook) as run:
        assert stored(project, before) == before
        assert "Another run or command holds the warehouse" in other.build(exit=2)
        assert "A run holds the warehouse" in other.tieout("trace", "jobs", "1", exit=2)
        assert "NOT_CHECKED" in other.tieout("status", exit=None)
        server.crash()
    output = project.log.read_text()
    assert run.exitcode in (1, 2) and "Traceback" not in output, output
    assert stored(project, before) == before
    project.tieout("status", exit=1)


def test_a_gate_stops_a_bug_before_anything_is_published(project):
    before, package = stored(project, ["fct_jobs"]), project.root / "dbt_packages/tieout"
    wrong = " }} as staged inner join (values ('4')) as kept (id) on staged.id = kept.id\n"
    plant_bug(project, "macros/publish/fact.sql", " }} as staged\n", wrong)
    output = project.build(*NO_TESTS, exit=1)
    package.rename(project.root / "faulty")
    assert "The control control_total failed" in output
    assert stored(project, before) == before


def test_the_next_run_finishes_the_load_with_nothing_lost_or_doubled(twins, project):
    project.build(*NO_TESTS)
    assert_as_on_duckdb(twins)


def test_two_plain_builds_take_turns_and_publish_once(twins, project):
    files = {"jobs_2026-03-05.csv": jobs("5,cy,1,2026-03-05,50.00", "1,ann,1,2026-03-05,11.00")}
    twins.duckdb.drop(files).build(*NO_TESTS)
    project.drop(files).tieout("land")
    other = project.copy(project.root.with_name("other"))
    hook = before_commit("fct_jobs", pause)
    with paused(project, "dbt", "build", *NO_TESTS, prepare=hook) as first:
        second = other.start("dbt", "build", *NO_TESTS)
        wait_until(lambda: project.rows("select 1 from pg_locks where not granted"), second)
    second.join()
    # dbt makes its views anew, so one build can take a view from under the other and fail it.
    assert {first.exitcode, second.exitcode} <= {0, 1}
    twins.assert_same(["fct_jobs", "dim_staff"])
    project.dbt("build", *NO_TESTS)
    assert_as_on_duckdb(twins)


def test_a_landing_waits_for_the_model_that_a_plain_build_is_writing(twins, project):
    loads = [
        {"jobs_2026-03-06.csv": jobs("6,ann,1,2026-03-06,60.00")},
        {
            "jobs_2026-03-07.csv": jobs("6,cy,1,2026-03-07,61.00", "7,di,1,2026-03-07,70.00"),
            "staff_2026-03-06.csv": staff("ann,North", "cy,West", "di,East"),
        },
    ]
    for files in loads:
        twins.duckdb.drop(files).build(*NO_TESTS)
    project.drop(loads[0]).tieout("land")
    hook = before_commit("fct_jobs", pause)
    with paused(project, "dbt", "build", *NO_TESTS, prepare=hook) as build:
        landing = beside(project).drop(loads[1]).start("tieout", "land")
        wait_until(lambda: project.rows(WAITING), landing)
    landing.join()
    assert (build.exitcode, landing.exitcode) == (0, 0), project.log.read_text()
    assert project.rows("select id, amount from fct_jobs where id > '5'") == [("6", "60.00")]
    assert "jobs: ok" not in project.tieout("status", exit=None)
    project.dbt("build", *NO_TESTS)
    assert_as_on_duckdb(twins)

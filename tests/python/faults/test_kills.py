"""kill -9 loses nothing and doubles nothing. TIEOUT_KILLS sets the number of random kills."""

import os
import random
import signal
import time
from contextlib import suppress

import duckdb
import pytest
from faults.depot import SECOND, assert_finished, assert_no_half_load, failures, published
from faults.mishaps import at, kill

# In the order of a load. "inside" is a model's open transaction, with all its writes made.
SHARED_STEPS = [
    "during copy",
    "before journal file",
    "after journal file",
    "before journal verdict",
    "after journal verdict",
    "before watermark landed",
    "after landed",
    "inside stg",
]
STEPS = {
    "jobs": [*SHARED_STEPS, "inside fct", "after fct"],
    "staff": [*SHARED_STEPS, "inside snap", "after snap", "inside dim", "after dim"],
}
TABLES = {"jobs": "fct_jobs", "staff": "dim_staff"}
COMMANDS = ["tieout run", "dbt build", "tieout run", "dbt build", "tieout land"]
# Chained kills start each build from the wreck of the last. A long run also makes each alone.
ALONE = [("jobs", "after landed")]
EVERY_STEP = [(feed, step) for feed, steps in STEPS.items() for step in steps]


def kill_at(project, feed, step, before, after):
    project.run("dbt", "build", prepare=at(step, feed, kill), exit=-signal.SIGKILL)
    assert_no_half_load(project, before, after)
    expected = after if step in ("after fct", "after dim") else before
    assert published(project)[TABLES[feed]] == published(expected)[TABLES[feed]], step


@pytest.mark.parametrize(("feed", "step"), EVERY_STEP if "TIEOUT_KILLS" in os.environ else ALONE)
def test_the_next_build_finishes_a_killed_one(feed, step, waiting, before, after):
    kill_at(waiting, feed, step, before, after)
    waiting.build()
    assert_finished(waiting, after)
    assert set(failures(waiting, feed)) == {"The build stopped before it finished."}


@pytest.mark.long
@pytest.mark.parametrize("feed", STEPS)
def test_a_load_that_is_killed_at_each_step_in_turn_still_ends_well(feed, waiting, before, after):
    for step in STEPS[feed]:
        kill_at(waiting, feed, step, before, after)
    waiting.build()
    assert_finished(waiting, after)
    assert waiting.values(
        f"select count(distinct run_id) from ops.load_log where feed = '{feed}' and status = 'failed'"
    ) == [len(STEPS[feed])]
    assert not list(waiting.root.glob("archive/dev/*/files/.*"))


@pytest.fixture(scope="module")
def build_seconds(before, tmp_path_factory):
    project = before.copy(tmp_path_factory.mktemp("timed") / "project").drop(SECOND)
    started = time.monotonic()
    project.tieout("run")
    return time.monotonic() - started


@pytest.mark.long
@pytest.mark.parametrize("seed", range(int(os.environ.get("TIEOUT_KILLS", "2"))))
def test_a_kill_at_a_random_moment(seed, build_seconds, before, after, tmp_path):
    delay = random.Random(seed).uniform(0.1, 1) * build_seconds
    while True:
        project = before.copy(tmp_path / f"{delay}" / "project").drop(SECOND)
        build = project.start(*COMMANDS[seed % len(COMMANDS)].split())
        build.join(delay)
        build.kill()
        build.join()
        if build.exitcode == -signal.SIGKILL:
            break
        # It was over before the kill, which therefore does not count.
        assert build.exitcode == 0, project.log.read_text()
        delay *= 0.8
    wait_until_free(project)
    assert_no_half_load(project, before, after)
    project.build()
    assert_finished(project, after)


def wait_until_free(project):
    """The process that lands beside dbt ends a moment after its parent."""
    for _ in range(100):
        with suppress(duckdb.IOException):
            return project.rows("select 1")
        time.sleep(0.1)
    raise AssertionError("A killed run still holds the warehouse.")


@pytest.mark.long
def test_a_kill_between_landing_and_dbt(before, after, tmp_path):
    waiting = before.copy(tmp_path / "project").drop(SECOND)
    waiting.run("tieout", "run", prepare=at("between", None, kill), exit=-signal.SIGKILL)
    assert published(waiting) == published(before)
    assert waiting.values("select count(*) from ops.records_jobs") == [6]
    assert "stopped before it finished" in waiting.tieout("status", exit=1)
    waiting.tieout("run")
    assert_finished(waiting, after)
    assert set(failures(waiting, "jobs")) == {"The build stopped before it finished."}

"""A full disk, a warehouse that someone else holds, and a feed that breaks."""

import time
from functools import partial

import duckdb
import pytest
from faults.depot import (
    SECOND,
    archive,
    assert_finished,
    failures,
    published,
    tables,
)
from faults.mishaps import at, fill_the_disk, limit_files, pause


def test_the_unharmed_load_that_the_others_are_compared_with(after):
    assert after.rows(
        "select fct_jobs.id, amount, region from fct_jobs join dim_staff using (staff_key) order by 1"
    ) == [("1", "10.00", "South"), ("3", "33.00", "East"), ("4", "40.00", "West")]
    assert after.rows(
        "select id, region, effective_from, effective_to from dim_staff "
        "where id is not null order by 1, 3"
    ) == [
        ("ann", "North", "2026-03-01", "2026-03-02"),
        ("ann", "South", "2026-03-02", "2026-03-03"),
        ("ann", "North", "2026-03-03", "9999-12-31"),
        ("bo", "East", "2026-03-01", "2026-03-04"),
        ("cy", "West", "2026-03-04", "9999-12-31"),
    ]


@pytest.mark.long
@pytest.mark.parametrize(("feed", "step"), [("jobs", "inside fct"), ("staff", "inside dim")])
def test_the_disk_fills_while_publishing(feed, step, waiting, before, after):
    output = waiting.run("tieout", "run", prepare=at(step, feed, fill_the_disk), exit=1)
    assert published(waiting)["fct_jobs"] == published(before)["fct_jobs"]
    assert failures(waiting, feed)
    waiting.build()
    assert_finished(waiting, after)
    assert "disk space" in output
    assert "Traceback" not in output


@pytest.mark.long
def test_the_archive_has_no_room_for_a_file(waiting, before, after):
    name = "jobs_2026-03-04.csv"
    waiting.drop({name: SECOND[name] + "\n" * 31_000_000})
    output = waiting.run("dbt", "build", prepare=partial(limit_files, 30_000_000), exit=1)
    assert "Free some disk space and run the build again" in output
    assert all("File too large" in reason for reason in failures(waiting, "jobs") or [""])
    assert published(waiting)["fct_jobs"] == published(before)["fct_jobs"]
    assert not [name for name in archive(waiting) if "/." in name or "jobs_2026-03-04" in name]
    waiting.load(SECOND)
    assert_finished(waiting, after)


def test_a_second_build_is_turned_away_and_the_first_finishes(waiting, after):
    first = waiting.start("dbt", "build", prepare=at("after journal verdict", "jobs", pause))
    try:
        while not (waiting.root / "paused").exists():
            assert first.is_alive()
            time.sleep(0.05)
        waiting.log = waiting.log.with_suffix(".second")
        output = waiting.tieout("run", exit=1)
    finally:
        (waiting.root / "paused").unlink(missing_ok=True)
        first.join()
    assert "Another build" in output
    assert "run this again" in output
    assert first.exitcode == 0
    assert_finished(waiting, after)


@pytest.mark.long
def test_an_analyst_holds_the_warehouse(waiting, before, after):
    with duckdb.connect(waiting.root / "warehouse.duckdb", read_only=True):
        output = waiting.tieout("run", exit=1)
    assert "open connection" in output
    assert "run this again" in output
    assert tables(waiting) == tables(before)
    waiting.build()
    assert_finished(waiting, after)


@pytest.mark.long
def test_a_broken_feed_does_not_stop_another(waiting, before, after):
    model = waiting.root / "models/feeds/jobs/stg_jobs.sql"
    sound = model.read_text()
    model.write_text(sound + " and error('planted')")
    waiting.build(exit=1)
    assert published(waiting) == published(after) | {"fct_jobs": published(before)["fct_jobs"]}
    assert all("planted" in reason for reason in failures(waiting, "jobs") or [""])
    assert not failures(waiting, "staff")
    model.write_text(sound)
    waiting.build()
    assert published(waiting) == published(after)

"""Retries, partial selections, full refreshes and backfills all end in the same tables."""

import os

import pytest
from faults.depot import (
    FEEDS,
    archive,
    assert_finished,
    assert_no_half_load,
    jobs,
    published,
    quick_copy,
    staff,
    tables,
)
from marks import long_after_first

BELIEFS = "select id, region, dbt_valid_from, dbt_valid_to from snap_staff"
ATTEMPTS = "select run_id, feed, delivery_id, started_at from ops.load_log"


def test_dbt_retry_finishes_a_failed_build(waiting, before, after):
    model = next(waiting.root.glob("models/**/fct_jobs.sql"))
    sound = model.read_text()
    model.write_text(sound + "\nwhere error('planted')")
    assert "planted" in waiting.build(exit=1)
    assert published(waiting)["fct_jobs"] == published(before)["fct_jobs"]
    model.write_text(sound)
    waiting.dbt("retry")
    assert_finished(waiting, after)


@pytest.mark.long
def test_partial_selections_add_up_to_one_build(waiting, before, after):
    for selection in [
        "+landed_jobs +landed_staff",
        "fct_jobs dim_staff",
        "+snap_staff landed_jobs",
        "+stg_jobs dim_staff",
    ]:
        # A dimension refuses to pass for up to date while its snapshot is behind.
        waiting.dbt(
            "build", "--select", *selection.split(), exit=int(selection == "fct_jobs dim_staff")
        )
        assert_no_half_load(waiting, before, after)
    waiting.build()
    assert_finished(waiting, after)


@pytest.mark.parametrize(
    "command",
    long_after_first(
        [
            "dbt build --full-refresh",
            "dbt build --full-refresh --select fct_jobs dim_staff",
            "dbt build --full-refresh --select landed_staff landed_jobs",
        ]
    ),
)
def test_a_full_refresh_keeps_the_tables_the_beliefs_and_the_log(command, loaded, after):
    loaded.run(*command.split())
    assert published(loaded) == published(after)
    if "--select" in command:
        loaded.build()
    assert tables(loaded) == tables(after)
    assert set(loaded.rows(BELIEFS)) == set(after.rows(BELIEFS))
    assert set(loaded.rows(ATTEMPTS)) > set(after.rows(ATTEMPTS))
    assert archive(loaded) == archive(after)


def test_landing_and_then_plain_dbt_is_one_load(waiting, before, after):
    assert "landed jobs_2026-03-04.csv (1 loaded, 1 rejected)" in waiting.tieout("land")
    assert published(waiting) == published(before)
    assert waiting.values("select count(*) from ops.load_log where status = 'pending'") == [4]
    assert "jobs: work waits" in waiting.tieout("status")
    # As on a server, where dbt has no inbox, no archive and no Python model.
    (waiting.root / "archive").rename(waiting.root / "elsewhere")
    waiting.build("--exclude", "landed_jobs", "landed_staff", "tieout_ledgers")
    assert_finished(waiting, after)
    log = "select feed, file_name, status from ops.load_log order by all"
    assert waiting.rows(log) == after.rows(log)


@pytest.mark.long
def test_a_plain_build_follows_a_landing_that_started_afresh(loaded, after):
    loaded.declare(jobs={"columns": FEEDS["jobs"]["columns"] | {"id": "integer"}})
    assert "--full-refresh" in loaded.tieout("land", exit=1)
    loaded.tieout("land", "--full-refresh", "--select", "jobs")
    assert published(loaded) == published(after)
    loaded.build()
    assert loaded.rows("select id, amount from fct_jobs order by 1") == [
        (1, "10.00"),
        (3, "33.00"),
        (4, "40.00"),
    ]


@pytest.mark.long
def test_commands_that_only_look_land_nothing_and_empty_nothing(waiting, before, after):
    for command in ["compile", "docs generate", "source freshness", "build --empty"]:
        waiting.dbt(*command.split())
        assert tables(waiting) == tables(before), command
        assert archive(waiting) == archive(before), command
    waiting.build()
    assert_finished(waiting, after)


@pytest.mark.long
def test_a_build_from_another_folder(waiting, after, tmp_path):
    (waiting.root / "profiles.yml").unlink()
    waiting.tieout("init")
    elsewhere = type(waiting)(tmp_path / "else where")
    elsewhere.root.mkdir()
    elsewhere.build("--project-dir", "../project", "--profiles-dir", "../project")
    assert_finished(waiting, after)
    assert "identical" in elsewhere.tieout("rebuild", "--verify", "--project-dir", "../project")
    assert not list(elsewhere.root.iterdir())


def day_of_files(day):
    date = f"2026-04-{day:02}"
    people = [f"p{n},R{(day + n) // 7}" for n in range(4) if (day + n) % 11]
    work = [f"{(day * 3 + n) % 40},p{n},{(day + n) % 9},{date},{day}.{n}0" for n in range(4)]
    return {f"staff_{date}.csv": staff(*people), f"jobs_{date}.csv": jobs(*work)}


@pytest.mark.long
def test_thirty_files_in_one_build_equal_a_build_a_day(template, tmp_path):
    """Thirty builds are slow, so only a long run (TIEOUT_SEEDS) makes them all. Others make three."""
    project = quick_copy(template, tmp_path / "project").declare(**FEEDS)
    backfill = project.copy(tmp_path / "backfill")
    for day in range(1, 31):
        backfill.drop(day_of_files(day))
        project.drop(day_of_files(day))
        if day in (15, 29, 30) or "TIEOUT_SEEDS" in os.environ:
            project.build()
    backfill.build()
    assert backfill.rows(
        "select feed, status, count(*) from ops.load_log group by all order by 1"
    ) == [
        ("jobs", "ok", 30),
        ("staff", "ok", 30),
    ]
    assert tables(backfill) == tables(project)

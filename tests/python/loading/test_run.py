"""`tieout run` takes short cuts only where `dbt build` would give the same result."""

import json

import pytest

FEED = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "columns": {"id": "integer", "n": "integer"},
}


@pytest.fixture
def settled(project):
    project.declare(t=FEED).drop({"t_2026-03-01.csv": "id,n\n1,1\n"}).tieout("run")
    return project


def builds(project):
    return (project.root / "logs/dbt.log").read_text().count("Found ")


def test_an_idle_run_is_logged_without_dbt_until_something_changes(settled):
    before = builds(settled)
    assert [settled.tieout("run").strip() for _ in range(2)] == ["t: nothing new"] * 2
    assert builds(settled) == before
    assert settled.values("select status from ops.load_log order by started_at") == [
        "ok",
        *["nothing_new"] * 2,
    ]

    assert "loaded t_2026-03-02.csv" in settled.drop({"t_2026-03-02.csv": "id,n\n2,2\n"}).tieout(
        "run"
    )
    settled.tieout("discard", "t_2026-03-01.csv", "--reason", "a test")
    settled.tieout("run")
    assert settled.values("select id from fct_t") == [2]
    assert len(list(settled.root.glob("archive/dev/t/files/*"))) == 2

    settled.tamper("update fct_t set n = 3")
    assert "matches_winners" in settled.tieout("run", exit=1)


def test_a_project_with_a_model_of_its_own_is_always_built(settled):
    (settled.root / "models/clock.sql").write_text(
        "{{ config(materialized='table') }} select epoch_us(now())"
    )
    times = []
    for _ in range(2):
        settled.tieout("run")
        times += settled.values("from clock")
    assert times[0] < times[1]


def test_nothing_is_landed_early_under_a_wrong_declaration(settled):
    settled.declare(t={"rejcet": {}}).drop({"t_2026-03-02.csv": "id,n\n2,2\n"})
    assert "rejcet" in settled.tieout("run", exit=1)
    assert len(list(settled.root.glob("archive/dev/t/files/*"))) == 1


def test_a_run_leaves_the_views_that_stand_unless_a_test_reads_one_or_anything_changed(project):
    def made(day):
        project.drop({f"t_2026-03-0{day}.csv": f"id,n\n{day},1\n"}).tieout("run")
        results = json.loads((project.root / "target/run_results.json").read_text())["results"]
        return {result["unique_id"].split(".")[2] for result in results}

    views = {"tieout_load_log", "held_t", "rejected_t"}
    (project.root / "tests").mkdir()
    (project.root / "tests/mine.sql").write_text("from {{ ref('rejected_t') }}")
    project.declare(t=FEED)
    assert views <= made(1)
    assert made(2) & {*views, "mine", "fct_t"} == {"rejected_t", "mine", "fct_t"}
    assert project.values("select count(*) from ops.load_log where status = 'ok'") == [2]
    project.tamper("drop view held_t")
    assert views <= made(3)

"""`tieout run` takes short cuts only where `dbt build` would give the same result."""

import json

import pytest
from marks import long_after_first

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


def test_files_that_overlap_are_said_to(settled):
    files = {"t_2026-03-02.csv": "id,n\n2,2\n3,3\n", "t_2026-03-03.csv": "id,n\n3,4\n4,4\n"}
    assert "1 loaded record made no further row" in settled.drop(files).tieout("run")


@pytest.mark.long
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


def made(project, day):
    """The nodes that dbt runs for one more file."""
    project.drop({f"t_2026-03-0{day}.csv": f"id,n\n{day},1\n"}).tieout("run")
    results, manifest = (
        json.loads((project.root / f"target/{name}.json").read_text())
        for name in ("run_results", "manifest")
    )
    assert results["metadata"]["invocation_id"] == manifest["metadata"]["invocation_id"]
    return {result["unique_id"].split(".")[2] for result in results["results"]}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.long
def test_a_run_leaves_out_what_stands_but_no_test(project):
    views = {"tieout_ledgers", "tieout_load_log", "held_t", "rejected_t", "audit_t"}
    (project.root / "tests").mkdir()
    (project.root / "tests/mine.sql").write_text("from {{ ref('rejected_t') }}")
    project.declare(t=FEED)
    everything = made(project, 1)
    assert {*views, "landed_t", "mine", "records_accounted_for_t"} <= everything

    project.tamper("create table mine as select 1")
    left_out = everything - made(project, 2)
    assert {name for name in left_out if not name.startswith("tieout_")} | views == {
        *views,
        "landed_t",
    }
    assert project.values("select count(*) from ops.load_log where status = 'ok'") == [2]

    project.tamper("create or replace view held_t as select 1")
    assert views <= made(project, 3)
    edit(
        project.root / "dbt_project.yml",
        "flags:",
        "models: {+persist_docs: {relation: true}}\nflags:",
    )
    assert views <= made(project, 4)


@pytest.mark.long
def test_a_default_selector_still_decides_what_is_built(settled):
    (settled.root / "models/other.sql").write_text("select 1 as one")
    edit(
        settled.root / "selectors.yml",
        "name: scheduled_load",
        "name: scheduled_load\n    default: true",
    )
    assert made(settled, 2) & {"fct_t", "other"} == {"fct_t"}


def test_a_feed_that_fails_to_land_early_stops_its_models(settled):
    settled.drop({"t_2026-03-02.csv": "id,n\n2,2\n"})
    (settled.root / "archive/dev/t/files").rename(settled.root / "moved")
    (settled.root / "archive/dev/t/files").touch()
    assert "t: failed" in settled.tieout("run", exit=1)
    results = json.loads((settled.root / "target/run_results.json").read_text())["results"]
    statuses = {result["unique_id"].split(".")[2]: result["status"] for result in results}
    assert (statuses["landed_t"], statuses["fct_t"]) == ("error", "skipped")


FETCH = "copy (select 2 as id, 2 as n) to 'inbox/t_2026-03-02.csv'"


@pytest.mark.parametrize("place", long_after_first(["properties", "project", "model"]))
@pytest.mark.long
def test_the_files_that_a_users_code_fetches_land_in_the_same_run(settled, place):
    if place == "properties":
        [path] = settled.root.glob("models/**/_t.yml")
        ours = '"{{ tieout.start_landing() }}"'
        edit(path, ours, f'["{FETCH}", {ours}]')
    elif place == "project":
        hook = f'models: {{tieout: {{tieout_feeds: {{+pre-hook: "{FETCH}"}}}}}}'
        edit(settled.root / "dbt_project.yml", "flags:", f"{hook}\nflags:")
    else:
        [path] = settled.root.glob("models/**/landed_t.py")
        edit(path, "    return land(", f'    session.execute("{FETCH}")\n    return land(')
    settled.tieout("run")
    assert settled.values("select id from fct_t order by id") == [1, 2]


@pytest.mark.long
def test_each_run_merges_the_row_groups_that_the_last_one_left(settled):
    for day in range(2, 7):
        made(settled, day)
    groups = "select count(distinct row_group_id) from pragma_storage_info('fct_t')"
    assert settled.values(groups)[0] <= 3

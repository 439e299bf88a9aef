"""`tieout status` and the report are red after a failed run, and when a warehouse or archive is lost.

The commands that they print must clear it.
"""

import shutil

import duckdb
import pytest
import yaml
from builds.test_controls import FILES, JOBS, NEXT_JOBS
from health.lights import append, emptied, follow, forget, kinds, red, tone
from marks import long_after_first
from operate.test_run import builds


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("green") / "project")
    project.declare(jobs=JOBS | {"lookups": None})
    project.load({name: text for name, text in FILES.items() if name.startswith("jobs")})
    return project


@pytest.fixture
def loaded(built, tmp_path):
    return emptied(built.copy(tmp_path / "project"))


@pytest.mark.parametrize("command", ["tieout run", "dbt build"])
@pytest.mark.parametrize(
    ("name", "text", "words"),
    long_after_first(
        [
            ("models/mine.sql", "select * from {{ ref('absent') }}", "absent"),
            ("models/mine.sql", "select absent from {{ ref('fct_jobs') }}", "absent"),
            ("tests/mine.sql", "select * from {{ ref('fct_jobs') }}", "Got 2 results"),
        ]
    ),
)
def test_a_failure_of_the_users_own_node(loaded, command, name, text, words):
    path = loaded.root / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    loaded.run(*command.split(), exit=None)
    assert ": ok\n" not in loaded.tieout("status", exit=1)
    [item] = red(loaded)
    assert (item["kind"], words in item["detail"]) == ("RUN_FAILED", True)
    forget(loaded)
    assert kinds(red(loaded)) == ["RUN_FAILED"]
    path.unlink()
    follow(loaded, [item])


@pytest.mark.long
def test_a_failed_node_stands_until_it_succeeds(loaded):
    path = loaded.root / "models/mine.sql"
    path.write_text("select absent")
    loaded.dbt("run", "--select", "mine", exit=1)
    loaded.build("--exclude", "mine")
    assert kinds(red(loaded)) == ["RUN_FAILED"]
    path.write_text("select 1 as one")
    loaded.dbt("run", "--select", "mine")
    loaded.tieout("status")


@pytest.mark.long
@pytest.mark.parametrize("command", ["tieout run", "dbt build"])
def test_a_run_that_found_the_warehouse_locked(loaded, command):
    loaded.tieout("run")
    with duckdb.connect(loaded.root / "warehouse.duckdb"):
        loaded.run(*command.split(), exit=None)
    [item] = red(loaded)
    assert "holds the warehouse" in item["detail"]
    follow(loaded, [item])


@pytest.mark.long
def test_a_failed_hook_of_the_users(loaded):
    settings = (loaded.root / "dbt_project.yml").read_text()
    append(loaded, "dbt_project.yml", "on-run-end: [select absent]\n")
    loaded.build(exit=1)
    found = red(loaded)
    (loaded.root / "dbt_project.yml").write_text(settings)
    follow(loaded, found)


@pytest.mark.long
def test_empty_caches_are_as_none(loaded):
    loaded.tieout("run")
    loaded.tieout("status")
    (loaded.root / ".tieout/dev/target.json").write_bytes(b"")
    assert "loaded jobs_2026-03-06.csv" in loaded.drop(NEXT_JOBS).tieout("run")
    for path in loaded.root.glob(".tieout/dev/*.json"):
        path.write_bytes(b"")
    loaded.tieout("status")
    assert tone(loaded) == "caution"
    follow(loaded, [{"next_command": "tieout run"}])


@pytest.mark.long
def test_an_older_a_lost_and_a_damaged_warehouse(loaded):
    path = loaded.root / "warehouse.duckdb"
    older = path.read_bytes()
    loaded.load(NEXT_JOBS)
    loaded.tieout("status")
    path.write_bytes(older)
    assert kinds(red(loaded)) == ["WAREHOUSE_BEHIND"]
    forget(loaded)
    found = red(loaded)
    assert kinds(found) == ["WAREHOUSE_BEHIND"]
    follow(loaded, found)

    path.write_bytes(older[:20_000])
    assert kinds(red(loaded)) == ["WAREHOUSE_UNREADABLE"]
    path.unlink()
    found = red(loaded)
    assert kinds(found) == ["WAREHOUSE_MISSING"]
    follow(loaded, found)
    assert loaded.values("select sum(amt) from fct_jobs") == ["36.00"]


def test_an_older_archive(loaded, built):
    loaded.load(NEXT_JOBS)
    shutil.rmtree(loaded.root / "archive")
    shutil.copytree(built.root / "archive", loaded.root / "archive")
    assert kinds(red(loaded)) == ["ARCHIVE_BEHIND"]


def test_a_run_that_cannot_start_leaves_no_green_page(loaded):
    assert tone(loaded) == "good"
    append(loaded, "dbt_project.yml", "vars: [")
    loaded.tieout("run", exit=2)
    assert "The last run failed" in (loaded.root / "report.html").read_text()


@pytest.mark.long
def test_a_failed_unit_test_stands_until_a_whole_build_goes_without_it(loaded):
    (loaded.root / "models/mine.sql").write_text("select 1 as one")
    unit = {"name": "two", "model": "mine", "given": [], "expect": {"rows": [{"one": 2}]}}
    (loaded.root / "models/mine.yml").write_text(yaml.safe_dump({"unit_tests": [unit]}))
    loaded.build("--select", "mine", exit=1)
    loaded.build("--exclude", "mine")
    assert kinds(red(loaded)) == ["RUN_FAILED"]
    (loaded.root / "models/mine.yml").unlink()
    loaded.build()
    loaded.tieout("status")


def link_away(path, to):
    path.rename(to)
    path.symlink_to(to)


@pytest.mark.long
def test_changes_behind_links_are_not_nothing_new(loaded, tmp_path):
    link_away(loaded.root / "archive/dev/jobs", tmp_path / "jobs")
    link_away(loaded.root / "archive", tmp_path / "archive")
    (tmp_path / "jobs/loop").symlink_to(tmp_path / "jobs")
    (tmp_path / "macros").mkdir()
    (loaded.root / "macros/linked").symlink_to(tmp_path / "macros")
    loaded.tieout("run")
    loaded.tieout("discard", "jobs_2026-03-05.csv", "--reason", "a test")
    loaded.tieout("run")
    assert loaded.values("select count(*) from fct_jobs") == [0]
    before = builds(loaded)
    loaded.tieout("run")
    assert builds(loaded) == before
    (tmp_path / "macros/new.sql").write_text("")
    loaded.tieout("run")
    assert builds(loaded) == before + 1

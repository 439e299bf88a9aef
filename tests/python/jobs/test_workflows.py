"""The example workflows with DuckDB on a disk. tests/postgres runs them as they are."""

import json

import pytest
from harness import REPOSITORY
from jobs.runner import DAILY, run_workflow
from payments import payments

from tieout.project.scaffold import scaffold

pytestmark = pytest.mark.long


@pytest.fixture
def disk(project, tmp_path):
    """Production's disk, and a checkout with one daily feed, a mart, and a model of no concern."""
    disk = tmp_path / "disk"
    (disk / "inbox").mkdir(parents=True)
    project.declare(t=DAILY)
    for name, sql in {
        "mart": "select sum(amt * rate) as amt from {{ ref('fct_t') }}, {{ ref('rates') }}",
        "rates": "select 2 as rate",
        "unrelated": "select 1 as id",
    }.items():
        (project.root / f"models/{name}.sql").write_text(sql)
    profile = (project.root / "profiles.yml").read_text()
    (disk / "profiles.yml").write_text(profile)
    (project.root / "profiles.yml").unlink()
    (project.root / "archive/dev").mkdir(parents=True, exist_ok=True)
    return disk


def on(disk):
    places = {"DBT_PROFILES_DIR": disk, "TIEOUT_ARCHIVE": disk / "archive", "INBOX": disk / "inbox"}
    return {name: str(path) for name, path in places.items()}


def test_a_week_of_the_scheduled_job_and_the_audit_after_it(project, disk):
    def morning(day, *sent, skip=("Prepare", "Docs")):
        project.drop({disk / f"inbox/t_2026-03-0{n}.csv": payments(2, first=n * 10) for n in sent})
        (project.root / "report.html").unlink(missing_ok=True)
        failed = run_workflow("scheduled-load.yml", project, f"03-0{day}T07:30", on(disk), skip)
        return failed, (project.root / "report.html").read_text()

    assert morning(2, 1, skip=["Docs"])[0] == []
    assert project.values("select amt from mart") == ["4.00"]
    assert "unrelated" not in project.values("show tables")

    # The job does not run on the 3rd, so two files wait on the 4th.
    assert morning(4, 2, 3)[0] == []
    assert project.values("select amt from mart") == ["12.00"]

    # The sender misses the 5th.
    failed, report = morning(5)
    assert failed == ["Freshness"]
    assert "overdue" in report.lower()

    # It catches up, but a row has been edited by hand. The report and the docs are still written.
    project.tamper("update fct_t set amt = 9 where id = '10'")
    failed, report = morning(6, 4, 5, skip=["Prepare"])
    assert failed == ["Build"]
    assert "control_total" in report
    assert "fct_t" in (project.root / "target/static_index.html").read_text()
    assert project.values("select count(*) from fct_t") == [6]
    audit = ("monthly-audit.yml", project, "03-06T12:00", on(disk), ["Prepare"])
    assert run_workflow(*audit) == ["Controls", "Rebuild", "Recount"]

    project.tamper("update fct_t set amt = 1 where id = '10'")
    assert morning(7, 6)[0] == []
    assert project.values("select amt from mart") == ["24.00"]
    assert project.rows(
        "select day(source_date), day(arrived_at), status from ops.deliveries order by 1"
    ) == [(1, 2, "ok"), (2, 4, "ok"), (3, 4, "ok"), (4, 6, "ok"), (5, 6, "ok"), (6, 7, "ok")]
    assert {"nothing_new", "failed"} < set(project.values("select status from ops.load_log"))
    assert len(list(disk.glob("archive/t/files/*"))) == 6
    assert not list(project.root.glob("archive/dev/*"))

    assert (
        run_workflow("monthly-audit.yml", project, "04-01T12:00", on(disk), ["Prepare", "Rebuild"])
        == []
    )
    results = json.loads((project.root / "target/run_results.json").read_text())["results"]
    assert sum(result["unique_id"].startswith("test.") for result in results) == 5


def test_a_pull_request_leaves_the_archive_of_production_alone(project, disk, capsys):
    with (project.root / "dbt_project.yml").open("a") as settings:
        settings.write(f"vars: {{tieout_archive: {disk / 'archive'}}}\n")
    project.env["DBT_PROFILES_DIR"] = str(disk)
    project.drop({"../samples/t_2026-03-01.csv": payments(3)})
    project.copy(disk.parent / "base").root.rename(project.root / ".base")
    project.declare(t={"exclude": {"FIRST": "id = '1'"}})
    before = sorted(disk.rglob("*"))
    assert run_workflow("pull-request.yml", project, "03-02T10:00") == []
    assert project.values("select amt from mart") == ["4.00"]
    assert "t: 1 key would show other rows" in capsys.readouterr().out
    assert sorted(disk.rglob("*")) == before


def test_init_gives_the_selectors_unless_a_project_has_its_own(project):
    path = project.root / "selectors.yml"
    assert path.read_text() == (REPOSITORY / "selectors.yml").read_text()
    path.write_text("selectors: []\n")
    assert scaffold(project.root) == []
    assert path.read_text() == "selectors: []\n"

"""A hosted dbt job: a fresh clone of a user's project, with no Python part, archive or inbox."""

import json

import pytest
from faults.depot import FEEDS, FIRST, SECOND, jobs
from generic.cases import without_the_python_part
from harness import Project

DAILY = {"due": {"cron": "0 6 * * *", "grace": "1h"}}
NOT_YET_DUE = {"due": {"cron": "0 6 * * *", "grace": "9000d"}}


class Hosted(Project):
    def dbt(self, *words, exit=0):
        return self.run("dbt", *words, exit=exit, prepare=without_the_python_part)

    def results(self):
        results = json.loads((self.root / "target/run_results.json").read_text())["results"]
        return {result["unique_id"].split(".")[2]: result["status"] for result in results}


@pytest.fixture(scope="module")
def landing(served_of):
    """The machine that lands, and never starts dbt."""
    project = served_of(staff=FEEDS["staff"] | NOT_YET_DUE, jobs=FEEDS["jobs"] | NOT_YET_DUE)
    project.drop(FIRST).tieout("land")
    return project


@pytest.fixture(scope="module")
def hosted(landing):
    root = landing.clone(landing.root.with_name("hosted")).root
    # A service writes its own profile, and names the target as it likes.
    landing.write_profile(root, "default", landing.target)
    project = Hosted(root)
    project.dbt("deps")
    return project


def test_it_builds_and_tests_what_has_landed(landing, hosted):
    assert (hosted.root / "dbt_packages/tieout").resolve() == hosted.root / "tieout_package"
    # dbt-trino warns of its own default for certificates.
    assert "[WARNING]" not in hosted.build().replace("[WARNING]: SSL certificate", "")
    assert landing.values("select sum(amount) from fct_jobs") == ["60.00"]
    landing.drop(SECOND).tieout("land")
    assert "jobs: ok" not in landing.tieout("status", exit=None)
    hosted.build()
    assert landing.rows("select id, amount, staff_match from fct_jobs order by id") == [
        ("1", "10.00", "matched"),
        ("3", "33.00", "matched"),
        ("4", "40.00", "matched"),
    ]
    assert "jobs: ok" in landing.tieout("status")

    hosted.dbt("test")
    assert {"control_total_jobs", "matches_history_staff"} < hosted.results().keys()
    assert not {"archive", "inbox", ".tieout"} & {path.name for path in hosted.root.iterdir()}


def test_it_writes_docs(hosted):
    hosted.dbt("docs", "generate")
    catalog = json.loads((hosted.root / "target/catalog.json").read_text())
    assert not catalog["errors"]
    assert "amount" in catalog["nodes"]["model.project.fct_jobs"]["columns"]
    assert "source.project.landed.records_jobs" in catalog["sources"]


def test_another_declaration_is_refused_until_it_has_landed(landing, hosted):
    hosted.dbt("source", "freshness")
    hosted.feeds = dict(landing.feeds)
    hosted.declare(jobs=DAILY)
    output = hosted.build("--select", "stg_jobs+", exit=1)
    assert "The feed jobs has not landed under its present declaration" in output
    assert "Where the feeds land, run: tieout land" in output
    assert hosted.results()["fct_jobs"] == "skipped"

    landing.declare(jobs=DAILY).tieout("land")
    hosted.build("--select", "stg_jobs+")
    assert "jobs has been overdue since" in hosted.dbt("source", "freshness", exit=1)


def test_it_fails_while_the_last_landing_left_an_item_that_blocks(landing, hosted):
    landing.drop({"jobs_2026-03-05.csv": jobs("5,ann,1,2026-03-05,1").replace("amount", "sum")})
    landing.tieout("land", exit=1)
    output = hosted.build("--select", "stg_jobs", exit=1)
    assert "MISSING_COLUMN" in output and "Next: tieout " in output


def test_a_package_of_another_release_is_refused(hosted):
    macro = hosted.root / "tieout_package/macros/feeds/landing.sql"
    macro.write_text(macro.read_text().replace("return('0.", "return('9."))
    output = hosted.dbt("run", "--select", "stg_jobs", exit=1)
    assert "but the dbt package here is 9." in output and "run `tieout init`" in output

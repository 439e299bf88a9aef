"""The scheduled workflows on a runner that keeps nothing: each job has a fresh clone and no more."""

import shutil

import pytest
from archive.server import Server
from jobs.runner import DAILY, run_workflow
from payments import payments


@pytest.fixture
def store():
    yield (server := Server())
    server.stop()


def test_three_mornings_and_an_audit(served_of, store):
    project, bucket = served_of(t=DAILY), store.bucket()
    (project.root / "models/mart.sql").write_text("select sum(amt) as amt from {{ ref('fct_t') }}")
    target = project.target
    own = store.env | {"INBOX": f"{bucket.url}/in", "TIEOUT_ARCHIVE": f"{bucket.url}/archive"}
    own |= {"PGHOST": target["host"], "PGPORT": str(target["port"]), "PGUSER": target["user"]}
    own |= {"PGDATABASE": target["dbname"], "DBT_ENV_SECRET_PGPASSWORD": target["password"]}

    def job(name, now, *sent, skip=()):
        bucket.put({f"t_2026-03-0{n}.csv": payments(2, first=n * 10) for n in sent})
        runner = project.clone(project.root.with_name("runner"))
        failed = run_workflow(name, runner, now, own, skip)
        assert runner.git("status", "--porcelain").split() == ["??", "package-lock.yml"]
        assert not [path for path in runner.root.iterdir() if path.name[0] == "{"]
        pages = {path.name: path.read_text() for path in runner.root.rglob("*.html")}
        shutil.rmtree(runner.root)
        return failed, pages

    failed, pages = job("scheduled-load.yml", "03-02T07:30", 1)
    assert failed == [] and "fct_t" in pages["static_index.html"]
    # The job does not run on the 3rd, so two files wait on the 4th.
    assert job("scheduled-load.yml", "03-04T07:30", 2, 3, skip=["Docs"])[0] == []
    assert project.values("select amt from mart") == ["6.00"]
    # The sender misses the 5th.
    failed, pages = job("scheduled-load.yml", "03-05T07:30", skip=["Docs"])
    assert failed == ["Freshness"] and "overdue" in pages["report.html"].lower()

    assert len(bucket.keys("archive/t/files/")) == 3
    assert job("monthly-audit.yml", "04-01T12:00")[0] == []

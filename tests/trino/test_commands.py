"""The same files and commands on both engines must give the same answers."""

import fcntl
import json
import re
import uuid

import pytest
import yaml
from capture.shop import ORDERS
from closing.month import APRIL, FEEDS, HEADER, MARCH
from harness import Project

MOMENTS = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d+|\d{8}T\d{6}\.\d+Z|[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f-]{21}"
    r'|(?<="finished_at": ")[^"]*'
)


class Twins:
    """Two projects that differ in their profile alone."""

    def __init__(self, cluster, folder):
        self.duckdb = Project.template(folder / "duckdb/project")
        self.trino = self.duckdb.copy(folder / "trino/project")
        target = cluster.catalog(f"commands_{uuid.uuid4().hex[:8]}")
        profile = {"project": {"target": "dev", "outputs": {"dev": target}}}
        (self.trino.root / "profiles.yml").write_text(yaml.safe_dump(profile))
        self.sql = lambda sql: cluster.sql(sql, catalog=target["database"], schema="main")
        self.both = self.duckdb, self.trino

    def same(self, *words, exit=0):
        """A command's JSON, with the times of these runs blanked."""
        outputs = [project.tieout(*words, "--json", exit=exit) for project in self.both]
        expected, found = (
            blanked(text[re.search(r"^[\[{]", text, re.M).start() :]) for text in outputs
        )
        assert found == expected
        return found


def blanked(text):
    return json.loads(MOMENTS.sub("", text))


@pytest.fixture(scope="module")
def twins(cluster, tmp_path_factory):
    """March is loaded and signed, and then April's files move it."""
    twins = Twins(cluster, tmp_path_factory.mktemp("commands"))
    for project in twins.both:
        project.declare(**FEEDS).drop(MARCH)
    twins.same("run", "--exclude-resource-type", "test")
    twins.close = twins.same("close", "jobs", "2026-03", "--by", "me", "--expect", "revenue=447.50")
    for project in twins.both:
        project.drop(APRIL)
    twins.same("run", "--exclude-resource-type", "test")
    return twins


def test_the_state_and_the_status_are_the_same(twins):
    expected, found = (
        blanked(json.dumps(json.loads((project.root / ".tieout/dev/state.json").read_text())))
        for project in twins.both
    )
    for state in (expected, found):
        state["attempts"].sort(key=str)
    assert found == expected
    assert "CLOSED_PERIOD_MOVED" in json.dumps(twins.same("status"))


def test_a_close_is_shown_in_the_warehouse_and_explained(twins):
    [[revision, rows, totals]] = twins.sql(
        "select revision, row_count, totals from ops.closes_jobs"
    )
    assert (revision, rows, totals["revenue"]) == (1, twins.close["rows"], 175)
    assert twins.sql("select count(*), sum(revenue) from ops.signed_jobs") == [[rows, 175]]
    assert "moved_between_groups" in json.dumps(twins.same("explain", "jobs", "2026-03"))
    twins.same("explain", "jobs", "2026-03", "--since", "jobs_2026-03-30.csv")


def test_trace_rows_and_diff(twins):
    assert len(twins.same("trace", "jobs", "CORRECTED")["records"]) == 3
    assert len(twins.same("trace", "techs", "T2")["published"]) == 2
    assert twins.same("rows", "jobs", "2026-03")["rows"] == 7
    assert "agrees" in json.dumps(twins.same("diff", "jobs"))


def test_the_report_shows_the_same_records(twins):
    expected, found = (blanked(project.tieout("report", "--json")) for project in twins.both)
    assert found["warehouse_fault"] is None
    assert found["feeds"][0]["samples"]["rejects"]
    assert [feed["samples"] for feed in found["feeds"]] == [f["samples"] for f in expected["feeds"]]


def test_a_file_is_checked_on_scratch_copies(twins, tmp_path):
    path = tmp_path / "jobs_2026-04-04.csv"
    path.write_text(HEADER + "LATE,2026-03-12,C,T1,1.00,1.00,2026-04-04,\nX,,,,,,2026-04-04,\n")
    twins.duckdb.drop({path: path.read_text()})
    assert twins.same("check", "jobs", path)["rejects"][0]["reason"] == "NO_CUSTOMER"


def test_recount_and_rebuild_agree_and_find_an_edit(twins):
    twins.same("recount", "techs")
    twins.same("recount", "jobs")
    assert twins.trino.tieout("rebuild", "--verify").count("identical") == 2
    twins.sql("update fct_jobs set revenue = revenue + 1 where job = 'LATE'")
    try:
        assert "1025.00" in twins.trino.tieout("recount", "jobs", exit=1)
        assert "differs from its records" in twins.trino.tieout(
            "close", "jobs", "2026-03", "--by", "me", exit=2
        )
    finally:
        twins.sql("update fct_jobs set revenue = revenue - 1 where job = 'LATE'")


def test_what_cannot_run_says_why(twins):
    project = twins.trino
    assert "explain analyze" in project.tieout("plan", "select 1", exit=2)
    events = twins.sql("select count(*) from ops._events")
    assert "run: tieout run --target dev" in project.dbt(
        "build", "--select", "+landed_jobs", exit=1
    )
    with (project.root / "archive/.dev.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for words in (
            ["run"],
            ["close", "jobs", "2026-03", "--by", "me"],
            ["trace", "jobs", "LATE"],
        ):
            assert "holds the warehouse" in project.tieout(*words, exit=2)
    assert twins.sql("select count(*) from ops._events") == events


def test_a_table_gives_the_same_windows(cluster, tmp_path):
    twins = Twins(cluster, tmp_path)
    twins.sql("create schema main")
    source = {"name": "shop", "schema": "main", "tables": [{"name": "orders"}]}
    for project in twins.both:
        (project.root / "models/shop.yml").write_text(yaml.safe_dump({"sources": [source]}))
        project.declare(orders=ORDERS | {"timezone": "Europe/Paris"})
        project.env["TIEOUT_CUTOFF"] = "2026-03-03"
    for sql in (
        "create table orders (id integer, amount decimal(18, 2), updated_at timestamp(6))",
        "insert into orders values (1, 1.50, timestamp '2026-03-01 10:00:00.000001'), "
        "(2, null, timestamp '2026-03-03 00:30:00'), (3, 3, timestamp '2026-03-03 01:30:00')",
    ):
        twins.sql(sql)
        twins.duckdb.tamper(sql)
    twins.same("run", "--select", "+tieout_open_items", "landed_orders")
    windows = "select delivery_id, kind, rows_late from ops.windows"
    assert [tuple(row) for row in twins.sql(windows)] == twins.duckdb.rows(windows)
    assert twins.sql("select id, amount from landed_orders order by id") == [
        ["1", "1.50"],
        ["2", None],
    ]

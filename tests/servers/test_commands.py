"""The same files and commands on both engines must give the same answers."""

import json
import os
import re

import pytest
import yaml
from builds.test_controls import failed_tests
from capture.shop import ORDERS
from closing.month import APRIL, FEEDS, HEADER, MARCH
from report.pages import Report, timeless
from twins import NO_TESTS

MOMENTS = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d+|\d{8}T\d{6}\.\d+Z|[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f-]{21}"
    r'|(?<="finished_at": ")[^"]*'
)


def same(twins, *words, but=None):
    """A command's JSON, which both engines must agree on but for the times of these runs."""
    expected, found = (blanked(project.tieout(*words, "--json")) for project in twins)
    if but:
        del expected[but], found[but]
    assert found == expected
    return found


def blanked(text):
    """Lines of progress may come first."""
    return json.loads(MOMENTS.sub("", text[re.search(r"^[\[{]", text, re.MULTILINE).start() :]))


@pytest.fixture(scope="module")
def twins(twins_of):
    """March is loaded and signed, and then April's jobs move it."""
    twins = twins_of(**FEEDS)
    for project in twins:
        project.drop(MARCH)
    same(twins, "run", *NO_TESTS)
    # The stored files have the same rows, in any order.
    signing = ["close", "jobs", "2026-03", "--by", "me", "--expect", "revenue=447.50"]
    twins.close = same(twins, *signing, but="files")
    for project in twins:
        project.drop({name: text for name, text in APRIL.items() if name.startswith("jobs")})
    same(twins, "run", "--select", "landed_jobs+", *NO_TESTS)
    return twins


def test_the_state_and_the_status_are_the_same(twins):
    expected, found = (
        blanked(json.dumps(json.loads(next(project.root.glob(".tieout/*/state.json")).read_text())))
        for project in twins
    )
    for state in (expected, found):
        state["attempts"].sort(key=str)
    del found["logged_at"]
    assert found == expected
    assert "CLOSED_PERIOD_MOVED" in json.dumps(same(twins, "status"))


def test_a_close_is_shown_in_the_warehouse_and_explained(twins):
    [[revision, rows, totals]] = twins.served.rows(
        "select revision, row_count, totals from ops.closes_jobs"
    )
    assert (revision, rows, totals["revenue"]) == (1, twins.close["rows"], "175.00")
    assert twins.served.rows("select count(*), sum(revenue) from ops.signed_jobs") == [
        (rows, "175.00")
    ]
    assert "moved_between_periods" in json.dumps(same(twins, "explain", "jobs", "2026-03"))
    same(twins, "explain", "jobs", "2026-03", "--since", "jobs_2026-03-30.csv")


def test_trace_rows_and_diff(twins):
    assert len(same(twins, "trace", "jobs", "CORRECTED")["records"]) == 3
    assert len(same(twins, "trace", "techs", "T2")["published"]) == 1
    assert same(twins, "rows", "jobs", "2026-03", but="files")["rows"] == 7
    assert same(twins, "rows", "jobs", "--where", "revenue=2.750", but="files")["rows"] == 1
    assert same(twins, "rows", "techs", "--where", "is_current=yes", but="files")["rows"] == 2
    assert "does not fit" in twins.served.tieout("rows", "jobs", "--where", "day=soon", exit=2)
    assert "agrees" in json.dumps(same(twins, "diff", "jobs"))


def test_the_report_shows_the_same_figures(twins):
    expected, found = map(Report, twins)
    assert found.data["warehouse_fault"] is None
    assert found.feeds["jobs"]["rejects"]["reasons"]
    assert any(
        m["signed"] and m["signed"]["bridge"] for m in found.feeds["jobs"]["periods"]["months"]
    )
    assert timeless(found.feeds) == timeless(expected.feeds)
    assert "DuckDB" not in found.text()


def test_a_file_is_checked_against_the_warehouse(twins, tmp_path):
    path = tmp_path / "jobs_2026-04-04.csv"
    path.write_text(HEADER + "LATE,2026-03-12,C,T1,1.00,1.00,2026-04-04,\nX,,,,,,2026-04-04,\n")
    os.utime(path, (0, 0))
    assert same(twins, "check", "jobs", path)["rejects"][0]["reason"] == "NO_CUSTOMER"


def test_recount_and_rebuild_agree_and_find_an_edit(twins):
    same(twins, "recount", "techs")
    same(twins, "recount", "jobs")
    assert twins.served.tieout("rebuild", "--verify").count("identical") == 2
    twins.served.rows("update fct_jobs set revenue = revenue + 1 where job = 'LATE'")
    try:
        assert "1025.00" in twins.served.tieout("recount", "jobs", exit=1)
        assert "TABLE_DIFFERS" in twins.served.tieout(
            "close", "jobs", "2026-03", "--by", "me", exit=2
        )
    finally:
        twins.served.rows("update fct_jobs set revenue = revenue - 1 where job = 'LATE'")


def test_the_generic_tests_find_the_same_edits(twins):
    edits = [
        "update fct_jobs set revenue = revenue + 1, techs_key = null where job = 'LATE'",
        "insert into fct_jobs select * from fct_jobs where job = 'STEADY'",
        "update dim_techs set region = 'South' where tech = 'T1'",
        "insert into dim_techs select * from dim_techs where tech = 'T2'",
    ]
    for project in twins:
        for sql in edits:
            project.tamper(sql)
        project.dbt("test", exit=1)
    assert failed_tests(twins.served) == failed_tests(twins.duckdb)
    assert len(failed_tests(twins.served)) >= 8
    for project in twins:
        project.tieout("rebuild")
    twins.assert_same(["fct_jobs", "dim_techs"])


def test_a_correction_a_quarantine_and_its_decisions(twins):
    refused = HEADER + "".join(f"R{n},soon,C,T1,1.00,1.00,2026-04-05,\n" for n in range(30))
    for project in twins:
        project.drop({"jobs_2026-04-05.csv": refused}).tieout("land", exit=1)
    why = ["--reason", "as the sender says", "--by", "me"]
    for words in (
        ["release", "jobs_2026-04-05.csv"],
        ["correct", "jobs_2026-03-31.csv:4", "--set", "day=2026-03-12"],
        ["discard", "jobs_2026-04-03.csv"],
    ):
        for project in twins:
            project.tieout(*words, *why)
    same(twins, "run", *NO_TESTS)
    twins.assert_same([table for table in twins.tables() if table != "ops.load_log"])
    assert (
        len(same(twins, "rows", "jobs", "--where", "job=UNDATED", but="files")["corrections"]) == 1
    )
    assert same(twins, "rows", "jobs", "--rejected", but="files")["rows"] > 30


def test_the_other_commands_answer(twins):
    project = twins.served
    assert "explain analyze" in project.tieout("plan", "select 1", exit=2)
    assert "Nothing" in project.tieout("upgrade")
    assert "Nothing was missing" in project.tieout("init")


def test_a_table_gives_the_same_windows(twins_of):
    """A second feed reads a model that is built on the first, so one run lands twice."""
    doubled = {"files": None, "table": "twice", "delivers": "snapshots", "publish": "fact"}
    doubled |= {"key": ["id"], "columns": {"id": "integer", "amount": "decimal(18,2)"}}
    twins = twins_of(orders=ORDERS | {"timezone": "Europe/Paris"}, doubled=doubled)
    twins.served.rows("create schema main")
    source = {"name": "shop", "schema": "main", "tables": [{"name": "orders"}]}
    for project in twins:
        (project.root / "models/shop.yml").write_text(yaml.safe_dump({"sources": [source]}))
        (project.root / "models/twice.sql").write_text(
            "select id, cast(2 * amount as decimal(18, 2)) as amount from {{ ref('fct_orders') }}"
        )
        project.env["TIEOUT_CUTOFF"] = "2026-03-03"
    for sql in (
        "create table orders (id integer, amount decimal(18, 2), updated_at timestamp(6))",
        "insert into orders values (1, 1.50, timestamp '2026-03-01 10:00:00.000001'), "
        "(2, null, timestamp '2026-03-03 00:30:00'), (3, 3, timestamp '2026-03-03 01:30:00')",
    ):
        twins.served.rows(sql)
        twins.duckdb.tamper(sql)
    for project in twins:
        assert project.tieout("run", *NO_TESTS).count(": loaded ") == 2
    windows = "select delivery_id, kind, rows_late from ops.windows"
    assert twins.served.rows(windows) == twins.duckdb.rows(windows)
    assert twins.served.rows("select id, amount from fct_orders order by id") == [
        (1, "1.50"),
        (2, None),
    ]
    twins.assert_same(["fct_orders", "rejected_orders", "fct_doubled"], but=["_delivery_id"])
    assert twins.served.values("select amount from fct_doubled order by id") == ["3.00", None]

    for project in twins:
        project.tamper("delete from orders where id = 1")
        project.env["TIEOUT_CUTOFF"] = "2026-03-04"
    assert same(twins, "window", "orders")
    assert same(twins, "rebase", "orders", *NO_TESTS, but="run")["difference"]
    twins.assert_same(["fct_orders"])

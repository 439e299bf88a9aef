import re
import shutil

import duckdb
import pytest

from tieout.project.layout import Project
from tieout.report import stretches
from tieout.report.write import write_report

SECTIONS = "items waterfall controls moved deliveries rejects superseded history records log limits"


def test_the_example_reads_from_the_verdict_down(example_once):
    report = example_once.report
    assert report.verdict == "All 10 records are accounted for, 2 of them as rejected."
    assert re.findall(r'<section id="(\w+)"', report.html) == SECTIONS.split()
    steps = report.feeds["work_orders"]["waterfall"]
    assert [(step["label"], step["rows"], step["amounts"]["revenue"]) for step in steps] == [
        ("received", 6, "1485.00"),
        ("superseded", 1, "480.00"),
        ("rejected", 2, "185.00"),
        ("loaded", 3, "820.00"),
    ]
    for section, words in {
        "waterfall": "fct_work_orders holds 3 rows from all loads, revenue 820.00",
        "moved": "Inserted +3 +820.00 +355.00",
        "rejects": "line 6 1 −90.00 40.00",
        "superseded": "480.00 520.00 +40.00 revenue alone",
        "history": "WO-1002 2026-03-04 T-07 v2 South matched",
        "records": "5 WO-1003 2026-03-05 rejected MISSING_CUSTOMER 275.00 130.00",
        "log": "work_orders_fixture.csv 6 3 ok",
        "limits": "Disaster recovery",
    }.items():
        assert words in report.text(section)
    results = report.controls("work_orders")
    assert results.pop("VOLUME") == "not evaluated"
    assert set(results.values()) == {"passed"}


def test_a_quarantine_a_moved_close_and_a_decision_are_shown(troubled):
    report = troubled.report
    assert report.verdict == "Not complete: 1 blocking item needs a person, in work_orders."
    assert "tieout release work_orders_2026-04-09.csv" in report.text("items")
    assert report.controls("work_orders")["VOLUME"] == "failed"
    assert "work_orders_2026-04-09.csv 2026-04-09 90 415.5 quarantined" in report.text("deliveries")
    assert "3 820.00 355.00 moved since" in report.text("moved")
    assert "on call discard work_orders_2026-03-20.csv" in report.text("log")
    [unmatched] = troubled.values(
        "select count(*) from fct_work_orders where technicians_match <> 'matched'"
    )
    assert f"{unmatched:,} of" in report.text("history")


def test_the_page_stays_small_and_a_senders_text_stays_text(troubled):
    report = troubled.report
    assert len(report.html) < 80_000
    assert not re.search(r"<(img|script|link|iframe)|\b(href|src)=\"|url\(|<b>\.csv", report.html)
    for section in ("moved", "superseded", "history", "records", "log"):
        assert "<img src=x onerror" in report.text(section)


def test_a_large_load_is_sampled_and_says_so(troubled, tmp_path, monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH", 100)
    monkeypatch.setattr(stretches, "LONG_STRETCH", 100)
    html = write_report(Project(troubled.root), tmp_path / "page.html").read_text(encoding="utf-8")
    assert re.search(r"\b2 of \d{3} shown, from the first", html)
    assert "by region" not in html


@pytest.mark.long
def test_feeds_with_no_money_and_no_dates(project, report_of):
    columns = {"id": "integer", "name": "varchar", "n": "integer"}
    feed = {"delivers": "snapshots", "key": ["id"], "sequence": "n", "columns": columns}
    project.declare(items=feed | {"publish": "fact"}, people=feed | {"publish": "history"})
    text = "id,name,n\n1,a,1\n1,b,2\n,c,3\n"
    project.load({"items_2026-03-01.csv": text, "people_2026-03-01.csv": text})
    report = report_of(project)
    assert report.verdict == "All 6 records are accounted for, 2 of them as rejected."
    assert report.text("superseded").count("line 2 gave way to 3 name alone") == 2
    assert "1 v1 b 2026-03-01 current" in report.text("history")


def test_a_failed_control_is_the_verdict(example, report_of):
    example.tamper("update fct_work_orders set revenue = revenue + 0.01 where revenue = 300")
    example.dbt("test", "--select", "control_total_work_orders", exit=1)
    report = report_of(example)
    assert report.verdict == "Do not rely on work_orders: a control failed."
    results = report.controls("work_orders")
    assert (results["control_total"], results["keys_agree"]) == ("failed", "not evaluated")
    assert report.text("items").count("control_total") == 1


@pytest.mark.long
def test_tests_that_a_large_table_skips_do_not_pass(example, report_of):
    example.build("--vars", "{tieout_whole_check_rows: 0, tieout_reload: work_orders}")
    results = report_of(example).controls("work_orders")
    assert (results["no_duplicate_keys"], results["matches_winners"]) == ("passed", "not evaluated")


def test_results_of_another_dbt_command_are_not_trusted(example, report_of):
    results = example.root / "target/run_results.json"
    results.write_text(results.read_text().replace('"invocation_id": "', '"invocation_id": "other'))
    report = report_of(example)
    assert report.controls("work_orders")["control_total"] == "not evaluated"
    assert report.data["verdict"]["tone"] == "caution"


def test_it_works_with_less_and_less(example, report_of):
    with duckdb.connect(example.root / "warehouse.duckdb"):
        assert report_of(example).verdict.endswith("but the warehouse could not be read.")
    (example.root / "warehouse.duckdb").unlink()
    report = report_of(example)
    assert report.verdict == "Do not rely on these figures. The warehouse is missing."
    assert "1,485.00" in report.text("waterfall")

    shutil.rmtree(example.root / ".tieout")
    report = report_of(example)
    assert report.data["verdict"]["tone"] == "bad"
    assert "work_orders_fixture.csv" in report.text("deliveries")

    next(example.root.glob("archive/dev/work_orders/journal/00000001*")).unlink()
    assert "is missing. Restore it" in report_of(example).text("items")


@pytest.mark.long
def test_a_run_that_never_started_is_reported_until_one_succeeds(example, report_of):
    write_report(Project(example.root), errors=["bad <yaml>"])
    report = report_of(example)
    assert report.verdict.startswith("The last run failed")
    assert "bad <yaml>" in report.text("items")
    example.build("--select", "+fct_work_orders")
    assert report_of(example).data["open_items"] == []


def test_the_output_can_be_chosen(example_once, tmp_path):
    example_once.tieout("report", "--output", tmp_path / "march.html")
    assert [path.name for path in tmp_path.iterdir()] == ["march.html"]
    assert "folder that exists" in example_once.tieout(
        "report", "--output", tmp_path / "no/x.html", exit=2
    )

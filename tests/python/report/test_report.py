import csv
import re
import shutil
import stat
from decimal import Decimal

import duckdb
import pytest
from report.pages import MARKUP, Report, figures, words_of

from tieout.project.layout import Project
from tieout.report.limits import MOST
from tieout.report.queries import Queries
from tieout.report.write import refresh_report


def refreshed(project, errors=None, is_idle=False):
    """The page as a run leaves it."""
    refresh_report(Project(project.root), errors, is_idle)
    return (project.root / "report.html").read_text(encoding="utf-8")


def test_the_example_reads_from_the_verdict_down(example_once):
    report = example_once.report
    assert report.verdict == "All 10 records are accounted for. 2 rejects are open."
    assert figures(report.feeds["work_orders"]["flow"]["steps"], "revenue") == [
        ("received", 6, "1485.00"),
        ("superseded", -1, "-480.00"),
        ("rejected", -2, "-185.00"),
        ("loaded", 3, "820.00"),
        ("published", 3, "820.00"),
    ]
    for id, words in (
        ("books", "3 revenue 820.00 direct cost 355.00"),
        ("items", "Open rejects · work_orders · 2 records · revenue 185.00"),
        ("periods-work_orders", "2026-03 open 3 820.00 355.00"),
        ("periods-work_orders", "work_orders_fixture.csv among lines 3 to 7 3 820.00"),
        ("rejects-work_orders", "NEGATIVE_REVENUE revenue < 0 1 −90.00 40.00"),
        ("rejects-work_orders", "line 5 work_order_id WO-1003 · customer_id (blank)"),
        ("deliveries-work_orders", "line 5 WO-1003 rejected MISSING_CUSTOMER 275.00 130.00"),
        ("deliveries-work_orders", "Not evaluated volume"),
        ("controls-work_orders", "Inserted +3 +820.00 +355.00"),
        ("controls-work_orders", "revenue 480.00 → 520.00, and nothing else +40.00 0.00"),
        ("controls-work_orders", "WO-1002 2026-03-04 T-07 v2 South"),
        ("controls-work_orders", "North 1 520.00 210.00"),
        ("controls-technicians", "T-07 v1 North 2026-01-01 2026-03-03"),
        ("log", "work_orders_fixture.csv ok"),
        ("limits", "It ran on one DuckDB file"),
    ):
        assert words in report.text(id)
    assert set(report.controls("work_orders").values()) == {"passed"}


def test_each_line_from_loaded_to_published_is_counted(troubled):
    steps = figures(troubled.report.feeds["work_orders"]["flow"]["steps"], "revenue")
    [(rows, revenue)] = troubled.rows("select count(*), sum(revenue) from fct_work_orders")
    assert steps[-5:] == [
        ("loaded", rows + 1, str(Decimal(revenue) - 11 + 300)),
        ("come_due", 1, "11.00"),
        ("replaced", -1, "-300.00"),
        ("withdrawn", -1, "0.00"),
        ("published", rows, revenue),
    ]
    months = troubled.report.feeds["work_orders"]["periods"]["months"]
    assert [
        (m["name"], m["current"]["rows"], m["current"]["amounts"]["revenue"]) for m in months
    ] == (
        troubled.rows(
            "select strftime(service_date, '%Y-%m'), count(*), sum(revenue) "
            "from fct_work_orders group by 1 order by 1 desc"
        )
    )


def test_a_close_refreshes_the_page_and_a_moved_one_has_its_bridge(troubled):
    signed = words_of(troubled.after_close, "periods-work_orders")
    assert "2026-03 signed 3 820.00 355.00" in signed
    assert "Signed 3 820.00 355.00 Current 3 820.00 355.00" in signed
    assert '<header class="good">' in troubled.after_close

    march = troubled.report.feeds["work_orders"]["periods"]["months"][1]
    first, *lines, last = figures(march["signed"]["statement"], "revenue")
    assert (march["state"], first) == ("moved", ("signed", 3, "820.00"))
    assert {("restated", 0, "40.00"), ("reject_corrected", 1, "275.00")} < set(lines)
    assert sum(Decimal(line[2]) for line in [first, *lines]) == Decimal(last[2])
    assert "WO-1002 work_orders_2026-04-12.csv, line 2 revenue 300.00 → 340.00" in (
        troubled.report.text("periods-work_orders")
    )


def test_rejects_stay_until_they_are_made_good_and_their_csv_is_that_of_rows(troubled, tmp_path):
    report = troubled.report
    troubled.tieout("rows", "work_orders", "--rejected", "--csv", tmp_path / "rejects.csv")
    with (tmp_path / "rejects.csv").open(newline="") as file:
        expected = list(csv.DictReader(file))
    sheet = report.sheet("work_orders_rejects")
    assert sorted(sheet, key=str) == sorted(expected, key=str)
    keys = {row["work_order_id"] for row in sheet}
    assert keys & {"WO-1003", "WO-1004", "'=1+1"} == {"WO-1004", "'=1+1"}
    assert report.feeds["work_orders"]["rejects"]["sum"]["rows"] == len(expected)
    text = report.text("rejects-work_orders")
    assert "Download all as CSV" in text
    assert f"{MOST.listed} of {len(expected) - 2} are shown" in text


def test_each_delivery_has_its_detail(troubled):
    report = troubled.report
    assert report.verdict == "Not complete: 1 blocking item needs a person, in work_orders."
    assert "tieout release work_orders_2026-04-09.csv --reason" in report.text("items")
    [(sha256, size)] = troubled.rows(
        "select sha256, bytes from ops.deliveries where file_name = 'work_orders_2026-04-09.csv'"
    )
    short = report.delivery("work_orders_2026-04-09.csv")
    assert "quarantined 90" in short
    assert "failed Volume. It has 90 rows" in short
    assert f"{size:,} bytes SHA-256 {sha256}" in short
    assert "Discarded by on call" in report.delivery("work_orders_2026-03-20.csv")
    ahead = report.delivery("work_orders_2026-04-12.csv")
    for words in ("Still held 1 record", "line 5 SOON come due", "line 6 LATER held"):
        assert words in ahead
    assert len(report.sheet("work_orders_deliveries")) == 38


@pytest.mark.long
def test_a_release_leaves_no_red_mark(troubled, tmp_path):
    project = troubled.copy(tmp_path / "clone")
    project.tieout("release", "work_orders_2026-04-09.csv", "--reason", "a holiday", "--by", "Ann")
    project.tieout("run")
    html = (project.root / "report.html").read_text(encoding="utf-8")
    assert not re.search(r'class="(tag |dot )?bad"|<rect class="quarantined"', html)
    text = words_of(html, "deliveries-work_orders")
    assert "waived Volume. It has 90 rows" in text
    assert re.search("Released by Ann at .{20}: a holiday", text)


def test_a_senders_text_stays_text_and_every_link_leads_somewhere(troubled):
    report = troubled.report
    assert len(report.html) < 400_000
    assert not re.search(r"<(img|link|iframe)|\bsrc=\"|url\(|<b>\.csv", report.html)
    assert report.html.count("<script") == 1
    for part in ("periods", "rejects", "deliveries", "controls"):
        assert MARKUP in report.text(f"{part}-work_orders")
    assert MARKUP in report.text("log")
    ids = re.findall(r' id="([^"]+)"', report.html)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="(?!data:text/csv)#?([^"]*)"', report.html)) <= set(ids)
    assert not [text for text in re.findall("<code>(.*?)</code>", report.html) if "  " in text]


def test_a_large_feed_is_bounded_and_says_where(troubled, tmp_path, monkeypatch):
    project = troubled.copy(tmp_path / "clone")
    limits = {
        "small": 100,
        "deliveries": 2,
        "sheet_rows": 20,
        "months": 1,
        "files": 2,
        "reasons": 1,
    }
    for name, limit in limits.items():
        monkeypatch.setitem(vars(MOST), name, limit)
    text, whole = words_of(refreshed(project)), troubled.report.feeds["work_orders"]
    rejects, published = whole["rejects"]["sum"]["rows"], whole["flow"]["steps"][-1]["sum"]["rows"]
    for words in (
        "as a difference: tieout report traces each record −2 −300.00",
        "Moved since as a difference",
        "Earlier months",
        "Other deliveries",
        f"Published {published:,}",
        f"Download 20 of {rejects} as CSV",
        "tieout rows work_orders --rejected --csv FILE",
        "The commonest 1 of 3 reasons",
        "3 of 38 are shown",
        "work_orders_2026-04-09.csv quarantined",
        "left out above 100 stored records",
    ):
        assert words in text


def test_an_edit_shows_even_where_no_record_is_traced(example, monkeypatch):
    monkeypatch.setitem(vars(MOST), "small", 1)
    example.tamper("update fct_work_orders set revenue = revenue + 0.01 where revenue = 300")
    text = words_of(refreshed(example))
    assert "Do not rely on work_orders" in text
    assert "Not explained no record accounts for this 0 +0.01 0.00" in text


def test_a_run_that_builds_nothing_reads_no_table(example, example_once, monkeypatch):
    monkeypatch.setattr(Queries, "contents", None)
    expected = example_once.report.text("f-work_orders")
    assert words_of(refreshed(example, is_idle=True), "f-work_orders") == expected


def test_a_page_that_cannot_be_made_does_not_stay_green(example, monkeypatch):
    def fail(*_, **__):
        raise OSError("No space left")

    monkeypatch.setattr("tieout.report.write.inspect", fail)
    html = refreshed(example, ["It broke."])
    assert '<header class="bad">' in html
    assert "It broke. The report could not be refreshed: No space left" in words_of(html, "items")


def test_a_lost_archive_is_red_whatever_the_warehouse_holds(troubled, tmp_path):
    project = troubled.copy(tmp_path / "clone")
    shutil.rmtree(project.root / "archive/dev/work_orders")
    assert "Archive behind" in words_of(refreshed(project), "items")


def test_the_page_is_no_more_readable_than_the_files_behind_it(example):
    def modes():
        Report(example)
        paths = ["report.html", ".tieout/dev/report_work_orders.json"]
        return {stat.S_IMODE((example.root / path).stat().st_mode) & 0o077 for path in paths}

    assert modes() != {0}
    next(example.root.glob("archive/dev/work_orders/files/*")).chmod(0o400)
    assert modes() == {0}


@pytest.mark.long
def test_feeds_with_no_money_and_no_dates(project):
    columns = {"id": "integer", "name": "varchar", "n": "integer"}
    feed = {"delivers": "snapshots", "key": ["id"], "sequence": "n", "columns": columns}
    project.declare(items=feed | {"publish": "fact"}, people=feed | {"publish": "history"})
    texts = {"01": "id,name,n\n9,z,1\n", "02": "id,name,n\n1,a,1\n1,b,2\n,c,3\n"}
    project.load({f"{f}_2026-03-{day}.csv": t for f in project.feeds for day, t in texts.items()})
    report = Report(project)
    assert report.verdict == "All 6 records are accounted for. 2 rejects are open."
    assert figures(report.feeds["items"]["flow"]["steps"], "")[-3:] == [
        ("loaded", 1, None),
        ("carried", 1, None),
        ("published", 2, None),
    ]
    assert report.text().count("line 2 gave way to 3 name a → b, and nothing else") == 2
    assert "1 v1 b 2026-03-02 current" in report.text("controls-people")


def test_a_failed_control_is_the_verdict(example):
    example.tamper("update fct_work_orders set revenue = revenue + 0.01 where revenue = 300")
    example.dbt("test", "--select", "control_total_work_orders", exit=1)
    report = Report(example)
    assert report.verdict == "Do not rely on work_orders: a control failed."
    results = report.controls("work_orders")
    assert (results["control_total"], results["keys_agree"]) == ("failed", "not evaluated")
    assert report.text("items").count("control_total") == 1
    assert "Got 1 result" not in report.html
    assert "The test fails in 1 case" in report.text("controls-work_orders")


@pytest.mark.long
def test_tests_that_a_large_table_skips_do_not_pass(example):
    example.build("--vars", "{tieout_whole_check_rows: 0, tieout_reload: work_orders}")
    results = Report(example).controls("work_orders")
    assert (results["no_duplicate_keys"], results["matches_winners"]) == ("passed", "not evaluated")


def test_results_of_another_dbt_command_are_not_trusted(example):
    results = example.root / "target/run_results.json"
    results.write_text(results.read_text().replace('"invocation_id": "', '"invocation_id": "other'))
    report = Report(example)
    assert report.controls("work_orders")["control_total"] == "not evaluated"
    assert report.data["verdict"]["tone"] == "caution"


def test_it_works_with_less_and_less(example):
    with duckdb.connect(example.root / "warehouse.duckdb"):
        assert Report(example).verdict.endswith("but the warehouse could not be read.")
    (example.root / "warehouse.duckdb").unlink()
    report = Report(example)
    assert report.verdict == "Do not rely on these figures. The warehouse is missing."
    assert re.search("As read at .* 1,485.00", report.text("f-work_orders"))

    shutil.rmtree(example.root / ".tieout")
    report = Report(example)
    assert report.data["verdict"]["tone"] == "bad"
    assert "1,485.00" in report.delivery("work_orders_fixture.csv")

    next(example.root.glob("archive/dev/work_orders/journal/00000001*")).unlink()
    assert "is missing. Restore it" in Report(example).text("items")


@pytest.mark.long
def test_a_run_that_never_started_is_reported_until_one_succeeds(example):
    assert "The last run failed" in refreshed(example, ["bad <yaml>"])
    report = Report(example)
    assert report.verdict.startswith("The last run failed")
    assert set(report.data["verdict"]["feeds"].values()) == {"bad"}
    assert "bad <yaml>" in report.text("items")
    example.build("--select", "+fct_work_orders")
    assert [matter["kind"] for matter in Report(example).data["matters"]] == ["REJECTED_RECORDS"]


def test_the_output_can_be_chosen(example_once, tmp_path):
    example_once.tieout("report", "--output", tmp_path / "march.html")
    assert [path.name for path in tmp_path.iterdir()] == ["march.html"]
    assert "folder that exists" in example_once.tieout(
        "report", "--output", tmp_path / "no/x.html", exit=2
    )

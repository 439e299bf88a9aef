"""Currencies, a fiscal period and breaks on the page."""

import pytest
from report.ledger import FEEDS, tell
from report.pages import Report, words_of

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def report(template, tmp_path_factory):
    project = tell(template.copy(tmp_path_factory.mktemp("ledger") / "project").declare(**FEEDS))
    of_the_run = words_of((project.root / "report.html").read_text(encoding="utf-8"), "f-t")
    report = Report(project)
    assert of_the_run == report.text("f-t")
    return report


def test_no_figure_adds_two_currencies(report):
    steps = report.feeds["t"]["flow"]["steps"]
    assert {step["label"]: step["sum"]["amounts"] for step in steps} == {
        "received": {"Amt JPY": "9400.00", "Amt USD": "317.00"},
        "superseded": {"Amt USD": "-99.00"},
        "rejected": {"Amt JPY": "700.00", "Amt USD": "8.00"},
        "held": {"Amt USD": "-11.00"},
        "loaded": {"Amt JPY": "10100.00", "Amt USD": "215.00"},
        "come_due": {"Amt USD": "11.00"},
        "replaced": {"Amt USD": "-100.00"},
        "deleted": {"Amt JPY": "-100.00"},
        "published": {"Amt JPY": "10000.00", "Amt USD": "126.00"},
    }
    assert "Amt 10,000.00 JPY 126.00 USD" in report.text("books")
    assert "NEGATIVE Amt < 0 2 −700.00 JPY −1.00 USD" in report.text("rejects-t")
    assert "2 records · Amt JPY −700.00 · Amt USD −1.00" in report.text("items")
    assert [(row["Amt JPY"], row["Amt USD"]) for row in report.sheet("t_deliveries")] == [
        ("50.00", "106.00"),
        ("9350.00", "211.00"),
    ]


def test_months_are_those_of_the_feeds_zone_and_a_fiscal_period_has_its_bridge(report):
    months = report.feeds["t"]["periods"]["months"]
    assert [(month["name"], month["state"], month["current"]["rows"]) for month in months] == [
        ("2026-04", "open", 2),
        ("2026-03", "", 3),
        ("No date", "", 1),
    ]
    text = report.text("periods-t")
    for words in (
        "FY26 <P03> moved since signed 3 10,000.00 JPY 107.00 USD 2026-02-22 to 2026-03-31.",
        "1 break was accepted: b is being chased",
        "Signed 2 10,000.00 JPY 100.00 USD",
        "a t_2026-04-02.csv, line 2 account 4000 → 2400",
        "2400 rows 0 → 1 Amt USD 0.00 → 100.00",
        "account 4000 2 10,000.00 JPY 100.00 USD",
    ):
        assert words in text


def test_breaks_are_a_section_a_csv_and_a_reservation(report):
    assert report.verdict.endswith("but a signed period has moved and a reconciliation has breaks.")
    text = report.text("breaks-t")
    assert (
        "On both sides, with other amounts, in JPY 1 +1,000.00 Only here, in USD 4 +26.00" in text
    )
    assert "b, JPY differs 10,000.00 9,000.00 +1,000.00" in text
    assert {row["id"]: row["Amt_difference"] for row in report.sheet("breaks_t_bank")} == {
        "b": "1000.00", "g": "11.00", "e": "7.00", "d": "5.00", "'=c": "3.00",
    }  # fmt: skip

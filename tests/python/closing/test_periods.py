"""Fiscal periods, quarters and groups, which overlap in one ledger."""

import json
import shlex
from datetime import date

import pytest

from tieout.closes.period import Period
from tieout.errors import TieoutError

pytestmark = pytest.mark.long

HEADER = "id,d,account,memo,amt,at\n"
LEDGER = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "updated_at": "at",
    "business_date": "d",
    "totals": ["amt"],
    "reject": {"NO_ACCOUNT": "account is null"},
    "columns": {
        "id": "varchar",
        "d": "date",
        "account": "varchar",
        "memo": "varchar",
        "amt": "decimal(18,2)",
        "at": "date",
    },
}
FILES = {
    "t_2026-03-29.csv": HEADER
    + "before,2026-02-21,4000,,1,2026-03-29\n"
    + "first,2026-02-22,4000,,100,2026-03-29\n"
    + "last,2026-03-28,4100,,20,2026-03-29\n"
    + "after,2026-03-29,4000,,3,2026-03-29\n"
    + "refused,2026-03-02,,,7,2026-03-29\n",
    "t_2026-04-05.csv": HEADER + "april,2026-04-05,,,9,2026-04-05\n",
}
ODD = "../O'Neil's \"P1\"; {{ 1 }} $(x) \\ é%s"
MOVED = (
    "select next_command, amount from ops.open_items where kind = 'CLOSED_PERIOD_MOVED' order by 1"
)


def close(project, *words):
    return json.loads(project.tieout("close", "t", *words, "--by", "controller", "--json"))


def explain(project, *words):
    return json.loads(project.tieout("explain", "t", *words, "--json"))


@pytest.fixture(scope="module")
def ledger_once(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("periods") / "project").declare(t=LEDGER)
    project.load(FILES)
    dates = ("--from", "2026-02-22", "--to", "2026-03-28")
    project.fiscal = close(project, "FY26-P03", *dates, "--group", "account")
    project.quarter = close(project, "2026-Q1")
    project.odd = close(project, ODD, "--from", "0001-01-01", "--to", "2026-02-21")
    return project


@pytest.fixture
def ledger(ledger_once, tmp_path):
    return ledger_once.copy(tmp_path / "project")


def test_a_period_has_its_first_and_last_day_and_may_overlap_another(ledger_once):
    assert ledger_once.rows(
        "select period, first_day::varchar, last_day::varchar, totals['amt'], "
        "(select sum(amt) from ops.signed_t where _period = period) from ops.closes_t order by 2"
    ) == [
        (ODD, "0001-01-01", "2026-02-21", "1.00", "1.00"),
        ("2026-Q1", "2026-01-01", "2026-03-31", "124.00", "124.00"),
        ("FY26-P03", "2026-02-22", "2026-03-28", "120.00", "120.00"),
    ]
    groups = ledger_once.fiscal["groups"]["account"]
    assert [(g["value"], g["totals"]["amt"]) for g in groups] == [
        ("4000", "100.00"),
        ("4100", "20.00"),
    ]
    assert "2 rows" in ledger_once.tieout("rows", "t", "FY26-P03")


def test_a_close_records_the_rejects_and_findings_of_its_own_dates(ledger_once):
    assert ledger_once.fiscal["rejects"] == [
        {
            "reason": "NO_ACCOUNT",
            "rows": 1,
            "totals": {"amt": "7.00"},
            "records": [{"file_name": "t_2026-03-29.csv", "line": 6}],
        }
    ]
    items = ledger_once.fiscal["open_items"]
    assert [(item["kind"], item["amount"]) for item in items] == [("REJECTED_RECORDS", "7.00")]
    assert ledger_once.odd["rejects"] == []


def test_any_change_but_to_the_time_moves_each_period_that_signed_the_row(ledger):
    ledger.load({"t_2026-04-06.csv": HEADER + "first,2026-02-22,4000,,100,2026-04-06\n"})
    assert ledger.rows(MOVED) == []
    assert explain(ledger, "FY26-P03")["lines"] == []

    ledger.load({
        "t_2026-04-07.csv": HEADER
        + "first,2026-02-22,2400,,100,2026-04-07\n"
        + "before,2026-02-21,4000,a note,1,2026-04-07\n"
    })  # fmt: skip
    moved = [(shlex.split(command)[3], amount) for command, amount in ledger.rows(MOVED)]
    assert moved == [(ODD, "0.00"), ("2026-Q1", "0.00"), ("FY26-P03", "0.00")]
    assert "memo (blank) -> a note" in ledger.tieout("explain", "t", ODD)
    bridge = explain(ledger, "FY26-P03")
    [line] = bridge["lines"]
    assert (line["cause"], line["keys"][0]["columns"]) == (
        "reclassified",
        {"account": {"signed": "4000", "current": "2400"}},
    )
    assert {
        g["value"]: (g["totals"]["amt"]["lines"]["reclassified"], g["totals"]["amt"]["unexplained"])
        for g in bridge["groups"]["account"]
    } == {"4000": ("-100.00", "0.00"), "2400": ("100.00", "0.00")}

    again = close(ledger, "FY26-P03")
    assert (again["revision"], again["last_day"]) == (2, "2026-03-28")
    assert [group["value"] for group in again["groups"]["account"]] == ["2400", "4100"]
    assert len(ledger.rows(MOVED)) == 2


def test_a_name_can_be_signed_again_for_other_dates_and_says_so(ledger):
    dates = ("--from", "2026-02-22", "--to", "2026-03-29")
    printed = ledger.tieout("close", "t", "FY26-P03", *dates, "--by", "controller")
    assert "revision 1 was of other dates: FY26-P03 (2026-02-22 to 2026-03-28)" in printed
    for revision, amount in (("1", "120.00"), ("2", "123.00")):
        figure = explain(ledger, "FY26-P03", "--revision", revision)["totals"]["amt"]
        assert (figure["signed"], figure["current"]) == (amount, amount)


def test_a_close_keeps_nothing_of_other_periods_and_a_name_reaches_no_other_folder(ledger_once):
    files = ledger_once.root / "archive/dev/t/files"
    others = files / ledger_once.fiscal["files"]["others"]["stored"]
    assert ledger_once.values(f"select _key from '{others}'") == ["refused"]
    assert (files / ledger_once.odd["files"]["signed"]["stored"]).parent == files


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("P4",), "--from and --to"),
        (("P4", "--from", "2026-03-01"), "both --from and --to"),
        (("P4", "--from", "2026-02-30", "--to", "2026-03-01"), "is not a date"),
        (("P4", "--from", "2026-03-02", "--to", "2026-03-01"), "before it starts"),
        (("2026-03", "--group", "acount"), "no such column"),
        (("2026-03", "--group", "at"), "does not hold it still"),
    ],
)
def test_a_wrong_period_or_group_is_refused(ledger_once, words, message):
    assert message in ledger_once.tieout("close", "t", *words, "--by", "controller", exit=2)


@pytest.mark.parametrize("name", ["", " P1", "-P1", "P\n1", "P\x1b1", "P\udc801", "P" * 101])
def test_a_name_that_a_command_could_not_carry_is_refused(name):
    with pytest.raises(TieoutError, match="cannot name a period"):
        Period(name, date.min, date.max)


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [("2024-02", "2024-02-01", "2024-02-29"), ("9999-Q4", "9999-10-01", "9999-12-31")],
)
def test_months_and_quarters_follow_the_calendar(name, first, last):
    period = Period.of_calendar(name)
    assert (str(period.first), str(period.last)) == (first, last)

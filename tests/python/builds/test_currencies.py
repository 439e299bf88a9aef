"""One ledger in three currencies, from its first load to a close that has moved."""

import json
from decimal import Decimal

import pytest

HEADER = "id,d,account,ccy,amt,at\n"
FEED = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "updated_at": "at",
    "business_date": "d",
    "totals": ["amt"],
    "currency": "ccy",
    "reject": {"NO_ACCOUNT": "account is null"},
    "columns": {
        "id": "varchar",
        "d": "date",
        "account": "varchar",
        "ccy": "varchar",
        "amt": "decimal(18,2)",
        "at": "date",
    },
}
MARCH = HEADER + (
    "a,2026-03-01,4000,USD,100,2026-03-31\n"
    "b,2026-03-01,4000,JPY,10000,2026-03-31\n"
    "c,2026-03-01,4100,USD,20,2026-03-31\n"
    "blank,2026-03-01,4100,,3,2026-03-31\n"
    "r1,2026-03-01,,USD,7,2026-03-31\n"
    "r2,2026-03-01,,JPY,700,2026-03-31\n"
    "h1,2026-04-01,4000,USD,8,2026-12-31\n"
    "h2,2026-04-01,4000,JPY,800,2026-12-30\n"
)
APRIL = HEADER + (
    "a,2026-03-01,4000,EUR,100,2026-03-31\n"
    "b,2026-03-01,,USD,1,2026-04-02\n"
    "n,2026-03-02,4100,JPY,5,2026-04-02\n"
)
CLOSE = ("close", "t", "2026-03", "--by", "controller")


def found(project, kind):
    return project.rows(
        f"select currency, amount from ops.open_items where kind = '{kind}' order by 1"
    )


@pytest.fixture(scope="module")
def moved_once(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("currencies") / "project").declare(t=FEED)
    project.load({"t_2026-03-31.csv": MARCH})
    expect = ("--expect", "amt:USD=127", "--expect", "amt JPY=10700")
    project.close = json.loads(project.tieout(*CLOSE, "--group", "account", *expect, "--json"))
    project.drop({"t_2026-04-02.csv": APRIL})
    project.check = json.loads(project.tieout("check", "t", "inbox/t_2026-04-02.csv", "--json"))
    printed = project.tieout("run", "--json")
    project.summary = json.loads(printed[printed.index("{") :])
    return project


@pytest.fixture
def moved(moved_once, tmp_path):
    return moved_once.copy(tmp_path / "project")


def test_a_close_signs_ties_and_groups_by_currency(moved_once):
    close = moved_once.close
    assert close["totals"] == {
        "amt (no currency)": "3.00",
        "amt JPY": "10000.00",
        "amt USD": "120.00",
    }
    assert close["groups"]["account"][0]["totals"] == {"amt JPY": "10000.00", "amt USD": "100.00"}
    assert {name: tie["rejected"] for name, tie in close["ties"].items()} == {
        "amt USD": "7.00",
        "amt JPY": "700.00",
    }
    assert "Give each currency once" in moved_once.tieout(*CLOSE, "--expect", "amt=1", exit=2)


def test_a_row_that_changes_currency_leaves_one_and_enters_the_other(moved_once):
    [totals] = moved_once.values("select totals from ops.publish_log where rows_before > 0")
    assert {name: list(figures.values()) for name, figures in totals.items()} == {
        "amt (no currency)": [3, 0, 0, 0, 3],
        "amt EUR": [0, 0, 100, 0, 100],
        "amt JPY": [10000, 5, 0, 10000, 5],
        "amt USD": [120, 0, -100, 0, 20],
    }
    [ran], [checked] = moved_once.summary["feeds"], moved_once.check["summary"]["feeds"]
    assert ran["publish"]["totals"] == checked["publish"]["totals"]
    assert ran["load"]["amounts"] == checked["load"]["amounts"]
    assert ran["load"]["amounts"]["amt USD"] == {"rejected": "1.00"}


@pytest.mark.parametrize(
    ("kind", "amounts"),
    [
        ("HELD_RECORDS", [("JPY", "800.00"), ("USD", "8.00")]),
        ("WITHDRAWN_FACT", [("JPY", "10000.00")]),
        ("RESTATED_WITHOUT_TIMESTAMP", [("EUR", "100.00"), ("USD", "-100.00")]),
        ("CLOSED_PERIOD_MOVED", [("EUR", "100.00"), ("JPY", "-9995.00"), ("USD", "-100.00")]),
    ],
)
def test_a_finding_has_a_row_for_each_currency_and_is_shown_once(moved_once, kind, amounts):
    assert found(moved_once, kind) == amounts
    [item] = [i for i in moved_once.summary["feeds"][0]["open_items"] if i["kind"] == kind]
    assert item["amounts"] == {f"amt {code}": amount for code, amount in amounts}


def test_the_bridge_the_rows_and_the_recount_agree_in_each_currency(moved_once):
    now = {"amt (no currency)": "3.00", "amt EUR": "100.00", "amt JPY": "5.00", "amt USD": "20.00"}
    bridge = json.loads(moved_once.tieout("explain", "t", "2026-03", "--json"))["totals"]
    assert {name: figure["current"] for name, figure in bridge.items()} == now
    assert {c: a for c, a in bridge["amt JPY"]["lines"].items() if Decimal(a)} == {
        "late": "5.00",
        "withdrawn": "-10000.00",
    }
    assert "ccy USD -> EUR" in moved_once.tieout("explain", "t", "2026-03")
    assert json.loads(moved_once.tieout("rows", "t", "--json"))["totals"] == now
    [recount] = json.loads(moved_once.tieout("recount", "--json"))
    assert {name: figure["expected"] for name, figure in recount["totals"].items()} == now


def test_swapped_currencies_fail_the_controls_though_the_plain_sum_stands(moved):
    moved.tamper(
        "update fct_t set ccy = if(id = 'a', 'USD', 'EUR') where id in ('a', 'c');"
        "update ops._counts set currency = 'CHF' where currency = 'EUR'"
    )
    failures = [line for line in moved.dbt("test", exit=1).splitlines() if " FAIL " in line]
    for control in ("control_total", "records_accounted_for"):
        assert any(control in line for line in failures)
    assert "loaded amt CHF" in moved.tieout("recount", exit=1)


@pytest.mark.long
def test_undeclared_currencies_are_refused_and_a_close_from_before_is_bridged_apart(project):
    project.declare(t=FEED | {"currency": None}).load({"t_2026-03-31.csv": MARCH})
    assert "ccy holds JPY, USD" in project.tieout(*CLOSE, exit=2)
    project.declare(t={"currency": "none"}).build()
    assert "10,123.00" in project.tieout(*CLOSE)
    project.declare(t={"currency": "ccy"}).build("--full-refresh")
    assert found(project, "CLOSED_PERIOD_MOVED") == []
    bridge = json.loads(project.tieout("explain", "t", "2026-03", "--json"))
    assert (bridge["lines"], bridge["totals"]["amt USD"]["signed"]) == ([], "120.00")
    [totals] = project.values("select totals from ops.publish_log where rows_before > 0")
    assert list(totals["amt JPY"].values()) == [10000, 10000, 0, 10000, 10000]

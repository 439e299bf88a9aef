"""What landing, the guards and the commands that need no build say of several currencies."""

import json

import pytest
from landed import counts, findings, verdicts

HEADER = "id,ccy,amt\n"
FEED = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "totals": ["amt"],
    "currency": "ccy",
    "columns": {
        "id": "varchar",
        "ccy": {"type": "varchar", "fold": "upper"},
        "amt": "decimal(18,2)",
    },
}
MIXED = HEADER + "a,USD,100\nb,JPY,10000\nc,usd,1\n"
NAME = "t_2026-03-01.csv"


def amounts(project, kind):
    return project.rows(
        f"select currency, amount from ops._findings where kind = '{kind}' order by 1"
    )


def test_the_ledgers_keep_each_currency_and_a_blank_one_apart(landing):
    landing.declare(t=FEED).load({NAME: MIXED + "d,,5\ne,EUR,\n"})
    assert landing.rows(
        f"select currency, amount, unknown_amounts from {counts()} where total_name = 'amt' order by 1"
    ) == [("EUR", None, 1), ("JPY", "10000.00", 0), ("USD", "101.00", 0), (None, "5.00", 0)]
    [totals] = landing.values("select totals from ops._deliveries")
    assert totals == {"amt (no currency)": 5, "amt JPY": 10000, "amt USD": 101}


def test_a_reader_that_takes_one_currency_for_another_loads_nothing(landing, monkeypatch):
    monkeypatch.setattr("tieout.reading.sums.currencies_in", lambda cells, _: cells[::-1])
    printed = landing.declare(t=FEED).load({NAME: HEADER + "a,USD,1\nb,JPY,2\n"}, exit=1)
    assert "records_accounted_for failed" in printed


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (MIXED + "Total,USD,101\nTotal,jpy,10000\n", "ok"),
        (HEADER + "a,USD,1\nb,USD,2\nSubtotal,,3\nc,BTC,4\nSubtotal,BTC,4\n", "ok"),
        (MIXED + "Total,JPY,101\n", "CONTROL_MISMATCH"),
        (MIXED + "Total,EUR,101\n", "CONTROL_MISMATCH"),
        (MIXED + "Total,,10101\n", "CONTROL_MISMATCH"),
    ],
)
def test_a_summary_line_is_of_one_currency(landing, text, verdict):
    landing.declare(t=FEED).load({NAME: text}, exit=int(verdict != "ok"))
    assert verdicts(landing) == {NAME: verdict}
    assert landing.values("select row_count from ops._deliveries") == [3]


@pytest.mark.parametrize(
    ("trailer", "text", "says"),
    [
        (r"^END (?P<amt_USD>\d+) (?P<amt_EUR>\d+)", MIXED + "END 101 0\n", None),
        (r"^END (?P<amt>\d+)", HEADER + "a,USD,7\nEND 7\n", None),
        (r"^END (?P<amt_USD>\d+)", MIXED + "END 100\n", "For amt USD it says 100"),
        (r"^END (?P<amt>\d+)", MIXED + "END 10101\n", "Currencies are never added"),
    ],
)
def test_a_trailer_states_each_currency_apart(landing, trailer, text, says):
    printed = landing.declare(t=FEED | {"trailer": trailer}).load(
        {NAME: text}, exit=int(bool(says))
    )
    assert verdicts(landing) == {NAME: "CONTROL_MISMATCH" if says else "ok"}
    assert (says or "landed") in " ".join(printed.split())


def test_a_quarantine_is_one_item_with_an_amount_in_each_currency(landing):
    printed = landing.declare(t=FEED).load({NAME: MIXED + "Total,USD,1\n"}, exit=1)
    assert printed.count("BLOCKING") == 1 and "records: 3" in printed
    assert amounts(landing, "CONTROL_MISMATCH") == [("JPY", "10000.00"), ("USD", "101.00")]
    assert "records: 3; amt JPY: 10,000.00; amt USD: 101.00" in landing.tieout("status", exit=1)


@pytest.mark.parametrize(("last", "verdict"), [("101", "ok"), ("10101", "CONTROL_MISMATCH")])
def test_each_currency_has_its_own_running_balance(landing, last, verdict):
    columns = FEED["columns"] | {"bal": "decimal(18,2)"}
    landing.declare(t=FEED | {"columns": columns, "balance": {"bal": "amt"}})
    text = f"id,ccy,amt,bal\na,USD,100,100\nb,JPY,10000,10000\nc,USD,1,{last}\n"
    landing.load({NAME: text}, exit=int(verdict != "ok"))
    assert verdicts(landing) == {NAME: verdict}


def test_equal_ranks_that_differ_only_in_currency_are_stopped(landing):
    landing.declare(t=FEED).load({NAME: HEADER + "a,USD,1\na,JPY,1\n"}, exit=1)
    assert verdicts(landing) == {NAME: "UNRANKED_VERSIONS"}


def test_a_column_of_many_values_is_no_currency(landing):
    text = HEADER + "".join(f"{n},C{n},1\n" for n in range(501))
    assert "names no currency" in " ".join(landing.declare(t=FEED).load({NAME: text}, 1).split())


def test_a_redelivery_and_a_correction_that_change_a_currency_move_both(landing):
    landing.declare(t=FEED).load({NAME: MIXED})
    landing.load({NAME: MIXED.replace("a,USD", "a,JPY")})
    assert amounts(landing, "CHANGED_REDELIVERY") == [("JPY", "100.00"), ("USD", "-100.00")]
    landing.tieout("correct", f"{NAME}:4", "--set", "ccy=EUR", "--reason", "x")
    landing.land()
    assert amounts(landing, "CORRECTED_RECORDS") == [("EUR", "1.00"), ("USD", "-1.00")]
    assert [row["records"] for row in findings(landing, "kind = 'CORRECTED_RECORDS'")] == [1, None]


def test_sums_from_before_the_currency_was_declared_are_not_shown(landing):
    landing.declare(t=FEED | {"currency": None}).load({NAME: MIXED})
    landing.load({NAME: MIXED + "d,USD,5\n"})
    landing.declare(t={"currency": "ccy"}).land("--full-refresh")
    assert landing.rows("select status, totals from ops._deliveries order by 1") == [
        ("ok", {"amt JPY": 10000, "amt USD": 106}),
        ("replaced", {}),
    ]
    assert amounts(landing, "CHANGED_REDELIVERY") == [(None, None)]


@pytest.mark.parametrize(
    ("settings", "kind"),
    [
        ({"delivers": "snapshots"}, "ABSENT_BUT_KEPT"),
        ({"replaces": ["site"]}, "RETIRED_BY_SLICE"),
    ],
)
def test_rows_that_a_delivery_lacks_are_summed_by_currency(landing, settings, kind):
    landing.declare(t=FEED | settings | {"columns": FEED["columns"] | {"site": "varchar"}})
    kept = "id,ccy,amt,site\nk,EUR,3,S\n"
    landing.load({NAME: kept + "a,USD,100,S\nb,JPY,10000,S\n"})
    landing.load({"t_2026-03-02.csv": kept})
    assert amounts(landing, kind) == [("JPY", "10000.00"), ("USD", "100.00")]
    assert landing.rows(
        f"select currency, amount from {counts()} where total_name = 'amt' and file_name > '{NAME}'"
    ) == [("EUR", "3.00")]


def test_diff_gives_each_currency_its_own_swing(landing):
    landing.declare(t=FEED).load({NAME: MIXED, "t_2026-03-02.csv": MIXED.replace("a,USD", "a,JPY")})
    [pair] = json.loads(landing.tieout("diff", "t", "--json", exit=None))
    assert pair["earlier"]["totals"] == {"amt JPY": "10000.00", "amt USD": "101.00"}
    assert pair["restated_totals"] == {"amt JPY": "100.00", "amt USD": "-100.00"}


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"currency": "cur"}, "not a declared column"),
        ({"currency": "amt"}, "varchar"),
        ({"currency": None, "trailer": r"(?P<amt_USD>\d+)"}, "no figure for the group"),
        ({"columns": FEED["columns"] | {"ccy": {"type": "varchar", "track": False}}}, "untracked"),
    ],
)
def test_a_currency_that_cannot_be_one_is_refused(landing, settings, says):
    assert says in landing.declare(t=FEED | settings).land(exit=2)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (MIXED + "Total,USD,101\n", "currency: ccy"),
        (MIXED.replace("ccy", "unit"), "Which column names the currency"),
    ],
)
def test_draft_proposes_it(landing, text, says):
    landing.drop({NAME: text.replace("amt", "amount").replace("100\n", "100.00\n")})
    printed = landing.tieout("draft", f"inbox/{NAME}")
    assert says in printed and "fold: upper" in printed and "quarantined" not in printed

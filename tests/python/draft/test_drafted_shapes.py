"""Statements, slices, documents, change capture and amounts that the file does not spell out."""

import pytest
from landed import live

BUS = "2026-03-02,BUS,-2.80\n"


def standing(landing, column):
    """Of the rows whose last record is no retirement."""
    return landing.values(f"select {column} from {live()} order by 1")


def sales(**days):
    return "id,day,amt\n" + "".join(f"{id},2026-{day},1.00\n" for id, day in days.items())


def test_statements_with_equal_lines_have_no_key(drafted, landing):
    files = {
        "t_2026-03-03.csv": f"day,payee,amt\n2026-03-01,RENT,-900.00\n{BUS * 2}2026-03-03,HOLD,-20.00\n",
        "t_2026-03-09.csv": f"day,payee,amt\n{BUS * 2}2026-03-05,FUEL,-21.00\n",
    }
    drafted(files, replaces=...)
    assert ("key" in drafted.settings, drafted.settings["replaces"]) == (False, "dates")
    assert standing(landing, "payee") == ["BUS", "BUS", "FUEL", "RENT"]


def test_lines_that_are_unique_by_chance_may_be_additions(drafted):
    files = {"t_2026-03-03.csv": f"day,payee,amt\n2026-03-01,RENT,-900.00\n{BUS}"}
    assert len(drafted(files, key=None, replaces=None, delivers="additions")) == 2
    assert "changes | snapshots | additions" in drafted.text


@pytest.mark.parametrize(
    ("earlier", "later", "form", "kept"),
    [
        ({"a": "03-01", "b": "03-02", "x": "03-09"}, {"a": "03-01", "b": "03-02"}, "month", "ab"),
        ({"a": "03-08", "b": "03-09", "x": "03-10"}, {"b": "03-09", "c": "03-11"}, "3d", "abc"),
    ],
)
def test_month_to_date_and_rolling_days(drafted, landing, earlier, later, form, kept):
    drafted(
        {"t_2026-03-10.csv": sales(**earlier), "t_2026-03-11.csv": sales(**later)}, replaces=...
    )
    assert (drafted.settings["replaces"], standing(landing, "id")) == (form, list(kept))


@pytest.mark.parametrize(
    "later",
    [{"a": "01-05", "d": "03-11"}, {"a": "01-05", "b": "02-02", "c": "03-09", "d": "03-11"}],
    ids=["changes", "snapshots"],
)
def test_changes_and_snapshots_are_no_slices(drafted, later):
    earlier = sales(a="01-05", b="02-02", c="03-09")
    drafted({"t_2026-03-10.csv": earlier, "t_2026-03-11.csv": sales(**later)})
    assert "replaces" not in drafted.settings


def test_documents_with_lines_in_cents(drafted, landing):
    files = {
        "t_2026-03-01.csv": "invoice,line,ccy,cents\nA,1,USD,1999\nA,2,USD,50\nB,1,JPY,500\n",
        "t_2026-03-02.csv": "invoice,line,ccy,cents\nA,1,USD,1999\n",
    }
    drafted(files, key=..., replaces=..., **{"from": ...})
    assert (drafted.settings["replaces"], drafted.settings["totals"]) == (["invoice"], ["amount"])
    assert standing(landing, "amount") == ["19.99", "500.00"]


@pytest.mark.parametrize(
    "text",
    [
        "id,Debit,Credit\na,0.00,100.00\nb,30.00,\nTotal,30.00,100.00\n",
        "id,Paid out,Paid in\na,,100.00\nb,-30.00,\n",
        "id,order,Amount\na,C,100.00\nb,D,30.00\n",
    ],
)
def test_an_amount_in_two_columns_is_asked_about(drafted, text):
    rows = drafted({"t_2026-03-01.csv": text}, **{"from": ...})
    assert [row[-1] for row in rows] == ["100.00", "-30.00"]
    assert drafted.settings["totals"] == drafted.names[-1:]


def test_whole_amounts_beside_a_currency_may_be_cents(drafted):
    files = {"t_2026-03-01.csv": "id,currency,amount\na,usd,1999\nb,jpy,500\n"}
    assert [row[-1] for row in drafted(files, **{"from": ...})] == ["19.99", "500.00"]


def test_an_unknown_sign_is_rejected_later(drafted, landing):
    drafted({"t_2026-03-01.csv": "id,dc,amt\na,C,1.00\nb,D,2.00\n"}, **{"from": ...})
    landing.load({"t_2026-03-02.csv": "id,dc,amt\nc,X,1.00\n"})
    assert landing.values("select _reasons from ops.records_t where id = 'c'") == ["UNKNOWN_SIGN"]


def test_a_running_balance_settles_the_sign(drafted):
    text = "id,debit,credit,balance\nc,5.00,,75.00\nb,,30.00,70.00\na,100.00,,100.00\n"
    assert [row[-1] for row in drafted({"t_2026-03-01.csv": text})] == ["5.00", "-30.00", "100.00"]
    assert drafted.settings["balance"] == {"balance": "amount"}
    assert drafted.settings["totals"] == ["amount"]


def test_the_balances_of_accounts_do_not_run(drafted):
    drafted({"t_2026-03-01.csv": "id,fee,balance\na,1.00,75.00\nb,2.00,10.00\n"})
    assert ("balance" in drafted.settings, drafted.settings["totals"]) == (
        False,
        ["fee", "balance"],
    )


def test_before_images_are_ignored(drafted, landing):
    files = {
        "t_2026-03-01.csv": "id,state,_change_type,_commit_version\na,open,insert,1\nb,open,insert,1\n",
        "t_2026-03-02.csv": "id,state,_change_type,_commit_version\n"
        "a,paid,update_postimage,2\na,open,update_preimage,2\nb,open,delete,2\n",
    }
    drafted(files)
    assert drafted.settings["sequence"] == "commit_version"
    assert standing(landing, "state") == ["paid"]


def test_a_month_that_is_sent_again_loses_what_it_lacks(drafted, landing):
    drafted({"t March 2026.csv": sales(a="03-01", x="03-20")}, replaces=...)
    landing.load({"t March 2026 revised.csv": sales(a="03-01")})
    assert (drafted.settings["replaces"], standing(landing, "id")) == ("month", ["a"])

"""Columns with `from`, and running balances."""

import pytest
from landed import findings, loaded, records, verdicts

MONEY = "decimal(18,2)"
FEED = {"delivers": "changes", "publish": "fact", "key": ["id"], "totals": ["amt"]}
TWO_COLUMNS = {"id": "varchar", "debit": MONEY, "credit": MONEY}
TWO_COLUMNS["amt"] = {"type": MONEY, "from": "coalesce(credit, 0) - coalesce(debit, 0)"}


def test_an_amount_is_unknown_where_what_it_uses_is_invalid(landing):
    landing.declare(t=FEED | {"columns": TWO_COLUMNS, "decimal_mark": ","})
    text = "id;debit;credit;amt\na;;100,50;9\nb;30;;9\nc;3O;1;9\nTotal;30;100,50;\nPrinted today\n"
    landing.load({"t_1.csv": text})
    found = landing.rows(f"select amt, _reasons from {records()} order by _line")
    assert found == [("100.50", None), ("-30.00", None), (None, "INVALID_DEBIT")]
    assert landing.values("select totals['amt'] from ops._deliveries") == ["70.50"]


def test_what_it_uses_is_guarded_like_a_total(landing):
    landing.declare(t=FEED | {"columns": TWO_COLUMNS})
    files = {
        "t_1.csv": "id,debit,credit\na,1.250,\n",
        "t_2.csv": "id,debit,credit\na,1,\nb,,3\nTotal,1,5\n",
        "t_3.jsonl": '{"id": "a", "debit": 1, "credit": null}\n{"id": "b", "debit": 2}\n',
        "t_4.csv": "id,Debit %,credit\na,1,\n",
    }
    landing.load(files, exit=1)
    reasons = ["AMBIGUOUS", "CONTROL_MISMATCH", "AMBIGUOUS", "MISSING_COLUMN"]
    assert [verdicts(landing)[name] for name in files] == reasons


def test_it_may_be_the_key_and_the_rank_and_must_fit_exactly(landing):
    columns = {"file": "varchar", "pos": "bigint", "day": "date", "units": "varchar"}
    columns |= {
        "id": {"type": "varchar", "from": "upper(file)"},
        "seq": {"type": "bigint", "from": "epoch(day)::bigint + pos"},
        "rate": {"type": "decimal(9,3)", "from": "units::integer * 0.001"},
        "amt": {"type": MONEY, "from": "rate * 2"},
        "at": {"type": "timestamp", "from": "day + interval 1 hour"},
        "local": {"type": "timestamp", "from": "day || ' 01:00'"},
    }
    landing.declare(t=FEED | {"columns": columns, "sequence": "seq", "timezone": "Europe/Paris"})
    lines = ["a,2,2026-03-01,5", "A,1,2026-03-01,10", "b,1,2026-03-01,1", "c,1,2026-03-01,many"]
    landing.load({"t_1.csv": "\n".join(["file,pos,day,units", *lines, ""])})
    assert landing.rows(f'select id, amt, "at", local from {loaded()}') == [
        ("A", "0.01", "2026-03-01 01:00:00", "2026-03-01")
    ]
    rejects = landing.values(
        f"select _reasons from {records()} where _outcome = 'rejected' order by id"
    )
    assert rejects == ["INVALID_AMT", "INVALID_RATE"]


@pytest.mark.parametrize(
    ("lines", "broken"),
    [
        (["100,100", "-30,70", "5,75"], None),
        (["5,75", "-30,70", "100,100"], None),
        ([",50", "100,", "-30,120", "5,125"], None),
        (["100,100", "3O,70", "-5,65", "1,66"], None),
        (["100,100", "-30,70", "5,65", "1,66"], 4),
        (["1,66", "5,65", "-30,70", "100,100"], 4),
        (["100,100", "-30,", "5,65"], 4),
    ],
)
def test_a_balance_reads_down_or_up(landing, lines, broken):
    columns = {"id": "varchar", "amt": MONEY, "bal": MONEY}
    landing.declare(t=FEED | {"columns": columns, "balance": {"bal": "amt"}})
    text = "id,amt,bal\n" + "".join(f"{n},{line}\n" for n, line in enumerate(lines))
    landing.load({"t_1.csv": text}, exit=int(bool(broken)))
    said = [
        (i["kind"], f"On line {broken}, bal" in i["detail"])
        for i in findings(landing, "is_blocking")
    ]
    assert said == [("CONTROL_MISMATCH", True)] * bool(broken)

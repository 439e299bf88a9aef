import pytest
from landed import counts, findings, live, verdicts

COLUMNS = {"day": "date", "payee": "varchar", "amt": "decimal(18,2)"}
ADDITIONS = {"delivers": "additions", "publish": "fact", "totals": ["amt"], "columns": COLUMNS}
BUS, TRAIN = "2026-03-01,BUS,-2.80\n", "2026-03-01,TRAIN,-9.00\n"
TOP = "day,payee,amt\n"


def keys(landing):
    return set(landing.values(f"select _key from {live()}"))


def test_a_row_keeps_its_identity_when_its_file_is_sent_again(landing):
    landing.declare(t=ADDITIONS).load(
        {"t_2026-03-01.csv": TOP + BUS * 2, "t_2026-03-02.csv": TOP + BUS}
    )
    before = keys(landing)
    landing.load({"t_2026-03-01.csv": TOP + TRAIN + BUS + BUS.replace("-2.80", "(2.8)")})
    assert (len(before), len(keys(landing) - before), before <= keys(landing)) == (3, 1, True)
    landing.load({"t_2026-03-01.csv": TOP + TRAIN + BUS}, exit=1)
    assert "lacks 1 of the rows" in findings(landing, "is_blocking")[0]["detail"]
    landing.tieout("release", "t_2026-03-01.csv", "--add", "--reason", "the afternoon's")
    landing.land()
    assert len(keys(landing)) == 6


def test_the_same_bytes_on_another_day_wait_for_a_person(landing):
    files = {f"t_2026-03-0{n}.csv": TOP + BUS * (n > 2) for n in range(1, 5)}
    landing.declare(t=ADDITIONS).load(files, exit=1)
    assert [verdicts(landing)[name] for name in files] == ["ok", "ok", "ok", "AMBIGUOUS"]
    assert "tieout release" in findings(landing, "is_blocking")[0]["next_command"]
    landing.tieout("release", "t_2026-03-04.csv", "--reason", "the same fare")
    landing.land()
    assert len(keys(landing)) == 2


def test_snapshots_without_a_key(landing):
    landing.declare(t=ADDITIONS | {"delivers": "snapshots", "on_absent": "retire"})
    landing.load({"t_2026-03-01.csv": TOP + BUS * 3})
    landing.load({"t_2026-03-02.csv": TOP + TRAIN + BUS * 2})
    assert landing.values(f"select payee from {live()} order by 1") == ["BUS", "BUS", "TRAIN"]


def test_a_total_in_the_key_does_not_swallow_an_equal_line(landing):
    landing.declare(t=ADDITIONS | {"delivers": "changes", "key": list(COLUMNS)})
    landing.load({"t_2026-03-01.csv": TOP + BUS + TRAIN, "t_2026-03-02.csv": TOP + BUS * 2}, exit=1)
    [item] = findings(landing, "is_blocking")
    assert (item["kind"], item["file_name"]) == ("AMBIGUOUS", "t_2026-03-02.csv")
    assert "on line 3" in item["detail"]


@pytest.mark.parametrize("delivers", ["changes", "snapshots"])
def test_an_ignored_record_counts_for_its_totals_alone(landing, delivers):
    feed = {"delivers": delivers, "key": ["payee"], "ignore": {"PENDING": "amt > 0"}}
    feed |= {"on_absent": "retire"} if delivers == "snapshots" else {}
    landing.declare(t=ADDITIONS | feed | {"business_date": "day"})
    landing.load({"t_2026-03-01.csv": TOP + BUS + TRAIN + "2020-01-01,BUS,1\nsoon,,2\n"})
    landing.load({"t_2026-03-02.csv": TOP + BUS + "2020-01-01,TRAIN,4\nsoon,,2\n"})
    kept = ["BUS"] if delivers == "snapshots" else ["BUS", "TRAIN"]
    assert landing.values(f"select payee from {live()} order by 1") == kept
    excluded = f"select amount from {counts()} where outcome = 'excluded' and amount is not null order by 1"
    assert landing.values(excluded) == ["3.00", "6.00"]
    assert landing.values("select min(first_business_date) from ops._deliveries") == ["2026-03-01"]


def test_max_retired_of_one_also_allows_what_a_suspension_put_off(landing):
    landing.declare(
        t=ADDITIONS | {"delivers": "snapshots", "on_absent": "retire", "max_retired": 1}
    )
    texts = [BUS * 9, BUS + "a,malformed,line,here\n", TRAIN]
    landing.load({f"t_2026-03-0{day}.csv": TOP + text for day, text in enumerate(texts, start=1)})
    assert landing.values(f"select payee from {live()}") == ["TRAIN"]

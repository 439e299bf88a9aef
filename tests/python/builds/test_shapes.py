"""Closes, bridges, listings and the report for each shape of feed, in one project.

March is loaded and signed. Then records are corrected, and April's files come.
"""

import csv
import json
import re
from decimal import Decimal

import pytest
from landed import Landing
from report.pages import words_of

pytestmark = pytest.mark.long

MONEY = {"d": "date", "amt": "decimal(18,2)"}
FACT = {"delivers": "changes", "publish": "fact", "business_date": "d", "totals": ["amt"]}
FACT |= {"reject": {"TOO_BIG": "amt >= 9000"}}
FEEDS = {
    "shops": {
        "delivers": "changes",
        "publish": "history",
        "key": ["shop"],
        "columns": {"shop": "varchar", "region": "varchar"},
    },
    "bank": FACT | {"replaces": "dates", "columns": {"payee": "varchar", **MONEY}},
    "sales": FACT | {"key": ["id"], "replaces": "month", "columns": {"id": "varchar", **MONEY}},
    "bills": FACT
    | {"key": ["bill", "n"], "replaces": ["bill"]}
    | {"columns": {"bill": "varchar", "n": "integer", **MONEY}},
    "orders": FACT
    | {"key": ["id"], "ignore": {"BEFORE_IMAGE": "op = 'before'"}, "lookups": {"shops": ["shop"]}}
    | {"columns": {"id": "varchar", "op": "varchar", "shop": "varchar", **MONEY}},
    "fares": FACT
    | {"delivers": "additions", "columns": {"line": "varchar", "hint": "varchar", **MONEY}},
}
HEADERS = {name: ",".join(feed["columns"]) for name, feed in FEEDS.items()}


def files(**texts):
    """From `feed_MM_DD="records, separated by spaces"`."""
    named = {name.partition("_")[::2]: text for name, text in texts.items()}
    return {
        f"{feed}_2026-{day.replace('_', '-')}.csv": "\n".join([HEADERS[feed], *text.split(), ""])
        for (feed, day), text in named.items()
    }


COFFEES = "COFFEE,2026-03-02,3.50 COFFEE,2026-03-02,3.50"
MARCH = files(
    shops_01_01="S1,North S2,East",
    bank_03_03=f"RENT,2026-03-01,900 {COFFEES} CAR,2026-03-02,9000 SLIP,2026-03-03,9999",
    bank_03_05=f"{COFFEES} CAR,2026-03-02,9000 PENDING,2026-03-05,20",
    sales_03_10="a,2026-03-01,1 void,2026-03-02,2 ,2026-03-03,4 ,2026-03-04,8",
    sales_03_11="a,2026-03-01,1 ,2026-03-03,4",
    bills_03_01="A,1,2026-03-01,100 A,2,2026-03-01,50 B,,2026-03-01,7 C,,2026-03-01,3",
    bills_03_02="B,1,2026-03-01,7",
    orders_03_01="a,new,S1,2026-03-01,1 b,new,S1,2026-03-01,2 ,new,S1,2026-03-01,4 "
    "c,new,S2,2026-03-01,8 e,new,S1,2026-03-01,32",
    orders_03_02="a,before,S1,2026-03-01,1 a,after,S1,2026-03-01,16 ,new,S1,2026-03-01,4",
    fares_03_01="=1+1,'=x,2026-03-01,2.8O -7,@a,2026-03-01,9000 a,b,c,d,e 1,x,2026-03-01,2.80",
)
SIGNED = {"bank": "9927", "sales": "7", "bills": "160", "orders": "62", "fares": "9002.80"}
CORRECTIONS = {
    "bank_2026-03-03.csv:2": "amt=950",
    "bank_2026-03-05.csv:4": "amt=90",
    "sales_2026-03-11.csv:3": "id=b",
    "orders_2026-03-01.csv:3": "d=2026-02-28",
    "orders_2026-03-01.csv:6": "id=f",
    "orders_2026-03-02.csv:4": "id=g",
    "shops_2026-01-01.csv:3": "region=West",
}
APRIL = files(
    bank_04_01="PENDING,2026-03-05,20 FUEL,2026-03-06,21",
    bills_04_01="A,1,2026-03-01,100",
    orders_04_01="h,new,S1,2026-03-31,64",
)


def answer(project, *words, exit=0):
    return json.loads(project.tieout(*words, "--json", exit=exit))


def close(project, feed, amount, *options, exit=0):
    words = ["close", feed, "2026-03", "--by", "controller", "--expect", f"amt={amount}"]
    return project.tieout(*words, *options, exit=exit)


def correct(project, *words):
    return project.tieout("correct", *words, "--reason", "from the paper", "--by", "ops")


def moves(project, feed, *options):
    """By cause, what each key moved by. `explain` fails if any is unexplained."""
    return {
        line["cause"]: {
            key["key"]: Decimal(key["totals"]["amt"]["recorded"])
            - Decimal(key["totals"]["amt"]["signed"])
            for key in line["keys"]
        }
        for line in answer(project, "explain", feed, "2026-03", *options)["lines"]
    }


def page(project):
    return words_of((project.root / "report.html").read_text())


@pytest.fixture(scope="module")
def signed(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("books") / "project").declare(**FEEDS)
    project.drop(MARCH).tieout("run")
    project.closes = {
        feed: json.loads(close(project, feed, amount, "--json")) for feed, amount in SIGNED.items()
    }
    return project


@pytest.fixture(scope="module")
def moved(signed, tmp_path_factory):
    project = signed.copy(tmp_path_factory.mktemp("books") / "project")
    for place, cell in CORRECTIONS.items():
        correct(project, place, "--set", cell)
    project.tieout("rows", "fares", "--rejected", "--csv", "rejects.csv")
    path = project.root / "rejects.csv"
    project.exported = list(csv.DictReader(path.read_text().splitlines()))
    edits = [{"amt": "2.80"}, {"amt": "9"}, {"line_as_sent": "=A1", "d": "2026-03-02", "amt": "1"}]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, project.exported[0])
        writer.writeheader()
        writer.writerows(row | edit for row, edit in zip(project.exported, edits, strict=True))
    project.from_csv = json.loads(correct(project, "--csv", "rejects.csv", "--json"))
    project.said = project.drop(APRIL).tieout("run")
    project.page = page(project)
    return project


def test_a_reject_counts_once_and_only_until_its_slice_is_sent_again(signed):
    rejected = {
        feed: c["left_out"]["rejected"]["totals"]["amt"] for feed, c in signed.closes.items()
    }
    assert rejected == {
        "bank": "9000.00", "sales": "4.00", "bills": "3.00", "orders": "4.00", "fares": "9000.00",
    }  # fmt: skip
    assert not any(c["corrected"] for c in signed.closes.values())


def test_nothing_is_green_or_signed_while_a_correction_waits(signed, tmp_path):
    project = signed.copy(tmp_path / "project")
    correct(project, "bank_2026-03-03.csv:2", "--set", "amt=950")
    for _ in ("recorded", "landed"):
        assert "bank: work waits" in project.tieout("status")
        assert "newer work waits" in project.tieout("report")
        assert "Run: tieout run" in close(project, "bank", 9977, exit=2)
        said = project.tieout("trace", "bank", "bank_2026-03-03.csv:2")
        assert "to be corrected by the next run: amt '900' -> '950'" in said
        project.tieout("land")
    max(project.root.glob("archive/*/bank/journal/*")).unlink()
    for entry in project.root.glob("archive/*/bank/journal/*"):
        if '"correction"' in entry.read_text():
            entry.unlink()
    assert "ARCHIVE_BEHIND" in project.tieout("status", exit=1)
    assert "holds a correction" in project.tieout("rebuild", "--verify", exit=2)


BRIDGES = {
    "bank": {
        "late": {"FUEL, 2026-03-06, 21.00": 21},
        "corrected": {
            "RENT, 2026-03-01, 900.00": -900,
            "RENT, 2026-03-01, 950.00": 950,
            "CAR, 2026-03-02, 90.00": 90,
        },
    },
    "sales": {"corrected": {"b": 4, "void": -2}},
    "bills": {"deleted": {"A, 2": -50}},
    "orders": {
        "late": {"h": 64},
        "corrected": {"b": -2, "e": -32, "f": 32, "g": 4},
        "moved_between_groups": {"c": 0},
    },
}


@pytest.mark.parametrize("feed", BRIDGES)
def test_each_move_has_its_cause(moved, feed):
    assert moves(moved, feed) == BRIDGES[feed]


@pytest.mark.parametrize("feed", SIGNED)
def test_each_shape_is_recounted_from_its_pack_as_it_was_signed(moved, tmp_path, feed):
    pack = tmp_path / "pack.zip"
    Landing(moved.root).tieout("close", feed, "2026-03", "--pack", pack)
    recount = json.loads(Landing(tmp_path).tieout("recount", "--pack", pack, "--json"))
    assert recount["records"] and recount["agrees"]


def test_a_bridge_from_an_earlier_load_has_the_corrections_since(moved):
    assert moves(moved, "bank", "--since", "bank_2026-03-05.csv") == BRIDGES["bank"]


def test_a_correction_excuses_no_edit(moved, tmp_path):
    project = moved.copy(tmp_path / "project")
    for table in ("fct_orders", "ops.records_orders"):
        project.tamper(f"update {table} set amt = 17 where amt = 16")
    said = project.tieout("explain", "orders", "2026-03", exit=1)
    assert re.search(r"unexplained +0 +\+1\.00", said)
    assert "corrected since: orders_2026-03-01.csv line 6: id 'e' -> 'f', by ops" in said


def test_a_close_shows_its_corrections_and_remembers_them(moved, tmp_path):
    project = moved.copy(tmp_path / "project")
    said = close(project, "bank", 9948, exit=1)
    assert re.search(r"by corrections +2 +-8,860\.00", said)
    assert "the outside figure lacks just that" in said
    assert "1,088.00 published + 0.00 rejected" in close(project, "bank", 1088)
    assert "5.00 published + 0.00 rejected" in close(project, "sales", 5)
    said = close(project, "orders", 124)
    assert "124.00 published + 0.00 rejected" in said
    assert "corrections add -2.00" in said
    assert moves(project, "sales") == {}

    correct(project, "sales_2026-03-11.csv:3", "--withdraw")
    project.tieout("run")
    assert moves(project, "sales") == {"corrected": {"b": -4, "void": 2}}
    assert moves(project, "sales", "--revision", "1") == {}
    assert "id '' -> 'b'" in project.tieout("rows", "sales", "2026-03", "--revision", "2")
    assert "back to what was sent" in project.tieout("trace", "sales", "sales_2026-03-11.csv:3")


def test_rejects_go_out_as_csv_and_come_back_with_only_the_edits(moved):
    cells = [(r["line_as_sent"], r["hint_as_sent"], r["raw_text"]) for r in moved.exported]
    assert cells == [("'=1+1", "''=x", ""), ("-7", "'@a", ""), ("", "", "a,b,c,d,e")]
    assert [one["after"] for one in moved.from_csv] == [
        {"amt": "2.80"}, {"amt": "9"}, {"line": "=A1", "d": "2026-03-02", "amt": "1"},
    ]  # fmt: skip
    assert moved.rows("select line, hint from fct_fares order by _line") == [
        ("=1+1", "'=x"), ("-7", "@a"), ("=A1", None), ("1", "x"),
    ]  # fmt: skip
    assert answer(moved, "rows", "fares", "--rejected")["rows"] == 0


@pytest.mark.parametrize(
    ("feed", "amount", "corrected"),
    [("bank", "1088.00", [2, 4]), ("bills", "107.00", []), ("orders", "124.00", [6, 4])],
)
def test_rows_add_up_and_say_which_were_corrected(moved, feed, amount, corrected):
    listing = answer(moved, "rows", feed, "2026-03")
    assert listing["totals"] == {"amt": amount}
    assert [one["line"] for one in listing["corrections"]] == corrected


def story(project, *words):
    found = answer(project, "trace", *words)
    return [
        (event["file_name"][-9:-4], event["line"], event["outcome"]) for event in found["records"]
    ]


def test_a_row_without_a_key_is_traced_by_its_values_or_its_line(moved):
    coffees = [("03-03", 3), ("03-03", 4), ("03-05", 2), ("03-05", 3)]
    by_values = story(moved, "bank", "COFFEE", "2026-03-02", "3.5")
    assert by_values == [(*place, "loaded") for place in coffees]
    assert story(moved, "bank", "inbox/bank_2026-03-05.csv:3") == by_values
    slip = [("03-03", 6, "rejected"), ("03-05", None, "retired")]
    assert story(moved, "bank", "bank_2026-03-03.csv:6") == slip
    assert story(moved, "bank", "RENT", "2026-03-01", "900") == [("03-03", 2, "corrected")]
    assert "Or give FILE:LINE" in moved.tieout("trace", "bank", "other.csv:2", exit=2)
    assert "No record starts" in moved.tieout("trace", "bank", "bank_2026-03-03.csv:1", exit=2)


def test_a_row_without_a_key_is_found_in_a_delivery_that_does_not_count(signed, tmp_path):
    project = signed.copy(tmp_path / "project")
    project.drop(files(bank_03_06="RENT,2026-03-01,900.0 Total,,1")).tieout("land", exit=1)
    found = story(project, "bank", "bank_2026-03-06.csv:2")
    assert found == [("03-03", 2, "loaded"), ("03-06", 2, "quarantined")]


def test_a_trace_shows_corrections_retirements_and_ignored_records(moved):
    said = moved.tieout("trace", "orders", "g")
    assert re.search(r"correction: id '' -> 'g', by ops at [\d: -]+ UTC: from the paper", said)
    assert story(moved, "orders", "e") == [("03-01", 6, "corrected")]
    assert story(moved, "orders", "orders_2026-03-01.csv:4") == [("03-01", 4, "rejected")]
    assert "excluded BEFORE_IMAGE: It is ignored" in moved.tieout("trace", "orders", "a")
    assert "retired: This delivery is whole" in moved.tieout("trace", "bills", "A", "2")


def test_the_run_and_the_report_show_corrections_and_retirements(moved):
    assert "RETIRED_BY_SLICE (records: 1; amt: 50.00)" in moved.said
    assert "RETIRED_BY_SLICE (records: 1; amt: 2.00)" in moved.said
    assert "CORRECTED_RECORDS (records: 1; amt: 50.00)" in moved.said
    assert "CORRECTED_RECORDS (records: 1; amt: -8,910.00)" in moved.said
    for words in (
        "records are accounted for, but a signed period has moved",
        "Sent as the sender wrote it 4 9,002.80 Corrected by a recorded correction 0 −8,987.20",
        "Retired by slice · bills · 1 record · amt 50.00 bills_2026-04-01.csv lacks rows",
        "Retired a later delivery of its slice lacks it",
        "amt '900' -> '950' bank_2026-03-03.csv, line 2: from the paper ops",
    ):
        assert words in moved.page
    assert "Not explained" not in moved.page
    assert moved.rows(
        "select line, column_name, as_sent, as_corrected, corrected_by, status "
        "from ops.corrections where feed = 'sales'"
    ) == [(3, "id", None, "b", "ops", "ok")]


def test_a_rebuild_gives_the_same_tables(moved):
    assert moved.tieout("rebuild", "--verify").count("identical") == len(FEEDS)

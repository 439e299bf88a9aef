"""`tieout rows`, and the recount that an auditor runs next."""

import csv
import hashlib
import json
from pathlib import Path

import duckdb
import pytest

from tieout.cli import main
from tieout.commands import recount
from tieout.spreadsheet import csv_line, unguarded, write_csv
from tieout.sql import literal
from tieout.warehouses.reader import Warehouse

SITES = {
    "delivers": "snapshots",
    "publish": "history",
    "key": "site",
    "columns": {"site": "varchar", "region": "varchar"},
}
SALES = {
    "delivers": "changes",
    "publish": "fact",
    "key": "id",
    "updated_at": "at",
    "business_date": "day",
    "totals": "amt",
    "lookups": {"s": "site"},
    "columns": {
        "id": "varchar",
        "site": "varchar",
        "day": "date",
        "amt": "decimal(18,2)",
        "at": "date",
    },
}
FIRST = """\
id,site,day,amt,at
a,A,2026-03-02,1.10,2026-03-02
b,B,2026-03-02,2.00,2026-03-02
c,Z,2026-03-02,4.00,2026-03-02
d,A,2026-02-27,8.00,2026-03-02
e,A,2026-03-02,\x1b[2J,2026-03-02
f,A,2026-03-02,?,2026-03-02
g,A,2026-03-02,16.00,2027-01-01
short,A
"""
SECOND = "id,site,day,amt,at\nf,A,2026-03-02,32.00,2026-04-02\nb,B,2026-03-02,2.50,2026-04-02\n"
MARCH, APRIL = "t_2026-03-02.csv", "t_2026-04-02.csv"
NORTH = ("--where", "s.region=O'North")


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("rows") / "project").declare(s=SITES, t=SALES)
    project.load({"s_2026-01-01.csv": "site,region\nA,O'North\nB,South\n", MARCH: FIRST})
    project.tieout("close", "t", "2026-03", "--by", "finance")
    project.load({APRIL: SECOND})
    return project


def listed(project, *words):
    return json.loads(project.tieout("rows", *words, "--json"))


@pytest.mark.parametrize(
    ("words", "total", "places"),
    [
        (("t", "2026-03"), "39.60", [(MARCH, 2), (MARCH, 4), (APRIL, 2), (APRIL, 3)]),
        (("t", "2026-03", *NORTH), "33.10", [(MARCH, 2), (APRIL, 2)]),
        (("t", "2026-03", "--revision", "1"), "7.10", [(MARCH, 2), (MARCH, 3), (MARCH, 4)]),
        (("t", "2026-03", "--where", "s.region="), "4.00", [(MARCH, 4)]),
        (("t", "--where", "amt=8"), "8.00", [(MARCH, 5)]),
        (("t", "--unmatched"), "4.00", [(MARCH, 4)]),
        (("t", "--held"), "16.00", [(MARCH, 8)]),
        (("t", "--rejected"), None, [(MARCH, 6), (MARCH, 9)]),
        (("t", "2025-01"), None, []),
        (("s",), None, [("s_2026-01-01.csv", 2), ("s_2026-01-01.csv", 3)]),
    ],
)
def test_each_row_names_its_file_and_line(built, words, total, places):
    found = listed(built, *words)
    assert [(row["_file_name"], row["_line"]) for row in found["first_rows"]] == places
    assert (found["rows"], found["totals"].get("amt")) == (len(places), total)


def test_a_figure_leads_to_archived_files_and_to_a_csv(built, tmp_path):
    found = listed(built, "t", "2026-03", *NORTH, "--csv", tmp_path / "it's.csv")
    assert [(f["file_name"], f["totals"]["amt"]) for f in found["files"]] == [
        (MARCH, "1.10"),
        (APRIL, "32.00"),
    ]
    for file in found["files"]:
        assert hashlib.sha256(Path(file["archived_as"]).read_bytes()).hexdigest() == file["sha256"]
    written = csv.DictReader((tmp_path / "it's.csv").read_text().splitlines())
    assert [(row["id"], row["amt"], row["_line"]) for row in written] == [
        ("a", "1.10", "2"),
        ("f", "32.00", "2"),
    ]


def test_no_cell_of_the_csv_is_a_formula(tmp_path):
    query = "select '=1+1' as a, '@x' as b, '-2+3' as c, -2.50 as amt, null as blank, 'x=' as d"
    write_csv(Warehouse(duckdb.connect()), query, tmp_path / "rows.csv")
    assert (tmp_path / "rows.csv").read_text() == "a,b,c,amt,blank,d\n'=1+1,'@x,'-2+3,-2.50,,x=\n"


def test_both_writers_guard_the_same_cells_and_that_can_be_undone(tmp_path):
    cells = ["=1", "'=1", "\t=1", "\r=1", "-inf", "+1_0", "-1\n", "-1e5", "+.5", "it's", 'a,"b']
    guarded = [f"'{cell}" for cell in cells[:7]] + cells[7:]
    query = "select " + ", ".join(f"{literal(cell)} as c{n}" for n, cell in enumerate(cells))
    write_csv(Warehouse(duckdb.connect()), query, tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(newline="") as file:
        assert list(csv.reader(file))[1] == next(csv.reader([csv_line(cells)])) == guarded
    assert list(map(unguarded, guarded)) == cells


def test_rejects_are_shown_as_sent_and_do_not_steer_the_terminal(built):
    output = built.tieout("rows", "t", "--rejected")
    assert "\x1b" not in output
    for words in ("INVALID_AMT", r"\x1b[2J", "MALFORMED_ROW", "short,A"):
        assert words in output


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (("t", "2026-03", "--where", "region=x"), "Did you mean s.region?"),
        (("t", "--where", "day=soon"), "does not fit its column"),
        (("t", "2026-03", "--revision", "2"), "The latest is 1."),
        (("t", "--revision", "1"), "Name that too"),
        (("t", "2026-03", "--held"), "Leave out 2026-03"),
        (("t", "--csv", "no/such/folder.csv"), "could not be listed"),
        (("s", "--unmatched"), "no lookups"),
    ],
)
def test_a_choice_that_cannot_be_listed_says_why(built, words, says):
    assert says in built.tieout("rows", *words, exit=2)


def test_a_long_recount_says_what_it_is_doing(built, monkeypatch, capsys):
    monkeypatch.setattr(recount, "NOTICEABLE_RECORDS", 10)
    monkeypatch.chdir(built.root)
    assert main(["recount"]) == 0
    assert capsys.readouterr().err == "t: reading 10 records from the archive\n"

"""`diff`, `trace` and `check` on each kind of file."""

import gzip
import json
import os
from datetime import date

import pytest
from landed import Landing
from reading import writers

from tieout.reading.cells import SETTLED

NAMES = ["id", "day", "memo", "amt"]
FEED = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id", "day"],
    "totals": ["amt"],
    "negative": "CR",
    "columns": {
        "id": {"type": "varchar", "aliases": ["row.id"]},
        "day": {"type": "date", "format": ["%d/%m/%Y", "%m/%d/%Y"]},
        "memo": "varchar",
        "amt": {"type": "decimal(18,2)", "aliases": ["row.amt"]},
    },
}
PARTS = {
    "files": "inbox/p/region=*/*.csv",
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "header": False,
    "columns": {"id": "varchar", "qty": "integer", "region": "varchar"},
}
TYPED = [NAMES, ["007", date(2026, 2, 3), "x", -1.5], ["b", date(2026, 2, 27), None, 4]]
PLAIN = "id,day,memo,amt\n007,03/02/2026,x,-1.50\nb,27/02/2026,,4.00\n"
DOCUMENT = [
    {"row": {"id": "007", "amt": -1.5}, "day": "02/03/2026", "memo": "x"},
    {"row": {"id": "b", "amt": 4}, "day": "02/27/2026"},
]
ALIKE = {
    "t_2026-03-01.csv": PLAIN,
    "t_2026-03-02.xlsx": writers.xlsx(TYPED),
    "t_2026-03-03.zip": writers.zipped({"t.csv": PLAIN.replace("-1.50", "1.50 CR")}),
    "t_2026-03-04.json": json.dumps({"data": DOCUMENT}),
    "t_2026-03-09.csv": PLAIN.replace("007", '="007"') + "Total,,,2.50\nPrinted on Monday\n",
    "t_2026-03-06.csv": PLAIN.replace("b,27/02/2026,,4.00", "amt,memo,day,id\n4,,27/02/2026,b"),
}
ERRORS = writers.xlsx([NAMES, ["007", date(2026, 2, 3), "#REF!", "#DIV/0!"], TYPED[2]])
UNTIED = writers.xlsx([NAMES, ["007", date(2026, 2, 3), "#REF!", 1], ["Total", None, None, 9]])


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("formats") / "project").declare(t=FEED, p=PARTS)
    project.drop({"p/region=north/2026-03-01.csv": "a,1\n", "t_2026-03-08.xlsx": UNTIED})
    project.load(ALIKE | {"t_2026-03-07.xlsx": ERRORS}, exit=1)
    return Landing(project.root)


def said(project, *words, exit=0):
    """The JSON of a command, having seen that neither it nor the text shows the reader's mark."""
    assert SETTLED not in project.tieout(*words, exit=exit)
    output = project.tieout(*words, "--json", exit=exit)
    assert "fdd0" not in ascii(output)
    return json.loads(output)


def outside(project, name, content):
    path = project.root.parent / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    os.utime(path, (0, 0))
    return path


@pytest.mark.parametrize("name", list(ALIKE)[1:])
def test_the_same_values_in_another_form_are_no_change(built, name):
    [pair] = json.loads(built.tieout("diff", "t", "t_2026-03-01.csv", name, "--json"))
    assert (pair["added"], pair["removed"], pair["changed"]) == (0, 0, 0)
    assert (pair["cause"], pair["warehouse"]) == ("none", "agrees")
    assert pair["later"]["totals"] == {"amt": "2.50"}


def test_an_error_cell_is_shown_as_unfit(built):
    [pair] = said(built, "diff", "t", "t_2026-03-02.xlsx", "t_2026-03-07.xlsx")
    [change] = pair["changes"]
    assert change["after"] == {
        "id": "007",
        "day": "2026-02-03",
        "memo": "!#REF!",
        "amt": "!#DIV/0!",
    }
    assert pair["warehouse"] == "agrees"


def test_the_same_text_under_another_format_is_another_value(built):
    path = outside(built, "us.csv", PLAIN.replace("27/02", "02/27"))
    [pair] = said(built, "diff", "t", "t_2026-03-01.csv", path)
    assert pair["added_keys"] == [{"id": "007", "day": "2026-03-02"}]


def test_records_without_a_key_are_compared_by_value(built):
    first = outside(built, "a.csv", PLAIN + ",27/02/2026,,1.00\n")
    second = outside(built, "b.xlsx", writers.xlsx([*TYPED, [None, date(2026, 2, 27), None, 1]]))
    assert "the same values" in built.tieout("diff", "t", first, second)


def test_a_summary_line_vouches_for_a_file_or_against_it(built):
    first = "".join(PLAIN.splitlines(keepends=True)[:2]).replace("03/02", "13/02")
    whole = outside(built, "t_2026-04-01.csv", first + "b,27/02/2026,,4.00\n")
    for total, says in (("-1.50", "lacks 1 key"), ("2.50", "does not add up")):
        short = outside(built, "again/t_2026-04-01.csv", f"{first}Total,,,{total}\n")
        assert says in built.tieout("diff", "t", whole, short)


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("cut.xlsx", ERRORS[:-90], "lacks the directory"),
        ("cut.zip", ALIKE["t_2026-03-03.zip"][:60], "lacks the directory"),
        ("cut.json", ALIKE["t_2026-03-04.json"][:-9], "end of its JSON document"),
        ("cut.csv.gz", gzip.compress(PLAIN.encode())[:-12], "end of its gzip stream"),
    ],
    ids=["xlsx", "zip", "json", "gz"],
)
def test_a_file_that_is_cut_is_partial(built, name, content, says):
    output = built.tieout("diff", "t", "t_2026-03-01.csv", outside(built, name, content))
    assert "Cause: partial_file" in output
    assert says in output


def test_a_path_keeps_the_folders_that_supply_a_column(built):
    path = outside(built, "region=south/2026-03-01.csv", "a,1\n")
    [pair] = said(built, "diff", "p", "inbox/p/region=north/2026-03-01.csv", path)
    assert pair["earlier"]["status"] == "ok"
    assert (pair["cause"], pair["columns_moved"]) == ("restated", {"region": 1})

    check = said(built, "check", "p", outside(built, "region=south/2026-03-02.csv", "b,1\n"))
    assert (check["file"], check["status"]) == ("region=south/2026-03-02.csv", "ok")
    assert check["fits_pattern"]
    assert said(built, "check", "p", "inbox/p/region=north/2026-03-01.csv")["is_landed"]
    assert not said(built, "check", "p", outside(built, "x.csv", "c,1,east\n"))["fits_pattern"]
    assert said(built, "trace", "p", "a")["published"][0]["region"] == "north"


def test_trace_follows_a_key_through_every_format(built):
    story = said(built, "trace", "t", '="007"', "2026-02-03")
    assert [(event["line"], event["outcome"]) for event in story["records"]] == [
        *[(2, "loaded")] * 3,
        (1, "loaded"),
        (2, "loaded"),
        (2, "rejected"),
        (2, "quarantined"),
        (2, "loaded"),
    ]
    assert [event["values"]["memo"] for event in story["records"][-3:-1]] == ["#REF!"] * 2
    assert said(built, "trace", "t", "b", "02/27/2026")["key"] == {"id": "b", "day": "2026-02-27"}
    assert "in several ways" in built.tieout("trace", "t", "007", "03/02/2026", exit=2)


@pytest.mark.parametrize("name", list(ALIKE)[1:])
def test_check_reads_each_form(built, name):
    path = outside(built, name.replace("03-", "02-", 1), ALIKE[name])
    check = json.loads(built.tieout("check", "t", path, "--json"))
    [load] = check["summary"]["feeds"][0]["attempts"]
    assert (check["status"], check["rejects"]) in (("ok", []), ("duplicate", []))
    assert (load["rows_in"], load["rows_loaded"]) == (2, 2)


def test_check_shows_an_error_cell_as_it_was_sent(built):
    book = writers.xlsx([NAMES, ["c", date(2026, 2, 3), None, "#DIV/0!"], TYPED[2]])
    [reject] = said(built, "check", "t", outside(built, "t_2026-02-09.xlsx", book))["rejects"]
    assert json.loads(reject["first_text"]) == ["c", "2026-02-03", None, "#DIV/0!"]
    assert "spreadsheet" in reject["hint"]

"""A draft, with its questions answered, lands the very files with the right values."""

import json
from datetime import date, datetime
from decimal import Decimal

import pytest
from landed import records
from reading import writers

ROWS = [
    ["ID", "Item", "Day", "Amount"],
    ["007", "Zoë lamp", date(2026, 3, 1), Decimal("1234.50")],
    ["008", 'the "Blue", it\'s|a;', date(2026, 3, 2), Decimal("-8.25")],
    ["A9", None, date(2026, 3, 2), Decimal("0.10")],
]
LOADED = [(id, item, str(day), str(amount)) for id, item, day, amount in ROWS[1:]]
SUMMED = [*ROWS, ["Total", None, None, Decimal("1226.35")], [], ["Printed on 2 March"]]
FIXED = """\
ID   Item                 Day           Amount
007  Zoë lamp             2026-03-01  1,234.50
008  the "Blue", it's|a;  2026-03-02     -8.25
A9                        2026-03-02      0.10
"""


@pytest.mark.parametrize(
    ("extension", "content"),
    [
        ("csv", writers.delimited(SUMMED, ";")),
        ("txt", writers.delimited(ROWS, "~|~")),
        ("dat", writers.delimited(ROWS, "\x01", quote=None)),
        ("csv", writers.delimited(ROWS, quote="'", quotes_all=True)),
        ("csv", writers.delimited(ROWS, escape="\\", quotes_all=True)),
        ("txt", writers.delimited(ROWS, "|", quote=None, escape="\\")),
        ("txt", FIXED),
        ("zip", writers.zipped({"a.csv": writers.delimited(ROWS), "README.txt": "hello"})),
        ("zip", writers.zipped({"a.xlsx": writers.xlsx(ROWS)})),
        ("xlsx", writers.xlsx(Notes=[["Read me"]], Data=[["Report"], [], *SUMMED])),
        ("xls", writers.xls(ROWS)),
        ("ods", writers.ods(ROWS)),
        ("json", writers.json_document(ROWS)),
        ("json", writers.json_document(ROWS, '{"meta": [{"page": 1}], "result": {"items": %s}}')),
        ("json", writers.json_lines(ROWS)),
        ("jsonl", writers.json_document(ROWS)),
        ("parquet", writers.parquet(ROWS)),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_each_format(drafted, extension, content):
    assert drafted({f"t_2026-03-02.{extension}": content}) == LOADED
    assert drafted.names == ["id", "item", "day", "amount"]


@pytest.mark.parametrize(
    ("extension", "content"),
    [
        ("csv", writers.delimited(ROWS[1:])),
        ("xlsx", writers.xlsx(ROWS[1:])),
        ("txt", FIXED.partition("\n")[2]),
    ],
    ids=["delimited", "workbook", "fixed"],
)
def test_a_file_without_a_header(drafted, extension, content):
    assert drafted({f"t_2026-03-02.{extension}": content}, key="column_1", replaces=None) == LOADED


def test_words_alone_are_records_if_other_files_or_the_user_say_so(drafted, landing):
    files = {"t_2026-03-01.csv": "a,north\nb,south\n", "t_2026-03-02.csv": "c,east\nd,west\n"}
    assert [row[0] for row in drafted(files, key="column_1")] == list("abcd")
    assert "header: false" in landing.tieout("draft", "inbox/t_2026-03-01.csv", "--no-header")


def test_a_file_without_a_header_takes_the_names_of_another(drafted):
    files = {"t_2026-03-01.csv": "id,n\na,1\n", "t_2026-03-02.csv": "b,2\nc,3\n"}
    assert drafted(files) == [("a", 1), ("b", 2), ("c", 3)]


def test_years_as_names_are_a_header(drafted):
    assert drafted({"t_2026-03-01.csv": "id,2024,2025\na,5,6\nb,7,8\n"})[0] == ("a", 5, 6)


def test_spans_hold_for_all_the_files(drafted):
    files = {
        "t_2026-03-01.txt": "a1  lamp          4.00\na2  desk         18.00\n",
        "t_2026-03-02.txt": "b1  big chair  1008.00\nb2  pen           0.50\n",
    }
    assert drafted(files, key="column_1")[1:3] == [
        ("a2", "desk", "18.00"),
        ("b1", "big chair", "1008.00"),
    ]


def test_sheets_and_arrays_that_could_each_be_the_one_are_asked_about(drafted):
    first, second, _ = writers.objects(ROWS)
    files = {
        "t_2026-03-01.xlsx": writers.xlsx(Old=ROWS, New=ROWS[:2]),
        "t_2026-03-02.json": f'{{"old": [{first}], "new": [{second}]}}',
    }
    assert drafted(files, sheet="New", records_at="new") == LOADED[:2]


def test_another_sheet_can_be_drafted(drafted):
    book = writers.xlsx(Large=ROWS, Small=[["id", "qty"], ["a", 2]])
    assert drafted({"t_2026-03-01.xlsx": book}, "--sheet", "small") == [("a", 2)]


@pytest.mark.parametrize("extension", ["jsonl", "parquet"])
def test_nested_fields_become_columns(drafted, extension):
    rows = [
        ["id", "buyer", "tags"],
        ["a", {"name": "Al", "home": {"zip": "01"}}, [1]],
        ["b", None, []],
    ]
    content = {"jsonl": writers.json_lines, "parquet": writers.parquet}[extension](rows)
    assert drafted({f"t_2026-03-01.{extension}": content}) == [
        ("a", "Al", "01", "[1]"),
        ("b", None, None, "[]"),
    ]
    assert drafted.names == ["id", "buyer_name", "buyer_home_zip", "tags"]


def test_change_events_are_read_by_path(drafted, landing):
    rows = [
        ["op", "source", "before", "after"],
        ["c", {"lsn": 1}, None, {"id": "a", "amt": 1.25}],
        ["u", {"lsn": 2}, {"id": "a", "amt": 1.25}, {"id": "a", "amt": None}],
        ["d", {"lsn": 3}, {"id": "b"}, None],
    ]
    assert drafted({"t_2026-03-01.jsonl": writers.json_lines(rows)}, key="id") == [
        ("c", 1, "a", "1.25"),
        ("u", 2, "a", None),
        ("d", 3, "b", None),
    ]
    assert landing.values(f"select id from {records()} where _is_deleted") == ["b"]


def test_a_total_that_json_leaves_out_is_asked_about(drafted):
    text = '{"id": "a", "amt": 1.5}\n{"id": "b"}\n'
    assert drafted({"t_2026-03-01.jsonl": text}, optional=True) == [("a", "1.50"), ("b", None)]


def test_folders_supply_columns(drafted):
    files = {
        "sales/day=2026-03-01/region=north/part-0001-ab.csv": "id,qty\na,1\n",
        "sales/day=2026-03-02/region=far%20south/part-0002-cd.csv": "id,qty\nb,2\n",
    }
    assert drafted(files) == [("a", 1, "2026-03-01", "north"), ("b", 2, "2026-03-02", "far south")]
    assert drafted.settings["files"] == "inbox/sales/day=*/region=*/*.csv"


def test_names_that_are_there_twice_or_nearly_and_short_rows(drafted):
    text = "id,Ccy,Discount,Discount %,Ccy,memo\na,EUR,30.25,15,USD\nb,GBP,2.00,10,CHF,x\n"
    assert drafted({"t_2026-03-01.csv": text}, currency="ccy") == [
        ("a", "EUR", "30.25", 15, "USD", None),
        ("b", "GBP", "2.00", 10, "CHF", "x"),
    ]
    assert drafted.names == ["id", "ccy", "discount", "discount_pct", "ccy_5", "memo"]
    assert drafted.settings["totals"] == ["discount"]


def test_several_files_settle_what_one_cannot(drafted):
    files = {
        "t_01.03.2026.csv": "id;day;amt\na;01/03/2026;1.250\n",
        "t_14.03.2026.csv": "id;day;amt;memo\na;13/03/2026;2,5;x\n",
    }
    assert drafted(files) == [
        ("a", "2026-03-01", "1250.00", None),
        ("a", "2026-03-13", "2.50", "x"),
    ]
    assert drafted.settings["file_date"] == "%d.%m.%Y"


def test_one_file_asks_what_it_cannot_settle(drafted):
    files = {"t_01.03.2026.csv": "id;born;amt\na;01/03/61;1.250 CR\nb;02/03/05;4 DR\n"}
    answers = {"file_date": "%d.%m.%Y", "format": "%d/%m/%y", "years_from": 1927}
    assert drafted(files, decimal_mark=",", negative="DR", **answers) == [
        ("a", "1961-03-01", "1250.00"),
        ("b", "2005-03-02", "-4.00"),
    ]


def test_files_that_differ_in_order_are_offered_both_formats(drafted):
    files = {
        "t_2026-03-01.csv": "id,day\na,27/02/2026\nb,03/02/2026\n",
        "t_2026-03-20.csv": "id,day\nc,03/19/2026\nd,03/02/2026\n",
    }
    assert drafted(files, format=["%d/%m/%Y", "%m/%d/%Y"])[1::2] == [
        ("b", "2026-02-03"),
        ("d", "2026-03-02"),
    ]
    assert '| ["%d/%m/%Y", "%m/%d/%Y"]' in drafted.text


def test_a_renamed_column_becomes_an_alias(drafted):
    rows = "a,Ann\nb,Bea\nc,Cyd\n"
    files = {"t_2026-03-01.csv": f"id,Name\n{rows}", "t_2026-03-02.csv": f"id,Holder\n{rows}d,Di\n"}
    assert drafted(files)[-1] == ("d", "Di")


def test_signs_symbols_and_words_for_nothing(drafted):
    text = "id;amt;day;memo\na;90.00 CR;none;\\N\nb;$1'250.50;2026-03-01;none of it\nc;\u201330.00;NULL;NA\n"
    assert drafted({"t_2026-03-01.csv": text}) == [
        ("a", "-90.00", None, None),
        ("b", "1250.50", "2026-03-01", "none of it"),
        ("c", "-30.00", None, "NA"),
    ]


def test_a_word_for_nothing_that_is_text_too_is_asked_about(drafted):
    files = {"t_2026-03-01.csv": "id,land,qty\na,NA,NA\nb,DE,2\n"}
    assert drafted(files, null_values=["NA"]) == [("a", None, None), ("b", "DE", 2)]


def test_epochs_serials_and_zones(drafted):
    text = (
        "id,created_at,paid_ts,ship_date,due_date,seen,views\n"
        "a,1772355600000,1772355600,46082,31032026,13/07/2026 02:00 BST,1772355600\n"
    )
    nine = str(datetime(2026, 3, 1, 9))
    assert drafted(
        {"t_2026-08-01.csv": text}, timezone="Europe/London", business_date="ship_date"
    ) == [("a", nine, nine, "2026-03-01", "2026-03-31", "2026-07-13 01:00:00", 1772355600)]


def test_summary_lines_do_not_spoil_the_types_and_show_the_totals(drafted):
    text = "id,x,n\n1,x,5\n2,x,6\nTotal for North,,11\n3,x,1\nNET TOTAL,,12\nPrinted by Al,,\n"
    assert drafted({"t_2026-03-01.csv": text}) == [(1, "x", 5), (2, "x", 6), (3, "x", 1)]
    assert drafted.settings["totals"] == ["n"]


def test_a_record_with_a_total_word_is_profiled(drafted):
    text = "id,day,amt\n1,2026-03-01,1.00\nTotal Energies,2026-03-01,7.00\n"
    assert [row[0] for row in drafted({"t_2026-03-01.csv": text})] == ["1", "Total Energies"]


def test_a_last_line_that_may_be_a_total_is_asked_about(drafted):
    text = "id,kind,amt\na,x,1.10\nb,x,2.20\nc,x,4.40\nAll,,7.70\n"
    assert len(drafted({"t_2026-03-01.csv": text}, summary_lines=False)) == 4


@pytest.mark.parametrize("last", ["TRL,20260301,0002", "TRAILER,2", "Count: 2"])
def test_a_last_line_that_counts_the_records_is_the_trailer(drafted, last):
    assert drafted({"t_2026-03-01.csv": f"id,qty\n1,5\n2,6\n{last}\n"}) == [(1, 5), (2, 6)]


def test_quotes_that_may_be_stray_are_asked_about(drafted):
    text = 'id\titem\tqty\na\t"Best lamp\t1\nb\tdesk\t2\nc\tmonitor 27"\t4\n'
    assert [row[1] for row in drafted({"t_2026-03-01.tsv": text}, quote="none")] == [
        *('"Best lamp', "desk", 'monitor 27"'),
    ]


def test_an_error_cell_does_not_spoil_its_column(drafted):
    book = writers.xlsx([["id", "amt"], ["a", 1.125], ["b", "#DIV/0!"]])
    assert drafted({"t_2026-03-01.xlsx": book}, rejected=1) == [("a", "1.125")]
    assert "Would reject 1 of the sample, such as '#DIV/0!'." in drafted.text


def test_files_that_would_not_load_are_named(landing):
    landing.drop(
        {
            "t_1.csv": "id,amt\na,1.00\nTotal,2.00\n",
            "t_2.csv": "",
            "t_3.csv": "id,amt\nb,1,2\nc,1\nd,1\n",
        }
    )
    files = [f"inbox/t_{number}.csv" for number in (1, 2, 3)]
    notes = "\n".join(json.loads(landing.tieout("draft", *files, "--json"))["notes"])
    assert "t_1.csv would be quarantined as CONTROL_MISMATCH" in notes
    assert "t_2.csv is passed over. The file has 0 bytes" in notes
    assert "t_3.csv has 1 line unlike a record, the first on line 2" in notes

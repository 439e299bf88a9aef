import io
from datetime import date, datetime, timedelta

import openpyxl
import pytest
from landed import loaded, records
from reading import writers

from tieout.declaration.feed import Column
from tieout.reading import problems

KINDS = ("xlsx", "xls", "ods")
SHEET = "xl/worksheets/sheet1.xml"


@pytest.mark.parametrize("kind", KINDS)
def test_a_report_with_a_title_a_margin_and_a_total(read, kind):
    rows = [[], [None, "Payments"], [None, "ID", "Amt"], [None, 1001, 0.1 + 0.2], []]
    rows += [[None, "007", "12"], [None, 0.00001, 1234567.89], [None, "Total", 1234580.19]]
    result = read(getattr(writers, kind)(rows), f"t.{kind}")
    assert result.rows == [
        (4, None, "1001", "0.3"),
        (6, None, "007", "12"),
        (7, None, "0.00001", "1234567.89"),
    ]
    assert (result.reading.ends_in_summary, result.reading.extra_columns) == (True, [])


def test_hidden_rows_are_records(read):
    book = openpyxl.load_workbook(io.BytesIO(writers.xlsx([["id", "amt"], ["a", 1], ["b", 2]])))
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["B"].hidden = True
    book.save(saved := io.BytesIO())
    assert read(saved.getvalue(), "t.xlsx").cells == [("a", "1"), ("b", "2")]


def test_the_sheet_is_the_one_with_the_header(read):
    march, april = ([["id", "amt"], [month, 1]] for month in ("March", "April"))
    notes = [["id", "note"]]
    assert read(writers.xlsx(Notes=notes, Empty=[], Data=march), "t.xlsx").cells == [("March", "1")]
    both = writers.xlsx(Mar=march, Apr=april)
    read(both, "t.xlsx").refused("AMBIGUOUS", "'Mar' and 'Apr'", "`sheet`")
    assert read(both, "t.xlsx", sheet="apr").cells == [("April", "1")]
    read(both, "t.xlsx", sheet="May").refused("MISSING_COLUMN", "only 'Mar', 'Apr'")
    read(writers.xlsx(Notes=notes), "t.xlsx").refused("MISSING_COLUMN", "row 1 of 'Notes'")


def test_later_headers_stray_cells_and_no_header(read):
    rows = [["id", "amt"], ["a", 1], ["b", 2, "check"], ["amt", "id"], [3, "c"]]
    assert read(writers.xlsx(rows), "t.xlsx").rows == [
        (2, None, "a", "1"),
        (3, "b,2,check", None, None),
        (5, None, "c", "3"),
    ]
    assert read(writers.xlsx([["a"]]), "t.xlsx", header=False).rows == [(1, None, "a", None)]
    placed = [Column("id", "varchar", position=3)]
    assert read(
        writers.xlsx([[None, "id", "id"], [None, 1, 2]]), "t.xlsx", columns=placed
    ).cells == [("2",)]


def test_numbers_ignore_the_decimal_mark_and_text_follows_it(read):
    content = writers.xlsx([["id", "amt"], [timedelta(hours=30), 1.25], [True, "1.250"]])
    result = read(content, "t.xlsx", decimal_mark=",")
    assert result.cells == [("30:00:00", "1,25"), ("true", "1.250")]
    assert result.reading.totals == {"amt": "1251.25"}


def test_cells_without_a_value_are_invalid_and_dates_need_no_format(landing):
    columns = {"id": "varchar", "note": "varchar", "amt": "decimal(18,2)"}
    columns["day"] = {"type": "date", "format": "%m/%d/%y"}
    feed = {"delivers": "changes", "publish": "fact", "key": ["id"], "totals": ["amt"]}
    rows = [list(columns), ["a", "x", 1, date(1955, 3, 2)], ["b", "x", 2, "03/02/26"]]
    rows += [
        ["c", "#DIV/0!", 4, None],
        ["d", "x", "#DIV/0!", None],
        [4401230000000001, "x", 8, None],
    ]
    rows += [["e", "x", 16, datetime(2026, 3, 2, 10)], ["f", "x", "=1+1", None]]
    landing.declare(**dict.fromkeys(KINDS, feed | {"columns": columns, "max_rejected": 1}))
    # An `.xls` file cannot hold a formula without a result.
    landing.load(
        {f"{k}_1.{k}": getattr(writers, k)(rows[: -1 if k == "xls" else None]) for k in KINDS}
    )
    for kind in KINDS:
        days = landing.values(f"select day::varchar from {loaded(kind)} order by id")
        assert days == ["1955-03-02", "2026-03-02"]
        found = landing.rows(
            f"select _reasons, note, _cells from {records(kind)} where _outcome = 'rejected' order by _line"
        )
        reasons = ["INVALID_NOTE", "INVALID_AMT", "INVALID_ID", "INVALID_DAY", "INVALID_AMT"]
        assert [row[0] for row in found] == reasons[: -1 if kind == "xls" else None]
        assert list(found[0][1:]) == [None, '["c","#DIV/0!","4",null]']


@pytest.mark.parametrize(
    ("stored", "is_calculated", "total"),
    [
        ("<v>2</v>", False, "3.00"),
        ("<v>0</v>", True, "1.00"),
        ("<v>0</v>", False, None),
        ("", True, None),
    ],
)
def test_a_formula_counts_by_its_stored_value(read, stored, is_calculated, total):
    content = writers.xlsx([["id", "amt"], ["a", 1], ["b", "=1+1"]])
    content = writers.edited(content, SHEET, "<v />", stored)
    if is_calculated:
        content = writers.edited(content, "xl/workbook.xml", ' fullCalcOnLoad="1"', "")
    result = read(content, "t.xlsx")
    assert ("without a stored value" in result.cells[1][1]) == (total is None)
    assert result.reading.totals == {"amt": total or "1.00"}


def test_a_summary_formula_without_a_stored_value_is_named_as_the_cause(read):
    content = writers.xlsx([["id", "amt"], ["a", 1], ["b", 1], ["Total", "=1+1"]])
    assert "line 4 has an error, or a formula" in read(content, "t.xlsx").reading.summary_mismatch


def test_a_sheet_that_spans_too_many_cells_is_refused_unread(read, monkeypatch):
    small = writers.xlsx([["id", "amt"], ["a", 1]])
    far = '<row r="{0}"><c r="{1}{0}"{2}</row></sheetData>'
    for row, column in ((1048576, "XFD"), (1048576, "CA"), (40000000, "B")):
        content = writers.edited(
            small, SHEET, "</sheetData>", far.format(row, column, "><v>1</v></c>")
        )
        read(content, "t.xlsx").refused("UNREADABLE", "30,000,000 cells")
    styled = writers.edited(small, SHEET, "</sheetData>", far.format(1048576, "XFD", ' s="0"/>'))
    assert read(styled, "t.xlsx").cells == [("a", "1")]
    repeated = '<table:table-row table:number-rows-repeated="20000000">'
    content = writers.edited(
        writers.ods([["id", "amt"]]), "content.xml", "<table:table-row>", repeated
    )
    read(content, "t.ods").refused("UNREADABLE", "30,000,000 cells")
    monkeypatch.setattr(problems, "MAX_SHEET_CELLS", 3)
    read(writers.xls([["id", "amt"], ["a", 1]]), "t.xls").refused("UNREADABLE", "3 cells")

"""The recount's own reading of cells and files, against values that are stated here."""

import gzip
import io
import zipfile
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from landed import value_reader
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow

from tieout.declaration.feed import Column, Feed
from tieout.errors import TieoutError
from tieout.recount.records import Record, read_records
from tieout.recount.values import INVALID

ID, AMT = Column("id", "varchar"), Column("amt", "decimal(18,2)")
NOTE, DAY = Column("note", "varchar", optional=True), Column("day", "date", optional=True)


def shown(value):
    return "!" if value and value[0] == INVALID else value


def timed(*formats, kind="timestamp", **settings):
    return Column("at", kind, formats=formats, **settings)


LONDON = {"timezone": "Europe/London"}
CELLS = [
    (ID, {}, {'\ufeff="007" ': "007", "Zoe\u0308": "Zoë", "NULL": None, "-": "-", "4.40123E+15": "!"}),
    (NOTE, {}, {"NULL": "NULL", "4.40123E+15": "4.40123E+15", "!": "!", "\u00a0": None}),
    (NOTE, {"null_values": ("none",)}, {"none": None}),
    (AMT, {"null_values": ()}, {"NULL": "!"}),
    (AMT, {}, {"7.50-": "-7.50", "\u2013 3": "-3.00", "1'250.5": "1250.50", "\u200e1 000": "1000.00"}),
    (AMT, {}, {"N/A": None, "-": None, "-5-": "!", "9 CR": "!", "1,000 000": "!", "٣": "!", "12,5": "!"}),
    (AMT, {"negative": "DR", "currency_symbol": "R"}, {"R9 dr": "-9.00", "9CR": "9.00", "-9 DR": "!"}),
    (AMT, {"decimal_mark": ",", "currency_symbol": "$"}, {"1.234,5- $": "-1234.50", "$5$": "!"}),
    (timed(), {}, {"2026-02-01 10:00:00.1234567": "2026-02-01 10:00:00.123456", "0000-00-00": None}),
    (timed("%d/%m/%Y %H:%M %Z"), LONDON, {
        "1/7/2026 02:00 BST": "2026-07-01 01:00:00", "25/10/2026 01:30 GMT": "2026-10-25 01:30:00",
        "1/7/2026 02:00 Europe/London": "2026-07-01 01:00:00", "1/7/2026 02:00 PST": "!",
    }),
    (timed("%Y%m%d%H%M%z"), LONDON, {"202607010200Z": "2026-07-01 02:00:00", "202607010200+99:99": "!"}),
    (timed("%Y-%m-%dT%H:%MZ"), LONDON, {"2026-07-01T02:00Z": "2026-07-01 02:00:00"}),
    (timed("%Y-%m-%d %H:%M+05:30"), {}, {"2026-07-01 06:00+05:30": "2026-07-01 00:30:00"}),
    (timed("%d %b %y", kind="date"), {}, {"1 Sept 49": "2049-09-01", "1 jan 69": "1969-01-01"}),
    (timed("%d %b %y", kind="date"), {}, {"1 Jan 61": "!", "1 Jan 6": "!", "١ Jan 26": "!"}),
    (timed("%y%j", kind="date", years_from=1927), {}, {"27032": "1927-02-01", "26001": "2026-01-01"}),
    (timed("epoch_ms"), LONDON, {"1782900000500": "2026-07-01 10:00:00.5", "9" * 19: "!"}),
    (timed("epoch_s", kind="date"), LONDON, {"1782948600": "2026-07-02"}),
    (timed("epoch_days", kind="date"), {}, {"-1": "1969-12-31"}),
    (timed("excel"), LONDON, {"46204.3333333333": "2026-07-01 07:00:00", "60": "!"}),
]  # fmt: skip


@pytest.mark.parametrize(("column", "settings", "expected"), CELLS)
def test_cells(column, settings, expected):
    read = value_reader(column, Feed("t", (column,), ("id",), **settings))
    assert {cell: shown(read(cell)) for cell in expected} == expected


@pytest.fixture
def read(tmp_path):
    """Each record's line and values, without the nulls at their end."""

    def run(name, content, columns=(ID, AMT, NOTE), **settings):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        feed = Feed("t", columns, ("id",), totals=("amt",), **settings)
        records = map(Record._make, read_records(tmp_path / "file", name, feed, 0))
        return [
            f"{r.place[2]}:" + "|".join(shown(value) or "" for value in r.values).rstrip("|")
            for r in records
        ]

    return run


FIXED = (Column("id", "varchar", span=(1, 3)), Column("amt", "integer", span=(5, 8)))
EITHER = (ID, timed("%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", kind="date"))
EVENT = (Column("id", "varchar", aliases=("after.id", "before.id")), AMT)
TEXTS = [
    ("id,amt,note\na,1\n\ufeffAmt,ID\n2,b\n3\n4,c,x\n", {}, ["2:a|1.00", "4:b|2.00", "5:", "6:"]),
    ("id,Amt %,Amt $\na,15,3\n", {}, ["2:a|3.00"]),
    ("id,amt,Amt\na,1,2\n", {"columns": (ID, Column("amt", "integer", position=3))}, ["2:a|2"]),
    ('a~|~1~|~ "x~|~""\ny"\nb~|~2', {"header": False, "delimiter": "~|~"}, ['1:a|1.00|x~|~"\ny', "3:b|2.00"]),
    ("a,b;1\nc;2;x\n", {"header": False}, ["1:a,b|1.00", "2:c|2.00|x"]),
    ('id,amt,note\n"a\\"",\\N,x\\,\\\\\\\ny\nb,1', {"escape": "\\"}, ['2:a"||x,\\\ny', "4:b|1.00"]),
    ('id,amt\n"a,1\nb",2\n', {"quote": "none"}, ['2:"a|1.00', '3:b"|2.00']),
    ("id,amt\n'a,b',1\n", {"quote": "'"}, ["2:a,b|1.00"]),
    ("1:a\n2:\n", {"columns": (Column("id", "varchar", span=(3, 3)),)}, ["1:a", "2:"]),
    ("ID  AMT\nZoë   4-x\n\nb   5\nc\n", {"columns": FIXED}, ["2:Zoë|-4", "4:b|5", "5:"]),
    ("id,at\na,03/02/2026\nb,2026-01-01\nc,03/19/2026\n", {"columns": EITHER},
     ["2:a|2026-03-02", "3:b|2026-01-01", "4:c|2026-03-19"]),
    ("id,amt,note\na,1,x\nTotal for A,1,\nTwo words\nb,2,x\nSumme,3,EUR\nPrinted on Monday\n", {},
     ["2:a|1.00|x", "4:", "5:b|2.00|x"]),
    ("id,amt\na,1\nTotal Energies,5\nSumatra,1\n,7\n", {},
     ["2:a|1.00", "3:Total Energies|5.00", "4:Sumatra|1.00"]),
    ("id,amt\na,1\nTotal,1\n", {"summary_lines": False}, ["2:a|1.00", "3:Total|1.00"]),
]  # fmt: skip


@pytest.mark.parametrize(("content", "settings", "expected"), TEXTS)
def test_text(read, content, settings, expected):
    assert read("t.txt", content, **settings) == expected


A, B = '{"id": "a", "amt": 1.10}', '{"amt": 2, "ID": "b"}'
DOCUMENTS = [
    (f"\n[\n{A},\r\n7,\n{B}]", {}, ["3:a|1.10", "4:", "5:b|2.00"]),
    (f"\n[{A}, {B}]", {}, ["1:a|1.10", "2:b|2.00"]),
    (f'{{"meta": [{{"id": 1}}], "r": {{"n": 2,\n"items": [{A}]}}}}', {}, ["2:a|1.10"]),
    (f'{{"old": [{A}], "r": {{"new": [{B}]}}}}', {"records_at": "r.new"}, ["1:b|2.00"]),
    ('{"data": []}', {}, []),
    (f"\n{A}\n", {}, ["2:a|1.10"]),
    (f"{A}\n\n{B}\n", {}, ["1:a|1.10", "3:b|2.00"]),
    ('{"id": "x", "after": null, "before": {"id": 7}, "amt": 1}', {"columns": EVENT}, ["1:7|1.00"]),
]


@pytest.mark.parametrize(("content", "settings", "expected"), DOCUMENTS)
def test_json(read, content, settings, expected):
    assert read("t.JSON", content, **settings) == expected


def test_parquet_paths_and_int96(read):
    table = pa.table(
        {"after": [{"id": "a"}, None], "id": ["x", "y"], "at": [datetime(2026, 7, 1)] * 2}
    )
    pq.write_table(table, file := io.BytesIO(), use_deprecated_int96_timestamps=True)
    assert read("t.parquet", file.getvalue(), (EVENT[0], timed()), **LONDON) == [
        "1:a|2026-07-01 00:00:00",
        "2:y|2026-07-01 00:00:00",
    ]


def test_folders_fill_what_is_blank(read):
    found = read("note=a%2Fb/t.csv", "id,note\na,\nb,x\n", files="in/amt=5/note=*/*.csv")
    assert found == ["2:a|5.00|a/b", "3:b|5.00|x"]


def zipped(*names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        for name in names:
            packed.writestr(name, gzip.compress(A.encode()))
    return file.getvalue()


def test_a_zip_is_its_one_data_file(read):
    others = ["README.txt", "__MACOSX/t.json", "d/.DS_Store", "terms.pdf", "t.sha256"]
    assert read("t.zip", zipped("d/t.json.gz", *others)) == ["1:a|1.10"]
    with pytest.raises(TieoutError, match="2 data files"):
        read("t.zip", zipped("a.csv", "b.csv"))


def test_xlsx(read):
    book = openpyxl.Workbook()
    book.active.append(["About", "=1"])
    sheet = book.create_sheet()
    rows = [[], ["id", "amt", "note", "day"], [1001, 0.1 + 0.2, True, date(2026, 3, 2)]]
    for row in [*rows, ["b", "=1+1", "#N/A"], ["=A1"]]:
        sheet.append([None, *row])
    book.save(file := io.BytesIO())
    assert read("t.xlsx", file.getvalue(), (ID, AMT, NOTE, DAY), decimal_mark=",") == [
        "3:1001|0.30|true|2026-03-02",
        "4:b|!|!",
        "5:!",
    ]


def test_ods_formulas(read):
    book, table = OpenDocumentSpreadsheet(), Table(name="s")
    book.spreadsheet.addElement(table)
    stored = {"formula": "of:=1+1", "valuetype": "float", "value": 2}
    for cells in (["id", "amt"], ["a", stored], ["b", {"formula": "of:=1+1"}]):
        table.addElement(row := TableRow())
        for cell in cells:
            text = {"valuetype": "string", "stringvalue": cell}
            row.addElement(TableCell(**(cell if isinstance(cell, dict) else text)))
    book.write(file := io.BytesIO())
    assert read("t.ods", file.getvalue()) == ["2:a|2.00", "3:b|!"]

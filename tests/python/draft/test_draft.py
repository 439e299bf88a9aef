import argparse
import gzip
import json
import re
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tieout.commands import draft as command
from tieout.declaration.files import read_declarations
from tieout.declaration.validate import validate
from tieout.draft import sample
from tieout.draft.files import feed_name, files_glob, inbox_names
from tieout.draft.propose import draft_feed
from tieout.draft.render import as_yaml
from tieout.draft.shapes.shape import Options
from tieout.errors import TieoutError
from tieout.reading.read import read_file

EXPORT = """\
Rechnungen, März

Invoice No;Größe;Zip;Booked;Net Amount;Unit Price;UpdatedAt;Paid
007;groß;10115;01.03.2026;1.234,50 €;2,5;2026-03-01 10:00;yes
008;klein;80331;02.03.2026;(20,00 €);1,125;2026-03-02 10:00;no
Total;;;;1.214,50 €;;;
"""


@pytest.fixture
def draft(tmp_path):
    def of(content, name="orders_2026-03-01.csv", **options):
        data = content.encode(options.get("encoding", "utf-8")) if type(content) is str else content
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return draft_feed([tmp_path / name], options=Options(**options))

    return of


@pytest.fixture
def declare(tmp_path):
    """Save a draft with these answers, in order, and validate it."""

    def answered(drafted, *answers):
        text = as_yaml(drafted)
        for answer in answers:
            text = text.replace("ANSWER_ME", answer, 1)
        (tmp_path / "models").mkdir(exist_ok=True)
        (tmp_path / "models/feeds.yml").write_text(text, encoding="utf-8")
        return validate(read_declarations(tmp_path))[0]

    return answered


def types(drafted):
    return {column.name: column.data_type for column in drafted.columns}


def one_column(name, cells):
    return f"row\t{name}\n" + "".join(f"r{n}\t{cell}\n" for n, cell in enumerate(cells))


def test_an_answered_draft_validates_and_reads_its_file(draft, declare, tmp_path):
    name = "Invoices_20260302.csv.gz"
    feed = declare(draft(EXPORT, name, encoding="cp1252"), "changes", "fact", '"%d.%m.%Y"')
    assert {column.name: column.type for column in feed.columns} == {
        "invoice_no": "varchar",
        "grosse": "varchar",
        "zip": "varchar",
        "booked": "date",
        "net_amount": "decimal(18,2)",
        "unit_price": "decimal(18,3)",
        "updated_at": "timestamp",
        "paid": "boolean",
    }
    assert (feed.name, feed.files, feed.key) == ("invoices", "inbox/Invoices_*", ("invoice_no",))
    assert (feed.updated_at, feed.business_date) == (("updated_at",), "booked")
    assert (feed.decimal_mark, feed.currency_symbol, feed.encoding) == (",", "€", "cp1252")
    reading = read_file(tmp_path / name, name, feed, tmp_path / "out.parquet")
    assert (reading.rows, reading.extra_columns) == (2, [])
    assert reading.totals == {"net_amount": "1214.50"}


def test_an_unanswered_draft_does_not_validate(draft, declare):
    with pytest.raises(TieoutError) as raised:
        declare(draft("ref,day,amount\na,01/02/2026,1.234\n"))
    lines = str(raised.value).splitlines()[1:]
    assert all("a question from `tieout draft`" in line for line in lines)
    asked = {line.split(": ")[1].rpartition(", ")[2] for line in lines}
    assert asked == {"delivers", "publish", "key", "decimal_mark", "format"}


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("n", ["1", "-20"], "bigint"),
        ("n", ["1", "007"], "varchar"),
        ("n", ["12E3", "1"], "varchar"),
        ("n", ["1"] * 20 + ["A7"], "varchar"),
        ("n", ["1234567890123456789012"], "varchar"),
        ("n", ["1.2.10", "1.3.11"], "varchar"),
        ("n", ["N", "N"], "varchar"),
        ("n", ["51.50735091234"], "double"),
        ("n", ["1.2345678901234567e-9", "0.5"], "double"),
        ("n", ["$1,200", "$3.5"], "decimal(18,2)"),
        ("amount", ["480", "20"], "decimal(18,2)"),
        ("amount", ["1.50", "2.25", "N/A"], "decimal(18,2)"),
        ("amount", ["0.30000000000000004"], "decimal(38,17)"),
        ("payment_id", ["480", "20"], "bigint"),
        ("is_open", ["1", "0"], "boolean"),
        ("order_date", ["20260301"], "date"),
        ("n", ["2026-03-01T10:00:00Z", "2026-03-01", "2026-03-01 10:00+01:00"], "timestamp"),
        ("n", ["2026-13-45"], "varchar"),
        ("n", [""], "varchar"),
    ],
)
def test_types(draft, name, cells, expected):
    assert types(draft(one_column(name, cells)))[name] == expected


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["01/02/2026", "13/02/2026"], datetime(2026, 2, 1)),
        (["1/2/2026 1:05 PM", "2/13/2026 11:00 AM"], datetime(2026, 1, 2, 13, 5)),
        (["01-Mar-26"], datetime(2026, 3, 1)),
        (["March 2, 2026", "May 3, 2026"], datetime(2026, 3, 2)),
        (["2026/03/02 10:00:01"], datetime(2026, 3, 2, 10, 0, 1)),
        (["2026-03-02", "31.03.2026"], datetime(2026, 3, 2)),
    ],
)
def test_a_settled_format_reads_every_cell(draft, declare, cells, first):
    feed = declare(draft(one_column("day", cells)), "changes", "fact", "row")
    formats = list(feed.column("day").formats)
    read = [
        duckdb.connect().execute("select strptime(?, ?)", [cell, formats]).fetchone()
        for cell in cells
    ]
    assert read[0] == (first,)


@pytest.mark.parametrize("cells", [["01/02/2026"], ["13/02/2026", "02/13/2026", "14/02/2026"]])
def test_day_or_month_first_is_asked(draft, cells):
    setting = draft(one_column("day", cells)).columns[1].settings["format"]
    assert (setting.value, setting.choices) == ("ANSWER_ME", ["%d/%m/%Y", "%m/%d/%Y"])


@pytest.mark.parametrize(
    ("cells", "mark"),
    [
        (["1.234", "5"], "ANSWER_ME"),
        (["1,234"], "ANSWER_ME"),
        (["1.5", "1,5"], "ANSWER_ME"),
        (["1.234", "2,5"], ","),
        (["1.234", "2.5"], None),
    ],
)
def test_the_decimal_mark_needs_evidence(draft, cells, mark):
    setting = draft(one_column("amount", cells)).settings.get("decimal_mark")
    assert (setting and setting.value) == mark


def test_a_key_that_repeats_is_asked_about(draft):
    text = "ingest_id,order_id,line_no,qty\n1,A,1,5\n2,A,2,5\n3,B,1,5\n"
    settings = draft(text).settings
    assert settings["key"].value == "ANSWER_ME"
    assert settings["key"].choices == [["order_id"], ["order_id", "line_no"]]
    assert (settings["sequence"].value, settings["totals"].value) == ("ingest_id", ["qty"])


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_the_header_is_found_below_titles(draft, separator):
    rows = [["Report", "", ""], ["Run", "today"], [], ["id", "tags", "n"]]
    rows += [[f"k{n}", '"a|b;c,d"', str(n)] for n in range(5)] + [["TRL", "5"]]
    drafted = draft("".join(separator.join(row) + "\r\n" for row in rows))
    assert types(drafted) == {"id": "varchar", "tags": "varchar", "n": "bigint"}
    assert drafted.records == 5
    assert re.search(drafted.settings["trailer"].value, f"TRL{separator}5")["rows"] == "5"
    assert drafted.notes == []


def test_any_header_stays_text(draft, declare, tmp_path):
    headers = [
        "id",
        "{{ 1 + 1 }}",
        "no",
        "#",
        "金額",
        'é: "b"\n- c',
        "is_current",
        "%}é",
        "x",
        "X!",
    ]
    line = ",".join('"' + header.replace('"', '""') + '"' for header in headers)
    drafted = draft(f"{line}\n{','.join('v' * len(headers))}\n", "{{o}}.csv")
    feed = declare(drafted, "snapshots", "history")
    assert [column.name for column in feed.columns] == [
        *("id", "column_1_1", "no", "column_4", "column_5", "e_b_c", "source_is_current", "e"),
        *("x", "x_10"),
    ]
    assert not any(mark in as_yaml(drafted) for mark in ("{{", "{%", "{#", "%}"))
    reading = read_file(tmp_path / "{{o}}.csv", "o.csv", feed, tmp_path / "out.parquet")
    assert (reading.rows, reading.extra_columns) == (1, [])


def test_json_numbers_are_not_ambiguous(draft):
    drafted = draft('{"id": "01", "cost": 1.234}\n{"id": "02", "cost": 2, "x": [1]}\n', "o.jsonl")
    assert types(drafted) == {"id": "varchar", "cost": "decimal(18,3)", "x": "varchar"}
    assert "decimal_mark" not in drafted.settings
    assert drafted.columns[2].settings["optional"].value is True


@pytest.mark.parametrize("name", ["o.parquet", "o.PARQUET.gz"])
def test_parquet_types_are_respected(draft, name):
    columns = {
        "id": ([1], "bigint"),
        "fee": ([1.125], "decimal(18,3)"),
        "lat": ([1.125], "double"),
        "exact": ([Decimal("1.2340")], "decimal(18,4)"),
        "day": ([date(2026, 3, 1)], "date"),
        "at": ([datetime(2026, 3, 1, 10)], "timestamp"),
        "ok": ([True], "boolean"),
    }
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table({name: cells for name, (cells, _) in columns.items()}), sink)
    drafted = draft(sink.getvalue().to_pybytes(), name)
    assert types(drafted) == {name: data_type for name, (_, data_type) in columns.items()}


def test_a_name_without_a_source_date_is_pointed_out(draft):
    assert "dated by its arrival" in draft("id,n\n1,2\n", "orders_export.csv").notes[-1]


def test_a_name_whose_date_is_in_doubt_is_asked_about(draft):
    settings = draft("id,n\n1,2\n", "orders_02.03.2026.csv").settings
    assert settings["file_date"].choices == ["%d.%m.%Y", "%m.%d.%Y", "none"]
    assert draft("id,n\n1,2\n", "orders_28Feb2026.csv").settings["files"].value == "inbox/orders_*"


def test_a_key_with_blanks_is_offered_when_no_other_will_do(draft):
    rows = ["land,code,until,note", "A,x,,n", "A,x,old,n", "A,,,n", "B,x,,n"]
    key = draft("\n".join(rows)).settings["key"]
    assert key.choices == [["land", "code", "until"]]
    assert "`nullable: true` on code, until" in key.comment


def test_a_long_file_is_sampled(draft, monkeypatch):
    monkeypatch.setattr(sample, "MOST_RECORDS", 3)
    drafted = draft(one_column("n", range(10)))
    assert drafted.records == 3
    assert "Not all records" in drafted.notes[0]


@pytest.mark.parametrize(
    ("file_name", "name", "glob"),
    [
        ("work_orders_2026-03-01T10-00-00.csv.gz", "work_orders", "inbox/work_orders_*"),
        ("20260301-GLExport.txt", "gl_export", "inbox/*-GLExport*"),
        ("stock [eu].csv", "stock_eu", "inbox/stock ?eu?*"),
        ("2026-03-01.csv", "feed", "inbox/*.csv"),
        ("Orders 13.03.2026.csv", "orders", "inbox/Orders *"),
        ("store_1234_2026_03_01.csv", "store_1234", "inbox/store_1234_*"),
        ("ledger-2026-03.csv", "ledger", "inbox/ledger-*"),
    ],
)
def test_names_come_from_the_file(file_name, name, glob):
    assert (feed_name([file_name]), files_glob([file_name])) == (name, glob)


@pytest.mark.parametrize(
    ("content", "options", "says"),
    [
        (b"", {}, "0 bytes"),
        (b"id,n\n", {}, "records below it"),
        (b"id,n\nZo\xeb,1\n", {}, "Set `--encoding`"),
        (b"PK\x03\x04", {}, "workbook"),
        (b"id,n\n1,2\n", {"name": "o.parquet"}, "Parquet"),
        (b'[\n  {"id": 1}\n]\n', {"name": "o.txt"}, "ends in `.json`"),
        (b'[{"id": 1}', {"name": "o.json"}, "cannot be read as JSON"),
        (b'{"data": []}', {"name": "o.json"}, "no records"),
        (b'{"data": []}', {"name": "o.json", "records_at": "rows"}, "only at: data"),
        (b"[1]\n", {"name": "o.jsonl"}, "JSON object"),
        (b"id,n\n1,2\n", {"encoding": "utf-9"}, "not a text codec"),
    ],
)
def test_a_file_that_cannot_be_drafted_says_why(draft, content, options, says):
    with pytest.raises(TieoutError, match=says):
        draft(content, **options)


def test_the_command_prints_yaml_or_json(tmp_path, capsys):
    file = tmp_path / "a.csv"
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    with pytest.raises(TieoutError, match="No such file"):
        command.run(parser.parse_args([str(file)]))
    file.write_text(EXPORT, encoding="utf-8")
    with pytest.raises(TieoutError, match="--name: 'Bills' is not allowed"):
        command.run(parser.parse_args([str(file), "--name", "Bills"]))
    assert command.run(parser.parse_args([str(file), "--name", "bills"])) == 0
    assert "      - name: bills\n" in capsys.readouterr().out
    assert command.run(parser.parse_args([str(file), "--json"])) == 0
    assert json.loads(capsys.readouterr().out)["settings"]["totals"]["value"] == ["net_amount"]


def test_a_record_without_numbers_is_no_header(draft):
    drafted = draft("a,x,1\nb,y,\nc,z,3\nd,w,n/a\ne,q,5\n")
    assert (drafted.records, drafted.settings["header"].value) == (5, False)


def test_short_rows_do_not_make_quotes_text(draft):
    drafted = draft('land,code,until\n"Bolivia, State of",BOB\nPeru,PEN\nSpain,ESP,2002\n')
    assert (drafted.records, drafted.notes) == (3, [])
    assert "quote" not in drafted.settings


def test_a_number_in_a_footer_is_no_count(draft):
    assert "trailer" not in draft("id,amt\na,5.00\nTotal,5.00\nPrinted on 2 March,\n").settings


def test_braces_in_a_key_of_a_document_never_reach_dbt(draft):
    assert "records_at: ANSWER_ME" in as_yaml(draft('{"{{x}}": [{"id": 1}]}', "o.json"))


@pytest.mark.parametrize(
    ("paths", "name", "glob"),
    [
        (["/a/2026-03-01/orders.csv", "/a/2026-03-02/orders.csv"], "orders", "inbox/*/orders*"),
        (["/a/gl_east_1.csv", "/a/gl_west_22.xlsx"], "gl", "inbox/gl_*"),
        (["/a/gl_1.csv", "/a/b/c/gl_2.csv"], "gl", "inbox/**/gl_*"),
        (["/a/sales/y=1/part-01.snappy.parquet"], "sales", "inbox/sales/y=*/*.parquet"),
        (["/a/inbox/bank/2026-03-01.csv"], "bank", "inbox/bank/*.csv"),
    ],
)
def test_the_glob_covers_all_the_files(paths, name, glob):
    names = inbox_names(list(map(Path, paths)))
    assert (feed_name(names), files_glob(names)) == (name, glob)

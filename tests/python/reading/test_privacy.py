"""What is said about a file goes to logs, the journal and the report, so it holds no record's values."""

import pyarrow as pa
import pytest


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("Secret,12.50\nOther,1.00\n", "t.csv"),
        ("Secret,Secret\n", "t.csv"),
        ("id,12.50,Secret\n", "t.csv"),
        ("id,id,12.50,amt,Secret\n", "t.csv"),
        ("id,7,amt,12.50,name,Secret\n", "t.csv"),
        ('id,amt,"note\n1,2,Secret\n3,4,x"\n', "t.csv"),
        ('{"id":"","name":"Secret"}\n', "t.csv"),
        ("id,amt\na,10.000\nb,12.50", "t.csv"),
        ("Secret,12.50\n", "t.csv.gz"),
        ('id,amt\n"Secret" x,12.50\n', "t.csv"),
        ("id,amt\nSecret,12.500\n", "t.csv"),
        ("id,amt\na,6.25\nb,6.25\nSecret total,12.50\n", "t.csv"),
        ('[{"id": "Secret", "amt": 12.50]', "t.json"),
        ('{"Secret": {"id": 1, "amt": 2}}\n', "t.jsonl"),
        ('{"id": 1, "amt": 2, "Secret@example.com": 3}\n', "t.jsonl"),
        (pa.table({"Secret": ["Other"], "12.50": [1]}), "t.parquet"),
    ],
)
def test_no_value_is_quoted(read, content, name):
    reading = read(content, name).reading
    said = str([reading.detail, reading.extra_columns, reading.looks_cut])
    assert reading.detail or reading.extra_columns or reading.looks_cut
    assert "Sec" not in said
    assert "12.50" not in said


def test_a_renamed_column_is_named(read):
    read("Exported today\nID,Net Amount,Q1\n7,1,2\n").refused(
        "MISSING_COLUMN", "Missing amt", "line 2, holds 'ID', 'Net Amount', 'Q1'."
    )


def test_a_line_that_may_be_a_record_is_pointed_to(read):
    read("Nr;Betrag\n7;1\n").refused("MISSING_COLUMN", "line 1, holds 2 names that may be")
    assert read("id,amt,2024\n7,1,2\n").reading.extra_columns == ["(column 3)"]

import json
import random

import pytest

from tieout.declaration.feed import Column
from tieout.reading.formats import json_document, json_forms

A, B = '{"id": "a", "amt": 1.50}', '{"id": "b", "amt": 2}'


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"[{A},{B}]", [1, 2]),
        (f"\ufeff[\r\n  {A},\r\n\r\n  {B}\r\n]\r\n", [2, 4]),
        (
            f'{{"meta": [{{"page": 1}}], "tags": [], "r": {{"items": [\n{A},\n{B}]}}, "n": 2}}',
            [2, 3],
        ),
        (f"\n{A}\n{B}\n", [2, 3]),
    ],
)
def test_the_records_are_found(read, chunk_bytes, text, lines):
    chunk_bytes(64)
    result = read(text, "t.json")
    assert result.rows == [(lines[0], None, "a", "1.50"), (lines[1], None, "b", "2")]
    assert result.reading.looks_cut is None


def test_an_array_under_the_name_of_json_lines(read):
    assert read(f"[\n{A},\n{B}]", "t.jsonl").rows[1] == (3, None, "b", "2")


def test_one_object_is_a_record_and_another_item_is_malformed(read):
    assert read('{\n"id": "a",\n"amt": 1, "tags": [1]}', "t.json").rows == [(1, None, "a", "1")]
    assert read(f"[{A}, [7]]", "t.json").rows[1] == (2, "[7]", None, None)


@pytest.mark.parametrize("text", ["[]", '{"data": [], "errors": []}'])
def test_a_day_without_records(read, text):
    assert read(text, "t.json").rows == []


def test_records_at_settles_which_array(read):
    text = f'{{"new": [{A}], "old": {{"rows": [{B}]}}}}'
    read(text, "t.json").refused("AMBIGUOUS", "'new' and 'old.rows'", "`records_at`")
    assert read(text, "t.json", records_at="old.rows").cells == [("b", "2")]
    read(f'{A[:-1]}, "lines": [{B}]}}', "t.json").refused("AMBIGUOUS", "its array 'lines'")
    read(text, "t.json", records_at="data").refused("MISSING_COLUMN", "no array at 'data'")


@pytest.mark.parametrize(
    ("text", "problem", "phrase"),
    [
        ('{"error": "denied", "details": []}', "MISSING_COLUMN", "Missing id, amt"),
        ('{"data": [{"id": 1, "sum": 2}], "errors": []}', "MISSING_COLUMN", "array 'data' holds"),
        (f"[{A},\n{B}", "UNREADABLE", "line 2"),
        (f"[{A},]", "UNREADABLE", "not JSON"),
        (f"[{A}]\n[{B}]", "UNREADABLE", "Text follows"),
        ("[[1, 2]]", "UNREADABLE", "No item"),
        ("7", "UNREADABLE", "no array"),
        ("[" * 9000, "UNREADABLE", "nested"),
        ('{"a":' * 9000, "UNREADABLE", "nested"),
    ],
    ids=range(9),
)
def test_refusals(read, text, problem, phrase):
    read(text, "t.json").refused(problem, phrase)


VALUES = [
    None,
    True,
    7,
    -0.5,
    1e30,
    "",
    " x ",
    ":",
    'a":b',
    "é\\",
    "},{",
    {"k": 1},
    [{"id": 1}, {"id": 2}],
]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("mark", [".", ","])
def test_objects_of_one_form_read_as_any_other(read, monkeypatch, indent, mark):
    rng = random.Random(f"{indent}{mark}")

    def value():
        return rng.choice(VALUES if rng.random() < 0.1 else VALUES[:6])

    def record(n):
        inner = {"amt": value(), "x": value()} if rng.random() < 0.8 else None
        return {"id": n, "note": value(), "after": inner, **({"amt": 1.5} if n % 3 else {})}

    records = [record(n) for n in range(900)]
    settings = {"decimal_mark": mark, "delivers": "snapshots", "summary_lines": False}
    settings["columns"] = [
        Column("id", "varchar"),
        Column("note", "varchar"),
        Column("amt", "decimal(18,2)", aliases=("after.amt",)),
        *[Column("after", "varchar")] * (mark == ","),
    ]
    files = {"t.json": json.dumps({"data": records, "more": [{"id": 1}]}, indent=indent)}
    files["t.jsonl"] = "\n".join(
        json.dumps(r, separators=(",", ":") if indent else None) for r in records
    )
    monkeypatch.setattr(json_document, "_LEAP_CHARACTERS", 9000)
    monkeypatch.setattr(json_document, "_BATCH_ITEMS", 20)
    monkeypatch.setattr(json_forms, "_FEWEST", 2)
    quick = {name: read(text, name, **settings) for name, text in files.items()}
    monkeypatch.setattr(json_forms, "_MOST_FORMS", 0)
    monkeypatch.setattr(json_document.Document, "leap", lambda self: None)
    assert quick == {name: read(text, name, **settings) for name, text in files.items()}
    assert [len(result.rows) for result in quick.values()] == [900, 900]

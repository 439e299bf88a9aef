import pytest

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

import pytest

GOOD = '{"id": "a", "amt": 1}\n'


@pytest.mark.parametrize(("name", "pack"), [("t.jsonl", False), ("t.NDJSON", True)])
def test_values_keep_their_digits(read, name, pack):
    result = read(
        '{"ID": " a ", "amt": 1234567890123456.70, "x": 1}\r\n\n'
        '{"amt": null, "id": {"k": [1.10, true, null, "é"]}}\n'
        '{"id": false}\n{"id": "", "amt": 1E2}\n{}\n',
        name,
        pack=pack,
    )
    assert result.rows == [
        (1, None, "a", "1234567890123456.70"),
        (3, None, '{"k":[1.10,true,null,"é"]}', None),
        (4, None, "false", None),
        (5, None, None, "1E2"),
        (6, None, None, None),
    ]
    assert result.reading.totals == {"amt": "1234567890123556.70"}
    assert result.reading.extra_columns == ["x"]


def test_numbers_take_the_feeds_decimal_mark(read):
    text = '{"id": 1.5, "amt": 1.250}\n{"id": "b", "amt": "1.250"}\n'
    result = read(text, "t.jsonl", decimal_mark=",")
    assert result.cells == [("1.5", "1,250"), ("b", "1.250")]
    assert result.reading.totals == {"amt": "1251.25"}


@pytest.mark.parametrize(
    "text", ["[1]", "7", "{oops}", '{"id": "\\ud800"}', "[" * 9000, GOOD.strip() * 2], ids=len
)
def test_a_line_that_is_not_an_object_is_malformed(read, text):
    result = read(f"{GOOD}{text}\n", "t.jsonl")
    assert result.rows == [(1, None, "a", "1"), (2, text, None, None)]
    assert result.reading.looks_cut is None


@pytest.mark.parametrize("before", ["", GOOD])
def test_a_cut_last_line(read, before):
    result = read(before + '{"id": "b", "am', "t.jsonl")
    assert result.rows[-1][1] == '{"id": "b", "am'
    assert "incomplete" in result.reading.looks_cut


def test_a_whole_last_object_is_not_cut(read):
    reading = read('{"id": "a", "amt": 1.50}\n{"id": "b", "amt": 2}', "t.jsonl").reading
    assert (reading.ends_with_line_end, reading.looks_cut) == (False, None)


def test_a_declared_trailer(read):
    reading = read(GOOD + '{"count": 1}\n', "t.jsonl", trailer=r'"count": (?P<rows>\d+)').reading
    assert (reading.rows, reading.trailer, reading.extra_columns) == (1, {"rows": "1"}, [])


def test_refusals(read):
    read('{"id": 1, "sum": 2}\n', "t.jsonl").refused("MISSING_COLUMN", "Missing amt", "'sum'")
    twice = GOOD + '{"id": 1, "amt": 2, "amt": 3}\n'
    read(twice, "t.jsonl").refused("MISSING_COLUMN", "twice", "line 2")
    read("id,amt\na,1\n", "t.jsonl").refused("UNREADABLE", "Line 1 is not a JSON object")

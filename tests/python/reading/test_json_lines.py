import pytest

from tieout.declaration.feed import Column

GOOD = '{"id": "a", "amt": 1}\n'


@pytest.mark.parametrize(("name", "pack"), [("t.jsonl", False), ("t.NDJSON", True)])
def test_values_keep_their_digits(read, name, pack):
    result = read(
        '{"ID": " a \\u0000", "amt": 1234567890123456.70, "x": 1}\r\n\n'
        '{"amt": null, "id": {"k": [1.10, true, null, "é"]}}\n'
        '{"id": false}\n{"id": "", "amt": 1E2}\n{}\n',
        name,
        pack=pack,
        delivers="snapshots",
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


EVENTS = (
    Column("op", "varchar"),
    Column("id", "varchar", aliases=("after.id", "before.id")),
    Column("amt", "decimal(18,2)", aliases=("after.money.amt",)),
)
CREATE = '{"op": "c", "id": "event", "after": {"ID": "a", "money": {"amt": 1.50, "amt %": 9}}}\n'
DELETE = '{"op": "d", "before": {"id": "b"}, "after": null}\n'


def test_paths_count_first_and_a_delete_needs_only_its_key(read):
    settings = {"columns": EVENTS, "deleted_when": "op = 'd'"}
    result = read(CREATE + DELETE, "t.jsonl", **settings)
    assert result.cells == [("c", "a", "1.50"), ("d", "b", None)]
    assert result.reading.extra_columns == []
    assert read(DELETE, "t.jsonl", **settings).cells == [("d", "b", None)]
    update = DELETE.replace('"d"', '"u"')
    read(DELETE + update, "t.jsonl", **settings).refused("MISSING_COLUMN", "Missing amt")
    read(CREATE + DELETE + update, "t.jsonl", **settings).refused("AMBIGUOUS", "Line 3 leaves out")
    read('{"op": "d"}\n', "t.jsonl", **settings).refused("MISSING_COLUMN", "Missing id")


def test_only_a_change_must_state_its_total(read):
    text = GOOD + '{"id": "b"}\n'
    read(text, "t.jsonl").refused("AMBIGUOUS", "Line 2 leaves out amt", "whole row")
    read(f"[\n{GOOD},\n" + '{"id": "b"}]', "t.json").refused("AMBIGUOUS", "Line 4 leaves out amt")
    optional = [Column("id", "varchar"), Column("amt", "integer", optional=True)]
    for settings in ({"delivers": "snapshots"}, {"columns": optional}):
        assert read(text, "t.jsonl", **settings).cells == [("a", "1"), ("b", None)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (GOOD + '{"id": "__debezium_unavailable_value", "amt": 1}\n', "t.jsonl"),
        ("id,amt\na,__debezium_unavailable_value\n", "t.csv"),
    ],
)
def test_a_placeholder_is_no_value(read, text, name):
    read(text, name).refused("AMBIGUOUS", "Line 2", "REPLICA IDENTITY FULL")


def test_a_key_may_be_spelt_otherwise_from_one_object_to_the_next(read):
    text = '{"id": null, "I.D.": "x", "amt": 3}\n{"I.D.": "b", "Amt": 2}\n' + GOOD
    assert read(text, "t.jsonl").cells == [(None, "3"), ("b", "2"), ("a", "1")]


@pytest.mark.parametrize(("levels", "is_read"), [(99, True), (100, False)])
def test_the_limit_on_nesting(read, levels, is_read):
    deep = '{"id": "b", "amt": 1, "x": ' + "[" * levels + "]" * levels + "}\n"
    assert (read(GOOD + deep, "t.jsonl").rows[1][1] is None) == is_read

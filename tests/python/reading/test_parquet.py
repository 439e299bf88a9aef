import io
import random
from datetime import date, datetime
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tieout.declaration.feed import Column

TEN = datetime(2026, 3, 2, 10)
PAYMENTS = pa.table({"Amt": [0.1, None, 2.0], "I D": [" a ", "", "c"], "x": [1, 2, 3]})


@pytest.fixture
def text_of(read):
    def run(values, kind, formats=(), **settings):
        column = Column("id", kind, formats=formats)
        return read(pa.table({"id": values}), columns=[column], **settings).cells[0][0]

    return run


@pytest.mark.parametrize("pack", [False, True])
def test_records_are_numbered_by_position(read, pack):
    result = read(PAYMENTS, pack=pack)
    assert result.rows == [(1, None, "a", "0.1"), (2, None, None, None), (3, None, "c", "2")]
    reading = result.reading
    assert (reading.totals, reading.extra_columns) == ({"amt": "2.10"}, ["x"])
    assert (reading.lines, reading.ends_with_line_end) == (3, None)


@pytest.mark.parametrize(
    ("values", "kind", "text"),
    [
        ([0.1 + 0.2], "decimal(18,2)", "0.30000000000000004"),
        (pa.array([0.1], pa.float32()), "double", "0.1"),
        ([12345678901.0], "varchar", "12345678901"),
        ([2**63 - 1], "bigint", "9223372036854775807"),
        ([Decimal("0.0000000010")], "varchar", "0.0000000010"),
        ([True], "boolean", "true"),
        ([None], "varchar", None),
        ([b"a"], "varchar", "a"),
        (pa.array(["a"]).dictionary_encode(), "varchar", "a"),
        (pa.array([UUID(int=1).bytes], pa.uuid()), "varchar", str(UUID(int=1))),
        ([{"k": [Decimal("1.10")]}], "varchar", '{"k":[1.10]}'),
        ([date(2026, 3, 2)], "date", "2026-03-02"),
        ([datetime(2026, 3, 2)], "date", "2026-03-02"),
        ([TEN], "date", "2026-03-02T10:00:00"),
        ([TEN.replace(microsecond=120)], "timestamp", "2026-03-02T10:00:00.00012"),
        (pa.array([1], pa.timestamp("ns")), "timestamp", "1970-01-01T00:00:00.000000001"),
        (pa.array([0], pa.timestamp("s", "Asia/Tokyo")), "timestamp", "1970-01-01T00:00:00+00:00"),
    ],
)
def test_typed_values_become_text_without_loss(text_of, values, kind, text):
    assert text_of(values, kind) == text


def test_numbers_take_the_feeds_decimal_mark(text_of):
    assert text_of([1.234], "double", decimal_mark=",") == "1,234"
    assert text_of([Decimal("1.234")], "decimal(9,3)", decimal_mark=",") == "1,234"
    assert text_of([1.234], "varchar", decimal_mark=",") == "1.234"


def test_a_path_leads_into_structs_and_the_first_value_counts(read):
    events = [
        {"id": "event-1", "before": None, "After": {"ID": "a", "amt": Decimal("1.50")}},
        {"id": "event-2", "before": {"id": "b"}, "After": None},
    ]
    columns = [
        Column("id", "varchar", aliases=("after.id", "before.id")),
        Column("amt", "decimal(18,2)", aliases=("after.amt",)),
    ]
    result = read(pa.Table.from_pylist(events), columns=columns)
    assert (result.cells, result.reading.extra_columns) == ([("a", "1.50"), ("b", None)], [])


def test_a_page_that_fails_its_checksum_is_refused(read):
    table = pa.table({"id": ["abcdefgh"], "amt": ["1234.56"]})
    options = {"compression": "none", "write_statistics": False, "write_page_checksum": True}
    pq.write_table(table, buffer := io.BytesIO(), **options)
    assert read(buffer.getvalue(), "t.parquet").cells == [("abcdefgh", "1234.56")]
    read(buffer.getvalue().replace(b"1234", b"9234"), "t.parquet").refused("UNREADABLE", "Parquet")


def test_int96_is_utc(read):
    table = pa.table({"id": [TEN, datetime(9999, 12, 31)]})
    pq.write_table(table, buffer := io.BytesIO(), use_deprecated_int96_timestamps=True)
    result = read(buffer.getvalue(), "t.parquet", columns=[Column("id", "timestamp")])
    assert result.cells == [("2026-03-02T10:00:00+00:00",), ("9999-12-31T00:00:00+00:00",)]


def test_no_records_and_missing_columns(read):
    assert read(PAYMENTS.slice(0, 0)).rows == []
    read(PAYMENTS.drop_columns("Amt")).refused("MISSING_COLUMN", "Missing amt", "'I D'")
    read(PAYMENTS.rename_columns(["amt", "id", "id"])).refused("MISSING_COLUMN", "twice")


def test_damage_is_reported_and_never_raised(read):
    pq.write_table(PAYMENTS, buffer := io.BytesIO(), store_schema=False)
    read(buffer.getvalue()[:-9], "t.parquet").refused("UNREADABLE", "as Parquet")
    rng = random.Random(5)
    found = set()
    for _ in range(300):
        data = bytearray(buffer.getvalue())
        data[rng.randrange(len(data))] = rng.randrange(256)
        found.add(read(bytes(data), "t.parquet").reading.problem)
    assert {None, "UNREADABLE"} <= found <= {None, "UNREADABLE", "MISSING_COLUMN"}

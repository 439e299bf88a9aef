import io
import random
from datetime import UTC, date, datetime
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


def test_moments_take_a_declared_format_that_loses_nothing(text_of):
    formats = ("%d.%m.%y", "%d.%m.%Y %H:%M")
    assert text_of([date(2026, 3, 2)], "date", formats) == "02.03.26"
    assert text_of([date(1926, 3, 2)], "date", formats) == "02.03.1926 00:00"
    assert text_of([TEN.replace(second=5)], "timestamp", formats) == "2026-03-02T10:00:05"
    berlin = {"timezone": "Europe/Berlin"}
    assert text_of([TEN.replace(tzinfo=UTC)], "timestamp", formats, **berlin) == "02.03.2026 11:00"
    repeated_hour = datetime(2026, 10, 25, 1, 30, tzinfo=UTC)
    assert text_of([repeated_hour], "timestamp", formats, **berlin) == "2026-10-25T01:30:00+00:00"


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

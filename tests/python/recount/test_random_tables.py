"""Seeded tables are landed in every format, and the recount gives each record the same outcome."""

import io
import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reading import writers
from reading.test_round_trip import FORMATS, SPANS, TYPES, random_rows
from recount.compared import disagreements

FEED = {"delivers": "changes", "publish": "fact", "key": ["id"], "max_rejected": 1}
SPOILERS = ["#DIV/0!", "NULL", "N/A", "7.50-", '="007"', "4.40123E+15", "Zoe\u0308", "\u200e1"]


@pytest.mark.long
def test_every_format_with_repeated_keys_and_spoiled_cells(landing):
    chance, feeds, files = random.Random(1), {}, {}
    for name, (extension, write, settings) in FORMATS.items():
        columns = {c: {"type": t} | (SPANS[c] if name == "fixed" else {}) for c, t in TYPES.items()}
        feeds[name] = FEED | settings | {"columns": columns, "timezone": "America/New_York"}
        rows = random_rows(chance, name, 60)
        for row in rows:
            row[0] = f"k{chance.randrange(20)}"  # The hash of the content then chooses.
            if name != "parquet":
                row[chance.randrange(len(row))] = chance.choice([*SPOILERS, "=1+1"])
        files[f"{name}_2026-03-01.{extension}"] = write([list(TYPES), *rows, *rows[:5]])
    landing.declare(**feeds).load(files)
    assert {name: found for name in feeds if (found := disagreements(landing, name))} == {}


TYPED = [7, 12.5, 1e-3, 46082, 1772355600, Decimal("1.50"), True, "2/3/26", date(1961, 3, 2)]
TYPED += [
    datetime(2026, 7, 2),
    datetime(2026, 7, 2, 9, 30, 0, 250_000),
    datetime(2026, 3, 29, 1, 30),
]
TYPED += [time(9, 30), timedelta(hours=30)]
AS = {name: {"type": kind} for name, kind in TYPES.items() if name != "id"} | {
    "dated": {"type": "date", "format": "%d/%m/%y"},
    "timed": {"type": "timestamp", "format": ["%d/%m/%y", "epoch_s"]},
    "serial": {"type": "date", "format": "excel"},
}


@pytest.mark.long
def test_each_typed_value_in_a_column_of_each_type(landing):
    values = [*TYPED, datetime(2026, 7, 1, 23, tzinfo=UTC), [1.5, None], {"a": "é"}]
    # Parquet has one type in a column, so it gets a column for each pair.
    wide = {f"c{at}_{name}": (value, AS[name]) for at, value in enumerate(values) for name in AS}
    table = pa.table({"id": ["a"]} | {name: [value] for name, (value, _) in wide.items()})
    pq.write_table(table, old := io.BytesIO(), use_deprecated_int96_timestamps=True)
    pq.write_table(table, new := io.BytesIO())
    rows = [["id", *AS], *([at, *[value] * len(AS)] for at, value in enumerate(TYPED))]
    settings = FEED | {"timezone": "Europe/London", "decimal_mark": ","}
    landing.declare(
        wide=settings | {"columns": {"id": "varchar"} | {n: c for n, (_, c) in wide.items()}},
        long=settings | {"columns": {"id": "varchar"} | AS},
    )
    landing.load({
        "wide_2026-03-01.parquet": old.getvalue(),
        "wide_2026-03-02.parquet": new.getvalue(),
        "long_2026-03-01.xlsx": writers.xlsx(rows),
        "long_2026-03-02.jsonl": writers.json_lines(rows),
    })  # fmt: skip
    assert disagreements(landing, "wide") == {}
    assert disagreements(landing, "long") == {}


def test_each_file_settles_its_own_format(landing):
    formats = ["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d"]
    landing.declare(
        t=FEED | {"columns": {"id": "varchar", "d": {"type": "date", "format": formats}}}
    )
    landing.load({
        "t_2026-03-01.csv": "id,d\na,03/02/2026\nb,27/02/2026\nc,2026-02-01\nd,never\n",
        "t_2026-03-02.csv": "id,d\na,03/02/2026\nb,02/27/2026\nc,2026-02-01\n",
        "t_2026-03-03.csv": "id,d\na,03/03/2026\nb,02/27/2026\nc,27/02/2026\n",
    })  # fmt: skip
    assert disagreements(landing) == {}

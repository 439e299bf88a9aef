"""Text becomes a value only if it fits exactly."""

import random
from decimal import Decimal

import duckdb
import pytest

from tieout.declaration.feed import Column, Feed
from tieout.reading.amounts import read_amount

CELLS = {
    "double": {"1.5e3": "1500.0", "1,000.25": "1000.25", "-0": "0.0", "1e400": None, "NaN": None},
    "integer": {
        "12.0": "12",
        "1e3": "1000",
        "12.5": None,
        "2147483648": None,
        "0x1f": None,
        "+007": "7",
    },
    "boolean": {"YES": "true", "f": "false", "0": "false", "2": None, "on": None},
    "date": {
        "2026-03-02": "2026-03-02",
        "20260302": "2026-03-02",
        "2026-03-02 00:00:00": "2026-03-02",
        "2026-03-02 10:00": None,
        "2026-3-2": None,
        "2026-02-30": None,
        "0000-01-01": None,
        "epoch": None,
    },
    "timestamp": {
        "2026-01-05": "2026-01-05 05:00:00",
        "2026-07-05T10:00": "2026-07-05 14:00:00",
        "2026-07-05 10:00:00.250": "2026-07-05 14:00:00.25",
        "2026-07-05T10:00:00.123456000": "2026-07-05 14:00:00.123456",
        "2026-07-05T10:00:00.1234567": None,
        "2026-07-05T10:00:00,5": "2026-07-05 14:00:00.5",
        "2026-07-05T10:00Z": "2026-07-05 10:00:00",
        "2026-07-05t10:00:00z": "2026-07-05 10:00:00",
        "2026-07-05T10:00:00+05:30": "2026-07-05 04:30:00",
        "2026-07-05 10:00:00-0330": "2026-07-05 13:30:00",
        "2026-07-05 10:00-03": "2026-07-05 13:00:00",
        "2026-07-05 10:00:00 UTC": "2026-07-05 10:00:00",
        "20260705T100000Z": "2026-07-05 10:00:00",
        "2026-11-01 01:30": "2026-11-01 05:30:00",  # It occurs twice.
        "2026-11-01 02:30": "2026-11-01 07:30:00",
        "2026-03-08 02:30": None,  # The clocks skipped it.
        "2026-03-08 03:30": "2026-03-08 07:30:00",
        "2026-07-05 25:00": None,
        "2026-07-05T10:00:00+25:00": None,
        "2026-07-05 10:00 EST": None,
        "infinity": None,
    },
    "formatted": {
        "05.07.2026 10:00": "2026-07-05 14:00:00",
        "05.07.26 10:00": "2026-07-05 14:00:00",
        "5 Jul 2026 10:00 +0200": "2026-07-05 08:00:00",
        "2026-07-05 10:00": None,
        "epoch": None,
    },
}
FORMATS = ["%d.%m.%Y %H:%M", "%d.%m.%y %H:%M", "%d %b %Y %H:%M %z"]


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("cells") / "project")
    columns = {"kind": "varchar", "cell": "varchar"} | {f"as_{kind}": kind for kind in CELLS}
    columns["as_formatted"] = {"type": "timestamp", "format": FORMATS}
    feed = {"delivers": "changes", "publish": "fact", "key": ["kind", "cell"], "columns": columns}
    project.declare(t=feed | {"timezone": "America/New_York", "max_rejected": 1})
    project.env["TZ"] = "Asia/Tokyo"
    lines = ["|".join(columns)] + [
        "|".join([kind, cell, *(cell if other == kind else "" for other in CELLS)])
        for kind, cells in CELLS.items()
        for cell in cells
    ]
    project.load({"t_2026-12-01.csv": "\n".join(lines) + "\n"})
    return project


@pytest.mark.parametrize("kind", CELLS)
def test_a_cell_is_read_exactly_or_rejected(built, kind):
    read = built.rows(f"select cell, as_{kind}::varchar from fct_t where kind = '{kind}'")
    rejected = built.rows(
        f"select cell, null from rejected_t where reject_reason = 'INVALID_AS_{kind.upper()}'"
    )
    assert dict(read + rejected) == CELLS[kind]


@pytest.mark.parametrize(
    ("mark", "symbol"), [(".", ""), (".", "$"), (",", "€"), (",", "kr."), (".", "E")]
)
@pytest.mark.parametrize("kind", ["decimal(6,2)", "decimal(38,10)", "integer"])
def test_sql_and_the_reader_agree_on_every_amount(built, mark, symbol, kind):
    """If they differed, a file with such a cell could never pass `records_accounted_for`."""
    pieces = [
        "1",
        "0",
        "12",
        "345",
        "000",
        "9999",
        ".",
        ",",
        ".",
        ",",
        " ",
        "\u00a0",
        "-",
        "+",
        "\u2212",
    ]
    pieces += ["(", ")", "e", "E2", "e-1", symbol, symbol, "$", "_", "\u0663"]
    chance = random.Random(f"{mark}{symbol}{kind}")
    cells = {"".join(chance.choices(pieces, k=chance.randint(1, 7))).strip() for _ in range(6000)}
    cells = sorted((cells | {"0" * 60 + "1", "1e-999", "0e999", "1" + "0" * 120 + "e-120"}) - {""})
    column = Column("amount", kind)
    feed = Feed("t", (column,), (), decimal_mark=mark, currency_symbol=symbol or None)
    scale = column.digits[1] if column.digits else 0
    with duckdb.connect(built.root / "warehouse.duckdb", read_only=True) as warehouse:
        by_sql = warehouse.execute(
            f"select cell, try_cast(ops.read_number(cell, {scale}, '{mark}', '{symbol}') as {kind}) "
            "from (select unnest(string_split(?, '|')) as cell)",
            ["|".join(cells)],
        ).fetchall()
    assert sum(value is not None for _, value in by_sql) > 50
    disagreements = [
        (cell, value) for cell, value in by_sql
        if read_amount(cell, column, feed) != (value if value is None else Decimal(value))
    ]  # fmt: skip
    assert disagreements == []


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("number_hint('1.234,50', '.', '')", 'decimal_mark: ","'),
        ("number_hint('12.5', ',', '')", 'decimal_mark: "."'),
        ("number_hint('€5.00', '.', '$')", "currency_symbol"),
        ("number_hint('12.345', '.', '')", "decimal places"),
        ("time_hint('03/02/2026')", "format"),
    ],
)
def test_a_hint_names_the_setting(built, call, advice):
    assert advice in built.values(f"select ops.{call}")[0]

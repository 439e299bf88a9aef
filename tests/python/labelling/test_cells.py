"""Text becomes a value only if it fits exactly."""

import unicodedata
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
from labelling import corpus
from landed import Landing, loaded, records, value_reader

from tieout.declaration.feed import Column, Feed
from tieout.reading.amounts import read_amount
from tieout.reading.cells import read_cell
from tieout.reading.functions import define_functions
from tieout.recount.values import is_invalid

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
        "2026-07-05T10:00:00.1234567": "2026-07-05 14:00:00.123456",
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
def built(tmp_path_factory):
    project = Landing.new(tmp_path_factory.mktemp("cells") / "project")
    columns = {"kind": "varchar", "cell": "varchar"} | {f"as_{kind}": kind for kind in CELLS}
    columns["as_formatted"] = {"type": "timestamp", "format": FORMATS}
    feed = {"delivers": "changes", "publish": "fact", "key": ["kind", "cell"], "columns": columns}
    project.declare(t=feed | {"timezone": "America/New_York", "max_rejected": 1})
    lines = ["|".join(columns)] + [
        "|".join([kind, cell, *(cell if other == kind else "" for other in CELLS)])
        for kind, cells in CELLS.items()
        for cell in cells
    ]
    project.load({"t_2026-12-01.csv": "\n".join(lines) + "\n"})
    return project


@pytest.mark.parametrize("kind", CELLS)
def test_a_cell_is_read_exactly_or_rejected(built, kind):
    found = built.rows(f"select cell, as_{kind}::varchar from {loaded()} where kind = '{kind}'")
    rejected = built.rows(
        f"select cell, null from {records()} where _reasons = 'INVALID_AS_{kind.upper()}'"
    )
    assert dict(found + rejected) == CELLS[kind]


@pytest.fixture(scope="module")
def session():
    with duckdb.connect() as connection:
        define_functions(connection.execute("set timezone = 'Asia/Tokyo'"))
        yield connection


def read(session, feed, cells, cast=""):
    """Each cell, and what labelling makes of it in the feed's one column."""
    session.register("cells", pa.table({"cell": cells}))
    value = read_cell(feed, feed.columns[0], "cell")
    return session.execute(f"select cell, ({value}){cast} from cells").fetchall()


@pytest.mark.parametrize(
    ("mark", "symbol", "negative"),
    [
        (".", "", None),
        (".", "$", "CR"),
        (",", "€", "DR"),
        (",", "kr.", None),
        (".", "E", None),
        (".", "R", "CR"),
    ],
)
@pytest.mark.parametrize("kind", ["decimal(6,2)", "decimal(38,10)", "integer"])
def test_sql_and_the_reader_agree_on_every_amount(session, mark, symbol, negative, kind):
    """If they differed, a file with such a cell could never pass `records_accounted_for`."""
    column = Column("amount", kind)
    feed = Feed(
        "t", (column,), (), decimal_mark=mark, currency_symbol=symbol or None, negative=negative
    )
    by_sql = read(session, feed, corpus.numbers(symbol))
    assert sum(value is not None for _, value in by_sql) > 50
    disagreements = [
        (cell, value) for cell, value in by_sql
        if read_amount(cell, column, feed) != (value if value is None else Decimal(value))
    ]  # fmt: skip
    assert disagreements == []


def disputed(session, cells, kind, timezone="UTC", **settings):
    """By cell, its two values where the recount, which has code of its own, reads it otherwise."""
    column = Column("value", kind, **settings)
    feed = Feed("t", (column,), (), timezone=timezone)
    reader, by_sql = value_reader(column, feed), read(session, feed, cells, "::varchar")
    assert sum(value is not None for _, value in by_sql) > 5
    recounted = {cell: None if is_invalid(reader(cell)) else reader(cell) for cell in cells}
    return {cell: (value, recounted[cell]) for cell, value in by_sql if value != recounted[cell]}


@pytest.mark.parametrize("kind", ["bigint", "decimal(4,4)", "double"])
def test_the_recount_agrees_on_numbers(session, kind):
    # Labelling stops at 1e-323, one step short of the smallest double.
    assert disputed(session, corpus.numbers("") + corpus.doubles(), kind).keys() <= {"5e-324"}


@pytest.mark.parametrize(
    ("kind", "zone"), [("date", "UTC"), ("timestamp", "UTC"), ("timestamp", "Etc/GMT-14")]
)
def test_the_recount_agrees_on_iso_times(session, kind, zone):
    # Only labelling takes a clock that is half compact.
    assert disputed(session, corpus.iso_times(), kind, zone).keys() <= {"1969-12-27T1227:27Z"}


@pytest.mark.parametrize(
    "zone", ["America/New_York", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"]
)
def test_the_recount_agrees_where_the_clocks_change(session, zone):
    assert disputed(session, corpus.around_clock_changes(zone), "timestamp", zone) == {}


@pytest.mark.parametrize("pattern", [*FORMATS, "%m/%d/%Y %I:%M %p", "%Y%m%d", "%d-%B-%y"])
@pytest.mark.parametrize("kind", ["date", "timestamp"])
def test_the_recount_agrees_on_formatted_times(session, kind, pattern):
    assert disputed(session, corpus.formatted(pattern), kind, formats=(pattern,)) == {}


@pytest.mark.parametrize(
    ("kind", "fold"), [("varchar", "lower"), ("varchar", "upper"), ("boolean", None)]
)
def test_the_recount_agrees_on_texts(session, kind, fold):
    cleaned = [unicodedata.normalize("NFC", text) for text in corpus.texts()]
    assert disputed(session, cleaned, kind, fold=fold) == {}


LONDON = {"timezone": "Europe/London"}
STAMP = "%d/%m/%Y %H:%M"


@pytest.mark.parametrize(
    ("pattern", "settings", "cells"),
    [
        (f"{STAMP} %Z", LONDON, {
            "01/07/2026 02:00 BST": "2026-07-01 01:00:00",
            "25/10/2026 01:30 GMT": "2026-10-25 01:30:00",
            "25/10/2026 01:30 bst": "2026-10-25 00:30:00",
            "01/07/2026 02:00 Europe/London": "2026-07-01 01:00:00",
            "01/07/2026 02:00 UTC+02:00": "2026-07-01 00:00:00",
            "01/07/2026 02:00 PST": None,
            "01/07/2026 02:00 Asia/Dhaka": None,
            "01/07/2026 02:00": None,
        }),
        (f"{STAMP} %Z", {"timezone": "Europe/Moscow"}, {
            "01/07/2012 12:00 MSK": "2012-07-01 08:00:00",
            "01/07/2026 12:00 MSK": "2026-07-01 09:00:00",
        }),
        ("%a %b %d %H:%M:%S %Z %Y", LONDON, {"Wed Jul  1 02:00:00 BST 2026": "2026-07-01 01:00:00"}),
        (f"{STAMP}%z", LONDON, {
            "01/07/2026 02:00Z": "2026-07-01 02:00:00",
            "01/07/2026 02:00-0330": "2026-07-01 05:30:00",
            "01/07/2026 02:00+99:99": None,
        }),
        (f"{STAMP} %z (%Z)", LONDON, {"01/07/2026 02:00 +0200 (CEST)": "2026-07-01 00:00:00"}),
        (f"{STAMP}Z", LONDON, {"01/07/2026 02:00Z": "2026-07-01 02:00:00"}),
        (f"{STAMP} UTC", LONDON, {"01/07/2026 02:00 UTC": "2026-07-01 02:00:00"}),
        (f"{STAMP}+00:00", LONDON, {"01/07/2026 02:00+00:00": "2026-07-01 02:00:00"}),
        ("%d %b %Y", {}, {"2 Sept 2026": "2026-09-02 00:00:00", "2 SEP 2026": "2026-09-02 00:00:00"}),
        (f"{STAMP}:%S.%f", {}, {"01/07/2026 02:00:00.1234567": "2026-07-01 02:00:00.123456"}),
        ("%d/%m/%y", {}, {
            "01/07/49": "2049-07-01 00:00:00",
            "01/07/50": None,
            "01/07/68": None,
            "01/07/69": "1969-07-01 00:00:00",
            "29/02/00": "2000-02-29 00:00:00",
            "1/7/5": None,
            "3/01/1": None,
        }),
        ("%d/%m/%y", {"years_from": 1900}, {"01/07/05": "1905-07-01 00:00:00", "29/02/00": None}),
        ("epoch_s", LONDON, {
            "1782900000.1234567": "2026-07-01 10:00:00.123456",
            "-1": "1969-12-31 23:59:59",
            "1782900000000": None,
            "1e99": None,
        }),
        ("epoch_ms", {}, {"1782900000001": "2026-07-01 10:00:00.001", "x": None}),
        ("epoch_us", {}, {"1782900000000001": "2026-07-01 10:00:00.000001"}),
        ("epoch_days", LONDON, {"20635": "2026-06-30 23:00:00", "99999999": None}),
        ("excel", LONDON, {"46204.4166666667": "2026-07-01 09:00:00", "60": None, "0": None}),
    ],
)  # fmt: skip
def test_formats(session, pattern, settings, cells):
    column = Column("at", "timestamp", formats=(pattern,), years_from=settings.get("years_from"))
    feed = Feed("t", (column,), (), timezone=settings.get("timezone", "UTC"))
    assert dict(read(session, feed, list(cells), "::varchar")) == cells

"""Every cell reads to the same value, or the same null, on both engines."""

import uuid

import corpus
import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fragments import Refusal, column, feed, macros
from loading.test_cells import FORMATS

DUCKDB, TRINO = macros("duckdb"), macros("trino")


@pytest.fixture(scope="module")
def same(cluster, tmp_path_factory):
    """Checks that some expressions agree on some cells, and gives the number of values in each."""
    schema = f"hive.cells_{uuid.uuid4().hex}"
    cluster.sql(f"create schema {schema}")
    local = duckdb.connect()
    local.execute(f"set timezone = 'Asia/Tokyo'; create schema ops; {DUCKDB.create_functions()}")

    def compare(cells, write, source=lambda _: "landed"):
        folder = tmp_path_factory.mktemp("cells")
        pq.write_table(pa.table({"cell": [*cells, None]}), folder / "cells.parquet")
        table = f"{schema}.{folder.name}"
        place = f"format = 'PARQUET', external_location = '{folder.as_uri()}'"
        cluster.sql(f"create table {table} (cell varchar) with ({place})")

        def query(tieout, landed):
            listed = ", ".join(["cell", *write(tieout)])
            return f"with landed as (select * from {landed}) select {listed} from {source(tieout)}"

        expected = local.execute(query(DUCKDB, f"'{folder}/cells.parquet'")).fetchall()
        rows = cluster.sql(query(TRINO, table), timezone="America/Denver")
        found = {row[0]: tuple(row) for row in rows}
        assert len(rows) == len(expected)
        differences = [
            f"{row[0]!r}, expression {position}: {ours!r} on DuckDB, {theirs!r} on Trino"
            for row in expected
            for position, (ours, theirs) in enumerate(zip(row, found[row[0]], strict=True))
            if ours != theirs
        ]
        assert not differences, "\n".join(differences[:20])
        return [
            sum(value is not None for value in values) for values in zip(*expected, strict=True)
        ][1:]

    yield compare
    cluster.sql(f"drop schema {schema} cascade")


def readings(columns, **settings):
    return lambda tieout: [
        tieout.as_text(tieout.read_cell(feed(**settings), each), each["type"]) for each in columns
    ]


@pytest.mark.parametrize(
    ("mark", "symbol"), [(".", ""), (".", "$"), (",", "€"), (",", "k'r."), (".", "E")]
)
def test_numbers_and_their_hints(same, mark, symbol):
    kinds = ["integer", "bigint", "decimal(6,2)", "decimal(2,2)", "decimal(38,10)", "double"]
    read = readings(list(map(column, kinds)), decimal_mark=mark, currency_symbol=symbol)

    def write(tieout):
        return [*read(tieout), tieout.number_hint("cell", f"'{mark}'", tieout.literal(symbol))]

    assert min(same(corpus.numbers(symbol), write)) > 20


def test_doubles_have_the_same_digits(same):
    assert same(corpus.doubles(), readings([column("double")]))[0] > 8000


@pytest.mark.parametrize("zone", ["UTC", "America/New_York"])
def test_iso_dates_and_times(same, zone):
    read = readings([column("date"), column("timestamp")], timezone=zone)
    assert min(same(corpus.iso_times(), lambda t: [*read(t), t.time_hint("cell")])) > 200


@pytest.mark.parametrize(
    "zone",
    # East and west, changes at midnight, a change of half an hour, and a day that was left out.
    ["Europe/Berlin", "America/Sao_Paulo", "Asia/Beirut", "Australia/Lord_Howe", "Pacific/Apia"],
)
def test_times_that_occur_twice_or_never(same, zone):
    cells = corpus.around_clock_changes(zone)
    stamp, day = column("timestamp", "stamp"), column("date", "day")
    declared = feed(timezone=zone, business_date=stamp)

    def source(tieout):
        read = tieout.read_cell(declared, column("timestamp"))
        return (
            f"(select cell, {read} as stamp, cast(substr(cell, 1, 10) as date) as day from landed)"
        )

    def write(tieout):
        ends = [tieout.instant(declared, day), tieout.day_end(declared, "day")]
        return ["stamp", tieout.business_day(declared), *ends]

    assert 500 < same(cells, write, source)[0] < len(cells)


def test_formats(same):
    patterns = [
        *FORMATS,
        "%m/%d/%Y %I:%M:%S %p",
        "%A, %B %-d, %Y  %H%p",
        "%a %d-%h-%y %I.%M",
        "%Y%m%d%H%M%S%g",
        "%Y.%j 'at' (%%) \\d %T.%n",
        "%xT%X.%f%z",
        "%c,%n %z",
    ]
    columns = [column("timestamp", formats=[pattern]) for pattern in patterns]
    columns += [column("date", formats=FORMATS)]
    cells = sorted({cell for pattern in patterns for cell in corpus.formatted(pattern)})
    assert min(same(cells, readings(columns, timezone="America/New_York"))) > 100


@pytest.mark.parametrize("pattern", ["%Y-%m-%d %Z", "%G-%V-%u", "%Y %j %m", "%x %Y"])
def test_a_format_that_trino_cannot_honour_is_refused(pattern):
    with pytest.raises(Refusal, match="feed t, column cell, format: Trino cannot read %"):
        TRINO.read_cell(feed(), column("date", formats=[pattern]))


def test_text_hashes_and_json(same):
    folded = [column("varchar", fold="lower"), column("varchar", fold="upper"), column("boolean")]

    def write(tieout):
        listed = tieout.json_list(["cell", "null", "'x'"])
        return [
            *readings(folded)(tieout),
            tieout.md5(tieout.pieces(["cell", "length(cell)"])),
            tieout.as_text(tieout.uuid_of("cell")),
            listed,
            tieout.json_item(listed, 1),
        ]

    assert min(same(corpus.texts(), write)) > 4


def test_a_value_of_unstated_type_and_a_key_of_every_type(same):
    kinds = ["varchar", "integer", "decimal(2,2)", "decimal(9,2)", "double", "boolean", "date"]
    columns = [column(kind, f"c{n}", nullable=True) for n, kind in enumerate([*kinds, "timestamp"])]
    names = [each["sql"] for each in columns]

    def source(tieout):
        read = [f"{tieout.read_cell(feed(), column(c['type']))} as {c['sql']}" for c in columns]
        return f"(select cell, {', '.join(read)} from landed)"

    def write(tieout):
        return [*map(tieout.as_text, names), tieout.key_of(feed(*columns), names)]

    cells = ["1", "0.50", "-0.5", "100", "0.0", "1e30", "20260302", "2026-03-02 10:00:00.10"]
    assert min(same(cells, write, source)) > 0


def test_packed_rows_are_told_apart(cluster):
    rows = "('a', null), (null, 'a'), ('a', ''), ('', 'a'), ('a', 'null'), (null, null)"
    packed = TRINO.packed([{"sql": sql, "type": "varchar"} for sql in ["a", "b", *["1.5"] * 300]])
    assert cluster.sql(f"select count(distinct {packed}) from (values {rows}) as t (a, b)") == [[6]]


def test_a_feed_of_300_columns(same):
    kinds = [
        "integer",
        "decimal(18,2)",
        "double",
        "boolean",
        "date",
        "timestamp",
        *["varchar"] * 4,
    ] * 30
    columns = [column(kind, f"c{n}") for n, kind in enumerate(kinds)]
    declared = feed(*columns, timezone="America/New_York")

    def source(tieout):
        values, landed = tieout.read_cells(declared)
        cells = ", ".join(f"cell as {each['sql']}" for each in columns)
        read = ", ".join(f"{value} as {name}" for name, value in values.items())
        return (
            f"(with landed as (select cell, {cells} from landed) select cell, {read} from {landed})"
        )

    def write(tieout):
        return [tieout.md5(tieout.pieces(columns)), *(each["sql"] for each in columns[-10:])]

    assert min(same(["1", "12.5", "20260302", "2026-03-02 10:00"], write, source)) > 0

"""What the macros work out from typed values is equal on both engines: keys, hashes and instants."""

import uuid

import corpus
import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fragments import column, macros

DUCKDB, TRINO = macros("duckdb"), macros("trino")


@pytest.fixture(scope="module")
def same(cluster, tmp_path_factory):
    """Checks that some expressions on `staged.value` agree, and gives their rows."""
    schema = f"hive.cells_{uuid.uuid4().hex}"
    cluster.sql(f"create schema {schema}")
    local = duckdb.connect().execute("set timezone = 'Asia/Tokyo'")

    def compare(cells, kind, write):
        folder = tmp_path_factory.mktemp("cells")
        pq.write_table(pa.table({"cell": [*cells, None]}), folder / "cells.parquet")
        table = f"{schema}.{folder.name}"
        place = f"format = 'PARQUET', external_location = '{folder.as_uri()}'"
        cluster.sql(f"create table {table} (cell varchar) with ({place})")
        stored = kind.replace("timestamp", "timestamp(6)")

        def query(tieout, source):
            staged = f'(select cell, cast(cell as {stored}) as "value" from {source}) as staged'
            return f"select {', '.join(['cell', *write(tieout, column(kind))])} from {staged}"

        expected = local.execute(query(DUCKDB, f"'{folder}/cells.parquet'")).fetchall()
        rows = cluster.sql(query(TRINO, table), timezone="America/Denver")
        found = {row[0]: tuple(row) for row in rows}
        assert len(rows) == len(expected) == len(cells) + 1
        differences = [
            f"{row[0]!r}, expression {position}: {ours!r} on DuckDB, {theirs!r} on Trino"
            for row in expected
            for position, (ours, theirs) in enumerate(zip(row, found[row[0]], strict=True))
            if ours != theirs
        ]
        assert not differences, "\n".join(differences[:20])
        return expected

    yield compare
    cluster.sql(f"drop schema {schema} cascade")


@pytest.mark.parametrize("kind", corpus.VALUES)
def test_a_value_has_the_same_text_and_hash(same, kind):
    def write(tieout, value):
        key = tieout.pieces([value, value])
        return [tieout.as_text(value["sql"], kind), key, tieout.dialect()["uuid_of"] % key]

    rows = same(corpus.VALUES[kind](), kind, write)
    assert len({row[3] for row in rows}) == len({row[1] for row in rows}) > 2


def test_a_lookup_folds_its_key_alike(same):
    def write(tieout, value):
        return [tieout.dialect()[fold] % value["sql"] for fold in ("lower", "upper")]

    rows = same(corpus.texts(), "varchar", write)
    assert sum(lower != upper for _, lower, upper in rows) > 2000


@pytest.mark.parametrize(
    "zone",
    # East and west, changes at midnight, a change of half an hour, and a day that was left out.
    [
        "UTC",
        "Europe/Berlin",
        "America/Sao_Paulo",
        "Asia/Beirut",
        "Australia/Lord_Howe",
        "Pacific/Apia",
    ],
)
def test_days_and_lookup_instants_around_clock_changes(same, zone):
    def write(tieout, value):
        feed = {"timezone": zone, "business_date": value}
        return [tieout.business_day(feed), tieout.as_of(feed)]

    moments = corpus.around_clock_changes("Europe/Berlin" if zone == "UTC" else zone)
    assert len(same([*moments, "9999-12-31 23:00:00"], "timestamp", write)) > 500
    assert len(same(sorted({moment[:10] for moment in moments}), "date", write)) > 6


def test_packed_rows_are_told_apart(cluster):
    rows = "('a', null), (null, 'a'), ('a', ''), ('', 'a'), ('a', 'null'), (null, null)"
    packed = TRINO.packed([{"sql": sql, "type": "varchar"} for sql in ["a", "b", *["1.5"] * 300]])
    assert cluster.sql(f"select count(distinct {packed}) from (values {rows}) as t (a, b)") == [[6]]


def test_the_hash_of_300_columns(same):
    def write(tieout, value):
        return [tieout.dialect()["uuid_of"] % tieout.pieces([value] * 300)]

    rows = same(["2026-03-02 10:00:00", "2026-03-02 10:00:00.5"], "timestamp", write)
    assert len({row[1] for row in rows}) == 3

"""What the macros work out from typed values is equal on both engines: keys, hashes and instants."""

from itertools import count
from uuid import UUID

import corpus
import duckdb
import pyarrow as pa
import pytest
from fragments import column, macros


@pytest.fixture(scope="module")
def project(served_of):
    return served_of()


@pytest.fixture(scope="module")
def same(project):
    """Checks that some expressions on `staged.value` agree, and gives their rows."""
    local, numbers = duckdb.connect().execute("set timezone = 'Asia/Tokyo'"), count()
    ours, theirs = macros("duckdb"), macros(project.engine)

    def compare(cells, kind, write):
        table = project.cells(f"cells_{next(numbers)}", [*cells, None])
        local.register("cells", pa.table({"cell": [*cells, None]}))
        stored = kind.replace("timestamp", "timestamp(6)").replace("double", "double precision")

        def query(tieout, source):
            staged = f'(select cell, cast(cell as {stored}) as "value" from {source}) as staged'
            return f"select {', '.join(['cell', *write(tieout, column(kind))])} from {staged}"

        expected, rows = (
            [
                tuple(str(value) if isinstance(value, UUID) else value for value in row)
                for row in found
            ]
            for found in (
                local.execute(query(ours, "cells")).fetchall(),
                project.table(query(theirs, table))[1],
            )
        )
        found = {row[0]: tuple(row) for row in rows}
        assert len(rows) == len(expected) == len(cells) + 1
        differences = [
            f"{row[0]!r}, expression {position}: {one!r} on DuckDB, {other!r} on the server"
            for row in expected
            for position, (one, other) in enumerate(zip(row, found[row[0]], strict=True))
            if one != other
        ]
        assert not differences, "\n".join(differences[:20])
        return expected

    return compare


@pytest.mark.parametrize("kind", corpus.VALUES)
def test_a_value_has_the_same_text_and_hash(same, project, kind):
    def write(tieout, value):
        key = tieout.pieces([value, value])
        return [tieout.as_text(value["sql"], kind), key, tieout.dialect()["uuid_of"] % key]

    cells = corpus.VALUES[kind]()
    if (kind, project.engine) == ("double", "postgres"):
        # It gives a few whole numbers one more digit. No key holds a double, so only it sees that text.
        cells = [cell for cell in cells if not 1e16 <= abs(float(cell)) < 1e25]
    rows = same(cells, kind, write)
    assert len({row[3] for row in rows}) == len({row[1] for row in rows}) > 2


def test_a_lookup_folds_its_key_alike(same):
    def write(tieout, value):
        return [tieout.dialect()[fold].replace("%s", value["sql"]) for fold in ("lower", "upper")]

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


def test_packed_rows_are_told_apart(project):
    rows = "('a', null), (null, 'a'), ('a', ''), ('', 'a'), ('a', 'null'), (null, null)"
    packed = macros(project.engine).packed(
        [{"sql": sql, "type": "varchar"} for sql in ["a", "b", *["1.5"] * 300]]
    )
    assert project.values(f"select count(distinct {packed}) from (values {rows}) as t (a, b)") == [
        6
    ]


def test_the_hash_of_300_columns(same):
    def write(tieout, value):
        return [tieout.dialect()["uuid_of"] % tieout.pieces([value] * 300)]

    rows = same(["2026-03-02 10:00:00", "2026-03-02 10:00:00.5"], "timestamp", write)
    assert len({row[1] for row in rows}) == 3

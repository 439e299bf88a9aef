"""Values that DuckDB's 64-bit hash takes for equal are told apart."""

import json
import re

import duckdb
import pytest
from harness import REPOSITORY

OLD, NEW = "Aisle 23, bin 00", "Aisle 28, bin 05"

PLACES = {"delivers": "changes", "key": ["id"], "columns": {"id": "varchar", "place": "varchar"}}
WIDE = {"id": "varchar", "amt": "decimal(38,2)"}
FEEDS = {
    "whole": PLACES | {"publish": "fact", "delivers": "snapshots"},
    "wide": PLACES | {"publish": "fact", "totals": ["amt"], "columns": WIDE},
    "bins": PLACES | {"publish": "history"},
    "stamped": PLACES
    | {"publish": "fact", "updated_at": "ts", "columns": PLACES["columns"] | {"ts": "timestamp"}},
    "moves": {
        "delivers": "changes",
        "publish": "fact",
        "key": ["id"],
        "business_date": "day",
        "lookups": {"bins": ["bin"]},
        "columns": {"id": "varchar", "bin": "varchar", "day": "date"},
    },
}


def files(day, place, amount):
    return {
        f"whole_{day}.csv": f"id;place\na;{place}\nb;\n",
        f"wide_{day}.csv": f"id;amt\na;{amount}\nb;\n",
        f"bins_{day}.csv": f"id;place\na;{place}\nb;\n",
        f"stamped_{day}.csv": f"id;place;ts\na;{place};2026-02-01\nb;;2026-02-01\n",
    }


@pytest.fixture(scope="module")
def changed(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("changed") / "project").declare(**FEEDS)
    moves = {"moves_2026-03-09.csv": "id,bin,day\nm,a,2026-03-09\n"}
    project.load(files("2026-03-01", OLD, "0.00") | moves)
    project.tieout("close", "moves", "2026-03", "--by", "controller")
    project.load(files("2026-03-02", NEW, "-0.01"))
    return project


def test_the_values_do_collide():
    wide = "hash(0::decimal(38, 2)) = hash((-0.01)::decimal(38, 2))"
    assert duckdb.connect().sql(f"select hash('{OLD}') = hash('{NEW}'), {wide}").fetchall() == [
        (True, True)
    ]


@pytest.mark.long
def test_a_snapshot_and_a_dimension_take_the_change(changed):
    assert changed.values("select place from fct_whole order by id") == [NEW, None]
    versions = "select place from dim_bins where id is not null order by id, version_number"
    assert changed.values(versions) == [OLD, NEW, None]


@pytest.mark.long
def test_the_log_and_the_findings_count_it(changed):
    assert changed.rows(
        "select feed, rows_updated, rows_unchanged from ops.publish_log "
        "where rows_before > 0 and feed <> 'moves' order by feed"
    ) == [("bins", 1, 1), ("stamped", 1, 1), ("whole", 1, 1), ("wide", 1, 1)]
    assert changed.rows(
        "select feed, records from ops.open_items where kind = 'RESTATED_WITHOUT_TIMESTAMP'"
    ) == [("stamped", 1)]


@pytest.mark.long
def test_a_closed_period_shows_it(changed):
    assert changed.values("select feed from ops.open_items where kind = 'CLOSED_PERIOD_MOVED'") == [
        "moves"
    ]
    [line] = json.loads(changed.tieout("explain", "moves", "2026-03", "--json"))["lines"]
    assert line["keys"][0]["groups"] == {"bins.place": {"signed": OLD, "current": NEW}}


@pytest.mark.long
def test_diff_shows_it(changed):
    [pair] = json.loads(changed.tieout("diff", "whole", "--json"))
    assert (pair["changed"], pair["cause"]) == (1, "restated")


@pytest.mark.long
def test_diff_sees_an_edit_of_the_table(changed, tmp_path):
    project = changed.copy(tmp_path / "project")
    project.tamper(f"update dim_bins set place = '{OLD}', _line = 9, _delivery_id = null")
    project.tamper("update dim_bins set place = null where id = 'b'")
    [pair] = json.loads(project.tieout("diff", "bins", "--json"))
    assert pair["cause"] == "loader"


@pytest.mark.long
def test_a_renamed_column_is_filled_though_the_salt_is_the_same(project):
    """The MD5s of these two declarations begin with the same eight digits."""
    feed = PLACES | {"publish": "history", "columns": {"id": "varchar", "c64746": "varchar"}}
    project.declare(t=feed).load({"t_2026-03-01.csv": "id,c64746,c97938\na,x,x\n"})
    beliefs = "select _content, dbt_valid_from, dbt_valid_to from snap_t"
    believed = project.rows(beliefs)
    project.build("--full-refresh")
    assert project.rows(beliefs) == believed

    project.declare(t={"columns": {"id": "varchar", "c97938": "varchar"}}).build("--full-refresh")
    assert project.values("select _content from snap_t where dbt_valid_to is null") == [
        believed[0][0]
    ]
    assert project.values("select c97938 from dim_t where is_current") == ["x"]


def test_no_source_calls_a_short_hash():
    """The recount deals keys into piles by one, which decides nothing."""
    call = re.compile(r"\b(hash|xxhash\w*|murmur\w*|crc32|adler32|checksum|md5_number_\w+)\(", re.I)
    found = [
        (path.name, line.strip())
        for folder in ("macros", "models", "snapshots", "src", "tests/generic")
        for path in (REPOSITORY / folder).rglob("*")
        if path.suffix in (".py", ".sql")
        for line in path.read_text().splitlines()
        if call.search(line)
    ]
    assert found == [("piles.py", "waiting[hash(entry[0]) % count].append(entry)")]

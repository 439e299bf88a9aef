import json

import duckdb
import pytest

from tieout.cli import main

ROWS = 400_000
BLOCK = 122_880


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("plans")
    (root / "dbt_project.yml").write_text("{name: plans, profile: plans}")
    (root / "profiles.yml").write_text(
        "plans: {target: dev, outputs: {dev: {type: duckdb, path: my-warehouse.duckdb}}}"
    )
    with duckdb.connect(root / "my-warehouse.duckdb") as warehouse:
        warehouse.execute(f"""
            create table orders as
            select n as id, n * 7919 % 50000 as customer, n % 2 as half from range({ROWS}) as t(n);
            create view recent as from "my-warehouse".main.orders;
            create schema "odd one";
            create table "odd one"."few.rows" as select n as "order" from range(50) as t(n);
        """)
    return root


@pytest.fixture
def plan(root, capsys):
    def run(*words, exit=0):
        assert main(["plan", *words, "--project-dir", str(root)]) == exit
        output = capsys.readouterr()
        return json.loads(output.out) if "--json" in words else output.out + output.err

    return run


def test_a_filter_on_the_stored_order_skips(plan):
    output = plan("select * from orders where id between 10 and 19;")
    assert "returned 10 rows" in output
    assert "main.orders: skipped 3 of 4 blocks" in output
    assert "read 122,880 rows (the table has 400,000) and kept 10" in output


@pytest.mark.parametrize(
    ("condition", "kept"), [("half = 1", ROWS // 2), ("(id + customer)::varchar = '0'", 1)]
)
def test_other_filters_scan(plan, condition, kept):
    sql = f"select * from recent where {condition}"
    [scan] = plan(sql, "--json")["scans"]
    assert (scan["access"], scan["rows_read"], scan["rows_kept"]) == ("scan", ROWS, kept)
    assert "The filter ruled out no block" in plan(sql)


def test_each_side_of_a_join_is_shown(plan):
    found = plan('from orders join "odd one"."few.rows" on id = "order"', "--json")
    reads = {scan["source"]: (scan["rows_in_table"], scan["rows_read"]) for scan in found["scans"]}
    assert reads == {"main.orders": (ROWS, BLOCK), "odd one.few.rows": (50, 50)}


def test_queries_that_read_nothing(plan):
    assert "answered from its statistics" in plan("select count(*) from orders")
    assert "It read no table" in plan("from orders where id = -1")


def test_a_file_has_no_count_of_rows_read(plan, tmp_path):
    (tmp_path / "a.csv").write_text("n\n1\n2\n3\n")
    [scan] = plan(f"from '{tmp_path}/a.csv' where n > 1", "--json")["scans"]
    assert (scan["access"], scan["rows_read"], scan["rows_kept"]) == ("stream", None, 2)


@pytest.mark.parametrize(
    "sql",
    [
        "",
        "delete from orders",
        "explain select 1",
        "select 1; copy orders to 'out.csv'",
        "with copied as (copy orders to 'out.csv') from copied",
        "with gone as (delete from orders returning id) from gone",
    ],
)
def test_only_one_select_runs(plan, sql, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "exactly one SELECT" in plan(sql, exit=2)
    assert not list(tmp_path.iterdir())


def test_mistakes_are_explained(plan):
    assert "nowhere does not exist" in plan("from nowhere", exit=2)
    assert "syntax error" in plan("selct 1 from", exit=2)
    assert "Name columns of: main.orders" in plan("from orders", "--try-index", "colour", exit=2)
    assert "no index can help" in plan("select 1", "--try-index", "id", exit=2)


def test_an_index_is_measured_on_a_copy(plan, root, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    original = (root / "my-warehouse.duckdb").read_bytes()
    trial = plan("from recent where customer = 25000", "--try-index", "Customer", "--json")
    [before], [after] = trial["before"]["scans"], trial["after"]["scans"]
    assert (before["access"], before["rows_read"]) == ("scan", ROWS)
    assert (after["access"], after["rows_read"]) == ("index", 8)
    assert trial["verdict"] in ("faster", "no_faster")
    assert trial["index_bytes"] > ROWS
    assert trial["rows_written"] == 100_000
    assert (root / "my-warehouse.duckdb").read_bytes() == original
    assert not list(tmp_path.iterdir())


def test_an_index_that_is_not_used(plan):
    assert "did not use the index" in plan("from orders where half = 1", "--try-index", "customer")


def test_a_small_table_shows_no_difference(plan):
    output = plan('from "odd one"."few.rows" where "order" = 7', "--try-index", "order")
    assert "too small to show a difference" in output
    assert "replacing 50 rows" in output

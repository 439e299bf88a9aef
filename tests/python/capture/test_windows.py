"""A parent and its children, read in windows from a database that is written between and in runs."""

import json

import pytest
from capture.shop import (
    ORDERS,
    ORDERS_TABLE,
    build_at,
    die_after_two_batches,
    items,
    land_at,
    open_shop,
    windows,
    write,
    write_during_the_run,
)
from landed import findings, live


@pytest.mark.long
def test_one_cutoff_holds_for_all_tables_while_the_source_is_written(project):
    tables = (
        ORDERS_TABLE
        + "insert into orders values (1, 1, '2026-03-01'); create table lines as from orders"
    )
    open_shop(project, tables, orders=ORDERS, lines=ORDERS)
    project.run("dbt", "build", "--threads", "1", prepare=write_during_the_run)
    both = "select id from fct_orders union all select id from fct_lines order by 1"
    assert project.values(both) == [1, 1]
    assert project.values("select count(distinct window_end) from ops.windows") == [1]

    project.build()
    assert project.values(both) == [1, 1, 9, 9]
    first, second = windows(project)
    assert (first[0], second[0], second[3]) == (None, first[1], 1)
    assert windows(project, "lines") == [first, second]
    assert items(project) == {}


def first_window(project):
    rows = """insert into orders values
        (1, 10, '2026-03-01 08:00'), (2, 20, '2026-03-01 23:30'), (3, 30, '2026-03-02'), (4, 40, null)"""
    return open_shop(project, ORDERS_TABLE + rows, orders=ORDERS)


@pytest.fixture(scope="module")
def loaded(template, tmp_path_factory):
    project = first_window(template.copy(tmp_path_factory.mktemp("windows") / "project"))
    build_at(project, "2026-03-02")
    return project


@pytest.fixture
def landed(landing):
    land_at(first_window(landing), "2026-03-02")
    return landing


@pytest.fixture
def shop(loaded, tmp_path):
    return loaded.copy(tmp_path / "project")


def test_a_window_is_half_open_and_a_row_without_a_time_is_rejected(loaded):
    shown = "select window_start, window_end, status, row_count from ops.windows"
    assert loaded.rows(shown) == [(None, "2026-03-02", "ok", 3)]
    assert loaded.values("select id from fct_orders order by id") == [1, 2]
    assert loaded.rows("select id, reject_reason from rejected_orders") == [
        ("4", "INVALID_UPDATED_AT")
    ]
    assert items(loaded) == {"NO_TIMESTAMP": 1, "REJECTED_RECORDS": 1}


@pytest.mark.long
def test_a_late_commit_counts_once_and_the_archive_alone_rebuilds_it(shop):
    write(shop, "insert into orders values (5, 50, '2026-03-01 23:00')")
    build_at(shop, "2026-03-02T02:00:00+01:00")
    build_at(shop, "2026-03-03")
    expected = [(None, "2026-03-02", 3, 0), ("2026-03-02", "2026-03-02 01:00:00", 2, 1)]
    columns = "window_start, window_end, row_count, rows_late"
    assert windows(shop, columns=columns) == expected
    log = "select status from ops.load_log order by started_at"
    assert shop.values(log) == ["ok", "ok", "nothing_new"]
    assert shop.values("select sum(amount) from ops.load_totals") == ["150.00"]

    shop.forget_all_but_the_archive()
    write(shop, "drop table orders")
    assert "tieout_skip_tables" in shop.tieout("land", exit=1)
    shop.build("--vars", "tieout_skip_tables: true")
    assert shop.values("select id from fct_orders order by id") == [1, 2, 3, 5]
    assert windows(shop, columns=columns) == expected


def test_the_watermark_moves_only_on_success(landed):
    def start():
        return json.loads(landed.tieout("window", "orders", "--json"))["start"]

    write(landed, "insert into orders select null, range, '2026-03-02 12:00' from range(30)")
    assert "max_rejected" in land_at(landed, "2026-03-03", exit=1)
    land_at(landed, "2026-03-04", exit=1)
    assert start() == "2026-03-02T00:00:00Z"

    write(landed, "update orders set id = 100 + amount where id is null")
    land_at(landed, "2026-03-05")
    assert windows(landed)[1:] == [
        ("2026-03-02", "2026-03-03", "quarantined", 31),
        ("2026-03-02", "2026-03-05", "ok", 31),
    ]
    assert start() == "2026-03-05T00:00:00Z"


def test_the_next_window(loaded):
    assert loaded.tieout("window", "orders", "--cutoff", "2026-03-03").splitlines() == [
        "orders",
        "  start      2026-03-02T00:00:00Z",
        "  end        2026-03-03T00:00:00Z",
        "  read_from  2026-03-01T22:00:00Z",
    ]
    for cutoff, says in [("soon", "not a time"), ("2999-01-01", "future"), ("2026-03-01", "later")]:
        assert says in loaded.tieout("window", "orders", "--cutoff", cutoff, exit=2)
    assert "orders" in loaded.tieout("window", "order", exit=2)


def test_an_outside_extractor_moves_the_window_with_its_files(landing):
    landing.declare(orders=ORDERS | {"table": None, "files": "inbox/orders_*"})
    assert json.loads(landing.tieout("window", "orders", "--json"))["start"] is None
    good = "id,amount,updated_at\n1,10,2026-03-01\n"
    files = {"orders_2026-03-02T06-00-00Z.csv": good, "orders_2026-03-03T06-00-00Z.csv": ""}
    landing.load(files, exit=1)
    assert "start      2026-03-02T06:00:00Z" in landing.tieout("window", "orders")
    assert "does not read a table" in landing.tieout("rebase", "orders", exit=2)


def test_a_cutoff_that_goes_back_and_a_lost_column_stop_the_feed(landed):
    assert "lies before 2026-03-02" in land_at(landed, "2026-03-01", exit=1)
    write(landed, "alter table orders drop column amount")
    assert "lacks amount" in land_at(landed, "2026-03-03", exit=1)
    assert len(windows(landed)) == 1


def test_an_initial_load_resumes_after_its_last_batch(project):
    # Five Mondays, of which the last is far too small for the VOLUME guard.
    rows = "insert into orders select range, 1, date '2026-02-02' + 7 * (range // 50)::int from range(205)"
    open_shop(project, ORDERS_TABLE + rows, orders=ORDERS | {"batch_rows": 50})
    project.env["TIEOUT_CUTOFF"] = "2026-03-09"
    project.run("tieout", "land", exit=9, prepare=die_after_two_batches)
    assert len(list(project.root.glob("archive/dev/orders/files/*"))) == 2

    land_at(project, "2026-03-09")
    ends = ["2026-02-09", "2026-02-16", "2026-02-23", "2026-03-02", "2026-03-09"]
    sizes = [50, 50, 50, 50, 5]
    assert windows(project, columns="window_start, window_end, row_count") == list(
        zip([None, *ends], ends, sizes, strict=False)
    )
    assert project.values(f"select count(*) from {live('orders')}") == [205]
    assert findings(project) == []


def test_a_quarantined_batch_is_read_again_without_those_after_it(landing):
    rows = (
        "insert into orders select range, 1, date '2026-03-01' + (range // 20)::int from range(60)"
    )
    feed = ORDERS | {"batch_rows": 20, "reject": {"NEGATIVE": "amount < 0"}}
    open_shop(landing, ORDERS_TABLE + rows, orders=feed)
    write(landing, "update orders set amount = -1 where id between 20 and 39")
    land_at(landing, "2026-03-04", exit=1)
    assert "start      2026-03-02T00:00:00Z" in landing.tieout("window", "orders")

    write(landing, "update orders set amount = 1")
    land_at(landing, "2026-03-05")
    assert windows(landing)[1:] == [
        ("2026-03-02", "2026-03-03", "quarantined", 20),
        ("2026-03-03", "2026-03-04", "ok", 20),
        ("2026-03-02", "2026-03-05", "ok", 20),
    ]
    assert landing.rows(f"select count(*), sum(amount) from {live('orders')}") == [(60, "60.00")]

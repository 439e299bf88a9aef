"""Rows that leave a table, and tables that have no timestamp."""

import pytest
from capture.shop import (
    HARD_DELETES,
    ORDERS,
    ORDERS_TABLE,
    build_at,
    land_at,
    open_shop,
    windows,
    write,
)
from landed import live, records

pytestmark = pytest.mark.long


def test_soft_and_hard_deletes_close_a_version_and_a_key_may_return(project):
    rows = "insert into orders values (1, 10, '2026-03-01'), (2, 20, '2026-03-01'), (3, 30, '2026-03-01')"
    feed = ORDERS | HARD_DELETES | {"publish": "history", "deleted_when": "is_gone or amount = 0"}
    open_shop(project, ORDERS_TABLE + rows, orders=feed)
    land_at(project, "2026-03-02")
    write(project, """
        update orders set amount = 0, updated_at = '2026-03-02 12:00' where id = 1;
        delete from orders where id = 2
    """)  # fmt: skip
    land_at(project, "2026-03-03")
    write(project, "insert into orders values (2, 25, '2026-03-04')")
    build_at(project, "2026-03-05")
    assert project.rows(
        "select id, amount, effective_from, effective_to from dim_orders where id > 0 order by 1, 3"
    ) == [
        (1, "10.00", "2026-03-01", "2026-03-02 12:00:00"),
        (2, "20.00", "2026-03-01", "2026-03-03"),
        (2, "25.00", "2026-03-04", "9999-12-31"),
        (3, "30.00", "2026-03-01", "9999-12-31"),
    ]
    assert windows(project, columns="row_count, keys_gone") == [(3, 0), (2, 1), (1, 0)]
    assert project.values("select kind from ops.open_items") == []
    project.tieout("recount")


def test_an_emptied_table_deletes_nothing_until_that_is_released(landing):
    rows = "insert into orders select range, 1, '2026-03-01' from range(30)"
    open_shop(landing, ORDERS_TABLE + rows, orders=ORDERS | HARD_DELETES)
    land_at(landing, "2026-03-02")
    write(landing, "delete from orders where id > 0")
    assert "would delete 29 keys of 30" in land_at(landing, "2026-03-03", exit=1)
    assert landing.values(f"select count(*) from {live('orders')}") == [30]

    landing.tieout("release", "shop.orders_2026-03-03T00-00-00Z.parquet", "--reason", "purged")
    land_at(landing, "2026-03-04")
    assert landing.values(f"select id from {live('orders')}") == [0]
    assert len(windows(landing)) == 2


def test_a_table_without_a_timestamp_is_compared_null_safely(project):
    feed = ORDERS | {"delivers": "snapshots", "on_absent": "retire", "updated_at": None}
    rows = "insert into orders (id, amount) values (1, null), (2, 2), (3, null), (4, 4)"
    open_shop(project, ORDERS_TABLE + rows, orders=feed)
    build_at(project, "2026-03-02")
    write(project, """
        update orders set amount = if(id = 1, 1, null) where id < 3;
        update orders set id = 5 where id = 4
    """)  # fmt: skip
    build_at(project, "2026-03-03")
    assert project.rows(
        "select rows_inserted, rows_updated, rows_unchanged, rows_removed "
        "from ops.publish_log order by published_at"
    ) == [(4, 0, 0, 0), (1, 2, 1, 1)]
    starts = project.values("select start_at from ops.deliveries order by 1")
    assert starts == ["2026-03-02", "2026-03-03"]


def test_a_whole_table_is_delivered_again_when_a_held_row_comes_due(landing):
    rows = "insert into orders values (1, 1, '2026-03-01'), (2, 2, '2026-03-02 00:00:01')"
    open_shop(landing, ORDERS_TABLE + rows, orders=ORDERS | {"delivers": "snapshots"})
    land_at(landing, "2026-03-02")
    assert landing.values(f"select id from {records('orders')} where _outcome = 'held'") == [2]
    land_at(landing, "2026-03-03")
    assert landing.values(f"select id from {live('orders')} order by id") == [1, 2]

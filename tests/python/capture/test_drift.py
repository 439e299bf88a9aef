"""A feed follows its table whatever the timestamps say, or else tells by how much it does not."""

import os
import random
from decimal import Decimal

import duckdb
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
from landed import live

ROWS = "insert into orders values (1, 1, '2026-03-01'), (2, 50, '2026-03-01');"
FACT = f"select id, amount from {live('orders')} order by id"


def drift(project, feed="orders"):
    return project.rows(
        f"select kind, records, amount from ops._findings where feed = '{feed}' "
        "and kind in ('KEYS_LOST', 'OLDER_THAN_DELIVERED', 'ROWS_NOT_LOADED') order by kind"
    )


def follow_the_advice(project):
    [command] = project.values(
        "select next_command from ops._findings where kind = 'ROWS_NOT_LOADED'"
    )
    return project.tieout(*command.split()[1:])


def test_lost_keys_are_summed_by_currency(landing):
    view = "create view sales as select *, if(id = 1, 'USD', 'JPY') as ccy from orders"
    feed = ORDERS | {"currency": "ccy", "columns": ORDERS["columns"] | {"ccy": "varchar"}}
    kept = "insert into orders values (3, 7, '2026-03-01');"
    land_at(open_shop(landing, ORDERS_TABLE + ROWS + kept + view, sales=feed), "2026-03-10")
    write(landing, "delete from orders where id < 3")
    land_at(landing, "2026-03-11")
    assert landing.rows(
        "select currency, amount, sum(records) over () from ops._findings "
        "where kind = 'KEYS_LOST' order by 1"
    ) == [("JPY", "50.00", 2), ("USD", "1.00", 2)]


def test_types_that_parquet_would_alter_are_read_as_text_and_once(landing):
    odd = "interval 200 day as span, '\\xFF'::blob as bytes, '10:00:00+02'::timetz as clock"
    texts = dict.fromkeys(["span", "bytes", "clock"], "varchar")
    view = f"create view odd as select *, {odd} from orders"
    open_shop(
        landing, ORDERS_TABLE + ROWS + view, odd=ORDERS | {"columns": ORDERS["columns"] | texts}
    )
    for cutoff in ("2026-03-10", "2026-03-11"):
        land_at(landing, cutoff)
    assert landing.values("select count(*) from ops._deliveries") == [1]
    assert landing.rows(f"select distinct span, bytes, clock from {live('odd')}") == [
        ("200 days", "\\xFF", "10:00:00+02")
    ]


@pytest.mark.long
def test_a_missed_row_is_loaded_and_a_lost_key_is_listed_while_it_is_published(project):
    rules = {"deleted_when": "amount = 7", "reject": {"NEGATIVE": "amount < 0"}}
    unpublished = "insert into orders values (8, 7, '2026-03-01'), (9, -9, '2026-03-01');"
    whole = "create view whole as from orders"
    open_shop(
        project,
        ORDERS_TABLE + ROWS + unpublished + whole,
        orders=ORDERS | rules,
        whole=ORDERS | rules | {"updated_at": None},
    )
    land_at(project, "2026-03-10")
    write(
        project, "delete from orders where id > 1; insert into orders values (3, 2, '2026-02-01')"
    )
    for cutoff in ("2026-03-11", "2026-03-30"):
        land_at(project, cutoff)
        assert project.rows(FACT) == [(1, "1.00"), (2, "50.00"), (3, "2.00")]
        assert drift(project) == drift(project, "whole") == [("KEYS_LOST", 1, "50.00")]
    project.build()
    assert "orders: differs from its source" in project.tieout("status")
    assert "differs from the table" in project.tieout("report")

    write(project, "insert into orders values (2, 45, '2026-02-01')")
    land_at(project, "2026-03-31")
    assert drift(project) == [("OLDER_THAN_DELIVERED", 1, "5.00")]
    assert drift(project, "whole") == []


@pytest.mark.long
def test_declaring_hard_deletes_removes_the_lost_keys_and_changes_no_other(project):
    open_shop(project, ORDERS_TABLE + ROWS, orders=ORDERS | {"publish": "history"})
    land_at(project, "2026-03-10")
    write(project, "delete from orders where id = 2")
    project.declare(orders=HARD_DELETES)
    build_at(project, "2026-03-11", "--full-refresh")
    assert project.rows("select id, is_current from dim_orders where id > 0 order by id") == [
        (1, True),
        (2, False),
    ]
    assert drift(project) == []


@pytest.mark.long
def test_what_is_discarded_is_listed_until_a_rebase_loads_it(project):
    open_shop(project, ORDERS_TABLE + ROWS, orders=ORDERS)
    land_at(project, "2026-03-10")
    write(project, "update orders set amount = 3 where id = 1")
    land_at(project, "2026-03-10")
    assert drift(project) == [("ROWS_NOT_LOADED", 1, "3.00")]

    project.env["TIEOUT_CUTOFF"] = "2026-03-11"
    assert "  updated  1  1\n" in project.tieout("rebase", "orders")
    project.tieout("discard", "shop.orders_2026-03-11T00-00-00Z.parquet", "--reason", "a mistake")
    land_at(project, "2026-03-12")
    assert project.rows(FACT) == [(1, "1.00"), (2, "50.00")]
    assert drift(project) == [("ROWS_NOT_LOADED", 1, "3.00")]

    follow_the_advice(project)
    assert project.rows(FACT) == [(1, "3.00"), (2, "50.00")]
    assert drift(project) == []


def test_a_discarded_copy_of_a_whole_table_is_listed(landing):
    open_shop(landing, ORDERS_TABLE + ROWS, orders=ORDERS | {"delivers": "snapshots"})
    land_at(landing, "2026-03-10")
    landing.tieout("discard", "shop.orders_2026-03-10T00-00-00Z.parquet", "--reason", "a mistake")
    land_at(landing, "2026-03-11")
    assert drift(landing) == [("ROWS_NOT_LOADED", 2, "51.00")]
    follow_the_advice(landing)
    landing.land()
    assert (len(landing.rows(FACT)), drift(landing)) == (2, [])


def test_a_narrower_type_is_no_change(landing):
    open_shop(landing, ORDERS_TABLE.replace("18, 2", "18, 4") + ROWS, orders=ORDERS)
    land_at(landing, "2026-03-10")
    write(landing, "alter table orders alter amount type decimal(9, 2)")
    write(landing, "alter table orders alter updated_at type date")
    land_at(landing, "2026-03-11")
    assert len(windows(landing)) == 1


@pytest.mark.long
@pytest.mark.parametrize("seed", range(int(os.environ.get("TIEOUT_SEEDS", 1))))
def test_under_random_writes_the_feed_equals_its_table(landing, seed):
    rng = random.Random(seed)
    marked = ORDERS | HARD_DELETES | {"batch_rows": 4}
    views = "create view marked as from orders; create view versions as from orders"
    feeds = {"orders": ORDERS, "marked": marked, "versions": marked | {"publish": "history"}}
    open_shop(landing, ORDERS_TABLE + views, **feeds)
    table, sent = {}, {}
    for day in range(10, 15):
        for key in rng.sample(range(16), 9):
            if key in table and rng.random() < 0.3:
                del table[key]
                continue
            # Today's, back-dated or unmoved, but never before the key's last time.
            before = sent.get(key, (0, "2026-01-01"))[1]
            stamp = rng.choice([f"2026-03-{day - 1:02} 12:00", f"2026-02-{day}", before])
            table[key] = sent[key] = (rng.randrange(1, 4), max(stamp, before))
        with duckdb.connect(landing.root / "shop.duckdb") as shop:
            shop.execute("delete from orders")
            shop.executemany(
                "insert into orders values (?, ?, ?)", [(key, *row) for key, row in table.items()]
            )
        land_at(landing, f"2026-03-{day}")

        def published(relation):
            rows = landing.rows(f"select id, amount from {relation}")
            return {key: Decimal(amount) for key, amount in rows}

        expected = {key: amount for key, (amount, _) in table.items()}
        lost = {key: amount for key, (amount, _) in sent.items() if key not in table}
        assert published(live("marked")) == published(live("versions")) == expected
        assert published(live("orders")) == expected | lost
        assert drift(landing) == [("KEYS_LOST", len(lost), f"{sum(lost.values())}.00")] * bool(lost)
        assert drift(landing, "marked") == drift(landing, "versions") == []


def test_a_table_of_text_is_typed_as_its_deliveries_are(landing):
    rows = "('007', '1.234,50', '01.03.2026'), ('8', '-2,50', '01.03.2026'), ('9', '3,50', '01.03.2026')"
    columns = ORDERS["columns"] | {"updated_at": {"type": "date", "format": "%d.%m.%Y"}}
    feed = ORDERS | {"decimal_mark": ",", "reject": {"NEGATIVE": "amount < 0"}, "columns": columns}
    table = f"create table orders as from (values {rows}) as t (id, amount, updated_at)"
    open_shop(landing, table, orders=feed)
    land_at(landing, "2026-03-10")
    write(
        landing, "update orders set id = '7' where id = '007'; delete from orders where id <> '7'"
    )
    land_at(landing, "2026-03-11")
    # 007 and 7 are one key, and 8 was never published.
    assert drift(landing) == [("KEYS_LOST", 1, "3.50")]


def test_a_column_is_not_taken_for_another_that_is_spelt_like_it(landing):
    view = 'create view alike as select 7 as _id, 3 as "Amount %", * from orders'
    land_at(open_shop(landing, ORDERS_TABLE + ROWS + view, alike=ORDERS), "2026-03-10")
    write(landing, "update orders set amount = 9 where id = 1")
    land_at(landing, "2026-03-11")
    assert landing.rows(f"select id, amount from {live('alike')} order by id") == [
        (1, "9.00"),
        (2, "50.00"),
    ]


def test_a_total_that_is_not_in_the_table_is_unknown_and_not_zero(landing):
    columns = ORDERS["columns"] | {"twice": {"type": "decimal(18,2)", "from": "amount * 2"}}
    feed = ORDERS | {"totals": ["twice"], "columns": columns}
    land_at(open_shop(landing, ORDERS_TABLE + ROWS, orders=feed), "2026-03-10")
    write(landing, "delete from orders where id = 2")
    land_at(landing, "2026-03-11")
    assert drift(landing) == [("KEYS_LOST", 1, None)]


def test_a_time_that_is_worked_out_is_not_taken_for_a_missing_one(landing):
    columns = ORDERS["columns"] | {"seen": {"type": "timestamp", "from": "updated_at"}}
    feed = ORDERS | {
        "delivers": "snapshots",
        "updated_at": "seen",
        "look_back": None,
        "columns": columns,
    }
    land_at(open_shop(landing, ORDERS_TABLE + ROWS, orders=feed), "2026-03-10")
    assert (len(landing.rows(FACT)), landing.rows("select kind from ops._findings")) == (2, [])

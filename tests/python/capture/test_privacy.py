"""A table's other columns stay in it, and its extract is no more readable than it is."""

import stat

import pyarrow.parquet as pq
import pytest
from capture.shop import ORDERS, extract_modes_noted, land_at, open_shop, write
from landed import live

TABLES = """
    create table orders (id int, "Net" decimal(18, 2), updated_at timestamp, created_at date, card text);
    insert into orders values (1, 1, '2026-03-01', '2026-02-01', 'a'), (2, 2, '2026-03-01', null, 'b');
    create view whole as from orders
"""
COLUMNS = ORDERS["columns"] | {"amount": {"type": "decimal(18,2)", "aliases": ["net"]}}
FEEDS = {
    "orders": ORDERS | {"columns": COLUMNS},
    "whole": ORDERS | {"columns": COLUMNS, "updated_at": None, "table": "source('shop', 'whole')"},
}


def archived_columns(project, feed):
    return [
        pq.read_schema(p).names for p in sorted(project.root.glob(f"archive/dev/{feed}/files/*"))
    ]


def test_only_declared_columns_are_archived_even_if_more_once_were(landing):
    wide = COLUMNS | {"card": "varchar"}
    open_shop(landing, TABLES, **{name: feed | {"columns": wide} for name, feed in FEEDS.items()})
    land_at(landing, "2026-03-02")
    landing.declare(**FEEDS)
    write(landing, "update orders set card = 'c'")
    land_at(landing, "2026-03-03", "--full-refresh")
    write(landing, """update orders set "Net" = 5 where id = 2""")
    land_at(landing, "2026-03-04")
    for feed in FEEDS:
        declared = ["id", "Net", "updated_at"]
        assert archived_columns(landing, feed) == [[*declared, "card"], declared]
        assert landing.values(f"select amount from {live(feed)} order by id") == ["1.00", "5.00"]

    write(landing, """alter table orders rename "Net" to gross""")
    assert "It has id, gross, updated_at" in land_at(landing, "2026-03-05", exit=1)


@pytest.mark.parametrize("private", [None, "warehouse.duckdb", "shop.duckdb"])
def test_the_extract_has_no_permission_that_its_databases_lack(project, private):
    open_shop(project, TABLES, orders=FEEDS["orders"])
    project.tamper("select 1")
    for name in ("warehouse.duckdb", "shop.duckdb"):
        (project.root / name).chmod(0o600 if name == private else 0o644)
    project.run("tieout", "land", prepare=extract_modes_noted)
    mode = int((project.root / "mode").read_text())
    assert stat.S_IMODE(mode) == (0o600 if private else 0o644)

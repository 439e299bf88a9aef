"""Audit columns that lie, and what becomes of the rows that they hide."""

import json

import pytest
from capture.shop import ORDERS, build_at, items, land_at, open_shop, windows, write
from landed import findings, live

TABLE = """
    create table orders (id integer, amount decimal(18, 2), updated_at timestamp, created_at timestamp);
    insert into orders select range, if(range = 1, null, 10), '2026-03-01', '2026-02-01' from range(1, 6);
"""
LIES = """
    update orders set amount = 11 where id = 1;
    update orders set created_at = '2026-03-02' where id = 2;
    update orders set updated_at = '2026-02-15' where id = 3;
    delete from orders where id = 4;
    insert into orders values (6, 60, '2026-02-20', '2026-02-01'), (7, 70, '2999-01-01', '2026-02-01');
"""


@pytest.mark.long
def test_each_lie_is_mended_or_found_and_the_history_stays(project):
    columns = ORDERS["columns"] | {"created_at": "timestamp"}
    open_shop(project, TABLE, orders=ORDERS | {"publish": "history", "columns": columns})
    land_at(project, "2026-03-02")
    assert findings(project) == []
    write(project, LIES)
    project.env["TIEOUT_CUTOFF"] = "2026-03-03"
    shown = project.tieout("rebase", "orders", "--dry-run", "--json")
    assert json.loads(shown[shown.index("{") :])["difference"] == {
        "new": {"keys": 1, "examples": ["6"]},
        "updated": {"keys": 3, "examples": ["1", "2", "3"]},
        "deleted": {"keys": 1, "examples": ["4"]},
    }
    assert len(windows(project)) == 1
    assert items(project)["ROWS_NOT_LOADED"] == 4

    build_at(project, "2026-03-03")
    assert items(project) == {
        "RESTATED_WITHOUT_TIMESTAMP": 2,
        "UPDATED_BEFORE_CREATED": 1,
        "OLDER_THAN_DELIVERED": 1,
        "KEYS_LOST": 1,
        "TIMESTAMP_IN_FUTURE": 1,
    }
    assert project.rows(
        "select id, amount, effective_from from dim_orders where id in (1, 6) order by 1, 3"
    ) == [(1, None, "2026-03-01"), (1, "11.00", "2026-03-03"), (6, "60.00", "2026-02-20")]
    assert windows(project, columns="row_count, rows_late") == [(5, 0), (4, 4)]


def test_times_of_any_type_are_cut_in_the_feeds_zone(landing):
    # Each table is a log, with two versions of a key. Midnight in Chicago is 06:00 UTC.
    stamps = {
        "naive": (
            "timestamp '2026-03-01 23:58'",
            "timestamp '2026-03-01 23:59'",
            "timestamp '2026-03-02'",
        ),
        "zoned": (
            "timestamptz '2026-03-02 05:58Z'",
            "timestamptz '2026-03-02 05:59Z'",
            "timestamptz '2026-03-02 06:00Z'",
        ),
        "texts": ("'2026-03-01T23:58'", "'2026-03-02T05:59:00Z'", "'2026-03-02'"),
    }
    tables = "".join(
        f"create table {name} as from (values (1, 1, {a}), (1, 2, {b}), (1, 3, {c})) "
        'as rows ("ID", amount, "Updated At");'
        for name, (a, b, c) in stamps.items()
    )
    open_shop(landing, tables, **dict.fromkeys(stamps, ORDERS | {"timezone": "America/Chicago"}))
    land_at(landing, "2026-03-02T06:00Z")
    land_at(landing, "2026-03-03")
    for name in stamps:
        assert windows(landing, name, "row_count") == [(2,), (1,)]
        assert landing.values(f"select amount from {live(name)}") == ["3.00"]
    assert findings(landing) == []


def test_a_model_that_stamps_its_rows_with_the_clock_is_not_passed_over_in_silence(project):
    (project.root / "models/stamped.sql").write_text(
        "select 1 as id, 1 as amount, now() as updated_at"
    )
    project.declare(orders=ORDERS | {"table": "stamped"}).build()
    assert items(project) == {"ALL_AFTER_CUTOFF": 1}

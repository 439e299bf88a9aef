"""The repository's own project on Trino, with all of its tests."""

import pytest
from example import clone_example
from twins import LOGS, NO_TESTS, OF_EACH_FEED, Twins


@pytest.fixture(scope="module")
def example(cluster, tmp_path_factory):
    return Twins(clone_example(tmp_path_factory.mktemp("example") / "clone"), cluster).load({})


def test_the_worked_figures(example):
    assert example.trino.rows(
        "select outcome, amount from ops.load_totals where total_name = 'revenue' order by 1"
    ) == [("loaded", "820.00"), ("rejected", "185.00"), ("superseded", "480.00")]
    assert example.trino.values("select sum(margin) from revenue_by_month_and_region") == ["465.00"]


def test_every_table_is_the_same(example):
    tables = ["fct_work_orders", "dim_technicians", "revenue_by_month_and_region", *LOGS]
    tables += [f"{part}_{feed}" for part in OF_EACH_FEED for feed in ("work_orders", "technicians")]
    # A seed's delivery is dated by the build that takes it.
    example.assert_same(tables, but=["source_date", "start_at"])


def test_no_type_cuts_a_value_short(example):
    types = example.trino.values(
        "select distinct data_type from information_schema.columns "
        "where table_name in ('fct_work_orders', 'dim_technicians', 'records_work_orders')"
    )
    assert {kind for kind in types if kind.startswith(("time", "varchar"))} == {
        "timestamp(6)",
        "varchar",
    }


def test_plain_dbt_build_says_what_to_run_and_changes_nothing(example):
    logged = example.trino.rows("select count(*) from ops.load_log")
    output = example.trino.dbt("build", "--select", "+fct_work_orders", *NO_TESTS, exit=1)
    assert "run: tieout run --target trino" in output
    assert example.trino.rows("select count(*) from ops.load_log") == logged

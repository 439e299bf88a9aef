"""The example on the server by `tieout land` and plain `dbt build`, with all of its tests."""

import shutil

import pytest
from example import clone_example
from twins import LOGS, OF_EACH_FEED, Twins


@pytest.fixture(scope="module")
def example(on_server, server, tmp_path_factory):
    twins = Twins(clone_example(tmp_path_factory.mktemp("example") / "clone"), on_server, server)
    twins.duckdb.build()
    project = twins.served
    twins.unlanded = project.dbt("build", "--select", "+stg_work_orders", exit=1)
    project.tieout("land")
    twins.unbuilt = project.tieout("status", exit=None)
    # dbt runs elsewhere, with nothing but the project's files.
    hosted = project.copy(project.root.with_name("hosted"))
    for folder in ("archive", "inbox", ".tieout"):
        shutil.rmtree(hosted.root / folder)
    assert "New files need `tieout land` first" in hosted.dbt("build")
    return twins


def test_the_worked_figures(example):
    assert example.served.rows(
        "select outcome, amount from ops.load_totals where total_name = 'revenue' order by 1"
    ) == [("loaded", "820.00"), ("rejected", "185.00"), ("superseded", "480.00")]
    assert example.served.values("select sum(margin) from revenue_by_month_and_region") == [
        "465.00"
    ]


def test_every_table_is_the_same(example):
    tables = ["fct_work_orders", "dim_technicians", "revenue_by_month_and_region", *LOGS]
    tables += [f"{part}_{feed}" for part in OF_EACH_FEED for feed in ("work_orders", "technicians")]
    # A seed's delivery is dated by the build that takes it.
    example.assert_same(tables, but=["source_date", "start_at"])


def test_no_type_cuts_a_value_short(example):
    types = example.served.values(
        "select distinct data_type from information_schema.columns "
        "where table_name in ('fct_work_orders', 'dim_technicians', 'records_work_orders')"
    )
    found = {kind for kind in types if kind.startswith(("time", "varchar", "char", "text"))}
    assert len(found) > 1 and found <= example.served.exact_types


def test_dbt_before_any_landing_says_what_to_run(example):
    assert f"Run: tieout land --target {example.served.engine}" in example.unlanded


def test_the_status_follows_a_build_that_ran_elsewhere(example):
    assert "work_orders: ok" not in example.unbuilt
    status = example.served.tieout("status")
    assert "work_orders: ok" in status
    assert "3 of 6 records loaded, revenue 820.00, direct_cost 355.00" in status


def test_a_failed_landing_shows_though_the_state_here_is_behind(example):
    project = example.served
    project.tieout("land", "--select", "technicians")
    project.tieout("land", "--select", "nobody", exit=2)
    assert "No feed is named nobody" in project.tieout("status", exit=1)

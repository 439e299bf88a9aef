"""A build leaves the views, ledgers and functions that stand as they should, and makes the others."""

import json

from guards.payments import PAYMENTS, payments


def left_alone(project):
    results = json.loads((project.root / "target/run_results.json").read_text())["results"]
    return {r["unique_id"].split(".")[-1] for r in results if r["message"] == "unchanged"}


def test_only_what_is_missing_or_altered_is_made_again(project):
    project.declare(t=PAYMENTS).load({"t_2026-03-01.csv": payments(2)})
    assert not left_alone(project)
    project.tamper("""
        drop table ops._windows;
        drop view ops._stage_loads;
        drop view ops.load_totals;
        create or replace view ops.publish_log as select 1 as older;
        drop macro ops.read_date;
        create or replace macro ops.read_boolean(cell) as false;
    """)
    project.build("--select", "+tieout_open_items")
    assert left_alone(project) == {
        f"tieout_{name}" for name in ("deliveries", "load_log", "open_items", "windows")
    }
    assert project.rows(
        "select (from ops.publish_log select rows_after), (from ops.load_totals select count(*) > 0), "
        "(from ops.windows select count(*)), ops.read_date('2026-03-01'), ops.read_boolean('yes')"
    ) == [(2, True, 0, "2026-03-01", True)]

    with (project.root / "dbt_project.yml").open("a") as settings:
        settings.write("""
models:
  tieout:
    tieout_deliveries:
      +persist_docs: {relation: true}
      +pre-hook: {sql: create table hooks as select 'before' as hook, transaction: false}
      +post-hook: insert into hooks values ('after')
""")
    project.build("--select", "tieout_deliveries")
    assert left_alone(project) == {"tieout_deliveries"}
    assert project.values("from hooks") == ["before", "after"]
    comments = project.values("select comment from duckdb_views() where view_name = 'deliveries'")
    assert comments == ["The manifest. One row per delivery."]

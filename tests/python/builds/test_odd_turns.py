"""Values and sequences of events that must not stop a feed, lose rows or mislead."""

import pytest

COLUMNS = {"id": "varchar", "amt": "decimal(38,2)"}
SNAPSHOTS = {
    "delivers": "snapshots",
    "publish": "history",
    "key": ["id"],
    "on_absent": "retire",
    "columns": COLUMNS,
}
CHANGES = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "totals": ["amt"],
    "columns": COLUMNS,
}


def current(project):
    return project.values("select id from dim_s where is_current order by 1")


def test_values_that_break_a_rule_a_sum_or_the_calendar_stop_nothing_else(project):
    rules = {"reject": {"BIG": "id::integer > 5"}, "exclude": {"ODD": "1 + id::integer < 0"}}
    columns = COLUMNS | {"at": "timestamp"}
    project.declare(
        t=CHANGES
        | rules
        | {"columns": columns, "business_date": "at", "timezone": "America/New_York"}
    )
    project.load(
        {
            "t_2026-03-01.csv": "id,amt,at\n1,1,0001-01-01T00:00:00Z\nn/a,2,\n9,4,\n",
            "t_2026-03-02.csv": "id,amt,at\n2,1e30,\n",
            "t_20260303_000123.csv": "id,amt,at\n3,16,\n",
        },
        exit=1,
    )
    assert project.values("select id from fct_t order by 1") == ["1", "3"]
    assert project.values("select reject_reasons from rejected_t order by line") == [
        ["ERROR_IN_BIG", "ERROR_IN_ODD"],
        ["BIG"],
    ]
    assert project.rows("select reason, start_at from ops.deliveries order by source_order") == [
        (None, "2026-03-01 05:00:00"),
        ("UNREADABLE", "2026-03-02 05:00:00"),
        (None, "2026-03-03 05:00:00"),
    ]
    project.tieout("recount")


@pytest.mark.long
def test_declaring_parts_puts_a_split_snapshot_together(project):
    project.declare(s=SNAPSHOTS).load(
        {"s_2026-03-01_a.csv": "id,amt\na,1\n", "s_2026-03-01_b.csv": "id,amt\nb,1\n"}, exit=1
    )
    project.declare(s={"parts": 2}).build()
    assert current(project) == ["a", "b"]
    assert project.values("select file_name from ops.deliveries where status = 'ok'") == [
        "s_2026-03-01_a.csv + s_2026-03-01_b.csv"
    ]


@pytest.mark.long
def test_a_new_normal_moves_only_the_baseline_and_dbt_run_is_no_build(project):
    project.declare(s=SNAPSHOTS).load({"s_2026-03-01_a.csv": "id,amt\nold,1\n"})
    project.load(
        {"s_2026-03-01_a.csv": "id,amt\na,1\n", "s_2026-03-01_b.csv": "id,amt\nb,1\n"}, exit=1
    )
    project.tieout("release", "s_2026-03-01_b.csv", "--add", "--reason", "two parts")
    assert "Run: tieout run" in project.dbt("run", exit=1)
    project.load({"s_2026-03-01_b.csv": "id,amt\nb,1\nc,1\n"})
    project.tieout("release", "s_2026-03-01_a.csv", "--new-normal", "--reason", "from now on")
    project.build()
    assert current(project) == ["a", "b", "c"]


@pytest.mark.long
def test_findings_on_facts_do_not_depend_on_batching_and_clear_when_mended(project):
    feed = {
        "updated_at": "at",
        "reject": {"NEGATIVE": "amt < 0"},
        "columns": COLUMNS | {"at": "date"},
    }
    project.declare(t=CHANGES | feed)
    items = "select kind, amount from ops.open_items where kind <> 'REJECTED_RECORDS' order by 1"
    project.load({
        "t_2026-03-01.csv": "id,amt,at\n1,10,2026-03-01\n2,20,2026-03-01\n3,-5,2026-03-01\n",
        "t_2026-03-02.csv": "id,amt,at\n1,11,2026-03-01\n2,-1,2026-03-02\n",
    })  # fmt: skip
    assert project.rows(items) == [
        ("RESTATED_WITHOUT_TIMESTAMP", "1.00"),
        ("WITHDRAWN_FACT", "20.00"),
    ]
    project.load({"t_2026-03-03.csv": "id,amt,at\n2,21,2026-03-03\n"})
    assert project.rows(items) == [("RESTATED_WITHOUT_TIMESTAMP", "1.00")]


def test_a_failing_hook_of_the_project_is_reported(project):
    with (project.root / "dbt_project.yml").open("a") as settings:
        settings.write('on-run-end: ["select no_such_column"]\n')
    assert "no_such_column" in project.tieout("run", exit=1)


def test_values_that_duckdb_hashes_alike_are_still_two_versions(project):
    project.declare(s=SNAPSHOTS)
    project.load({"s_2026-03-01.csv": "id,amt\na,0.00\n", "s_2026-03-02.csv": "id,amt\na,-0.01\n"})
    assert project.values("select amt from dim_s where id = 'a' order by version_number") == [
        "0.00",
        "-0.01",
    ]

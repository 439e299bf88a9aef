"""The repository's own project, as someone who has just cloned it runs it."""

import pytest
from example import clone_example
from harness import REPOSITORY


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = clone_example(tmp_path_factory.mktemp("example") / "clone")
    project.summary = project.cold("tieout", "run")
    return project


@pytest.fixture
def example(built, tmp_path):
    return built.copy(tmp_path / "clone")


def test_one_build_gives_the_worked_figures(built):
    assert built.rows(
        "select rows_in, rows_loaded, rows_superseded, rows_rejected from ops.load_log "
        "where feed = 'work_orders'"
    ) == [(6, 3, 1, 2)]
    assert built.rows(
        "select outcome, amount from ops.load_totals where total_name = 'revenue' order by 1"
    ) == [("loaded", "820.00"), ("rejected", "185.00"), ("superseded", "480.00")]
    assert built.rows(
        "select work_order_id, status, revenue, region from fct_work_orders "
        "join dim_technicians using (technicians_key) order by 1"
    ) == [
        ("WO-1001", "completed", "520.00", "North"),
        ("WO-1002", "completed", "300.00", "South"),
        ("WO-1005", "cancelled", "0.00", "West"),
    ]
    assert built.rows(
        "select region, effective_from, effective_to from dim_technicians "
        "where technician_id = 'T-07' order by version_number"
    ) == [("North", "2026-01-01", "2026-03-03"), ("South", "2026-03-03", "9999-12-31")]
    assert built.rows("select line, reject_reason from rejected_work_orders order by 1") == [
        (5, "MISSING_CUSTOMER"),
        (6, "NEGATIVE_REVENUE"),
    ]
    assert built.values("select count(*) from stg_work_orders") == [3]
    assert built.values("select sum(margin) from revenue_by_month_and_region") == ["465.00"]


def test_the_readme_shows_the_real_summary(built):
    printed = [line for line in built.summary.splitlines() if not line[:5].strip()[:-1].isdigit()]
    work_orders = "\n".join(printed).split("\n\n")[-1]
    assert f"```text\n{work_orders}\n```" in (REPOSITORY / "README.md").read_text()


@pytest.mark.long
def test_a_second_build_has_nothing_to_do_and_a_forced_one_changes_nothing(example):
    assert "deprecat" not in example.build().lower()
    example.build("--vars", "{tieout_reload: work_orders_fixture.csv}")
    assert example.rows(
        "select rows_inserted, rows_updated, rows_unchanged from ops.publish_log "
        "where feed = 'work_orders' order by published_at"
    ) == [(3, 0, 0), (0, 0, 3)]
    assert example.values(
        "select status from ops.load_log where feed = 'work_orders' order by started_at"
    ) == ["reloaded", "nothing_new", "ok"]


@pytest.mark.long
def test_a_file_loads_beside_the_seed_and_an_edited_seed_replaces_itself(example):
    seed = example.root / "seeds/work_orders_fixture.csv"
    header, *lines = seed.read_text().splitlines(keepends=True)
    seed.write_text(header + "".join(lines[:-1]).replace("300.00", "310.00"))
    job = "7,007,2026-03-09,C-05,T-09,completed,100.00,10.00,2026-03-09 12:00\n"
    example.load({"work_orders_2026-03-09.csv": header + job})
    assert example.rows("select work_order_id, revenue from fct_work_orders order by 1") == [
        ("007", "100.00"),
        ("WO-1001", "520.00"),
        ("WO-1002", "310.00"),
    ]
    assert example.values(
        "select status from ops.deliveries where feed = 'work_orders' order by source_order"
    ) == ["ok", "replaced", "ok"]

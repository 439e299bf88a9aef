"""Each control, with the fault that it is there to catch."""

import json
import shutil

import pytest
from payments import PAYMENTS, payments

from tieout.sql import render

JOBS = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "updated_at": "ts",
    "business_date": "day",
    "totals": ["amt"],
    "lookups": {"staff": ["who"]},
    "columns": {
        "id": "varchar",
        "who": "varchar",
        "day": "date",
        "ts": "timestamp",
        "amt": "decimal(18,2)",
    },
}
STAFF = {
    "delivers": "changes",
    "publish": "history",
    "key": ["who"],
    "updated_at": "since",
    "columns": {"who": "varchar", "region": "varchar", "since": "date"},
}
HEADER = "id,who,day,ts,amt\n"
FILES = {
    "staff_2026-03-05.csv": "who,region,since\nA,North,2026-01-01\nA,South,2026-03-03\nB,East,2026-01-01\n",
    "jobs_2026-03-05.csv": HEADER
    + "1,A,2026-03-01,2026-03-01,10.00\n2,A,2026-03-04,2026-03-04,20.00\n2,A,2026-03-04,2026-04-01,25.00\n",
}
NEXT_JOBS = {
    "jobs_2026-03-06.csv": HEADER
    + "1,A,2026-03-01,2026-03-06,11.00\n3,B,2026-03-06,2026-03-06,5.00\n"
}
NEXT_STAFF = {"staff_2026-03-06.csv": "who,region,since\nB,West,2026-03-06\n"}
TOUCHED_KEYS_ONLY = ["--vars", "{tieout_whole_check_rows: 0}"]


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("controls") / "project")
    project.declare(jobs=JOBS, staff=STAFF).load(FILES)
    return project


@pytest.fixture
def loaded(built, tmp_path):
    return built.copy(tmp_path / "project")


def failed_tests(project):
    results = json.loads((project.root / "target/run_results.json").read_text())["results"]
    assert not [result for result in results if result["status"] == "error"]
    return {result["unique_id"].split(".")[2] for result in results if result["status"] == "fail"}


def plant_bug(project, path, right, wrong):
    """Give the project a private copy of the package, with one macro changed."""
    package = project.root / "dbt_packages/tieout"
    source = package.resolve()
    package.unlink()
    for part in ("macros", "models/ops", "tests/generic"):
        shutil.copytree(source / part, package / part)
    shutil.copyfile(source / "dbt_project.yml", package / "dbt_project.yml")
    text = (package / path).read_text()
    assert right in text
    (package / path).write_text(text.replace(right, wrong))


@pytest.mark.parametrize(
    ("fault", "controls"),
    [
        (
            # The grand total stays right, and the money moves to another day.
            "update fct_jobs set amt = amt + if(id = '1', 0.01, -0.01); "
            "update dim_staff set region = 'Wrong' where who = 'B'",
            {"control_total_jobs", "matches_winners_jobs", "matches_winners_staff"},
        ),
        (
            "insert into fct_jobs from fct_jobs where id = '1'; "
            "insert into dim_staff from dim_staff where who = 'B'",
            {"no_duplicate_keys_jobs", "no_duplicate_keys_staff", "one_current_version_staff"},
        ),
        (
            "update fct_jobs set id = 'other' where id = '1'; "
            "update dim_staff set effective_to = '2026-03-04' where region = 'North'",
            {"keys_agree_jobs", "no_overlapping_versions_staff"},
        ),
        (
            "update fct_jobs set ts = '2026-04-01' where id = '2'; "
            "delete from dim_staff where region = 'North' or who = 'B'",
            {
                "held_stays_out_jobs",
                "facts_point_at_versions_jobs",
                "keys_agree_staff",
                "control_total_staff",
            },
        ),
        (
            "update dim_staff set region = 'Elsewhere' where not is_current and region is not null; "
            "update fct_jobs set who = 'B'",
            {"matches_history_staff", "matches_winners_jobs"},
        ),
        (
            "update ops._counts set amount = amount + 0.01 where outcome = 'held'; "
            "delete from ops.records_staff where region = 'North'",
            {"records_accounted_for_jobs", "records_accounted_for_staff"},
        ),
    ],
)
def test_dbt_test_finds_a_planted_fault_however_large_the_table(loaded, fault, controls):
    loaded.tamper(fault)
    loaded.dbt("test", *TOUCHED_KEYS_ONLY, exit=1)
    assert failed_tests(loaded) >= controls
    assert (
        loaded.values("select kind from ops.open_items where is_blocking") == ["CONTROL_FAILED"] * 2
    )


@pytest.mark.long
def test_a_large_table_is_checked_whole_after_a_failed_control_and_after_no_other_failure(loaded):
    def fail_to_land():
        [file] = loaded.root.glob("archive/*/jobs/journal/*1.json")
        hidden = file.rename(loaded.root / "hidden")
        loaded.build(*TOUCHED_KEYS_ONLY, "--select", "landed_jobs+", exit=1)
        hidden.rename(file)

    fail_to_land()
    loaded.drop(NEXT_JOBS).build(*TOUCHED_KEYS_ONLY)
    last = "select max_by(controls_checked, published_at) from ops.publish_log where feed = 'jobs'"
    assert loaded.values(last) == ["touched keys"]

    loaded.tamper("update fct_jobs set who = 'B' where id = '1'")
    assert "`tieout recount jobs`" in loaded.dbt("test", "--select", "matches_winners_jobs", exit=1)
    fail_to_land()
    loaded.build(*TOUCHED_KEYS_ONLY, exit=1)
    assert "matches_winners_jobs" in failed_tests(loaded)


def test_a_failed_gate_leaves_the_table_as_it_was_and_is_logged(loaded):
    loaded.tamper("update fct_jobs set amt = 21 where id = '2'")
    before = loaded.rows("from fct_jobs order by id")
    assert "control_total failed" in loaded.load(NEXT_JOBS, exit=1)
    assert loaded.rows("from fct_jobs order by id") == before
    [(status, reason)] = loaded.rows(
        "select status, reason from ops.load_log where file_name like 'jobs%06.csv'"
    )
    assert (status, "control_total" in reason) == ("failed", True)
    assert loaded.values(
        "select status from ops.deliveries where feed = 'jobs' order by file_name"
    ) == ["ok", "failed"]
    assert loaded.values("select count(*) from audit_jobs") == [3]

    [command] = loaded.values("select next_command from ops.open_items where is_blocking")
    loaded.run(*command.split())
    assert loaded.values("select sum(amt) from fct_jobs") == ["36.00"]
    assert loaded.values("select count(*) from ops.open_items where is_blocking") == [0]


@pytest.mark.parametrize(
    ("path", "right", "wrong", "control", "table"),
    [
        # The merge itself, which only the closing figures can show.
        (
            "adapters/duckdb.sql",
            "where rowid in (",
            "where false and rowid in (",
            "control_total",
            "fct_jobs",
        ),
        (
            "publish/fact.sql",
            "name) }} as staged",
            "name) }} as staged cross join range(2)",
            "no_duplicate_keys",
            "fct_jobs",
        ),
        (
            "publish/fact.sql",
            "from {{ tieout.input('stg_' ~ name) }} as",
            "from (from {{ tieout.input('stg_' ~ name) }} limit 1) as",
            "control_total",
            "fct_jobs",
        ),
        (
            "publish/dimension.sql",
            "_until = {{ tieout.open_end() }} as",
            "true as",
            "one_current_version",
            "dim_staff",
        ),
        (
            "publish/dimension.sql",
            "(_version_id)\n    where not _is_deleted",
            "(_version_id)\n    where not _is_deleted and region <> 'West'",
            "control_total",
            "dim_staff",
        ),
        (
            "publish/dimension.sql",
            "_until as effective_to",
            "if(_until < '9999-01-01', _until + interval 1 day, _until) as effective_to",
            "no_overlapping_versions",
            "dim_staff",
        ),
    ],
)
def test_a_gate_stops_a_bug_on_the_touched_keys(loaded, path, right, wrong, control, table):
    before = loaded.rows(f"from {table} order by all")
    plant_bug(loaded, f"macros/{path}", right, wrong)
    loaded.drop(NEXT_JOBS if table == "fct_jobs" else NEXT_STAFF)
    feed = table.partition("_")[2]
    output = loaded.build("--select", f"landed_{feed}+", *TOUCHED_KEYS_ONLY, exit=1)
    assert f"The control {control} failed" in output
    assert loaded.rows(f"from {table} order by all") == before


@pytest.mark.long
def test_a_large_table_says_what_was_checked(loaded):
    assert "checks the keys that it touched" in loaded.drop(NEXT_JOBS).build(*TOUCHED_KEYS_ONLY)
    assert loaded.rows(
        "select controls_checked, rows_inserted, rows_updated, totals['amt'].inserted, totals['amt'].updated "
        "from ops.publish_log where feed = 'jobs' order by published_at"
    ) == [("whole table", 2, 0, "30.00", "0.00"), ("touched keys", 1, 1, "5.00", "1.00")]


ANY_MODEL = """
models:
  - name: right
    data_tests: &controls
      - tieout.control_total: {arguments: {compare_model: ref('right'), totals: [amt], group_by: [area]}}
      - tieout.records_accounted_for: {arguments: {compare_model: ref('right'), totals: [amt]}}
      - tieout.keys_agree: {arguments: {compare_model: ref('right'), key: [id]}}
      - tieout.no_duplicate_keys: {arguments: {key: [id, effective_from]}}
      - tieout.one_current_version: {arguments: {key: id}}
      - tieout.no_overlapping_versions: {arguments: {key: id}}
  - name: wrong
    data_tests: *controls
"""


def test_the_controls_serve_any_model_and_treat_null_as_a_value(project):
    names = "t (id, area, amt, outcome, effective_from, effective_to, is_current)"
    day, end = "date '2026-01-01'", "null::date"
    rows = {
        "right": f"(null, null, 1, 'loaded', {day}, {end}, true), (2, 'b', 2, 'held', {day}, {end}, true)",
        "wrong": f"(null, null, 2, 'loaded', {day}, {end}, true), (null, 'b', 1, null, {day}, {end}, true)",
    }
    for name, values in rows.items():
        (project.root / f"models/{name}.sql").write_text(
            f"select * from (values {values}) as {names}"
        )
    (project.root / "models/any.yml").write_text(ANY_MODEL)
    project.build(exit=1)
    failed = failed_tests(project)
    assert len(failed) == 6
    assert all("_wrong_" in name for name in failed)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("else 'loaded'", "else 'lost'"), ("as decimal(18,2))", "as decimal(18,2)) + 1")],
)
def test_landing_stops_a_bug_in_its_own_sql(landing, monkeypatch, right, wrong):
    def faulty(file, **names):
        return render(file, **names).replace(right, wrong)

    landing.declare(t=PAYMENTS).load({"t_2026-03-01.csv": payments(2)})
    before = landing.rows("from ops.records_t")
    monkeypatch.setattr("tieout.labelling.work.render", faulty)
    output = landing.load({"t_2026-03-02.csv": payments(3)}, exit=1)
    assert "The control records_accounted_for failed" in output
    assert landing.rows("from ops.records_t") == before

"""The example's written-out models give what the generated ones do, build after build.

dbt cannot unit-test a snapshot, so what snap_technicians believes is asserted here too.
"""

import re

import pytest
from example import WRITTEN_OUT, clone_example, generated_files

from tieout.cli import main

pytestmark = pytest.mark.long


JOBS = "ingest_id,work_order_id,service_date,customer_id,technician_id,status,revenue,direct_cost,updated_at"
STAFF = "technician_id,region,since"


def jobs(*records):
    lines = [
        f"{number},{job},2026-{day},C-1,{technician},done,{revenue},1.00,2026-{updated}"
        for number, job, day, technician, revenue, updated in map(str.split, records)
    ]
    return "\n".join([JOBS, *lines, ""])


def staff(*records):
    return "\n".join([STAFF, *records, ""])


BUILDS = {
    "first": {
        "technicians_2026-03-05.csv": staff(
            "T1,North,2026-01-01", "T1,South,2026-03-03", "T2,East,2026-01-01", "T3,,2026-03-04"
        ),
        "work_orders_2026-03-05.csv": jobs(
            "1 A 03-02 T1 10.00 03-02",
            "2 A 03-02 T1 11.00 03-03",
            "3 B 03-03 T1 20.00 03-04",
            "4 C 03-01 T3 30.00 03-04",
            "5 D 03-04 T4 40.00 03-04",
            "6 E 03-04 T2 50.00 03-04",
            "7 E 03-04 T2 55.00 03-09",
        ),
    },
    "corrected, rejected and restated": {
        "technicians_2026-03-10.csv": staff(
            "T1,South,2026-03-08",
            "T2,West,2026-01-01",
            "T3,East,2026-03-12",
            "T4,West,2026-03-01",
            "T5,West,soon",
        ),
        "work_orders_2026-03-09.csv": jobs("8 F 03-08 T1 60.00 03-08", "9 G 03-08 T2 70.00 03-08"),
        "work_orders_2026-03-10.csv": jobs(
            "10 B 03-03 T1 -20.00 03-10", "11 F 03-08 T1 61.00 03-09", "9 G 03-08 T2 71.00 03-08"
        ),
    },
    "late": {
        "technicians_2026-03-02.csv": staff("T1,West,2026-02-01", "T3,East,2026-01-01"),
        "technicians_2026-03-13.csv": staff("T4,North,2026-03-13"),
        "work_orders_2026-03-03.csv": jobs("0 A 03-02 T1 9.00 03-01", "0 H 02-10 T1 80.00 03-01"),
    },
    "discarded": {},
}
DISCARDED = ["technicians_2026-03-10.csv", "work_orders_2026-03-10.csv"]
CLOCKS = "_believed_at, dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to"
TABLES = {name: f"from {name}" for name in WRITTEN_OUT} | {
    "snap_technicians": f"select * exclude ({CLOCKS}), dbt_valid_to is null from snap_technicians",
    "log": "select * exclude (run_id, published_at) from ops.publish_log",
    "types": "select table_name, ordinal_position, column_name, data_type "
    "from information_schema.columns where table_schema = 'main'",
}
FIGURES = {
    "facts": "select work_order_id, revenue, region from fct_work_orders "
    "join dim_technicians using (technicians_key)",
    "beliefs": "select _key, _version_time, region, _is_withdrawn, dbt_valid_to is null "
    "from snap_technicians where _key in ('T2', 'T4')",
}


def state(project):
    queries = TABLES | FIGURES
    return {name: project.rows(f"from ({sql}) order by all") for name, sql in queries.items()}


@pytest.fixture(scope="module")
def states(tmp_path_factory):
    """By build, the tables of the written-out models and of the generated ones."""
    folder = tmp_path_factory.mktemp("written_out")
    projects = [clone_example(folder / name) for name in ("written", "generated")]
    generated = generated_files(folder / "init")
    for name in WRITTEN_OUT:
        [path] = projects[1].root.rglob(f"{name}.sql")
        path.write_text(generated[path.name])
    for project in projects:
        # A seed's delivery is dated by the clock.
        feeds = project.root / "models/field_service/_feeds.yml"
        feeds.write_text(re.sub(r" +table: .*\n", "", feeds.read_text()))

    found = {}
    for build, files in BUILDS.items():
        for project in projects:
            project.drop(files)
            for name in DISCARDED if build == "discarded" else []:
                where = ["--project-dir", str(project.root)]
                assert main(["discard", name, "--reason", "sent in error", *where]) == 0
        words = ["dbt", "build", "--exclude-resource-types", "unit_test", "test", "seed"]
        for project, process in [(project, project.start(*words)) for project in projects]:
            process.join()
            assert process.exitcode == 0, project.log.read_text()[-4000:]
        found[build] = [state(project) for project in projects]
    return found


@pytest.mark.parametrize("build", BUILDS)
def test_every_table_is_the_same(states, build):
    written, generated = states[build]
    assert all(written.values())
    assert written == generated


def test_the_deliveries_move_the_facts(states):
    assert states["late"][0]["facts"] == [
        ("A", "11.00", "West"),
        ("C", "30.00", "East"),
        ("D", "40.00", "West"),
        ("E", "55.00", "East"),
        ("F", "61.00", "South"),
        ("G", "71.00", "East"),
        ("H", "80.00", "West"),
    ]
    assert states["discarded"][0]["facts"] == [
        ("A", "11.00", "West"),
        ("B", "20.00", "South"),
        ("C", "30.00", "East"),
        ("D", "40.00", None),
        ("E", "55.00", "East"),
        ("F", "60.00", "South"),
        ("G", "70.00", "East"),
        ("H", "80.00", "West"),
    ]


def test_the_snapshot_withdraws_a_discarded_version_and_keeps_what_it_believed(states):
    assert states["discarded"][0]["beliefs"] == [
        ("T2", "2026-01-01", "East", False, True),
        ("T2", "2026-03-10", "West", False, False),
        ("T2", "2026-03-10", None, True, True),
        ("T4", "2026-03-01", "West", False, False),
        ("T4", "2026-03-01", None, True, True),
        ("T4", "2026-03-13", "North", False, True),
    ]

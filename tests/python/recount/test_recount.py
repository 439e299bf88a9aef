"""The recount agrees with a sound warehouse, and finds what is planted in one."""

import json
from datetime import datetime

import pytest
from landed import Landing
from order.arrivals import deliver_together
from order.stories import stories
from reading import writers

from tieout.project.layout import Project
from tieout.reading import functions
from tieout.recount import piles
from tieout.recount.run import recount
from tieout.sql import render

STAFF = {
    "delivers": "snapshots",
    "publish": "history",
    "key": ["who"],
    "columns": {"who": "integer", "region": "varchar"},
}
JOBS = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "updated_at": "ts",
    "business_date": "day",
    "totals": ["amt"],
    "reject": {"NEGATIVE": "amt < 0"},
    "lookups": {"staff": ["who"]},
    "columns": {
        "id": "varchar",
        "who": "integer",
        "day": "date",
        "amt": "decimal(18,2)",
        "ts": "timestamp",
    },
}
HEADER = "id,who,day,amt,ts\n"


def roster(region):
    return "who,region\n" + "".join(f"{who},{region}\n" for who in range(1500))


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("recount") / "project")
    project.declare(staff=STAFF, jobs=JOBS).load({
        "staff_2026-03-01.csv": roster("North"),
        "staff_2026-03-03.csv": roster("South"),
        "jobs_2026-03-02.csv": HEADER
        + "A,1,2026-03-02,10.00,2026-03-02 09:00\n"
        + "B,2,2026-03-02,20.00,2026-03-02 09:00\n"
        + "C,2,2026-03-02,-5.00,2026-03-02 09:00\n",
    })  # fmt: skip
    return project


@pytest.fixture
def loaded(built, tmp_path):
    return built.copy(tmp_path / "project")


def differences(project, *words):
    [found] = json.loads(project.tieout("recount", *words, "--json", exit=1))
    return [tuple(difference.values()) for difference in found["differences"]]


def test_a_sound_warehouse_agrees_and_what_was_trusted_is_said(built):
    jobs, staff = json.loads(built.tieout("recount", "--json"))
    assert jobs["agrees"] and jobs["totals"] == {"amt": {"expected": "30.00", "found": "30.00"}}
    assert (staff["keys"], staff["keys_checked_by_version"]) == (1500, 1000)
    assert staff["taken_from_warehouse"] == []
    assert "from the warehouse: the versions in dim_staff" in built.tieout("recount", "jobs")


def test_two_one_cent_edits_that_cancel(loaded):
    loaded.tamper("update fct_jobs set amt = amt + if(id = 'A', 0.01, -0.01)")
    assert differences(loaded, "jobs") == [
        ("fct_jobs", "A", "amt", "10.00", "10.01"),
        ("fct_jobs", "B", "amt", "20.00", "19.99"),
    ]
    assert "jobs: 2 differences" in loaded.tieout("recount", exit=1)


def test_a_bug_in_reading_times_that_every_other_control_misses(loaded, monkeypatch):
    monkeypatch.setattr(
        functions, "render", lambda *a, **k: render(*a, **k).replace("- to_hours(", "+ to_hours(")
    )
    # With the offset's sign turned, the older version of A wins. The build and its tests pass.
    late = HEADER + "A,1,2026-03-02,99.00,2026-03-02 10:00+02\n"
    Landing(loaded.root).load({"jobs_2026-03-03.csv": late})
    loaded.build()
    assert ("fct_jobs", "A", "amt", "10.00", "99.00") in differences(loaded, "jobs")


@pytest.mark.parametrize(
    ("fault", "difference"),
    [
        ("delete from fct_jobs where id = 'A'", ("fct_jobs", "A", "rows", "1", "0")),
        ("insert into fct_jobs from fct_jobs where id = 'A'", ("fct_jobs", "A", "rows", "1", "2")),
        ("update fct_jobs set id = 'Z' where id = 'A'", ("fct_jobs", "Z", "rows", "0", "1")),
        ("update fct_jobs set _line = 3", ("fct_jobs", "A", "origin")),
        ("update fct_jobs set staff_key = uuid()", ("fct_jobs", "B", "staff_key")),
        (
            "update ops.records_jobs set _outcome = 'duplicate' where id = 'B'",
            ("audit_jobs", "jobs_2026-03-02.csv line 3", "outcome", "loaded", "duplicate"),
        ),
        (
            "update ops._counts set amount = amount + 0.01 where outcome = 'rejected'",
            ("ops.load_totals", "jobs_2026-03-02.csv", "rejected amt", "-5.00", "-4.99"),
        ),
        (
            "update ops._counts set records = 5 where outcome = 'rejected'",
            ("ops.load_log", "jobs_2026-03-02.csv", "rows_rejected", "1", "5"),
        ),
    ],
)
def test_each_planted_fault_is_named(loaded, fault, difference):
    loaded.tamper(fault)
    assert difference in [found[: len(difference)] for found in differences(loaded, "jobs")]


def test_history_is_sampled_repeatably_or_checked_whole(loaded):
    loaded.tamper("update dim_staff set region = 'Wrong' where not is_current and who is not null")
    sampled = loaded.tieout("recount", "staff", exit=1)
    assert "1,000 differences" in sampled and sampled == loaded.tieout("recount", "staff", exit=1)
    assert "1,500 differences" in loaded.tieout("recount", "staff", "--all", exit=1)


def test_every_current_version_is_checked(loaded):
    loaded.tamper("update dim_staff set region = 'Wrong' where is_current")
    assert "1,500 differences" in loaded.tieout("recount", "staff", exit=1)


def test_a_decision_that_no_build_has_acted_on(loaded):
    loaded.tieout("discard", "jobs_2026-03-02.csv", "--reason", "a test")
    expected = ("ops.deliveries", "jobs_2026-03-02.csv", "status", "not ok", "ok")
    assert expected in differences(loaded, "jobs")


def test_it_says_what_it_lacks(loaded):
    assert "It has: jobs, staff" in loaded.tieout("recount", "job", exit=2)
    (loaded.root / "warehouse.duckdb").unlink()
    assert "no warehouse" in loaded.tieout("recount", exit=2)


@pytest.mark.long
def test_random_feeds_of_every_kind_agree(project, monkeypatch):
    feeds = stories(0)
    project.declare(**{story.name: story.feed for story in feeds})
    deliver_together(project, feeds)
    project.build()
    monkeypatch.setattr(piles, "CELLS_IN_MEMORY", 500)
    for story in feeds:
        found = recount(Project(project.root), story.name)
        assert found.records and found.differences == []


CELLS = {
    "timestamp": [
        *["2026-03-02", "2026-03-02T09:30", "2026-03-02 09:30:15.250", "20260302T093015Z", "20260302"],
        *["2026-03-02t09:30z", "2026-03-02 09:30:15,5 +0530", "2026-03-02 09:30-08", "20260302T0930"],
        *["2026-03-02 09:30 UTC", "2026-03-08 02:30", "2026-11-01 01:30", "2026-03-02 24:00:00"],
        *["2026-03-02 09:30:15.1234567", "2026-03-02 09:30:15.1234560", "2026-03-02 09:30:60"],
        *["9999-12-31 23:59:59", "0001-01-01 00:00:00", "0000-01-01", "2026-02-30", "2026-3-2"],
        *["2026-03-02 09", "2026-03-02Z", "20260302 09:30", "2026-03-02 0930", "2026-03-02T0930", "now"],
    ],
    "date": ["2026-03-02T00:00:00.0", "2026-03-02 00:01", "20260302", "2026-W10-1", "0000-01-01"],
    "double": ["1e22", "-0", "1e-5", "1,000.5", "1e999", "1e-400", "NaN", "0.1"],
    "boolean": ["Y", "f", "TRUE", "0", "on"],
    "decimal(2,2)": ["0.5", "-.25", "0", "1"],
    "%d/%m/%y": ["2/3/26", "02/03/69", "02/03/68", "31/02/26", "02/03/2026"],
    "%-d %b %Y %I:%M %p": ["2 Mar 2026 12:05 am", "02 MAR 2026 1:05 PM", "2 Mar 26 1:05 PM"],
    "%Y-%m-%d %T.%g%z": ["2026-03-02 09:30:15.120+01", "2026-03-02 09:30:15.120-0130"],
    "%Y-%m-%d %H:%M %Z": ["2026-03-02 09:30 UTC", "2026-03-02 09:30 Europe/Paris"],
}  # fmt: skip


def test_every_form_of_cell_agrees(project):
    columns = {
        f"c{at}": {"type": "timestamp", "format": kind} if "%" in kind else kind
        for at, kind in enumerate(CELLS)
    }
    lines = [
        f"{at}-{n}" + ";" * (at + 1) + cell + ";" * (len(CELLS) - at - 1)
        for at, cells in enumerate(CELLS.values())
        for n, cell in enumerate(cells)
    ]
    feed = {"delivers": "changes", "publish": "fact", "key": ["id"], "max_rejected": 1}
    project.declare(
        t=feed | {"timezone": "America/New_York", "columns": {"id": "varchar"} | columns}
    )
    sheet = [["id", *columns], ["#N/A"], ["a", "=NOW()"], [7, datetime(2026, 3, 2, 9, 30)]]
    project.load({
        "t_2026-03-01.xlsx": writers.xlsx(sheet),
        "t_2026-03-02.csv": "\n".join([";".join(["id", *columns]), *lines, ""]),
    })  # fmt: skip
    found = recount(Project(project.root), "t")
    assert (found.records, found.differences) == (len(lines) + 3, [])

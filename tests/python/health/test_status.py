"""`tieout status`, `tieout run --json`, and `due` under `dbt source freshness`."""

import json
from datetime import UTC, datetime

import duckdb
import pytest
from capture.shop import ORDERS, ORDERS_TABLE, build_at, open_shop
from payments import PAYMENTS, payments

from tieout.health.items import Item, item_lines, unframed
from tieout.health.state import copy_state
from tieout.project.layout import Project
from tieout.warehouses.reader import open_warehouse

DUE = {"due": {"cron": "0 0 * * *", "grace": "1h"}}
GOOD, CUT, EMPTY = (f"t_2026-03-0{number}.csv" for number in (1, 2, 3))
TIMED = PAYMENTS | {"updated_at": "at", "columns": PAYMENTS["columns"] | {"at": "date"}}


def today():
    return {f"t_{datetime.now(UTC):%Y-%m-%d}.csv": payments(1)}


def as_json(output):
    """Progress goes to standard error, which the harness mixes in."""
    return json.loads(output[output.index("{") :])


def kinds(project, exit):
    status = as_json(project.tieout("status", "--json", exit=exit))
    assert status["needs_attention"] is bool(exit)
    return [item["kind"] for feed in status["feeds"] for item in feed["open_items"]]


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("status") / "project").declare(t=TIMED)
    good = "id,amt,at\n1,1200.50,2026-03-01\n,2.00,2026-03-01\n3,4.00,2026-09-01\n"
    project.drop({GOOD: good, CUT: "id,at,amt\n4,2026-03-02,8", EMPTY: "", "notes.txt": "x"})
    project.summary = as_json(project.tieout("run", "--json", exit=1))
    return project


def test_run_reports_as_json_with_exact_amounts(built):
    (feed,) = built.summary["feeds"]
    assert (built.summary["succeeded"], built.summary["errors"]) == (False, [])
    assert [(a["file_name"], a["status"], a["reason"]) for a in feed["attempts"]] == [
        (GOOD, "ok", None),
        (CUT, "quarantined", "TRUNCATED"),
        (EMPTY, "quarantined", "EMPTY_FILE"),
    ]
    assert feed["load"]["amounts"] == {
        "amt": {"loaded": "1200.50", "rejected": "2.00", "held": "4.00"}
    }
    assert feed["publish"]["totals"]["amt"]["closing"] == "1200.50"
    assert set(feed["controls"].values()) == {"pass"}


def test_status_tells_the_whole_story_while_the_warehouse_is_held(built):
    with duckdb.connect(built.root / "warehouse.duckdb"):
        output = built.tieout("status", exit=1)
    for words in [
        "t: NEEDS ATTENTION",
        f"last good load: {GOOD}",
        "1 of 3 records loaded, amt 1,200.50",
        "BLOCKING TRUNCATED (records: 1; amt: 8.00)",
        "sent again under this name",
        f"next: tieout release {CUT} --reason",
        "BLOCKING EMPTY_FILE\n",
        "credentials and disk",
        "note HELD_RECORDS (records: 1; amt: 4.00)",
        "note REJECTED_RECORDS (records: 1; amt: 2.00)",
        "inbox/notes.txt matches no feed",
    ]:
        assert words in output


def test_status_as_json(built):
    status = as_json(built.tieout("status", "--json", exit=1))
    (feed,) = status["feeds"]
    assert feed["last_good_load"]["files"] == [GOOD]
    assert [(i["kind"], i["is_blocking"], i["amount"]) for i in feed["open_items"]] == [
        ("TRUNCATED", True, "8.00"),
        ("EMPTY_FILE", True, None),
        ("HELD_RECORDS", False, "4.00"),
        ("REJECTED_RECORDS", False, "2.00"),
    ]


def test_status_does_not_offer_to_release_a_file_whose_new_copy_waits(built, tmp_path):
    project = built.copy(tmp_path / "project")
    for path in project.root.glob("inbox/*"):
        path.unlink()
    output = project.drop({CUT: "id,at,amt\n4,2026-03-02,8.50\n"}).tieout("status", exit=1)
    assert "build before you decide.\n    next: tieout run" in output
    assert f"tieout release {CUT}" not in output
    output = project.declare(t={"reject": {"SMALL": "amt < 1"}}).tieout("status", exit=1)
    assert "The declaration has changed since the last build" in output


@pytest.mark.long
def test_status_knows_of_decisions_before_a_build_and_of_a_build_that_failed(built, tmp_path):
    project = built.copy(tmp_path / "project")
    project.tieout("release", CUT, "--reason", "whole")
    project.tieout("discard", EMPTY, "--reason", "a holiday")
    assert "NOT_BUILT_YET" in kinds(project, exit=0)
    project.declare(t={"rejcet": {}}).build(exit=1)
    assert "rejcet" in project.tieout("status", exit=1)
    project.declare(t={"rejcet": None}).build()
    assert kinds(project, exit=0) == ["HELD_RECORDS", "REJECTED_RECORDS"]


@pytest.mark.long
def test_a_name_that_two_feeds_share_gives_way_to_an_id(project):
    project.declare(**{name: PAYMENTS | {"files": f"inbox/{name}/*"} for name in "ab"})
    project.load({"a/2026-03-01.csv": "", "b/2026-03-01.csv": ""}, exit=1)
    for feed in as_json(project.tieout("status", "--json", exit=1))["feeds"]:
        project.run(*feed["open_items"][0]["next_command"].split())
    assert kinds(project, exit=0) == []


@pytest.mark.long
def test_a_missing_delivery_fails_status_and_freshness(project):
    project.declare(t=PAYMENTS).load({GOOD: payments(1)})
    assert kinds(project, exit=0) == []
    output = project.declare(t=DUE).tieout("status", exit=1)
    assert "was due at 2026-03-03 00:00 UTC" in output
    assert "credentials and disk" in output
    project.build()
    assert "t has been overdue since 2026-03-03" in project.dbt("source", "freshness", exit=1)

    # Freshness asks whether the sender delivered. Status also asks whether builds still run.
    project.drop(today()).dbt("source", "freshness")
    assert kinds(project, exit=1) == ["OVERDUE", "NOT_BUILT_YET"]
    project.build()
    project.dbt("source", "freshness")
    assert kinds(project, exit=0) == []


@pytest.mark.long
def test_a_table_with_nothing_new_is_noted_and_not_overdue(project):
    rows = "insert into orders values (1, 1, '2026-03-01')"
    open_shop(project, ORDERS_TABLE + rows, orders=ORDERS | DUE)
    build_at(project, "2026-03-02")
    assert kinds(project, exit=1) == ["OVERDUE"]
    build_at(project, datetime.now(UTC).isoformat())
    assert kinds(project, exit=0) == ["TABLE_UNCHANGED"]
    assert project.values("select overdue_at > timezone('UTC', now()) from ops._schedule") == [True]


def test_status_before_any_build(project):
    assert "No feed is declared" in project.tieout("status")
    assert kinds(project.declare(t=PAYMENTS).drop(today()), exit=0) == ["NOT_BUILT_YET"]
    assert "OVERDUE" in kinds(project.declare(t=DUE), exit=1)
    assert "rejcet" in project.declare(t={"rejcet": {}}).tieout("status", exit=2)
    assert not (project.root / "archive").exists()


def test_freshness_before_any_build(project):
    project.declare(t=PAYMENTS).dbt("source", "freshness")
    assert "overdue" in project.declare(t=DUE).dbt("source", "freshness", exit=1)
    project.drop(today()).dbt("source", "freshness")


def test_a_long_run_of_like_items_is_cut_short():
    many = [Item("VOLUME", True, f"file {n}") for n in range(8)]
    lines = item_lines([*many, Item("EXTRA_COLUMN", False, "a"), Item("EXTRA_COLUMN", False, "b")])
    assert [line.strip() for line in lines[1::2]] == [*(f"file {n}" for n in range(5)), "b"]
    assert "3 more like it" in lines[8]
    assert "1 more like it" in lines[-2]


def test_only_the_errors_of_tieouts_own_steps_lose_dbts_frame():
    frame = (
        "{0}: Database Error in model {0} (m/{0}.{1})\n  Run this.\n  compiled code at t/{0}.{1}"
    )
    assert unframed(frame.format("landed_t", "py")) == "Run this."
    assert unframed(frame.format("mine", "sql")) == frame.format("mine", "sql")


def test_the_state_that_python_derives_for_a_server_is_the_one_that_dbt_exports(built, tmp_path):
    project = Project(built.copy(tmp_path / "project").root)
    path = project.state / "state.json"
    with open_warehouse(project) as warehouse:
        [(text,)] = warehouse.execute("select to_json(state) from ops._state as state").fetchall()
        copy_state(project, warehouse)
    derived = json.loads(path.read_text())
    assert derived.pop("logged_at")
    assert derived == json.loads(text) and derived["attempts"] and derived["open_items"]

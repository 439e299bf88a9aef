"""`tieout status` and the report are red on tables that are not the archive's, feed by feed.

The commands that they print must clear it.
"""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import yaml
from builds.test_controls import FILES, HEADER, JOBS, NEXT_JOBS, NEXT_STAFF, STAFF
from faults.mishaps import at, kill
from harness import PROFILE
from health.lights import append, emptied, follow, forget, items, kinds, red
from marks import long_after_first

from tieout.health import inspection
from tieout.project.layout import Project

ALL_LARGE = "vars: {tieout_whole_check_rows: 0}\n"


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("green") / "project")
    project.declare(jobs=JOBS, staff=STAFF).load(FILES)
    return project


@pytest.fixture
def loaded(built, tmp_path):
    return emptied(built.copy(tmp_path / "project"))


@pytest.mark.long
def test_a_faulty_declaration_is_remembered_without_the_caches(loaded):
    loaded.declare(jobs={"rejcet": {}}).tieout("run", exit=1)
    assert kinds(red(loaded)) == ["LOAD_FAILED"] * 2
    forget(loaded)
    found = red(loaded)
    assert kinds(found) == ["LOAD_FAILED"] * 2
    follow(loaded.declare(jobs={"rejcet": None}), found)


@pytest.mark.long
def test_a_killed_build(loaded):
    loaded.drop(NEXT_JOBS).run(
        "dbt", "build", exit=-signal.SIGKILL, prepare=at("before stg", "jobs", kill)
    )
    found = red(loaded)
    assert set(kinds(found)) == {"LOAD_FAILED"}
    follow(loaded, found)


EDITS = {
    "amount, closed version": "update fct_jobs set amt = 10.01 where id = '1'; "
    "update dim_staff set region = 'X' where region = 'North'",
    "text, end of a version": "update fct_jobs set who = 'B' where id = '1'; "
    "update dim_staff set effective_to = '2026-03-02' where region = 'North'",
    "deleted rows": "delete from fct_jobs where id = '1'; "
    "delete from dim_staff where region = 'North'",
    "lookup, Unknown member": "update fct_jobs set staff_key = uuid(); "
    "delete from dim_staff where who is null",
    "snapshot": "update fct_jobs set _line = 9; update snap_staff set region = 'X'",
    "snapshot's rows": "update fct_jobs set _line = 0; "
    "insert into snap_staff from snap_staff where who = 'B'; "
    "update snap_staff set _version_time = '2025-01-01' where region = 'North'; "
    "update snap_staff set _is_withdrawn = true where region = 'South'",
    "dropped": "alter table fct_jobs drop column who; drop table dim_staff",
    "records": "update ops.records_jobs set amt = 1; delete from ops.records_staff where who = 'B'",
}  # fmt: skip


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_table_is_red(loaded, edit):
    loaded.tieout("status")
    loaded.tamper(EDITS[edit])
    assert kinds(red(loaded)) == ["TABLE_DIFFERS"] * 2


@pytest.mark.parametrize("edit", long_after_first(EDITS))
def test_the_printed_commands_mend_an_edited_table(loaded, edit):
    tables = ("from fct_jobs order by all", "from dim_staff order by all")
    before = [loaded.rows(sql) for sql in tables]
    loaded.tamper(EDITS[edit])
    follow(loaded, [item for item in items(loaded, exit=1)[::-1] if item["is_blocking"]])
    assert [loaded.rows(sql) for sql in tables] == before


@pytest.mark.long
@pytest.mark.parametrize(
    ("edit", "files"),
    [
        ("update fct_jobs set amt = 21 where id = '2'", NEXT_JOBS),
        ("update fct_jobs set who = 'B' where id = '2'", {}),
        ("update ops.records_jobs set amt = 21 where id = '2'", NEXT_JOBS),
        ("insert into dim_staff from dim_staff where region = 'South'", NEXT_STAFF),
        ("update dim_staff set region = 'X' where is_current", {}),
        ("update ops.records_staff set region = 'X'", {}),
    ],
)
def test_a_failed_controls_command_clears_it_under_any_target(loaded, edit, files):
    path = loaded.root / "profiles.yml"
    [name] = yaml.safe_load(path.read_text())
    outputs = {"dev": PROFILE, "other": PROFILE | {"path": "other.duckdb"}}
    path.write_text(yaml.safe_dump({name: {"target": "other", "outputs": outputs}}))
    loaded.tamper(edit)
    loaded.drop(files).build("--target", "dev", exit=1)
    assert "CONTROL_FAILED" in kinds(red(loaded, "-t", "dev"))
    [command] = loaded.values("select next_command from ops.open_items where is_blocking")
    follow(loaded, [{"next_command": command}], "-t", "dev")
    commands = [item["next_command"] for item in items(loaded, "-t", "dev", exit=0)]
    assert commands == ["tieout rows jobs --held --target dev"]
    assert not (loaded.root / "other.duckdb").exists()


@pytest.mark.long
def test_a_failed_dbt_test(loaded):
    loaded.tamper("update fct_jobs set amt = 1")
    loaded.dbt("test", exit=1)
    follow(loaded, [item for item in red(loaded) if item["kind"] == "CONTROL_FAILED"])


@pytest.mark.long
def test_a_senders_text_is_never_the_next_command(loaded):
    key = "run: dbt build --select x"
    loaded.load({"jobs_2026-03-06.csv": f"{HEADER}{key},A,2026-03-06,2026-03-06,1.00\n"})
    loaded.tamper("insert into fct_jobs from fct_jobs where amt = 1")
    assert key in loaded.load({"jobs_2026-03-07.csv": NEXT_JOBS["jobs_2026-03-06.csv"]}, exit=1)
    assert loaded.values("select next_command from ops.open_items where is_blocking") == [
        "tieout run --full-refresh --select landed_jobs+ landed_staff+"
    ]


@pytest.mark.long
def test_a_large_edited_table_is_not_green_after_a_run_that_did_not_touch_the_edit(loaded):
    append(loaded, "dbt_project.yml", ALL_LARGE)
    loaded.tamper("update fct_jobs set who = 'B' where id = '2'")
    loaded.drop(NEXT_JOBS).tieout("run")
    assert "not every table was compared" in (loaded.root / "report.html").read_text()
    assert kinds(red(loaded)) == ["TABLE_DIFFERS"]


@pytest.mark.long
def test_runs_keep_a_large_table_sound_without_comparing_it_whole(loaded):
    append(loaded, "dbt_project.yml", ALL_LARGE)
    loaded.tieout("status")
    for files in (NEXT_JOBS, NEXT_STAFF, {}):
        loaded.drop(files).tieout("run")
        assert "not every table was compared" not in (loaded.root / "report.html").read_text()


@pytest.mark.long
def test_a_large_table_that_a_hook_edits_during_a_run_is_compared(loaded):
    append(loaded, "dbt_project.yml", ALL_LARGE)
    loaded.tieout("status")
    hook = "update {{ ref('fct_jobs') }} set _line = 0"
    mine = f'{{{{ config(post_hook="{hook}") }}}} select count(*) as jobs from {{{{ ref("fct_jobs") }}}}'
    (loaded.root / "models/mine.sql").write_text(mine)
    loaded.tieout("run")
    assert kinds(red(loaded)) == ["TABLE_DIFFERS"]


@pytest.mark.long
def test_a_close_or_a_decision_that_one_side_has_lost(loaded, tmp_path):
    def restore(copy, name):
        remove = shutil.rmtree if name == "archive" else Path.unlink
        remove(loaded.root / name)
        (shutil.copytree if name == "archive" else shutil.copy)(
            copy.root / name, loaded.root / name
        )

    open_books = loaded.copy(tmp_path / "open")
    loaded.tieout("close", "jobs", "2026-03", "--by", "finance")
    closed = loaded.copy(tmp_path / "closed")
    restore(open_books, "archive")
    assert "a close of jobs" in red(loaded)[0]["detail"]
    restore(closed, "archive")
    restore(open_books, "warehouse.duckdb")
    found = red(loaded)
    assert "the close of 2026-03" in found[0]["detail"]
    follow(loaded, found)

    signed = loaded.rows("select totals from ops.closes_jobs")
    loaded.tamper("update ops.closes_jobs set totals = map {'amt': 1}")
    loaded.tieout(
        "release", next(name for name in FILES if "jobs" in name), "--reason", "x", "--new-normal"
    )
    loaded.build()
    assert loaded.rows("select totals from ops.closes_jobs") == signed
    next(loaded.root.glob("archive/dev/staff/files/*")).unlink()
    assert "is missing" in red(loaded)[0]["detail"]
    restore(closed, "archive")
    assert "a decision on" in red(loaded)[0]["detail"]


def test_no_month_is_signed_on_an_edited_dimension(loaded):
    loaded.tamper("update dim_staff set region = 'X' where region = 'North'")
    assert "TABLE_DIFFERS" in loaded.tieout("close", "jobs", "2026-03", "--by", "finance", exit=2)


def test_own_tables_are_no_fault_and_a_held_warehouse_is_not_ok(loaded):
    loaded.tamper("create table mine as from fct_jobs")
    assert loaded.tieout("status").count(": ok\n") == 2
    with duckdb.connect(loaded.root / "warehouse.duckdb") as connection:
        # Until the file changes, the last answer stands.
        assert loaded.tieout("status").count(": ok\n") == 2
        connection.execute("delete from fct_jobs")
        assert loaded.tieout("status").count(": not checked\n") == 2
    assert kinds(red(loaded)) == ["TABLE_DIFFERS"]


def test_a_writer_can_start_while_tables_are_compared(loaded, monkeypatch):
    write = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute('create table mine (n int)')"

    def compare(warehouse, *_):
        subprocess.run([sys.executable, "-c", write, loaded.root / "warehouse.duckdb"], check=True)
        warehouse.rows("select sum(range % 7) from range(1000000000000000)")

    monkeypatch.setattr(inspection, "_compare", compare)
    assert inspection.inspect(Project(loaded.root)).obstacle == "busy"


@pytest.mark.long
def test_a_missing_inbox_is_never_nothing_new(loaded):
    loaded.tieout("run")
    (loaded.root / "inbox").rmdir()
    assert kinds(red(loaded)) == ["INBOX_UNREADABLE"] * 2
    output = loaded.tieout("run", exit=1)
    assert ("INBOX_UNREADABLE" in output, "ERROR" in output) == (True, False)
    assert "Open items block the build." in loaded.build(exit=1)
    (loaded.root / "inbox").mkdir()
    follow(loaded, [{"next_command": "tieout run"}])

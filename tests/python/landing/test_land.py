"""`tieout land` on its own."""

import json
import os
import pty
import subprocess
import sys

import pytest
from payments import PAYMENTS, payments

FILES = {"a_2026-03-01.csv": payments(2), "b_2026-03-01.csv": payments(3)}
STORED = "select feed, count(*) from ops._loads group by all order by all"


def test_it_lands_the_selected_feeds_and_says_so_in_json(landing):
    landing.declare(a=PAYMENTS, b=PAYMENTS).drop(FILES)
    [told] = json.loads(landing.land("--select", "b", "--json"))
    assert (told["feed"], told["error"], told["blocking"]) == ("b", None, [])
    assert [(d["file_name"], d["status"], d["rows"]) for d in told["deliveries"]] == [
        ("b_2026-03-01.csv", "ok", {"loaded": 3})
    ]
    assert landing.rows(STORED) == [("b", 1)]
    assert "No feed is named c. The project declares: a, b." in landing.land("-s", "c", exit=2)


def test_a_reload_and_a_full_refresh_land_a_delivery_again(landing):
    landing.declare(a=PAYMENTS, b=PAYMENTS).load(FILES)
    assert landing.land() == "a: nothing new\nb: nothing new\n"
    assert "landed a_2026-03-01.csv (2 loaded)" in landing.land("--reload", "a_2026-03-01.csv")
    assert landing.rows(STORED) == [("a", 2), ("b", 1)]
    landing.land("--full-refresh")
    assert landing.rows(STORED) == [("a", 3), ("b", 2)]
    assert landing.values("select count(*) from ops.records_a") == [2]


def test_a_quarantine_exits_1_and_stops_no_other_feed(landing):
    output = landing.declare(a=PAYMENTS, b=PAYMENTS).load(FILES | {"a_2026-03-01.csv": ""}, exit=1)
    assert "BLOCKING EMPTY_FILE" in output
    assert "next: tieout discard" in output
    assert landing.rows(STORED) == [("b", 1)]


def test_it_imports_no_dbt_and_shows_progress_on_a_terminal(landing):
    landing.declare(a=PAYMENTS).drop(FILES)
    script = """if True:
        import sys
        from tieout.cli import main
        from tieout.operate import progress
        progress.ON_TERMINAL_SECONDS = 0.001
        main(["land"])
        print("dbt" in sys.modules)
    """
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-c", script], cwd=landing.root, stdout=subprocess.PIPE, stderr=terminal
    )
    os.close(terminal)
    shown = b""
    try:
        while chunk := os.read(screen, 4096):
            shown += chunk
    except OSError:  # The process has closed its end.
        os.close(screen)
    assert process.communicate()[0].endswith(b"False\n")
    assert b"a: giving each record its outcome" in shown


@pytest.mark.long
def test_a_run_takes_up_the_landing_before_it(project):
    project.declare(a=PAYMENTS).build()
    project.drop({"a_2026-03-01.csv": payments(2)}).tieout("land")
    project.tieout("run")
    assert project.values("select status from ops.load_log where delivery_id is not null") == ["ok"]

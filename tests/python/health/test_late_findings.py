"""A finding is shown by the run that raised it, and a standing loss for as long as it lasts."""

from datetime import date, timedelta

import pytest

pytestmark = pytest.mark.long


FEED = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "totals": ["amt"],
    "reject": {"NEGATIVE": "amt < 0"},
    "columns": {"id": "integer", "amt": "decimal(18,2)"},
}
LISTED = "select kind, file_name, records, amount from ops.open_items order by 2, 1"


def extra(number):
    return f"id,amt,more\n{number},1.00,x\n"


def test_a_backfill_a_late_file_and_a_late_release(project):
    days = [date(2026, 1, 1) + timedelta(days=10 * n) for n in range(8)]
    files = {f"t_{day}.csv": extra(n) for n, day in enumerate(days)}
    project.declare(t=FEED).drop(files | {"t_2025-02-01.csv": extra(20).rstrip() + ',"'})
    assert "3 more like it" in project.tieout("run", exit=1)
    assert project.values("select count(*) from ops.open_items where kind = 'EXTRA_COLUMN'") == [8]

    project.drop({"t_2025-02-01.csv": extra(20), "t_2026-01-02.csv": "id,amt\n30,1.0"})
    for output in (project.tieout("run", exit=1), project.tieout("status", exit=1)):
        assert "t_2025-02-01.csv has columns that are not declared" in output

    project.load({"t_2026-06-01.csv": "id,amt\n", "t_2026-01-03.csv": extra(21).rstrip()}, exit=1)
    project.tieout("discard", "t_2026-01-02.csv", "--reason", "cut")
    project.tieout("release", "t_2026-01-03.csv", "--reason", "whole")
    assert "t_2026-01-03.csv has columns that are not declared" in project.tieout("run")
    assert project.rows(LISTED) == [("EXTRA_COLUMN", "t_2026-01-03.csv", None, None)]
    project.load({"t_2026-06-09.csv": "id,amt\n"})
    assert project.rows(LISTED) == []


def test_withdrawn_rows_and_rejects_are_listed_until_they_are_made_good(project):
    project.declare(t=FEED).load({"t_2026-03-01.csv": "id,amt\n1,5.00\n"})
    project.load({"t_2026-03-02.csv": "id,amt\n1,-5.00\n2,-1.00\n"})
    project.load({"t_2026-05-01.csv": "id,amt\n3,1.00\n"})
    assert project.rows(LISTED) == [
        ("REJECTED_RECORDS", "t_2026-03-02.csv", 2, "-6.00"),
        ("WITHDRAWN_FACT", "t_2026-03-02.csv", 1, "5.00"),
    ]
    assert "note REJECTED_RECORDS (records: 2; amt: -6.00)" in project.tieout("status")
    project.load({"t_2026-05-02.csv": "id,amt\n1,6.00\n"})
    assert project.rows(LISTED) == [("REJECTED_RECORDS", "t_2026-03-02.csv", 1, "-1.00")]
    project.tieout("discard", "t_2026-03-02.csv", "--reason", "wrong")
    project.build()
    assert project.rows(LISTED) == []

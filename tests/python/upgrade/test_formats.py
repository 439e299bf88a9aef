"""An archive written by each released format still opens whole. Never edit those folders."""

import shutil
from pathlib import Path

FEED = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "business_date": "day",
    "totals": ["amt"],
    "columns": {"id": "varchar", "day": "date", "amt": "decimal(18,2)"},
}


def test_format_1_gives_its_facts_verdicts_decisions_and_closes(project):
    shutil.copytree(Path(__file__).parent / "format_1", project.root / "archive")
    assert "Run: tieout upgrade" in project.declare(t=FEED).tieout("land", exit=1)
    project.tieout("upgrade")
    assert project.rows("select id, amt from fct_t order by 1") == [("a", "11.00"), ("b", "20.00")]
    assert project.rows(
        "select status, decision, decided_by from ops.deliveries order by source_order"
    ) == [
        ("replaced", None, None),
        ("ok", None, None),
        ("ok", "release", "finance"),
        ("discarded", "discard", "finance"),
    ]
    assert project.values("select sum(amt) from ops.signed_t") == ["10.00"]

"""`tieout check --against`: what a changed declaration moves."""

import json

import pytest

COLUMNS = {"id": "varchar", "site": "varchar", "amt": "decimal(18,2)"}
FEED = {"delivers": "snapshots", "publish": "fact", "key": ["id"], "totals": ["amt"]}
FILES = {
    "t_2026-03-01.csv": "id,site,amt,more\na,n,1,x\nb,S,2,x\nc,S,-4,x\n",
    "t_2026-03-02.csv": "id,site,amt,more\na,N,1,x\nb,S,2,x\nc,S,-4,x\nd,w,8,x\n",
}


@pytest.fixture
def against(landing, tmp_path):
    """Gives the moves from a feed with the first settings to one with the second too."""

    def run(first, second, *options):
        base = landing.declare(t=FEED | {"columns": COLUMNS} | first).copy(tmp_path / "base")
        landing.declare(t=second).load(FILES)
        output = landing.tieout("check", "--against", base.root, *options)
        return json.loads(output) if options else output

    return run


def test_rows_and_totals_that_leave_or_change(against):
    columns = COLUMNS | {"site": {"type": "varchar", "fold": "upper"}, "more": "varchar"}
    [moves] = against({}, {"exclude": {"REFUND": "amt < 0"}, "columns": columns}, "--json")
    assert moves["figures"] == {"rows": ["4", "3"], "amt": ["7.00", "11.00"]}
    assert (moves["keys"], [tuple(row.values()) for row in moves["rows"]]) == (
        2,
        [("before", "(c, S, -4.00)"), ("before", "(d, w, 8.00)"), ("after", "(d, W, 8.00)")],
    )


def test_versions_that_become_one(against):
    columns = COLUMNS | {"site": {"type": "varchar", "track": False}}
    output = against({"publish": "history"}, {"columns": columns})
    assert "t: 1 key would show other rows" in output and "rows  5  ->  4" in output
    assert "- (a, N, 1.00) from 2026-03-02 00:00:00\n" in output
    assert "+ (a, n, 1.00) from 2026-03-01 00:00:00\n" in output


def test_a_declaration_that_cannot_read_the_files_is_not_taken_for_no_move(against):
    output = against({"columns": COLUMNS | {"gone": "varchar"}}, {"columns": COLUMNS})
    assert "t: not compared." in output and "gone" in output


def test_the_same_declarations(against):
    assert against({}, {}) == "No declaration differs.\n"

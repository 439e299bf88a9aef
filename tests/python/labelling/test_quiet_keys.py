"""Records that repeat the snapshot before are not typed, and must be counted rightly all the same."""

import json

import pytest
from landed import counts, live

FEED = {"delivers": "snapshots", "publish": "fact", "key": ["id"], "totals": ["amt"]}
FEED["columns"] = {"id": "varchar", "amt": "integer"}
PLAIN, SHORTENED = "a,1\nb,2\nc,4\n", "4.4E+15,8\n"


@pytest.mark.parametrize(
    ("first", "second", "outcomes"),
    [
        (PLAIN, PLAIN, {"loaded": 3}),
        (PLAIN, "a,1\na,1\nb,2\n", {"loaded": 2, "duplicate": 1}),
        (PLAIN, PLAIN + SHORTENED, {"loaded": 3, "rejected": 1}),
        (PLAIN + SHORTENED, PLAIN + SHORTENED, {"loaded": 3, "rejected": 1}),
        (PLAIN + "a,1\n", PLAIN + "a,1\n", {"loaded": 3, "duplicate": 1}),
    ],
)
def test_the_second_snapshot_is_counted_as_it_would_be_alone(landing, first, second, outcomes):
    landing.declare(t=FEED).load({"t_2026-03-01.csv": f"id,amt\n{first}"})
    landing.load({"t_2026-03-02.csv": f"id,amt\n{second}"})
    where = "total_name is null and file_name = 't_2026-03-02.csv'"
    assert dict(landing.rows(f"select outcome, records from {counts()} where {where}")) == outcomes


WIDE = FEED | {"columns": {"id": "varchar", "amt": "integer", "x": "varchar", "y": "varchar"}}


@pytest.mark.parametrize(
    ("first", "second"),
    [(("ab", "c"), ("a", "bc")), (("a", None), (None, "a")), (("a\0b", "c"), ("a", "b\0c"))],
)
def test_cells_that_run_together_alike_still_differ(landing, first, second):
    landing.declare(t=WIDE)
    for day, (x, y) in enumerate([first, second], 1):
        record = {"id": "k", "amt": 1, "x": x, "y": y}
        landing.load({f"t_2026-03-0{day}.jsonl": json.dumps(record) + "\n"})
    read = tuple(cell and cell.replace("\0", "\ufffd") for cell in second)
    assert landing.rows(f"select x, y from {live()}") == [read]


def test_a_packed_cell_is_corrected(landing):
    landing.declare(t=WIDE).load({"t_2026-03-01.csv": "id,amt,x,y\nk,1,,old\n"})
    words = ["t_2026-03-01.csv:2", "--set", "y=new", "--reason", "by phone"]
    assert "y 'old' -> 'new'" in landing.tieout("correct", *words)
    landing.land()
    assert landing.rows(f"select x, y from {live()}") == [(None, "new")]

"""Records that repeat the snapshot before are not typed, and must be counted rightly all the same."""

import pytest
from landed import counts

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

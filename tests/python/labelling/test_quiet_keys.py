"""Records that repeat the snapshot before are not typed, and must be counted rightly all the same."""

import json
import random

import pytest
from landed import counts, live, records

import tieout.landing.feed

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


HISTORY = WIDE | {"publish": "history", "updated_at": "at", "on_absent": "retire"}
HISTORY["columns"] = {"id": "varchar", "amt": "integer", "at": "timestamp"}


def snapshots_after_a_whole_history(seed):
    """As text the versions sort otherwise than in time, and the last key has a rejected one."""
    times = ["2026-01-02T09:00+09:00", "2026-01-02T03:00Z", "2026-01-01T23:00-08:00"]
    draw = random.Random(seed)
    versions = {key: [f"{key},{n},{at}" for n, at in enumerate(times)] for key in "abcdefghijkl"}
    versions["l"][0] = f"l,unknown,{times[0]}"
    files = [[line for lines in versions.values() for line in lines]]
    for _ in range(2):
        files.append([])
        for key, (first, second, newest) in versions.items():
            odd = [[], [first], [second], [second, newest], [newest] * 2, [f"{key},7,{times[2]}"]]
            files[-1] += draw.choice(odd) if draw.random() < 0.3 else [newest]
    return [
        {f"t_2026-03-0{day}.csv": "\n".join(["id,amt,at", *draw.sample(lines, len(lines)), ""])}
        for day, lines in enumerate(files, 1)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_a_first_file_with_all_history_gives_what_typing_every_record_gives(
    landing, tmp_path, monkeypatch, seed
):
    first, second, third = snapshots_after_a_whole_history(seed)
    landing.declare(t=HISTORY).load(first)
    typed = landing.copy(tmp_path / "typed")

    def stored(project):
        for files in [second | third] if seed % 2 else [second, third]:
            project.load(files, exit=None)
            for name in files:
                project.tieout("release", name, "--new-normal", "--reason", "less", exit=None)
        project.land()
        return [
            project.rows(f"{query} order by all")
            for query in (
                f"select _load_id, _line, _key, amt, _updated_at, _outcome from {records()}",
                f"select file_name, outcome, total_name, records, amount from {counts()}",
                "select kind, records, amount from ops._findings",
                "select step, keys from ops._repeats",
            )
        ]

    found = stored(landing)
    monkeypatch.setattr(tieout.landing.feed, "_anchor", lambda step: None)
    assert found == stored(typed)

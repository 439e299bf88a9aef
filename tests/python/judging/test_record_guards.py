"""The guards on a delivery's records, each on both sides of its limits."""

from datetime import date, timedelta

import pytest
from landed import Landing, blocking, findings, live, verdicts
from payments import PAYMENTS, SNAPSHOTS, guard, payments


def dated(week, weekday=0, feed="t"):
    return f"{feed}_{date(2020, 1, 6) + timedelta(weeks=week, days=weekday)}.csv"


# By case: the rows of each week on one weekday, and the last week's verdict and figures.
VOLUMES = {
    "40% fewer": ({0: 100, 1: 100, 2: 100, 3: 60}, "ok", "passed: has 60 rows"),
    "over 40% fewer": ({0: 100, 1: 100, 2: 100, 3: 59}, "VOLUME", "59 rows; the Monday median is 100."),
    "40% more": ({0: 100, 1: 100, 2: 100, 3: 140}, "ok", "passed"),
    "over 40% more": ({0: 100, 1: 100, 2: 100, 3: 141}, "VOLUME", "141 rows"),
    "19 rows off": ({0: 20, 1: 20, 2: 20, 3: 1}, "ok", "passed"),
    "20 rows off": ({0: 20, 1: 20, 2: 20, 3: 0}, "VOLUME", "0 rows"),
    "two weeks known": ({0: 100, 1: 100, 2: 1}, "ok", "not evaluated"),
    "8 weeks back": ({0: 100, 1: 100, 2: 100, 8: 1}, "VOLUME", "1 row;"),
    "9 weeks back": ({0: 100, 1: 100, 2: 100, 9: 1}, "ok", "not evaluated"),
    "median, not mean": ({0: 1000, 1: 100, 2: 101, 3: 90, 4: 100}, "ok", "median is 100.5."),
    "only ok ones count": ({0: 99, 1: 99, 2: 99, 3: 5, 4: 5, 5: 5, 6: 5}, "VOLUME", "median is 99."),
}  # fmt: skip
FIRST_WEEK = {case: 20 * number for number, case in enumerate(VOLUMES)}

TIMED = PAYMENTS | {
    "updated_at": "at",
    "max_rejected": 0.25,
    "columns": PAYMENTS["columns"] | {"at": "timestamp", "note": {"type": "varchar", "optional": True}},
}  # fmt: skip


def timed(count, held=0, invalid=0):
    times = ["2030-01-01"] * held + ["2019-01-01"] * (count - held)
    lines = payments(count, invalid=invalid).splitlines()
    return "".join(f"{line},{at}\n" for line, at in zip(lines, ["at", *times], strict=True))


TIE = "id,amt,at,note\n1,1.00,2019-01-01,a\n"
RECORDS = {
    "a quarter rejected": (timed(100, invalid=25), "ok", None),
    "over a quarter rejected": (
        timed(100, invalid=26), "TOO_MANY_REJECTS", "26 rejected records of 100, most often for INVALID_AMT",
    ),
    "19 rejected": (timed(38, invalid=19), "ok", None),
    "20 rejected": (timed(40, invalid=20), "TOO_MANY_REJECTS", "max_rejected is 0.25"),
    "half held": (timed(50, held=25), "ok", None),
    "over half held": (timed(50, held=26), "MOSTLY_FUTURE", "26 records of 50"),
    "19 held": (timed(19, held=19), "ok", None),
    "20 held": (timed(20, held=20), "MOSTLY_FUTURE", "20 records of 20"),
    "a tie in money": (TIE + "1,2.00,2019-01-01,a\n", "UNRANKED_VERSIONS", "1 key, the first on line"),
    "a tie in words": (TIE + "1,1.00,2019-01-01,b\n", "UNRANKED_VERSIONS", "ties: last_line"),
    "a copy": (TIE + "1,1.0,2019-01-01,a\n", "ok", None),
    "a tie that is outranked": (TIE + "1,2.00,2019-01-01,a\n1,3.00,2019-01-02,a\n", "ok", None),
}  # fmt: skip
RECORD_FILES = {case: dated(10 * number, feed="r") for number, case in enumerate(RECORDS)}


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    project = Landing.new(tmp_path_factory.mktemp("changes") / "project")
    project.declare(t=PAYMENTS, r=TIMED)
    project.drop({RECORD_FILES[case]: content for case, (content, *_) in RECORDS.items()})
    for case, (weeks, *_) in VOLUMES.items():
        project.drop({dated(FIRST_WEEK[case] + week): payments(n) for week, n in weeks.items()})
    project.drop({dated(3, weekday=1): payments(1)})
    project.drop({dated(300): payments(200, invalid=20), dated(301): payments(200, invalid=21)})
    project.land(exit=1)
    return project


@pytest.mark.parametrize("case", VOLUMES)
def test_volume_is_held_against_the_median_of_the_weekday(changes, case):
    weeks, verdict, words = VOLUMES[case]
    name = dated(FIRST_WEEK[case] + max(weeks))
    assert verdicts(changes)[name] == verdict
    assert words in guard(changes, name, "VOLUME")
    found = [
        (i["records"], words in i["detail"]) for i in findings(changes, f"file_name = '{name}'")
    ]
    assert found == ([(weeks[max(weeks)], True)] if verdict == "VOLUME" else [])


def test_another_weekday_has_a_baseline_of_its_own(changes):
    assert guard(changes, dated(3, weekday=1), "VOLUME") == "not evaluated"


def test_a_tenth_may_be_rejected_by_default(changes):
    assert [verdicts(changes)[dated(week)] for week in (300, 301)] == ["ok", "TOO_MANY_REJECTS"]


@pytest.mark.parametrize("case", RECORDS)
def test_rejected_future_and_unranked_records(changes, case):
    _, verdict, words = RECORDS[case]
    name = RECORD_FILES[case]
    assert verdicts(changes, "r")[name] == verdict
    found = findings(changes, f"file_name = '{name}' and is_blocking")
    assert [words in item["detail"] for item in found] == ([True] if words else [])


def day(number, more=""):
    return f"t_2026-03-{number:02}{more}.csv"


# Fewer than three fall on any weekday, so each is held against the previous ok snapshot.
SNAPSHOT_FILES = {
    day(1): (payments(300), "ok"),
    day(2): (payments(269), "TOO_MANY_RETIRED"),
    day(3): (payments(270), "ok"),
    day(4): (payments(161), "VOLUME"),
    day(5): ("id,amt\n", "EMPTY_FILE"),
    day(6): (payments(270, first=28), "TOO_MANY_RETIRED"),
    day(7): (payments(270), "ok"),
    day(7, "_b"): (payments(271), "SECOND_SNAPSHOT"),
    day(7, "_c"): (payments(270), "duplicate"),
    day(7, "T12-00-00"): (payments(270), "ok"),
    day(8): (payments(200) + ",1.00\n200,1.00\n", "ok"),
    day(9): (payments(201), "TOO_MANY_RETIRED"),
}


@pytest.fixture(scope="module")
def snapshots(tmp_path_factory):
    project = Landing.new(tmp_path_factory.mktemp("snapshots") / "project")
    project.declare(t=SNAPSHOTS, s=SNAPSHOTS | {"publish": "history", "max_retired": 0})
    small = [payments(60), payments(41), payments(41, first=20)]
    project.drop({f"s_2026-03-0{number + 1}.csv": text for number, text in enumerate(small)})
    project.load({name: content for name, (content, _) in SNAPSHOT_FILES.items()}, exit=1)
    return project


def test_snapshots_that_come_together_are_judged_in_source_order(snapshots):
    assert verdicts(snapshots) == {name: verdict for name, (_, verdict) in SNAPSHOT_FILES.items()}
    assert snapshots.values(f"select count(*) from {live()}") == [270]


def test_the_figures_behind_a_snapshots_verdict(snapshots):
    assert guard(snapshots, day(1), "VOLUME") == "not evaluated"
    assert guard(snapshots, day(1), "TOO_MANY_RETIRED") == "not evaluated"
    assert f"retire 31 keys, and {day(1)} has 300" in guard(snapshots, day(2), "TOO_MANY_RETIRED")
    assert f"161 rows; the previous snapshot, {day(3)}, has 270" in guard(
        snapshots, day(4), "VOLUME"
    )
    assert day(7) in guard(snapshots, day(7, "_b"), "SECOND_SNAPSHOT")


def test_a_suspended_retirement_is_judged_when_it_falls_due(snapshots):
    assert guard(snapshots, day(8), "TOO_MANY_RETIRED") == "not evaluated"
    assert "would retire 69 keys" in guard(snapshots, day(9), "TOO_MANY_RETIRED")
    (item,) = findings(snapshots, "kind = 'RETIREMENT_SUSPENDED'")
    assert (item["file_name"], item["records"], item["is_blocking"]) == (day(8), 1, False)


def test_19_keys_may_retire_while_most_stay(snapshots):
    assert list(dict(sorted(verdicts(snapshots, "s").items())).values()) == [
        "ok",
        "ok",
        "TOO_MANY_RETIRED",
    ]


def test_only_a_snapshot_that_no_later_one_has_passed_blocks(snapshots):
    assert blocking(snapshots) == [day(9)]


def test_later_files_and_late_ones_change_no_verdict(snapshots, tmp_path):
    landing = snapshots.copy(tmp_path / "project")
    before = verdicts(landing)
    late = {"t_2026-02-28.csv": payments(5), day(10): payments(260)}
    landing.load(late, exit=1)
    assert (blocking(landing), len(blocking(landing, "s"))) == ([], 1)
    assert verdicts(landing) == before | dict.fromkeys(late, "ok")
    assert landing.values(f"select count(*) from {live()}") == [260]

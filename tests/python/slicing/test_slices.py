"""Slices, as far as landing settles them: random deliveries in any order, against a plain reading."""

import os
import random
from collections import Counter
from datetime import date, timedelta

import pytest
from landed import findings, live, verdicts

COLUMNS = {"id": "varchar", "doc": "varchar", "day": "date", "at": "date", "amt": "integer"}
FIRST = date(2026, 2, 24)
KINDS = {
    f"{name}_{ranking}": (replaces, ranking)
    for name, replaces in {"doc": ["doc"], "month": "month", "dates": "dates", "days": "4d"}.items()
    for ranking in ("keyless", "keyed", "stamped")
}


def feed_of(replaces, ranking="keyed", **settings):
    feed = {"delivers": "changes", "publish": "fact", "replaces": replaces, "totals": ["amt"]}
    feed |= {"business_date": "day", "columns": COLUMNS} | settings
    feed |= {"key": ["id"]} if ranking != "keyless" else {}
    return feed | ({"updated_at": "at"} if ranking == "stamped" else {})


def text_of(rows):
    return "id,doc,day,at,amt\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def random_rows(rng, ranking, sent):
    def row(id):
        day = FIRST + timedelta(rng.randrange(9)) if rng.random() < 0.95 else ""
        at = sent + timedelta(rng.choice([-9, -4, -1, 0, 0, 2])) if ranking == "stamped" else FIRST
        return id, rng.choice(["A", "B", "C", ""]), day, at, rng.choice([1, 2, 3, 4, 5, 6, "x"])

    if ranking == "keyless":
        pool = random.Random(0)
        usual = [("k", pool.choice("AB"), FIRST + timedelta(n), FIRST, n + 1) for n in range(9)]
        return rng.choices(usual, k=rng.randrange(6))
    rows = [row(id) for id in rng.sample("abcde", rng.randrange(5))]
    return rows + [row("")] * (rng.random() < 0.1)


def covers(replaces, sent, rows, row):
    days = [r[2] for r in rows if r[2]]
    if replaces == ["doc"]:
        return row[1] != "" and row[1] in {r[1] for r in rows}
    if replaces == "month":
        return row[2] != "" and row[2].month in {day.month for day in days}
    first, last = (
        (sent - timedelta(3), sent)
        if replaces == "4d"
        else (min(days, default=date.max), max(days, default=date.min))
    )
    return row[2] != "" and first <= row[2] <= last


def expected(replaces, ranking, files):
    """The live rows, by going through the files in source order."""
    records = {}

    def deciding(key, now):
        counting = [(row[3], sent, row) for sent, row in records[key] if row[3] <= now]
        return max(counting)[2] if counting else None

    for sent, rows in sorted(files.items()):
        keys = [
            (row, rows[:at].count(row)) if ranking == "keyless" else row[0]
            for at, row in enumerate(rows)
        ]
        for key in [] if "" in keys else records.keys() - set(keys):
            if (row := deciding(key, sent)) and covers(replaces, sent, rows, row):
                del records[key]
        for key, row in zip(keys, rows, strict=True):
            records.setdefault(key, []).append((sent, row))
    rows = (deciding(key, max(files)) for key in records if key != "")
    return Counter((row[0], str(row[2]), row[4]) for row in rows if row and row[4] != "x")


@pytest.mark.long
@pytest.mark.parametrize("seed", range(int(os.environ.get("TIEOUT_SEEDS", "1"))))
def test_any_order_of_arrival_gives_the_same_rows(landing, seed):
    rng = random.Random(seed)
    kinds = dict(rng.sample(sorted(KINDS.items()), 4))
    landing.declare(**{name: feed_of(*kind) for name, kind in kinds.items()})
    days = [FIRST + timedelta(n) for n in rng.sample(range(2, 11), 7)]
    files = {name: {} for name in kinds}
    for batch in (days[:2], days[2:3], days[3:6], days[6:], None):
        for name, (_, ranking) in kinds.items():
            for sent in batch or []:
                files[name][sent] = random_rows(rng, ranking, sent)
                landing.drop({f"{name}_{sent}.csv": text_of(files[name][sent])})
            if not batch:
                del files[name][sent := rng.choice(days)]
                landing.tieout("discard", f"{name}_{sent}.csv", "--reason", "a test")
        for item in findings(landing, "is_blocking") if landing.land(exit=None) else []:
            landing.tieout("release", item["file_name"], "--reason", "a test")
            landing.land(exit=None)
        for name, kind in kinds.items():
            found = landing.rows(f"select id, coalesce(day::varchar, ''), amt from {live(name)}")
            assert Counter(found) == expected(*kind, files[name]), (name, batch)


def sales(days, count, first=0):
    return [(f"{day}-{n}", "A", day, FIRST, 1) for day in days for n in range(first, count)]


def test_the_guard_judges_each_month_alone_and_a_release_says_what_went(landing):
    february, march = date(2026, 2, 28), date(2026, 3, 1)
    landing.declare(t=feed_of("dates"))
    landing.load({"t_2026-03-01.csv": text_of(sales([february], 8) + sales([march], 300))})
    landing.load({"t_2026-03-02.csv": text_of(sales([february], 2) + sales([march], 300))}, exit=1)
    [item] = findings(landing, "is_blocking")
    assert item["kind"] == "TOO_MANY_RETIRED"
    assert "6 of the 8 rows that its slices of 2026-02 had" in item["detail"]
    landing.tieout("release", "t_2026-03-02.csv", "--reason", "voided")
    landing.land()
    [item] = findings(landing, "kind = 'RETIRED_BY_SLICE'")
    assert (item["file_name"], item["records"], item["amount"]) == ("t_2026-03-02.csv", 6, "6.00")


def test_the_guard_counts_a_slice_as_it_was_last_sent(landing):
    def lines(doc, count):
        return [(f"{doc}{n}", doc, FIRST, FIRST, 1) for n in range(count)]

    landing.declare(t=feed_of(["doc"]))
    landing.load({"t_2026-03-01.csv": text_of(lines("A", 12) + lines("B", 100))})
    landing.load(
        {"t_2026-03-02.csv": text_of(lines("A", 8)), "t_2026-03-03.csv": text_of(lines("A", 4))}
    )
    landing.load({"t_2026-03-04.csv": text_of(lines("B", 70))}, exit=1)
    assert list(verdicts(landing).values()).count("ok") == 3
    assert "30 of the 100 rows" in findings(landing, "is_blocking")[0]["detail"]


@pytest.mark.parametrize(("replaces", "days"), [("dates", (25, 26)), (["doc"], (25, 25))])
def test_a_redelivery_may_drop_rows_only_in_its_slices(landing, replaces, days):
    near, far = (date(2026, 2, day) for day in days)
    rows = [("a", "A", near, FIRST, 1), ("b", "A", near, FIRST, 2), ("c", "B", far, FIRST, 4)]
    landing.declare(t=feed_of(replaces))
    landing.load({"t_2026-03-01.csv": text_of(rows)})
    landing.load({"t_2026-03-01.csv": text_of(rows[1:])})
    landing.load({"t_2026-03-01.csv": text_of(rows[1:2])}, exit=1)
    assert verdicts(landing) == {"t_2026-03-01.csv": "replaced ok REDELIVERY_DROPS_KEYS"}


def test_volume_is_judged_by_the_day(landing):
    def month_to_date(day, count):
        days = [date(2026, 3, n) for n in range(1, day + 1)]
        return {f"t_{days[-1]}.csv": text_of(sales(days, count))}

    landing.declare(t=feed_of("month"))
    landing.load(
        month_to_date(1, 10) | month_to_date(8, 10) | month_to_date(15, 10) | month_to_date(22, 10)
    )
    landing.load(month_to_date(29, 20), exit=1)
    assert (
        "for its 29 days the Sunday median is 290" in findings(landing, "is_blocking")[0]["detail"]
    )

"""0001-01-01 and 9999-12-31 stay within the calendar, in any zone and any role."""

import json

import pytest
from landed import Landing, records

FIRST, LAST = "0001-01-01 00:00:00", "9999-12-31 23:59:59.999999"
ZONES = {"east": "Pacific/Kiritimati", "berlin": "Europe/Berlin", "west": "America/New_York"}
CLOCKS = [
    "0001-01-01 00:00:00",
    "0001-01-01 00:10:00",
    "9999-12-31 00:00:00",
    "9999-12-31 23:59:59",
]
TIMES = [f"{clock}{offset}" for clock in CLOCKS for offset in ("", "Z", "+14:00", "-12:00")]
TIMES += ["9999-12-31 24:00", "9999-12-31 24:00+01:00", "2026-03-01 09:00:00"]
COLUMNS = {
    "id": "integer",
    "ts": "timestamp",
    "day": "date",
    "local": {"type": "timestamp", "format": "%Y-%m-%d %H:%M:%S"},
    "zoned": {"type": "timestamp", "format": "%Y-%m-%d %H:%M:%S%z"},
    "zoned_day": {"type": "date", "format": "%Y-%m-%d %H:%M:%S%z"},
    "amt": "decimal(18,2)",
}
FEED = {"delivers": "changes", "publish": "fact", "key": ["id"], "columns": COLUMNS}
FEEDS = {
    "berlin": FEED | {"publish": "history", "updated_at": "day", "timezone": ZONES["berlin"]},
    "east": FEED | {"key": ["id", "ts"], "updated_at": "ts", "business_date": "day"},
    "west": FEED | {"delivers": "snapshots", "business_date": "ts", "totals": ["amt"]},
    "utc": FEED | {"business_date": "ts", "updated_at": "ts"},
}
for name in ("east", "west"):
    FEEDS[name] |= {"timezone": ZONES[name], "lookups": {"berlin": ["id"]}}


def content(times, amount):
    lines = [",".join(COLUMNS)]
    for id, time in enumerate(times):
        zoned = time if len(time) == 25 else ""
        local = time if len(time) == 19 else ""
        lines.append(f"{id},{time},{time[:10]},{local},{zoned},{zoned},{amount}")
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="module")
def landed(tmp_path_factory):
    landing = Landing.new(tmp_path_factory.mktemp("placeholders") / "project").declare(**FEEDS)
    landing.load({f"{name}_2026-03-01.csv": content([*TIMES, *CLOCKS], 1) for name in FEEDS})
    return landing


@pytest.mark.parametrize("feed", FEEDS)
def test_times_stay_in_the_calendar(landed, feed):
    assert landed.values(f"select count(*) from {records(feed)} where _outcome = 'rejected'") == [0]
    for column in ("ts", "zoned"):
        bounds = f"select min({column})::varchar, max({column})::varchar from {records(feed)}"
        assert landed.rows(bounds) == [(FIRST, LAST)]
    assert landed.rows(
        "select min(year(t)), max(year(t)) from "
        f"(select unnest([_updated_at, local, zoned_day]) as t from {records(feed)})"
    ) == [(1, 9999)]


@pytest.fixture(scope="module")
def loaded(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("placeholders") / "project").declare(**FEEDS)
    project.drop({f"{name}_2026-03-01.csv": content(TIMES, 1) for name in FEEDS}).tieout("run")
    for period in ("0001-01", "9999-12"):
        project.tieout("close", "west", period, "--by", "controller")
    project.drop({f"{name}_2026-03-02.csv": content([*TIMES, *CLOCKS], 2) for name in FEEDS})
    project.tieout("run")
    return project


@pytest.mark.long
@pytest.mark.parametrize("feed", FEEDS)
def test_the_recount_agrees_and_a_feed_can_be_investigated(loaded, feed):
    loaded.tieout("recount", feed, "--all")
    for id in (2, 15):
        key = [id, TIMES[id]][: len(FEEDS[feed]["key"])]
        assert len(json.loads(loaded.tieout("trace", feed, *key, "--json"))["records"]) == 2
    [pair] = json.loads(loaded.tieout("diff", feed, "--json"))
    assert (pair["changed"], pair["added"], pair["cause"]) == (len(TIMES), len(CLOCKS), "restated")
    assert feed in loaded.tieout("rows", feed)


@pytest.mark.long
def test_the_first_and_last_months_hold_all_of_their_rows(loaded):
    figures = [
        json.loads(loaded.tieout("explain", "west", period, "--json"))["rows"]
        for period in ("0001-01", "9999-12")
    ]
    assert [(rows["signed"], rows["current"]) for rows in figures] == [("8", "10"), ("10", "12")]
    moved = "select amount from ops.open_items where kind = 'CLOSED_PERIOD_MOVED' order by 1"
    assert loaded.values(moved) == ["12.00", "14.00"]


@pytest.mark.long
def test_the_other_commands_work(loaded, tmp_path):
    assert "west" in loaded.tieout("status")
    assert ".html" in loaded.tieout("report")
    assert "9999-12-31" in loaded.tieout("rows", "east", "--held")
    for feed, times in (("west", TIMES), ("east", TIMES[:8])):
        path = tmp_path / f"{feed}_2026-03-03.csv"
        path.write_text(content(times, 3))
        assert '"status": "ok"' in loaded.tieout("check", feed, path, "--json")

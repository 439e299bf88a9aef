from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from tieout.archive.delivery import File, Verdict
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Due, Feed
from tieout.intake.schedule import last_read, next_due, note_read, overdue_at

DAILY, WEEKDAYS, MONDAYS = "0 6 * * *", "0 6 * * 1-5", "0 6 * * 1"
NOW = datetime(2026, 3, 20, 7)


def scheduled(root, cron, arrivals, zone="UTC"):
    """`arrivals` holds source dates and times of arrival, in March 2026. The 2nd is a Monday."""
    feed = Feed("t", (), (), timezone=zone, due=Due(cron, timedelta(hours=2)))
    manifest = Manifest(root, "t", feed.zone)
    for number, (dated, arrived) in enumerate(arrivals):
        name = str(number)
        file = File(name, "data", name, name, 1, f"2026-03-{arrived}", dated and f"2026-03-{dated}")
        manifest.note_file(file)
        manifest.note_delivery(name, [file])
    return feed, manifest


@pytest.mark.parametrize(
    ("cron", "arrivals", "due"),
    [
        pytest.param(DAILY, [], "19 06:00", id="nothing yet, and today is within its grace"),
        pytest.param(DAILY, [("02", "02 05:30")], "03 06:00", id="today's data"),
        pytest.param(DAILY, [("02", "02 23:00")], "03 06:00", id="today's data, late"),
        pytest.param(DAILY, [("02", "03 06:30")], "04 06:00", id="yesterday's data"),
        pytest.param(DAILY, [("02", "03 01:00")], "04 06:00", id="yesterday's data, early"),
        pytest.param(DAILY, [("02", "10 06:00")], "04 06:00", id="an old file"),
        pytest.param(DAILY, [("02", "02 06:00"), ("02", "03 06:00")], "03 06:00", id="sent again"),
        pytest.param(DAILY, [("02", "02 06:00"), ("30", "03 06:00")], "03 06:00", id="misdated"),
        pytest.param(DAILY, [(None, "02 01:00")], "03 06:00", id="undated, early"),
        pytest.param(DAILY, [(None, "02 11:00")], "03 06:00", id="undated, late"),
        pytest.param("0 0 * * *", [("02", "02 23:30")], "04 00:00", id="just before midnight"),
        pytest.param(WEEKDAYS, [("06", "06 06:00")], "09 06:00", id="a weekend"),
        pytest.param(MONDAYS, [("02", "03 09:00")], "09 06:00", id="weekly, a day late"),
    ],
)
def test_the_next_time_that_no_delivery_has_answered(tmp_path, cron, arrivals, due):
    found = next_due(*scheduled(tmp_path, cron, arrivals), NOW)
    assert found == datetime.fromisoformat(f"2026-03-{due}")


def test_the_schedule_follows_the_clocks_of_the_feed(tmp_path):
    for day, hour in ((6, 11), (7, 10)):
        arrivals = [(f"0{day}", f"0{day} 11:00")]
        feed, manifest = scheduled(tmp_path, DAILY, arrivals, "America/New_York")
        assert overdue_at(feed, manifest, NOW) == datetime(2026, 3, day + 1, hour + 2)


def test_a_duplicate_answers_nothing(tmp_path):
    feed, manifest = scheduled(tmp_path, DAILY, [("02", "02 06:00"), (None, "05 06:00")])
    manifest.note(manifest["1"], Verdict("duplicate"))
    assert next_due(feed, manifest, NOW) == datetime(2026, 3, 3, 6)


def test_reading_a_table_answers_the_schedule_though_it_had_nothing_new(tmp_path):
    feed, manifest = scheduled(tmp_path, DAILY, [(None, "02 06:00")])
    assert last_read(tmp_path, feed) is None
    note_read(tmp_path, feed, datetime(2026, 3, 20, 6, 1))
    assert next_due(feed, manifest, NOW, last_read(tmp_path, feed)) == datetime(2026, 3, 21, 6)
    assert last_read(tmp_path, replace(feed, files="inbox/*")) is None

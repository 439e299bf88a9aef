from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tieout.archive.source_date import date_in_name, span


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("t_2026-03-02.csv", "2026-03-02"),
        ("t20260302.csv.gz", "2026-03-02"),
        ("t_2026-03-02 (1).csv", "2026-03-02"),
        ("t_2026-03-02_1000.csv", "2026-03-02"),
        ("2026-03-02/t.csv", "2026-03-02"),
        ("t_2026-03-01_to_2026-03-07.csv", "2026-03-07"),
        ("t_20261399_20260302.csv", "2026-03-02"),
        ("t_2026-03-02T10-00-00.csv", "2026-03-02T10:00:00"),
        ("t_2026-03-02T10:30.csv", "2026-03-02T10:30:00"),
        ("t_2026-03-02 10.30.15.csv", "2026-03-02T10:30:15"),
        ("t_20260302_103015.csv", "2026-03-02T10:30:15"),
        ("t_20260302103015.csv", "2026-03-02T10:30:15"),
        ("t_202603021030.csv", "2026-03-02T10:30:00"),
        ("t_20260302T103015Z.csv", "2026-03-02T10:30:15Z"),
        ("t_2026-03-02T10-30-15.123Z.csv", "2026-03-02T10:30:15Z"),
        ("t_2026-03-02T25-00-00.csv", "2026-03-02"),
        ("t_2024-02-29.csv", "2024-02-29"),
        ("t_2026-02-29.csv", None),
        ("t_2026-0302.csv", None),
        ("t_02-03-2026.csv", None),
        ("t_120260302.csv", None),
        ("t_export.csv", None),
    ],
)
def test_the_date_in_a_name(name, expected):
    assert date_in_name(name) == expected


def test_the_number_of_a_part_is_no_time():
    assert date_in_name("t_20260302_000001.csv", numbered_parts=True) == "2026-03-02"
    assert date_in_name("t_20260302T1030_01.csv", numbered_parts=True) == "2026-03-02T10:30:00"


@pytest.mark.parametrize(
    ("source_date", "start", "end"),
    [
        ("2026-03-02", "2026-03-02 05:00", "2026-03-03 04:59:59.999999"),
        ("2026-03-08", "2026-03-08 05:00", "2026-03-09 03:59:59.999999"),
        ("2026-03-02T10:00:00", "2026-03-02 15:00", "2026-03-02 15:00"),
        ("2026-03-02T10:00:00Z", "2026-03-02 10:00", "2026-03-02 10:00"),
        ("2026-11-01T01:30:00", "2026-11-01 05:30", "2026-11-01 05:30"),
        (None, "2026-04-01 12:00", "2026-04-01 12:00"),
    ],
)
def test_a_delivery_spans_its_day_or_instant_in_the_zone_of_the_feed(source_date, start, end):
    found = span(source_date, datetime(2026, 4, 1, 12), ZoneInfo("America/New_York"))
    assert found == (datetime.fromisoformat(start), datetime.fromisoformat(end))

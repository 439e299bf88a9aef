import random
from datetime import date, datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

from tieout.archive.name_order import name_order
from tieout.archive.source_date import span
from tieout.declaration.name_dates import NameDate, read_name

ARRIVED = date(2026, 4, 1)


def date_in_name(name, **settings):
    found = read_name(name, ARRIVED, **settings)
    assert found.doubt is None
    return found.date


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
        ("t_20260302T103015-0500.csv", "2026-03-02T10:30:15-0500"),
        ("t_20260302T103015-0001.csv", "2026-03-02T10:30:15"),
        ("2026/03/20260325.csv", "2026-03-25"),
        ("2026-03-20260325.csv", "2026-03-25"),
        ("2026/Mar/20260302.csv", "2026-03-02"),
        ("2026/03/101230.csv", "2026-03"),
        ("t_Jan_2026-03-02.csv", "2026-03-02"),
        ("March/2026-03-02.csv", "2026-03-02"),
        ("t_01_DEC_2026-03-02.csv", "2026-03-02"),
        ("t_2Mar2026-10-30-00.csv", "2026-03-02T10:30:00"),
        ("t_2026-03-02 01_00_00 PM.csv", "2026-03-02T13:00:00"),
        ("t 2026-03-02 at 9.05.10 am.csv", "2026-03-02T09:05:10"),
        ("t_20260302_1230AM.csv", "2026-03-02T00:30:00"),
        ("t_2026-03-02_1_amended.csv", "2026-03-02"),
        ("t_2026030210.csv", "2026-03-02"),
        ("t_20260302103000123.csv", "2026-03-02T10:30:00"),
        ("t_2026_3_9.csv", "2026-03-09"),
        ("t 2026.03.9.csv", "2026-03-09"),
        ("2026/03/02/t.csv", "2026-03-02"),
        ("t_2026_03_02_10_30_15.csv", "2026-03-02T10:30:15"),
        ("t_2026_03_02_2026_03_05.csv", "2026-03-05"),
        ("t_2026_03_02_10.csv", "2026-03-02"),
        ("store_12_2026_03_02.csv", "2026-03-02"),
        ("till_1_2_2026-03-02.csv", "2026-03-02"),
        ("store_2001_2026-03-02.csv", "2026-03-02"),
        ("t_010226_2026-03-02.csv", "2026-03-02"),
        ("t_28Feb2026.csv", "2026-02-28"),
        ("t_02-MAR-2026.csv", "2026-03-02"),
        ("t 2nd March 2026.csv", "2026-03-02"),
        ("t March 2, 2026.csv", "2026-03-02"),
        ("t_Sept_30_2025.csv", "2025-09-30"),
        ("t_2026-Mar-02T10-00-00.csv", "2026-03-02T10:00:00"),
        ("t_2026-03.csv", "2026-03"),
        ("t_2026-03_2.csv", "2026-03"),
        ("t_2026_03_001.csv", "2026-03"),
        ("t_202603.csv", "2026-03"),
        ("t March 2026 (1).csv", "2026-03"),
        ("SalesMarch2026.csv", "2026-03"),
        ("t_2026_Dec.csv", "2026-12"),
        ("2026-03/t_2026-02-28.csv", "2026-02-28"),
        ("smart2026.csv", None),
        ("market_2026.csv", None),
        ("t_v1.2.10.csv", None),
        ("t_000123.csv", None),
        ("t_q1_2026.csv", None),
        ("t_2026-0302.csv", None),
        ("t_120260302.csv", None),
        ("t_export.csv", None),
    ],
)
def test_the_date_in_a_name(name, expected):
    assert date_in_name(name) == expected


@pytest.mark.parametrize(
    ("name", "patterns"),
    [
        ("t_12-31-2025.csv", ["%m-%d-%Y"]),
        ("t_02.03.2026.csv", ["%d.%m.%Y", "%m.%d.%Y"]),
        ("t_2_3_2026.csv", ["%d_%m_%Y", "%m_%d_%Y"]),
        ("t_01-02-2026-10-30.csv", ["%d-%m-%Y", "%m-%d-%Y"]),
        ("t_31122025103000.csv", ["%d%m%Y%H%M%S"]),
        ("t_2Mar2026-10-30.csv", ["%d%b%Y"]),
        ("t_31122025.csv", ["%d%m%Y"]),
        ("t_02-03-26.csv", ["%d-%m-%y", "%m-%d-%y", "%y-%m-%d"]),
        ("t_260302.csv", ["%y%m%d"]),
        ("t_02Mar26.csv", ["%d%b%y", "%y%b%d"]),
        ("t_Mar-26.csv", ["%b-%y"]),
        ("t_03-2026.csv", ["%m-%Y"]),
        ("t_2026-31-03.csv", ["%Y-%d-%m"]),
        ("t_2026-02-29.csv", []),
        ("2026-03/t_02-03-2026.csv", ["%d-%m-%Y", "%m-%d-%Y"]),
    ],
)
def test_a_name_in_doubt_has_no_date_until_one_of_its_patterns_is_declared(name, patterns):
    found = read_name(name, ARRIVED)
    assert (found.date, list(found.patterns)) == (None, patterns)
    assert found.doubt in name
    assert all(date_in_name(name, file_date=pattern) for pattern in patterns)
    assert read_name(name, ARRIVED, "none") == NameDate()


@pytest.mark.parametrize(
    ("name", "pattern", "expected"),
    [
        ("t_01-02-2026.csv", "%m-%d-%Y", "2026-01-02"),
        ("t_1-2-2026 (1).csv", "%d-%m-%Y", "2026-02-01"),
        ("t_7_01022026_1030.csv", "%d%m%Y_%H%M", "2026-02-01T10:30:00"),
        ("t_01022026_1030+0200.csv", "%d%m%Y_%H%M%z", "2026-02-01T08:30:00Z"),
        ("t_03-2026.csv", "%m-%Y", "2026-03"),
        ("t_fy2026.csv", "fy%Y", "2026"),
        ("t_2026061.csv", "%Y%j", "2026-03-02"),
        ("t_2026-03-02.csv", "%d-%m-%Y", "2026-03-02"),
        ("t_export.csv", "%d-%m-%Y", None),
    ],
)
def test_a_declared_pattern_is_found_anywhere_in_the_name(name, pattern, expected):
    assert date_in_name(name, file_date=pattern) == expected


def test_a_name_that_does_not_fit_the_declared_pattern_is_in_doubt():
    assert read_name("t_31-12-2025.csv", ARRIVED, "%m-%d-%Y") == NameDate(doubt="31-12-2025")


def test_any_day_in_any_spelling_is_read_rightly_or_not_at_all():
    pick = random.Random(1).choice
    plain = ["{:%Y%m%d}", "{0.year}-{0.month}-{0.day}", "{:%Y-%m-%d}", "{0.day}{0:%b%Y}"]
    plain += ["{:%d-%B-%Y}", "{0:%b}-{0.day}-{0.year}", "{:%Y-%b-%d}"]
    doubtful = [
        "{:%d-%m-%Y}",
        "{0.month}-{0.day}-{0.year}",
        "{:%m%d%Y}",
        "{:%d-%m-%y}",
        "{:%d%m%y}",
    ]
    for age in range(1500):
        day = ARRIVED - timedelta(days=age)
        frame = (
            pick(["t_", "sp500 ", "in/t-"]) + "{}" + pick(["", " (1)", "_final", "_v2"]) + ".csv"
        )
        names = [
            frame.format(pick(f).format(day).replace("-", pick("-_. "))) for f in (plain, doubtful)
        ]
        assert date_in_name(names[0]) == str(day), names
        assert read_name(names[1], ARRIVED).doubt, names


def test_a_uuid_or_a_digest_is_no_date():
    chance = random.Random(1)
    for _ in range(3000):
        random_text = UUID(int=chance.getrandbits(128))
        assert date_in_name(f"t_{random_text}_{random_text.hex}.csv") is None
    assert date_in_name(f"t_2026-03-02_{random_text}.csv") == "2026-03-02"


def test_the_last_number_of_a_part_may_be_a_day_or_not():
    found = read_name("t_2026_04_1.csv", ARRIVED, numbered_parts=True)
    assert (found.date, found.patterns) == (None, ("%Y_%m", "%Y_%m_%d"))


def test_names_are_in_the_order_that_people_read_them():
    names = ["x.csv.gz", "x (1).csv", "x (2).csv", "x (10).csv", "x-v2.csv", "x_9.csv", "X_10.csv"]
    names += ["x_010_b.csv", "x_a.csv", "x_B.csv"]
    assert sorted(set(names), key=name_order) == names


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
        ("2026-03-02T10:00:00+0530", "2026-03-02 04:30", "2026-03-02 04:30"),
        ("2026-03", "2026-03-01 05:00", "2026-04-01 03:59:59.999999"),
        ("2025-02", "2025-02-01 05:00", "2025-03-01 04:59:59.999999"),
        ("2024", "2024-01-01 05:00", "2025-01-01 04:59:59.999999"),
        ("2025", "2025-01-01 05:00", "2026-01-01 04:59:59.999999"),
        (None, "2026-04-01 12:00", "2026-04-01 12:00"),
    ],
)
def test_a_delivery_spans_its_day_or_instant_in_the_zone_of_the_feed(source_date, start, end):
    found = span(source_date, datetime(2026, 4, 1, 12), ZoneInfo("America/New_York"))
    assert found == (datetime.fromisoformat(start), datetime.fromisoformat(end))

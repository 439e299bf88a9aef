"""Findings that do not block, and the figures of the manifest."""

import json

import pytest
from payments import PAYMENTS, items

SITES = {
    "delivers": "snapshots",
    "publish": "history",
    "key": "site",
    "updated_at": "at",
    "columns": {"site": "varchar", "region": "varchar", "at": "timestamp"},
}
SALES = PAYMENTS | {
    "updated_at": "at",
    "business_date": "sold",
    "lookups": {"s": "site"},
    "reject": {"NEGATIVE": "amt < 0"},
    "columns": PAYMENTS["columns"]
    | {"site": {"type": "varchar", "track": False}, "sold": "date", "at": "timestamp"},
}
FIRST = """\
Sales of the day

id,amt,site,sold,at,Clerk
1,10.10,A,2026-02-27,2026-03-01 08:00,x
2,20.20,A,2026-03-01,2026-03-01 08:00,"two
lines"
3,40.00,A,2026-03-01,2026-03-01 08:00,x
3,40.00,B,2026-03-01,2026-03-01 08:00,x
4,80.00,Z,2026-03-01,2026-03-01 08:00,x
5,?,A,2026-03-01,2026-03-01 08:00,x
Total,190.30,,,,
"""
SECOND = """\
id,amt,site,sold,at
1,11.10,A,2026-02-27,2026-03-01 08:00
2,-1.00,A,2026-03-01,2026-03-02 08:00
6,160.00,A,2026-03-01,2026-04-01 08:00
Total,170.10,,,
"""


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("findings") / "project")
    project.declare(s=SITES, t=SALES)
    sites = "site,region,at\nA,North,2026-01-05\nB,East,2026-01-05\nC,West,2026-01-05\n"
    project.load({"s_2026-02-01.csv": sites, "t_2026-03-02.csv": FIRST})
    sites = "site,region,at\nA,South,2026-01-05\nB,East,2026-01-04\n"
    project.load({"s_2026-02-02.csv": sites, "t_2026-03-03.csv": SECOND})
    return project


@pytest.mark.parametrize(
    ("feed", "kind", "file_name", "records", "amount", "words"),
    [
        ("t", "EXTRA_COLUMN", "t_2026-03-02.csv", None, None, "Clerk"),
        ("t", "TIE_DECIDED_BY_HASH", "t_2026-03-02.csv", 1, None, "A hash chose"),
        ("t", "STALE_BUSINESS_DATE", "t_2026-03-03.csv", None, None, "2026-03-01, 2 days before"),
        ("t", "RESTATED_WITHOUT_TIMESTAMP", "t_2026-03-03.csv", 1, "1.00", "without moving at"),
        ("t", "WITHDRAWN_FACT", "t_2026-03-03.csv", 1, "20.20", "withdrawn"),
        ("t", "UNMATCHED_LOOKUP", None, 1, "80.00", "dim_s"),
        ("t", "HELD_RECORDS", None, 1, "160.00", "2026-04-01 08:00"),
        ("s", "RESTATED_WITHOUT_TIMESTAMP", "s_2026-02-02.csv", 1, None, "such as A"),
        ("s", "TIMESTAMP_WENT_BACKWARDS", "s_2026-02-02.csv", 1, None, "an earlier at"),
        ("s", "ABSENT_BUT_KEPT", "s_2026-02-02.csv", 1, None, "such as C"),
    ],
)
def test_a_finding_is_listed_once(built, feed, kind, file_name, records, amount, words):
    (item,) = items(built, f"feed = '{feed}' and kind = '{kind}'")
    assert (item["file_name"], item["records"], item["amount"]) == (file_name, records, amount)
    assert words in item["detail"]


def test_there_are_no_others_and_none_blocks(built):
    assert [item["is_blocking"] for item in items(built)] == [False] * 12


def test_each_listing_that_an_item_suggests_finds_its_rows(built):
    commands = [item["next_command"] for item in items(built, "next_command like 'tieout rows%'")]
    assert [json.loads(built.run(*c.split(), "--json"))["rows"] for c in commands] == [
        1,
        2,
        2,
        1,
        2,
    ]


def test_the_manifest_has_the_figures_of_the_file(built):
    assert built.rows(
        "select source_date, bytes, line_count, row_count, distinct_keys, totals['amt'], "
        "first_business_date, last_business_date from ops.deliveries "
        "where file_name = 't_2026-03-02.csv'"
    ) == [("2026-03-02", len(FIRST), 11, 6, 5, "190.30", "2026-02-27", "2026-03-01")]


@pytest.mark.long
def test_findings_end_with_their_cause_or_a_week_on(built, tmp_path):
    project = built.copy(tmp_path / "project")
    project.drop({"s_2026-02-10.csv": "site,region,at\n" + "".join(
        f"{site},North,2026-02-09\n" for site in "ABZ"
    )})  # fmt: skip
    project.load({"t_2026-04-01.csv": "id,amt,site,sold,at\nTotal,0,,,\n"})
    assert [item["kind"] for item in items(project)] == [
        *["REJECTED_RECORDS"] * 2,
        "WITHDRAWN_FACT",
    ]

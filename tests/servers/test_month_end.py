"""A ledger in several currencies, signed for a fiscal period on a local calendar, and then moved."""

import json

from twins import NO_TESTS

HEADER = "id,d,account,Ccy,Amt,fee,ok,rate,at\n"
FEED = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "updated_at": "at",
    "business_date": "d",
    "timezone": "Asia/Tokyo",
    "totals": ["Amt", "fee"],
    "currency": "Ccy",
    "reject": {"NO_ACCOUNT": "account is null"},
    "columns": {
        "id": "bigint",
        "d": "timestamp",
        "account": "varchar",
        "Ccy": "varchar",
        "Amt": "decimal(18,2)",
        "fee": "integer",
        "ok": "boolean",
        "rate": "double",
        "at": "date",
    },
}
ODD = "it's; \\' %s {{ x }}"
MARCH = HEADER + (
    "1,2026-03-01 00:30,4000,USD,100,1,true,1.5,2026-03-31\n"
    "2,2026-03-28 23:30,4000,JPY,10000,,false,,2026-03-31\n"
    f"3,2026-02-28 23:30,4000,{ODD},5,1,,,2026-03-31\n"
    "4,2026-03-05 00:00,4000,,4,1,,,2026-03-31\n"
    "5,2026-03-05 00:00,4000,USD,9,1,,,2026-03-31\n"
    "6,2026-03-05 00:00,4000,USD,2,1,,,2026-03-31\n"
)
APRIL = HEADER + (
    "1,2026-03-01 00:30,4000,EUR,100,1,true,1.5,2026-03-31\n"
    "2,2026-03-28 23:30,2400,JPY,10000,,false,,2026-04-01\n"
    f"3,2026-03-02 23:30,4000,{ODD},5,1,,,2026-04-01\n"
    "5,2026-03-05 00:00,,GBP,9,1,,,2026-04-01\n"
)


def test_the_logs_the_findings_and_the_bridge_are_the_same(twins_of):
    twins = twins_of(t=FEED).load({"t_2026-03-31.csv": MARCH}, *NO_TESTS)
    for project in twins:
        dates = ("--from", "2026-03-01", "--to", "2026-03-28")
        project.tieout("close", "t", ODD, *dates, "--group", "account", "--by", "me")
        project.tieout("correct", "t_2026-03-31.csv:7", "--set", "d=2025-01-01", "--reason", "year")
    twins.load({"t_2026-04-01.csv": APRIL}).assert_same()
    assert sorted(
        twins.served.rows(
            "select currency, amount from ops.open_items where kind = 'CLOSED_PERIOD_MOVED'"
        )
    ) == [("EUR", "100.00"), ("JPY", "0.00"), ("USD", "-111.00"), (ODD, "5.00")]

    expected, found = (json.loads(p.tieout("explain", "t", ODD, "--json")) for p in twins)
    for part in ("totals", "lines", "groups"):
        assert found[part] == expected[part]
    assert [(line["cause"], line["keys"][0]["key"]) for line in found["lines"]] == [
        ("restated", "1"),
        ("withdrawn", "5"),
        ("corrected", "6"),
        ("moved_between_periods", "3"),
        ("reclassified", "2"),
    ]
    twins.served.tieout("close", "t", ODD, "--pack", "pack.zip")
    assert "agrees" in twins.served.tieout("recount", "--pack", "pack.zip")

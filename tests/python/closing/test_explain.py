import json
from decimal import Decimal

import pytest


def explain(project, *options, feed="jobs", exit=0):
    printed = project.tieout("explain", feed, "2026-03", "--json", *options, exit=exit)
    return json.loads(printed[printed.index("{") :])


def keys(bridge):
    return {line["cause"]: [key["key"] for key in line["keys"]] for line in bridge["lines"]}


def amounts(figure):
    return {cause: amount for cause, amount in figure["lines"].items() if Decimal(amount)}


@pytest.mark.parametrize(
    ("cause", "rows", "revenue", "evidence"),
    [
        ("restated", "0", "0.75", [("RESTATED", "jobs_2026-04-03.csv", 3)]),
        (
            "late",
            "2",
            "1536.00",
            [("LATE", "jobs_2026-04-03.csv", 9), ("HELD", "jobs_2026-03-30.csv", 11)],
        ),
        ("withdrawn", "-1", "-4.00", [("WITHDRAWN", "jobs_2026-04-03.csv", 4)]),
        ("deleted", "-1", "-8.00", [("DELETED", "jobs_2026-04-03.csv", 5)]),
        ("reject_corrected", "1", "16.00", [("CORRECTED", "jobs_2026-04-03.csv", 6)]),
        (
            "moved_between_periods",
            "0",
            "32.00",
            [("ENTERS", "jobs_2026-04-03.csv", 8), ("LEAVES", "jobs_2026-04-03.csv", 7)],
        ),
        ("reclassified", "0", "0.00", [("STEADY", "jobs_2026-04-03.csv", 2)]),
        ("moved_between_groups", "0", "0.00", [("REGROUPED", "techs_2026-04-03.csv", 2)]),
    ],
)
def test_each_line_has_its_amount_keys_and_files(moved_once, cause, rows, revenue, evidence):
    bridge = moved_once.bridge
    assert bridge["rows"]["lines"][cause] == rows
    assert bridge["totals"]["revenue"]["lines"][cause] == revenue
    [line] = [line for line in bridge["lines"] if line["cause"] == cause]
    sources = {key["key"]: key["version"] or key["now"] for key in line["keys"]}
    assert [(key, s["file_name"], s["line"]) for key, s in sources.items()] == evidence
    assert {file["file_name"] for file in line["files"]} == {file for _, file, _ in evidence}


def test_the_lines_lead_from_the_signed_figure_to_the_table(moved_once):
    [(revenue, cost)] = moved_once.rows(
        "select sum(revenue), sum(cost) from fct_jobs where month(day) = 3"
    )
    assert {
        name: (f["signed"], f["current"], f["unexplained"])
        for name, f in moved_once.bridge["totals"].items()
    } == {"revenue": ("175.00", revenue, "0.00"), "cost": ("17.50", cost, "0.00")}
    printed = moved_once.tieout("explain", "jobs", "2026-03")
    assert "RESTATED  revenue 2.00 -> 2.75  jobs_2026-04-03.csv line 3" in printed
    assert "East -> West" in printed


def test_each_group_has_a_bridge_of_its_own(moved_once):
    groups = {
        g["value"]: g["totals"]["revenue"] for g in moved_once.bridge["groups"]["techs.region"]
    }
    assert amounts(groups["East"]) == {"moved_between_groups": "-128.00"}
    assert amounts(groups["West"]) == {"moved_between_groups": "128.00"}
    assert (groups["North"]["signed"], groups["North"]["current"]) == ("47.00", "1619.75")
    assert {figure["unexplained"] for figure in groups.values()} == {"0.00"}


@pytest.mark.long
def test_a_changed_rule_is_told_apart_from_new_records(moved, moved_once):
    moved.declare(jobs={"exclude": {"LARGE": "revenue = 128"}}).build("--full-refresh")
    bridge = explain(moved)
    assert bridge["changed_rules"] == {"jobs": ["exclude"]}
    assert keys(bridge)["rule_changed"] == ["TRIAL", "REGROUPED"]
    before = amounts(moved_once.bridge["totals"]["revenue"])
    assert amounts(bridge["totals"]["revenue"]) == before | {"rule_changed": "128.00"}


@pytest.mark.parametrize(
    ("edit", "unexplained", "found"),
    [
        ("update fct_jobs set revenue = 2.76 where job = 'RESTATED'", "0.01", ["RESTATED"]),
        ("update fct_jobs set revenue = 2.00 where job = 'RESTATED'", "-0.75", ["RESTATED"]),
        ("update fct_jobs set customer = 'D' where job = 'REGROUPED'", "0.00", ["REGROUPED"]),
        ("delete from fct_jobs where job = 'STEADY'", "-1.00", ["STEADY"]),
        ("insert into fct_jobs from fct_jobs where job = 'STEADY'", "1.00", ["STEADY"]),
        (
            "insert into fct_jobs (job, _key, day, revenue) values ('X', 'X', '2026-03-01', 7)",
            "7.00",
            ["X"],
        ),
        (
            "update fct_jobs set revenue = revenue + if(job = 'LATE', 0.01, -0.01) "
            "where job in ('LATE', 'STEADY')",
            "0.00",
            ["LATE", "STEADY"],
        ),
        (
            "update fct_jobs set revenue = 130 where job = 'REGROUPED'; "
            "update ops.records_jobs set revenue = 130 where job = 'REGROUPED'",
            "2.00",
            ["REGROUPED"],
        ),
    ],
)
def test_an_edit_by_hand_is_unexplained_and_moves_no_line(
    moved, moved_once, edit, unexplained, found
):
    moved.tamper(edit)
    bridge = explain(moved, exit=1)
    assert bridge["totals"]["revenue"]["unexplained"] == unexplained
    assert bridge["totals"]["revenue"]["lines"] == moved_once.bridge["totals"]["revenue"]["lines"]
    assert keys(bridge)["unexplained"] == found


def test_an_edited_dimension_is_no_move_between_groups(signed):
    assert explain(signed)["lines"] == []
    signed.tamper("update dim_techs set region = 'West' where tech = 'T2'")
    assert keys(explain(signed, exit=1)) == {"unexplained": ["REGROUPED"]}


@pytest.mark.long
def test_a_redelivery_is_explained_after_the_replaced_records_are_gone(signed):
    path = signed.root / "inbox/jobs_2026-03-30.csv"
    text = (
        path.read_text()
        .replace("2026-02-07", "2026-03-07")
        .replace("03-01,C,T1,1.00", "03-01,C,T2,1.50")
    )
    signed.load({path.name: text})
    signed.forget_all_but_the_archive()
    signed.build()
    bridge = explain(signed)
    assert keys(bridge) == {
        "restated": ["STEADY"],
        "moved_between_periods": ["ENTERS"],
        "moved_between_groups": ["STEADY"],
    }
    assert {file["file_name"] for line in bridge["lines"] for file in line["files"]} == {path.name}
    [east] = [
        g["totals"]["revenue"] for g in bridge["groups"]["techs.region"] if g["value"] == "East"
    ]
    assert amounts(east) == {"restated": "0.50", "moved_between_groups": "1.00"}


@pytest.mark.long
def test_an_earlier_load_gives_the_same_bridge_as_a_close_at_that_moment(moved):
    journal = sorted(moved.root.glob("archive/dev/*/journal/*"))
    bridge = explain(moved, "--since", "inbox/jobs_2026-03-31.csv")
    assert bridge["start"]["file_name"] == "jobs_2026-03-31.csv"
    signed = explain(moved)
    assert [bridge[part] for part in ("totals", "lines", "groups")] == [
        signed[part] for part in ("totals", "lines", "groups")
    ]
    assert sorted(moved.root.glob("archive/dev/*/journal/*")) == journal


@pytest.mark.long
def test_snapshots_with_a_compound_key_and_a_local_month(project):
    columns = {"shop": "integer", "item": "varchar", "at": "timestamp", "amount": "bigint"}
    project.declare(
        sales={
            "delivers": "snapshots",
            "publish": "fact",
            "on_absent": "retire",
            "timezone": "Asia/Tokyo",
            "key": ["shop", "item"],
            "business_date": "at",
            "totals": ["amount"],
            "columns": columns,
        }
    )
    kept = "shop,item,at,amount\n1,kept,2026-03-01 00:30,1\n1,april,2026-04-01 00:30,2\n"
    project.load({
        "sales_2026-04-01.csv": kept + "1,gone,2026-03-05,4\n",
        "sales_2026-04-02.csv": kept + "".join(f"2,new {n:02},2026-03-06,8\n" for n in range(12)),
    })  # fmt: skip

    # Never closed, so the bridge starts from the load before the last.
    bridge = explain(project, feed="sales")
    assert bridge["start"]["file_name"] == "sales_2026-04-01.csv"
    amount = bridge["totals"]["amount"]
    assert (amount["signed"], amounts(amount), amount["current"]) == (
        "5",
        {"late": "96", "deleted": "-4"},
        "97",
    )
    late, deleted = bridge["lines"]
    assert (late["key_count"], len(late["keys"])) == (12, 10)
    assert (deleted["keys"][0]["key"], deleted["files"][0]["file_name"]) == (
        "1, gone",
        "sales_2026-04-02.csv",
    )

    project.tieout("close", "sales", "2026-03", "--by", "controller", "--expect", "amount=97")
    project.tieout("discard", "sales_2026-04-02.csv", "--reason", "another company's file")
    project.build()
    assert project.values(
        "select amount from ops.open_items where kind = 'CLOSED_PERIOD_MOVED'"
    ) == ["-92.00"]
    bridge = explain(project, "--all", feed="sales")
    assert amounts(bridge["totals"]["amount"]) == {"withdrawn": "-96", "restated": "4"}
    assert len(keys(bridge)["withdrawn"]) == 12
    assert [d["file_name"] for d in bridge["backed_out_deliveries"]] == ["sales_2026-04-02.csv"]

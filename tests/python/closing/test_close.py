import json

import duckdb
import pytest

CLOSE = ("close", "jobs", "2026-03", "--by", "controller")
HEADER = "job,day,customer,tech,revenue,cost,updated_at,is_deleted\n"
FINDINGS = "select is_blocking, amount, next_command from ops.open_items where kind = 'CLOSED_PERIOD_MOVED'"
REVISIONS = (
    "select _revision, _is_latest, count(*), sum(revenue) from ops.signed_jobs "
    "where _period = '2026-03' group by all order by 1"
)


def stored(project):
    return sorted(path.name for path in (project.root / "archive/dev/jobs").glob("*/*"))


def test_a_close_signs_the_totals_the_groups_and_what_is_behind_them(signed_once):
    close = signed_once.close
    assert (close["is_signed"], close["revision"], close["by"]) == (True, 1, "controller")
    assert (close["rows"], close["totals"]) == (6, {"revenue": "175.00", "cost": "17.50"})
    assert [
        (g["value"], g["rows"], g["totals"]["revenue"]) for g in close["groups"]["techs.region"]
    ] == [
        ("East", 1, "128.00"),
        ("North", 5, "47.00"),
    ]
    assert {
        name: [d["file_name"] for d in b["deliveries"]] for name, b in close["basis"].items()
    } == {
        "jobs": ["jobs_2026-03-30.csv", "jobs_2026-03-31.csv"],
        "techs": ["techs_2026-03-01.csv"],
    }
    assert close["basis"]["jobs"]["declared"]["settings"]["reject"] == {
        "NO_CUSTOMER": "customer is null"
    }
    assert signed_once.rows(
        'select "techs.region", sum(revenue) from ops.signed_jobs group by 1 order by 1'
    ) == [
        ("East", "128.00"),
        ("North", "47.00"),
    ]


def test_an_outside_figure_ties_through_rejects_that_each_count_once(signed_once):
    assert signed_once.close["ties"]["revenue"] == {
        "signed": "175.00",
        "rejected": "16.50",
        "excluded": "256.00",
        "expected": "447.50",
        "difference": "0.00",
    }
    assert signed_once.close["left_out"]["undated"]["totals"]["revenue"] == "0.25"


def test_a_figure_that_is_a_cent_out_signs_nothing(signed):
    before = stored(signed)
    printed = signed.tieout(*CLOSE, "--expect", "revenue=447.51", exit=1)
    assert (
        "447.51 expected = 175.00 published + 16.50 rejected + 256.00 excluded + 0.01 NOT"
        in printed
    )
    assert "1,447.50 expected" in signed.tieout(*CLOSE, "--expect", "revenue=1,447.50", exit=1)
    assert stored(signed) == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("close", "jobs", "2026-13", "--by", "x"), "Name a month"),
        (("close", "jobs", "2026-03", "--by", " "), "Say who signs"),
        (("close", "techs", "2026-03", "--by", "x"), "only a fact has periods"),
        ((*CLOSE, "--expect", "profit=1"), "It has: revenue, cost"),
        ((*CLOSE, "--expect", "revenue=NaN"), "plain digits"),
        ((*CLOSE, "--expect", "revenue=1,005"), "plain digits"),
        (("explain", "jobs", "2026-03", "--revision", "2"), "The latest is 1"),
        (("explain", "jobs", "2026-03", "--since", "other.csv"), "no delivery with the name"),
    ],
)
def test_a_wrong_request_says_what_to_do(signed_once, words, message):
    assert message in signed_once.tieout(*words, exit=2)


@pytest.mark.long
def test_it_refuses_until_nothing_waits_or_blocks(signed):
    signed.drop({"jobs_2026-04-01.csv": ""})
    assert "jobs_2026-04-01.csv waits in the inbox" in signed.tieout(*CLOSE, exit=2)
    signed.build(exit=1)
    assert "BLOCKING EMPTY_FILE" in signed.tieout(*CLOSE, exit=2)
    signed.tieout("discard", "jobs_2026-04-01.csv", "--reason", "empty")
    assert "revision 2 signed" in signed.tieout(*CLOSE)
    signed.tieout("discard", "jobs_2026-03-31.csv", "--reason", "wrong")
    assert "tieout run" in signed.tieout(*CLOSE, exit=2)


@pytest.mark.long
def test_it_refuses_a_warehouse_that_was_restored_from_before_a_load(moved, signed_once):
    (moved.root / "warehouse.duckdb").write_bytes(
        (signed_once.root / "warehouse.duckdb").read_bytes()
    )
    assert "behind the archive" in moved.tieout(*CLOSE, exit=2)


def test_it_refuses_an_edited_or_a_held_warehouse(signed):
    signed.tamper("update fct_jobs set revenue = revenue + 0.01 where job = 'STEADY'")
    assert "fct_jobs differs from the feed's records" in signed.tieout(*CLOSE, exit=2)
    with duckdb.connect(signed.root / "warehouse.duckdb"):
        assert "holds the warehouse" in signed.tieout(*CLOSE, exit=2)


def test_a_load_that_moves_the_period_raises_a_finding_until_it_is_closed_again(moved):
    assert moved.rows(FINDINGS) == [(False, "1572.75", "tieout explain jobs 2026-03")]
    assert "CLOSED_PERIOD_MOVED" in moved.tieout("status")
    moved.tieout(*CLOSE)
    assert moved.rows(FINDINGS) == []
    assert "CLOSED_PERIOD_MOVED" not in moved.tieout("status")

    revisions = [(1, False, 6, "175.00"), (2, True, 7, "1747.75")]
    assert moved.rows(REVISIONS) == revisions
    moved.forget_all_but_the_archive()
    moved.build()
    assert moved.rows(REVISIONS) == revisions
    assert moved.rows(
        "select revision, signed_by, totals['cost'] from ops.closes_jobs order by 1"
    ) == [
        (1, "controller", "17.50"),
        (2, "controller", "174.70"),
    ]
    assert moved.rows(FINDINGS) == []
    for options, signed in ((["--revision", "1"], "175.00"), ([], "1747.75")):
        revenue = json.loads(moved.tieout("explain", "jobs", "2026-03", *options, "--json"))[
            "totals"
        ]["revenue"]
        assert (revenue["signed"], revenue["current"], revenue["unexplained"]) == (
            signed,
            "1747.75",
            "0.00",
        )


@pytest.mark.long
def test_only_a_real_movement_raises_it_even_one_that_leaves_the_total(signed):
    signed.load({"jobs_2026-04-01.csv": HEADER + "APRIL,2026-04-01,C,T1,5.00,1.00,2026-04-01,\n"})
    assert signed.rows(FINDINGS) == []
    # The version keeps its surrogate key, so no row of the fact is touched.
    signed.load(
        {"techs_2026-03-01.csv": "tech,region,since\nT1,North,2026-01-01\nT2,South,2026-01-01\n"}
    )
    assert signed.rows(FINDINGS) == [(False, "0.00", "tieout explain jobs 2026-03")]


def test_damaged_signed_rows_are_noticed(signed):
    [path] = signed.root.glob("archive/dev/jobs/files/*signed.parquet")
    path.chmod(0o644)
    path.write_bytes(path.read_bytes().replace(b"PAR1", b"PAR2"))
    assert f"{path.name} is damaged" in signed.tieout("explain", "jobs", "2026-03", exit=2)

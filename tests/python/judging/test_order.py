"""Names, duplicates and lines decide among records that rank equally, and are said to."""

import pytest
from landed import findings, live, loaded, verdicts
from payments import PAYMENTS, SNAPSHOTS, items, payments

LOG = {
    "delivers": "changes", "publish": "fact", "key": "id", "updated_at": "at",
    "deleted_when": "op = 'D'", "exclude": {"TEST": "note = 'test'"},
    "columns": {
        "id": "integer", "at": "timestamp", "op": {"type": "varchar", "track": False},
        "state": "varchar", "note": {"type": "varchar", "track": False},
    },
}  # fmt: skip


def log(*lines):
    return "id,op,state,note,at\n" + "".join(f"{line},2026-03-01 09:00:05\n" for line in lines)


def one(amount, key="a"):
    return f"id,amt\n{key},{amount}\n"


def amounts(project):
    return project.values("select amt from fct_t order by id")


def in_order(landing, feed="t"):
    """The amounts of the ok deliveries, in source order."""
    return landing.values(
        f"select amt from {loaded(feed)} join ops._deliveries on _delivery_id = delivery_id "
        "order by source_order"
    )


@pytest.mark.long
def test_a_duplicate_lends_its_name_for_as_long_as_it_stands(project):
    project.declare(t=PAYMENTS, u=PAYMENTS)
    first = {"t_2026-03-01_8.csv": one(10), "t_2026-03-01_9.csv": one(99)}
    project.load(first | {"u_2026-03-01.csv": one(1)})
    assert [(i["kind"], i["file_name"]) for i in items(project)] == [
        ("TIE_DECIDED_BY_NAME", "t_2026-03-01_9.csv")
    ]
    assert "t_2026-03-01_9.csv wins over t_2026-03-01_8.csv" in items(project)[0]["detail"]

    project.load({"t_2026-03-01_10.csv": one(10), "u_2026-03-01 (1).csv": one(1)})
    assert (amounts(project), verdicts(project)["t_2026-03-01_10.csv"]) == (["10.00"], "duplicate")
    # A copy that passes no other file costs no load.
    assert project.values("select status from ops.load_log where feed = 'u' order by 1") == [
        "duplicate",
        "ok",
    ]
    assert "t: nothing new" in project.tieout("run")

    project.tieout("discard", "t_2026-03-01_10.csv", "--reason", "sent by mistake")
    project.build()
    assert amounts(project) == ["99.00"]


def test_a_copy_that_overruled_a_file_needs_a_decision_once_its_original_is_replaced(landing):
    sent = {
        "t_2026-03-01_1.csv": one(10),
        "t_2026-03-01_2.csv": one(99),
        "t_2026-03-01_3.csv": one(10),
    }
    twice = {"t_2026-03-02.csv": one(1, "b"), "t_2026-03-02 (1).csv": one(1, "b")}
    landing.declare(t=PAYMENTS).load(sent | twice)

    landing.load({"t_2026-03-01_1.csv": one(11), "t_2026-03-02.csv": one(2, "b")}, exit=1)

    [item] = findings(landing, "is_blocking")
    landing.run(*item["next_command"].split())
    landing.land()
    assert landing.values(f"select amt from {live()} order by id") == ["10.00", "2.00"]


def test_files_of_one_name_that_were_loaded_undated_are_pointed_out(landing):
    landing.declare(t=PAYMENTS | {"file_date": "none"}).load({"t_2026-05.csv": one(100, "wrong")})
    landing.load({"t_2026-05.csv": one(4)})
    landing.declare(t={"file_date": None}).land("--full-refresh")

    [item] = findings(landing, "kind = 'SENT_TWICE'")
    landing.run(*item["next_command"].split())
    landing.land()
    assert (in_order(landing), findings(landing)) == (["4.00"], [])


def test_a_redelivery_with_another_files_bytes_replaces_its_own_name(landing):
    landing.declare(t=PAYMENTS).load({"t_2026-03-01_a.csv": one(10), "t_2026-03-01_b.csv": one(99)})
    landing.load({"t_2026-03-01_b.csv": one(10)})
    assert (in_order(landing), verdicts(landing)["t_2026-03-01_b.csv"]) == (
        ["10.00"] * 2,
        "replaced ok",
    )


def test_a_pattern_that_moves_a_loaded_file_needs_a_full_refresh(landing):
    landing.declare(t=PAYMENTS, u=PAYMENTS).load({
        "t_jan-of-2026.csv": one(1), "t_feb-of-2026.csv": one(2),
        "u_2026-01-05.csv": one(1), "u_01-02-2026.csv": one(2),
    }, exit=1)  # fmt: skip
    assert "cannot be released" in landing.tieout(
        "release", "u_01-02-2026.csv", "--reason", "x", exit=2
    )

    landing.declare(t={"file_date": "%b-of-%Y"}, u={"file_date": "%d-%m-%Y"})

    assert "--full-refresh --select landed_t+" in landing.land(exit=1)
    assert (in_order(landing, "t"), in_order(landing, "u")) == (["2.00", "1.00"], ["1.00", "2.00"])
    landing.land("--full-refresh")
    assert in_order(landing) == ["1.00", "2.00"]


def test_records_that_only_a_hash_could_order_wait_if_the_choice_matters(landing):
    files = {
        "state": log("1,U,new,", "1,U,paid,"),
        "delete": log("1,U,new,", "1,D,new,"),
        "excluded": log("1,U,new,", "1,U,new,test"),
        "untracked": log("1,I,new,x", "1,U,new,y"),
    }
    landing.declare(f=LOG, h=LOG | {"publish": "history"})
    landing.load(
        {f"{feed}_{name}.csv": text for feed in "fh" for name, text in files.items()}, exit=1
    )
    for feed in "fh":
        found = verdicts(landing, feed)
        assert [found[f"{feed}_{name}.csv"] for name in files] == ["UNRANKED_VERSIONS"] * 3 + ["ok"]


def test_the_last_line_of_the_last_part_wins_if_that_is_declared(project):
    project.declare(t=LOG | {"ties": "last_line", "parts": 2}).load({
        "t_2026-03-01_9.csv": log("1,U,paid,", "2,U,a,", "2,U,b,", "2,U,a,", "1,U,new,", "3,U,a,", "3,D,a,"),
        "t_2026-03-01_10.csv": log("1,U,shipped,"),
    })  # fmt: skip

    assert project.rows("select id, state, _line from fct_t order by 1") == [
        (1, "shipped", 2),
        (2, "a", 5),
    ]
    assert project.values("select line from audit_t where outcome = 'duplicate'") == [3]
    assert items(project) == []
    project.tieout("recount")


def test_a_small_feed_may_lose_half_of_its_rows_or_four_of_them(landing):
    landing.declare(t=PAYMENTS, s=SNAPSHOTS).load({
        "t_4_of_4.csv": payments(4, invalid=4), "t_5_of_10.csv": payments(10, invalid=5),
        "t_5_of_9.csv": payments(9, invalid=5), "t_19_of_19.csv": payments(19, invalid=19),
        "s_2026-03-01.csv": payments(18), "s_2026-03-02.csv": payments(8),
        "s_2026-03-03.csv": payments(9), "s_2026-03-04.csv": payments(4),
    }, exit=1)  # fmt: skip

    stopped = {
        name for feed in "ts" for name, found in verdicts(landing, feed).items() if found != "ok"
    }
    assert stopped == {"t_5_of_9.csv", "t_19_of_19.csv", "s_2026-03-02.csv", "s_2026-03-04.csv"}


def test_a_file_without_the_total_row_of_the_last_one_is_cut_short_unless_vouched_for(landing):
    sidecar = {"suffix": ".sum", "pattern": r"(?P<amt>[\d.]+)"}
    files = {
        "2026-03-01.csv": one(5) + "Total,5\n",
        "2026-03-02.csv": one(7),
        "2026-03-03.csv": "id,amt\n",
    }
    sums = {f"u_{name}.sum": amount for name, amount in zip(files, "570", strict=True)}
    landing.declare(t=PAYMENTS, u=PAYMENTS | {"sidecar": sidecar})
    landing.load({f"{f}_{name}": text for f in "tu" for name, text in files.items()} | sums, exit=1)

    assert [verdicts(landing)[f"t_{name}"] for name in files] == ["ok", "TRUNCATED", "TRUNCATED"]
    assert set(verdicts(landing, "u").values()) == {"ok"}


def test_an_undated_or_monthly_file_is_not_stale(landing):
    dated = {"business_date": "day", "columns": PAYMENTS["columns"] | {"day": "date"}}
    landing.declare(t=PAYMENTS | dated).load({
        "t_backfill.csv": "id,amt,day\na,1,2020-01-01\n", "t_March 2026.csv": "id,amt,day\nb,1,2026-03-20\n",
    })  # fmt: skip
    assert findings(landing) == []

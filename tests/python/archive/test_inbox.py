"""`files` as the URL of a store."""

from datetime import timedelta

import pytest
from archive.server import downloads
from landed import findings, loaded, verdicts
from payments import PAYMENTS, payments

from tieout.declaration.feed import Feed
from tieout.intake.inbox import offered_files

NAMES = [
    *("t_1.csv", "t_2.csv.part", ".t_3.csv", "u_1.csv", "t_a b%20+é#[1].csv", "T_4.csv"),
    *("march/t_5.csv", "march/deep/t_6.csv", ".hidden/t_7.csv", "t_folder/u_2.csv", "t_empty.csv"),
]


@pytest.mark.parametrize(
    "pattern",
    [
        "t_*",
        "*",
        "**",
        "**/t_*",
        "*/t_*",
        "march/**/*.csv",
        "t_?.csv",
        "[tu]_1*",
        ".*/*",
        "t_1.csv",
    ],
)
def test_a_pattern_finds_in_a_store_what_it_finds_on_a_disk(pattern, bucket, landing):
    files = {name: "" if "empty" in name else "id\n" for name in NAMES}
    landing.drop(files)
    bucket.put(files | dict.fromkeys(["", "march/", "t_folder/", "t_nothing/"], ""))
    bucket.put({"t_8.csv": "id\n"}, folder="inner/")

    def found(folder):
        feed = Feed("t", (), (), files=f"{folder}/{pattern}")
        rival = Feed("r", (), (), files=f"{folder}/march/deep/t_6*")
        return sorted(offered_files(landing.root, feed, [feed, rival]))

    assert found(f"{bucket.url}/in") == found("inbox") != []


def test_sidecars_folders_strays_and_a_redelivery(landing, bucket):
    sidecar = {"suffix": ".ctl", "pattern": r"rows=(?P<rows>\d+)"}
    columns = PAYMENTS["columns"] | {"region": "varchar"}
    bucket.serve(landing, files=f"{bucket.url}/in/*/t_*.csv", sidecar=sidecar, columns=columns)
    north, south = "region=north/t_2026-03-01.csv", "region=south/t_2026-03-02.csv"
    bucket.put({north: payments(2), f"{north}.ctl": "rows=2", south: payments(1, 5), "x.txt": "?"})
    landing.land(exit=1)
    assert verdicts(landing) == {north: "ok", south: "CONTROL_MISMATCH"}
    [stray] = findings(landing, "kind = 'UNCLAIMED_FILE'")
    assert stray["detail"].startswith(f"{bucket.url}/in/x.txt matches no feed")

    bucket.put({f"{south}.ctl": "rows=1", north: payments(2, amount="3.00")})
    landing.land()
    assert verdicts(landing) == {north: "replaced ok", south: "ok"}
    assert landing.rows(f"select region, sum(amt) from {loaded()} group by all order by all") == [
        ("north", "6.00"),
        ("south", "1.00"),
    ]
    assert not [line for line in bucket.server.requests if line.startswith("DELETE")]
    assert len(bucket.keys("in/")) == 5
    assert not (landing.root / "archive").exists()


def test_a_delivery_beyond_the_first_thousand_objects_is_found(stored, bucket):
    bucket.put({f"t_1999_{n}.csv.part": "?" for n in range(1_100)})
    bucket.put({"t_2026-03-01.csv": payments(2)})
    stored.land()
    assert verdicts(stored) == {"t_2026-03-01.csv": "ok"}


def test_the_same_bytes_put_again_are_read_once_and_are_no_delivery(stored, bucket):
    bucket.put({"t_today.csv": payments(2)})
    stored.land()
    bucket.server.backend.get_object(bucket.name, "in/t_today.csv").last_modified += timedelta(1)
    assert downloads(bucket.requests_of(stored, "land")) == ["GET in/t_today.csv"]
    assert downloads(bucket.requests_of(stored, "land")) == []
    assert verdicts(stored) == {"t_today.csv": "ok"}


@pytest.mark.parametrize("when", ["before it is read", "half way", "removed"])
def test_an_object_that_is_replaced_while_it_is_read_is_never_mixed(when, stored, bucket):
    name, old, new = "t_2026-03-01.csv", payments(500), payments(500, amount="2.00")
    bucket.put({name: old})

    def replace(usual, request):
        bucket.server.mishaps.clear()
        response = usual()
        bucket.delete(f"in/{name}") if when == "removed" else bucket.put({name: new})
        if when != "half way":
            return usual()
        response.response = [old[:2000].encode()]
        response.headers["Connection"] = "close"
        return response

    bucket.server.mishaps[f"GET .*/in/{name}"] = replace
    stored.land()
    assert (verdicts(stored), bucket.keys("archive/t/files/")) == ({}, [])
    assert [name in row["detail"] for row in findings(stored)] == [True]

    bucket.put({name: new})
    stored.land()
    assert stored.values(f"select sum(amt) from {loaded()}") == ["1000.00"]
    assert [bucket.get(key).decode() for key in bucket.keys("archive/t/files/")] == [new]


def test_an_objects_copy_on_a_disk_is_its_owners_alone(stored, bucket):
    del stored.env["TIEOUT_ARCHIVE"]
    bucket.put({"t_2026-03-01.csv": payments(2)})
    stored.land()
    [copy] = stored.root.glob("archive/dev/t/files/*")
    assert (copy.read_text(), copy.stat().st_mode & 0o777) == (payments(2), 0o400)

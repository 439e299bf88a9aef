"""What the sender asserts: trailers, sidecars, and the number of parts."""

import hashlib

import pytest
from landed import attempts, blocking, findings, loaded, records, verdicts
from payments import PAYMENTS, SNAPSHOTS, payments

SIDECAR = {
    "suffix": ".ctl",
    "pattern": r"^rows=(?P<rows>\d+)(?: amt=(?P<amt>\S+))?(?: sha=(?P<sha256>\w+))?$",
}
CUT = "id,amt\n1,4.50\n2,52"


def day(number, more=""):
    return f"t_2026-03-{number:02}{more}.csv"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def detail(project, name):
    return findings(project, f"file_name = '{name}' and is_blocking")[0]["detail"]


def test_a_trailer_is_asserted_and_not_loaded(landing):
    landing.declare(t=PAYMENTS | {"trailer": r"^TRL,(?P<rows>\d+),(?P<amt>[-\d.]+)$"})
    files = {
        day(1): (payments(2) + "TRL,0002,2.0\r\n\r\n", "ok"),
        day(2): (payments(2, first=2) + "TRL,2,2.00", "ok"),
        day(3): ("id,amt\nTRL,0,0\n", "ok"),
        day(4): (payments(2) + "TRL,3,2.00\n", "CONTROL_MISMATCH"),
        day(5): (payments(2) + "TRL,2,2.001\n", "CONTROL_MISMATCH"),
        day(6): (payments(2), "CONTROL_MISMATCH"),
        day(7): (payments(25) + "TRL,25,2", "TRUNCATED"),
        day(8): (payments(2, invalid=1) + "TRL,2,2.00\n", "CONTROL_MISMATCH"),
    }
    landing.load({name: content for name, (content, _) in files.items()}, exit=1)
    assert verdicts(landing) == {name: verdict for name, (_, verdict) in files.items()}
    assert "For rows it says 3, and the file has 2." in detail(landing, day(4))
    assert "For amt it says 2.001, and the file has 2.00." in detail(landing, day(5))
    assert "lacks its trailer" in detail(landing, day(6))
    assert landing.rows(f"select count(*), sum(amt) from {loaded()}") == [(4, "4.00")]
    assert landing.values(f"select count(*) from {records()}") == [4]


def test_a_sidecar_is_asserted_and_a_late_or_corrected_one_has_its_file_judged_again(landing):
    landing.declare(t=PAYMENTS | {"files": "inbox/t_*.csv", "sidecar": SIDECAR})
    files = {
        day(1): (payments(2), "\ufeffsent today\r\nrows=2 amt=2.00\r\n", "ok"),
        day(2): (payments(2), f"rows=2 sha={sha256(payments(2)).upper()}", "ok"),
        day(3): (payments(2), f"rows=2 sha={sha256('')}", "CONTROL_MISMATCH"),
        day(4): (payments(2), "rows=2 amt=2.01", "CONTROL_MISMATCH"),
        day(5): (payments(2), "rows=2 amt=2,00", "CONTROL_MISMATCH"),
        day(6): (payments(2), "two rows", "CONTROL_MISMATCH"),
        day(7): (payments(2), None, "CONTROL_MISMATCH"),
        day(8): (CUT, "rows=2", "TRUNCATED"),
        day(9): (CUT, "rows=2 amt=56.5", "ok"),
        day(10): (CUT, f"rows=2 sha={sha256(CUT)}", "ok"),
    }
    landing.drop({f"{name}.ctl": sidecar for name, (_, sidecar, _) in files.items() if sidecar})
    landing.drop({f"{day(11)}.ctl": "rows=2"})
    landing.load({name: content for name, (content, *_) in files.items()}, exit=1)
    expected = {name: verdict for name, (*_, verdict) in files.items()}
    assert verdicts(landing) == expected
    assert "no number under decimal_mark" in detail(landing, day(5))
    assert "does not match its `pattern`" in detail(landing, day(6))
    assert f"{day(7)}.ctl has not arrived" in detail(landing, day(7))
    (lone,) = findings(landing, "not is_blocking")
    assert lone["kind"] == "WAITING_FOR_DATA"
    assert f"{day(11)}.ctl has come, and {day(11)} has not" in lone["detail"]

    # The first day's file comes again, and its old sidecar does not vouch for it.
    landing.drop({day(1): payments(3), day(11): payments(2)})
    landing.load({f"{day(4)}.ctl": "rows=2 amt=2", f"{day(7)}.ctl": "rows=2"}, exit=1)
    expected |= {day(1): "ok CONTROL_MISMATCH", day(4): "ok", day(7): "ok", day(11): "ok"}
    assert verdicts(landing) == expected
    assert findings(landing, "kind = 'WAITING_FOR_DATA'") == []

    landing.load({f"{day(1)}.ctl": "rows=3 amt=3.00"}, exit=1)
    assert verdicts(landing) == expected | {day(1): "replaced ok"}
    assert blocking(landing) == [day(3), day(5), day(6), day(8)]
    assert attempts(landing, day(3)) == ["quarantined"]


@pytest.mark.parametrize("feed", [PAYMENTS, SNAPSHOTS], ids=["changes", "snapshots"])
def test_parts_wait_for_each_other_and_are_one_delivery(landing, feed):
    landing.declare(t=feed | {"parts": 2})
    a, b, copy, third = (day(1, part) for part in ("_000001", "_000002", "_000001 (1)", "_000003"))
    landing.load({a: payments(2)})
    (item,) = findings(landing)
    assert (item["kind"], item["is_blocking"]) == ("WAITING_FOR_PARTS", False)
    assert f"1 of 2 parts are here: {a}" in item["detail"]
    assert verdicts(landing) == {}

    landing.load({b: payments(3, first=2), copy: payments(2)})
    assert verdicts(landing) == {f"{a} + {b}": "ok", copy: "duplicate"}
    assert findings(landing) == []
    assert landing.rows(f"select _file_name, count(*) from {loaded()} group by all order by 1") == [
        (a, 2),
        (b, 3),
    ]

    landing.drop({day(2, "_a"): payments(5), day(2, "_b"): "id\n"})
    landing.load({b: payments(4, first=2), third: payments(1, first=9)}, exit=1)
    broken = f"{day(2, '_a')} + {day(2, '_b')}"
    assert verdicts(landing) == {
        f"{a} + {b}": "replaced ok",
        copy: "duplicate",
        third: "CONTROL_MISMATCH",
        broken: "MISSING_COLUMN",
    }
    assert f"In {day(2, '_b')}: " in detail(landing, broken)
    assert landing.values(f"select count(*) from {loaded()}") == [6]

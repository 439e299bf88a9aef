"""The guards on a delivery's files, and the manifest. One build judges them all."""

import gzip
import hashlib
from datetime import UTC, datetime, timedelta

import pytest
from payments import PAYMENTS, guard, items, verdicts


def in_hours(hours):
    return f"t_{datetime.now(UTC) + timedelta(hours=hours):%Y-%m-%dT%H-%M-%S}.csv"


def day(number, extension="csv"):
    return f"t_2026-03-{number:02}.{extension}"


# By file: its content, its verdict, and words of the open item. The order is source order.
FILES = {
    day(1): ("id,amt\n1,4.5\n2,52", "TRUNCATED", "on line 3, has fewer decimal places"),
    day(2): ("id,amt\n1,4.50\n2", "TRUNCATED", "the last record, on line 3, is incomplete"),
    day(3): ("id,amt\n3,52", "ok", None),
    day(4): ("id,amt\n4,4.50\n5,7\n6,52", "ok", None),
    day(5): ("id,amt\n7,1.00\n", "ok", None),
    day(6): ("id,amt\n8,1.00", "TRUNCATED", f"the previous file, {day(5)}, had one"),
    day(7): ("id,amt\n9,1.00\n", "ok", None),
    day(8): (
        "id,amt\n10,1.00\nTotal,1.01\n",
        "CONTROL_MISMATCH",
        "says 1.01, and the records above it have 1.00",
    ),
    day(9): ("", "EMPTY_FILE", "credentials and disk"),
    day(10): ("id,amt\n", "ok", None),
    day(11): ("id,amt\nZoë,1.00\n".encode("cp1252"), "UNREADABLE", "encoding"),
    day(12): ('id,amt\n"11,2.00\n12,3.00\n', "UNREADABLE", "line 2"),
    day(13, "parquet"): ("id,amt\n", "UNREADABLE", "Parquet"),
    day(14, "xlsx"): (b"PK\x03\x04", "UNREADABLE", "workbook"),
    day(15): ("id,amount\n13,1.00\n", "MISSING_COLUMN", "amt"),
    day(16): ("id,amt,AMT\n14,1.00,2.00\n", "MISSING_COLUMN", "amt"),
    day(17, "CSV.gz"): (gzip.compress(b"id,amt\n15,1.00\n"), "ok", None),
    day(18, "csv.gz"): (gzip.compress(b"id,amt\n16,1.00\n")[:-6], "UNREADABLE", "gzip"),
    in_hours(23): ("id,amt\n17,1.00\nTotal,1.00", "ok", None),
    in_hours(25): ("id,amt\n18,1.00\n", "FUTURE_FILE", "but arrived on"),
    "t_2062-03-02.csv": ("id,amt\n19,1.00", "FUTURE_FILE", "Also TRUNCATED"),
    "t_2062-03-03.csv": ("", "EMPTY_FILE", "Also FUTURE_FILE"),
}
CASES = dict(enumerate(FILES))


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("files") / "project").declare(t=PAYMENTS)
    project.output = project.load({name: case[0] for name, case in FILES.items()}, exit=1)
    return project


@pytest.mark.parametrize("number", CASES)
def test_the_verdict_and_its_open_item(built, number):
    name = CASES[number]
    _, verdict, words = FILES[name]
    assert verdicts(built)[name] == verdict
    found = items(built, f"file_name = '{name}' and is_blocking")
    assert [item["kind"] for item in found] == ([verdict] if words else [])
    for item in found:
        assert item["detail"].startswith(name)
        assert words in item["detail"]


def test_only_the_ok_files_are_published_and_every_attempt_is_logged(built):
    assert built.rows("select count(*), sum(amt) from fct_t") == [(8, "119.50")]
    assert sorted(built.rows("select file_name, status from ops.load_log")) == sorted(
        (name, "ok" if case[1] == "ok" else "quarantined") for name, case in FILES.items()
    )


def test_an_item_has_the_money_if_it_is_known_and_a_command_that_can_work(built):
    found = {i["file_name"]: (i["records"], i["amount"], i["next_command"]) for i in items(built)}
    assert found[day(1)] == (2, "56.50", f"tieout release {day(1)} --reason '<why>'")
    assert found[day(11)] == (None, None, "tieout run")  # A setting would mend it.
    damaged = day(14, "xlsx")
    assert found[damaged] == (None, None, f"tieout discard {damaged} --reason '<why>'")


def test_the_failed_build_says_which_file_is_wrong_and_how(built):
    assert f"{day(9)} has 0 bytes" in built.output


def test_a_guard_that_could_not_look_does_not_say_passed(built):
    assert guard(built, day(11), "TOO_MANY_REJECTS") == "not evaluated"
    assert guard(built, day(11), "MISSING_COLUMN") == "not evaluated"
    assert guard(built, day(5), "TOO_MANY_REJECTS") == "passed"
    assert guard(built, day(5), "CONTROL_MISMATCH") is None


def test_every_file_is_archived_whole_and_read_only_and_the_inbox_is_left_alone(built):
    for name, stored, sha256, size in built.rows(
        "select file_name, archived_as, sha256, bytes from ops.deliveries"
    ):
        sent = FILES[name][0]
        sent = sent if isinstance(sent, bytes) else sent.encode()
        stored = stored[0] if isinstance(stored, list) else stored
        (copy,) = built.root.glob(f"archive/dev/t/files/{stored.rpartition('/')[2]}")
        assert copy.read_bytes() == (built.root / "inbox" / name).read_bytes() == sent
        assert (sha256, size) == (hashlib.sha256(sent).hexdigest(), len(sent))
        assert copy.name.startswith(name[:12])
        assert not copy.stat().st_mode & 0o222

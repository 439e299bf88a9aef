"""An evidence pack of the month of jobs, written after the month has moved."""

import csv
import hashlib
import io
import json
import shutil
import subprocess
import zipfile

import pytest
from landed import Landing

from tieout.packs import write


@pytest.fixture(scope="module")
def members(moved_once, tmp_path_factory):
    project = moved_once.copy(tmp_path_factory.mktemp("packing") / "project")
    project.forget_all_but_the_archive()
    printed = project.tieout("close", "jobs", "2026-03", "--pack", "march.zip")
    assert hashlib.sha256((project.root / "march.zip").read_bytes()).hexdigest() in printed
    return unpacked(project.root / "march.zip")


def unpacked(path):
    with zipfile.ZipFile(path) as pack:
        return {name: pack.read(name) for name in pack.namelist()}


def table(members, name):
    return list(csv.DictReader(io.StringIO(members[name].decode())))


def recount(folder, members, exit, sums_anew=True):
    """In a folder that has nothing but the pack."""
    members = dict(members)
    if sums_anew:
        del members["SHA256SUMS"]
        sums = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in members.items())
        members["SHA256SUMS"] = "".join(sums)
    with zipfile.ZipFile(folder / "pack.zip", "w") as pack:
        for name, data in members.items():
            pack.writestr(name, data)
    return Landing(folder).tieout("recount", "--pack", "pack.zip", exit=exit)


def source(members, name):
    [found] = (member for member in members if member.endswith(name))
    return found


def test_it_holds_what_stood_at_the_close_and_nothing_later(members, tmp_path):
    assert sorted(name.rpartition("_")[2] for name in members if name.startswith("sources/")) == [
        "2026-03-01.csv",
        "2026-03-30.csv",
        "2026-03-31.csv",
    ]
    assert [row["status"] for row in table(members, "deliveries.csv")] == ["ok"] * 3
    assert [(row["job"], row["_line"]) for row in table(members, "signed.csv")][:2] == [
        ("STEADY", "2"),
        ("RESTATED", "3"),
    ]
    assert sorted((row["_outcome"], row["revenue"]) for row in table(members, "left_out.csv")) == [
        ("excluded", "256.00"),
        ("rejected", "0.25"),
        ("rejected", "0.50"),
        ("rejected", "16.00"),
    ]
    assert b"NO_CUSTOMER: customer is null" in members["declarations/jobs.yml"]
    for words in ("signed by controller", "447.50 expected", "HELD_RECORDS"):
        assert words in members["summary.txt"].decode()

    for name, data in members.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    program = ["sha256sum"] if shutil.which("sha256sum") else ["shasum", "-a", "256"]
    checked = subprocess.check_output([*program, "-c", "SHA256SUMS"], cwd=tmp_path, text=True)
    assert checked.count(": OK") == len(members) - 1


def test_the_signed_figure_is_derived_from_the_pack_alone(members, tmp_path):
    printed = recount(tmp_path, members, exit=0, sums_anew=False)
    assert "jobs 2026-03, revision 1: agrees with the pack" in printed
    assert "revenue 175.00 175.00" in " ".join(printed.split())


@pytest.mark.parametrize(
    ("name", "old", "new", "sums_anew", "says"),
    [
        ("summary.txt", "175.00", "185.00", False, "SHA256SUMS summary.txt SHA-256"),
        ("jobs_2026-03-30.csv", "T1,1.00", "T1,9.00", True, "jobs_2026-03-30.csv SHA-256"),
        ("signed.csv", "1.00", "9.00", True, "signed.csv row 1 cells"),
        ("signed.parquet", "PAR1", "PAR2", True, "signed.parquet SHA-256"),
        ("close.json", '"175.00"', '"175.01"', True, "(all rows) revenue 175.00 175.01"),
        ("close.json", '"47.00"', '"46.00"', True, "techs.region: North revenue 47.00 46.00"),
        ("close.json", "customer is null", "customer is not null", True, "STEADY rows 0 1"),
        ("close.json", '"2026-03-31",', '"2026-03-30",', True, "REGROUPED rows 0 1"),
        ("deliveries.json", '"end": "2026-03-31', '"end": "2026-04-30', True, "HELD rows 1 0"),
    ],
)
def test_a_changed_pack_is_found_out(members, tmp_path, name, old, new, sums_anew, says):
    name = source(members, name)
    assert old.encode() in members[name]
    changed = members | {name: members[name].replace(old.encode(), new.encode())}
    assert says in " ".join(recount(tmp_path, changed, 1, sums_anew).split())


def test_groups_are_derived_from_the_sources_of_the_lookup(members, tmp_path):
    name = source(members, "techs_2026-03-01.csv")
    other = members[name].replace(b"East", b"West")
    old, new = (hashlib.sha256(data).hexdigest().encode() for data in (members[name], other))
    forged = {n: data.replace(old, new) for n, data in members.items()} | {name: other}
    assert "REGROUPED techs.region West East" in " ".join(recount(tmp_path, forged, 1).split())


def test_a_pack_that_lacks_a_source_or_has_a_stray_file_does_not_agree(members, tmp_path):
    lacking = {n: data for n, data in members.items() if not n.endswith("jobs_2026-03-31.csv")}
    assert "missing" in recount(tmp_path, lacking, 1)
    (folder := tmp_path / "auditor").mkdir()
    assert "not listed" in recount(folder, members | {"../stray": b"x"}, 1, sums_anew=False)
    assert not (tmp_path / "stray").exists()


def test_what_is_no_pack_or_has_a_rule_that_reads_files_is_refused(members, tmp_path):
    rule = b"exists (from read_text('pack.zip'))"
    close = members["close.json"].replace(b"customer is null", rule)
    assert "a subquery" in recount(tmp_path, members | {"close.json": close}, 2)
    assert "no evidence pack" in recount(tmp_path, members | {"close.json": b"[]"}, 2)
    (tmp_path / "pack.zip").write_text("no zip")
    assert "no evidence pack" in Landing(tmp_path).tieout("recount", "--pack", "pack.zip", exit=2)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (("2026-03",), "Say who signs"),
        (("2026-03", "--pack", "new.zip", "--group", "tech"), "give only --pack"),
        (("2026-03", "--pack", "new.zip", "--revision", "2"), "The latest is 1"),
        (("2026-02", "--pack", "new.zip"), "has not been closed"),
        (("2026-03", "--by", "x", "--revision", "1", "--pack", "new.zip"), "Give only one"),
        (("2026-03", "--by", "x", "--pack", "dbt_project.yml"), "replaces nothing"),
        (("2026-03", "--by", "x", "--pack", "none/new.zip"), "no folder none"),
    ],
)
def test_a_wrong_request_signs_and_writes_nothing(signed_once, words, says):
    assert says in Landing(signed_once.root).tieout("close", "jobs", *words, exit=2)
    assert not (signed_once.root / "new.zip").exists()
    assert signed_once.values("select revision from ops.closes_jobs") == [1]


def test_a_pack_that_cannot_be_written_leaves_no_file_and_says_that_the_close_stands(
    signed, monkeypatch
):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(write, "write_csv", full_disk)
    words = ("close", "jobs", "2026-03", "--by", "x", "--pack", "new.zip")
    assert "Revision 2 was signed, but" in Landing(signed.root).tieout(*words, exit=2)
    assert [*signed.root.glob("new.zip"), *signed.root.glob(".draft-*")] == []


@pytest.mark.long
def test_decisions_and_corrections_are_those_of_each_revision(signed, tmp_path):
    signed.drop({"jobs_2026-04-01.csv": ""}).tieout("land", exit=1)
    signed.tieout("discard", "jobs_2026-04-01.csv", "--reason", "=empty", "--by", "ann")
    signed.tieout("correct", "jobs_2026-03-30.csv:2", "--set", "customer=@C", "--reason", "typo")
    signed.build()
    (signed.root / "inbox/jobs_2026-03-30.csv").chmod(0o600)
    next(signed.root.glob("archive/dev/jobs/files/*jobs_2026-03-30.csv")).chmod(0o400)
    words = ("close", "jobs", "2026-03")
    close = json.loads(signed.tieout(*words, "--by", "x", "--pack", "second.zip", "--json"))
    signed.tieout(*words, "--revision", "1", "--pack", "first.zip")
    assert close["pack"]["revision"] == 2
    assert (signed.root / "second.zip").stat().st_mode & 0o077 == 0

    first, second = (unpacked(signed.root / name) for name in ("first.zip", "second.zip"))
    assert table(first, "decisions.csv") == table(first, "corrections.csv") == []
    [decision], [correction] = table(second, "decisions.csv"), table(second, "corrections.csv")
    assert (decision["action"], decision["by"], decision["reason"]) == ("discard", "ann", "'=empty")
    assert (correction["line"], correction["as_sent"], correction["as_corrected"]) == (
        "2",
        "C",
        "'@C",
    )
    for pack in (first, second):
        assert "agrees" in recount(tmp_path, pack, 0, sums_anew=False)

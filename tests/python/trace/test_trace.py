"""One key's story, in a fact fed by changes and in a history fed by snapshots."""

import hashlib
import json

import pytest

JOBS = {
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "updated_at": "ts",
    "totals": ["amt"],
    "reject": {"NEGATIVE": "amt < 0"},
    "exclude": {"TEST": "amt = 999"},
    "deleted_when": "amt = 0",
    "columns": {"id": "integer", "ts": "timestamp", "amt": "decimal(18,2)"},
}
STAFF = {
    "delivers": "snapshots",
    "publish": "history",
    "key": ["who", "desk"],
    "on_absent": "retire",
    "columns": {
        "who": {"type": "varchar", "fold": "upper"},
        "desk": {"type": "integer", "nullable": True},
        "region": "varchar",
    },
}
ROSTERS = ["a,,N", "a,,N", "A,,N", "a,,N\na,,N", "a,,S\x1b", "c,1,N", "c,1,N", "a,,W"]
FILES = {
    "jobs_2026-03-01.csv": "id,ts,amt\n7,2026-03-01 09:00,1.00\n07,2026-03-01 10:00,2.00\n"
    "8,2026-03-01,5.00\n9,2026-03-01,999\n10,2030-01-01,1.00\n11,2026-03-01,1.234\n12,2026-03-01,0\n",
    "jobs_2026-03-02.csv": "id,ts,amt\n7,2026-03-02,3.00\n8,2026-03-02,-5.00\n",
    "jobs_2026-03-03.csv": "id,ts,amt\n8,2026-03-03,6.00\n7,2026-03-03,4.0",
} | {
    f"staff_2026-03-0{day}.csv": f"who,desk,region\nb,1,N\n{rows}\n"
    for day, rows in enumerate(ROSTERS, start=1)
}


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    project = template.copy(tmp_path_factory.mktemp("trace") / "project")
    project.declare(jobs=JOBS, staff=STAFF).load(FILES, exit=1)
    return project


def story(project, *words):
    return json.loads(project.tieout("trace", *words, "--json"))


def steps(found):
    return [(r["file_name"][-6:-4], r["line"], r["outcome"]) for r in found["records"]]


def test_every_record_of_a_key_typed_as_in_a_file(built):
    found = story(built, "jobs", "007")
    assert steps(found) == [
        ("01", 2, "superseded"),
        ("01", 3, "loaded"),
        ("02", 2, "loaded"),
        ("03", 3, "quarantined"),
    ]
    assert [record["is_published"] for record in found["records"]] == [False, False, True, False]
    for record in found["records"]:
        assert record["sha256"] == hashlib.sha256(FILES[record["file_name"]].encode()).hexdigest()
    assert found["records"][-1]["reason"] == "TRUNCATED"
    assert [row["amt"] for row in found["published"]] == ["3.00"]


@pytest.mark.parametrize(
    ("key", "why"),
    [
        ("8", "rejected NEGATIVE: It breaks NEGATIVE: amt < 0."),
        ("9", "excluded TEST: It is left out on purpose, because amt = 999."),
        ("10", "It waits for a delivery that reaches that time."),
        ("11", "amt=1.234"),
        ("12", "It is a delete, because amt = 0."),
    ],
)
def test_why_a_key_is_not_published(built, key, why):
    printed = built.tieout("trace", "jobs", key)
    assert why in printed and "Published now in fct_jobs: nothing" in printed


def test_a_snapshots_repeats_retirement_and_return(built):
    found = story(built, "staff", "a", "")
    assert steps(found) == [
        ("01", 3, "loaded"),
        ("02", None, "loaded"),
        ("04", 3, "loaded"),
        ("04", 4, "duplicate"),
        ("05", 3, "loaded"),
        ("06", None, "retired"),
        ("08", 3, "loaded"),
    ]
    run = [delivery["file_name"] for delivery in found["records"][1]["repeated_in"]]
    assert run == ["staff_2026-03-02.csv", "staff_2026-03-03.csv"]
    assert [(row["region"][0], row["effective_to"][:10]) for row in found["published"]] == [
        ("N", "2026-03-05"),
        ("S", "2026-03-06"),
        ("W", "9999-12-31"),
    ]
    printed = built.tieout("trace", "staff", "a", "")
    assert "(2 deliveries)" in printed and "opens version 3" in printed and "\x1b" not in printed


def test_keys_that_are_unknown_or_wrong(built):
    assert "No delivery has" in built.tieout("trace", "staff", "' or 1=1 --", "1", exit=1)
    assert "in this order: who, desk" in built.tieout("trace", "staff", "a", exit=2)
    assert "not a valid id (integer)" in built.tieout("trace", "jobs", "x", exit=2)


@pytest.mark.long
def test_a_record_of_a_quarantined_snapshot_is_read_from_the_archive(project):
    files = {"staff_2026-03-01.csv": "who,desk,region\nb,1,N\n"}
    files["staff_2026-03-01_again.csv"] = "who,desk,region\nb,1,S\n"
    project.declare(staff=STAFF).load(files, exit=1)
    records = story(project, "staff", "b", "1")["records"]
    assert {r["outcome"]: r["values"]["region"] for r in records} == {
        "loaded": "N",
        "quarantined": "S",
    }

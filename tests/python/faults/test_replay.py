"""The archive alone restores the tables, and damage to it is found and named."""

import json
import shutil

import pytest
from faults.depot import archive, failures, published, tables


def archived(project, pattern):
    return sorted((project.root / "archive/dev/jobs").glob(pattern))


def alter(path):
    """Change one digit, and keep the size."""
    path.chmod(0o644)
    path.write_bytes(path.read_bytes().replace(b"2", b"7", 1))


def test_the_archive_alone_restores_every_table(loaded, after):
    loaded.forget_all_but_the_archive()
    loaded.env["TZ"] = "Pacific/Kiritimati"
    loaded.build()
    assert tables(loaded) == tables(after)
    assert archive(loaded) == archive(after)


def test_verify_finds_no_difference_and_changes_nothing(loaded, after):
    loaded.drop({"jobs_2026-03-09.csv": "not loaded yet"})
    assert loaded.tieout("rebuild", "--verify").splitlines()[-2:] == [
        "dim_staff: 6 rows, identical",
        "fct_jobs: 3 rows, identical",
    ]
    assert archive(loaded) == archive(after)
    warehouses = [project.root / "warehouse.duckdb" for project in (loaded, after)]
    assert warehouses[0].read_bytes() == warehouses[1].read_bytes()


@pytest.mark.long
def test_verify_reports_planted_differences_and_a_rebuild_mends_them(loaded, after):
    loaded.tamper(
        "update fct_jobs set amount = 33.01 where id = '3';"
        "insert into dim_staff from dim_staff where id = 'cy'"
    )
    output = loaded.tieout("rebuild", "--verify", "--json", exit=1)
    found = {table["table"]: table for table in json.loads(output[output.index("[") :])}
    assert {name: (t["only_live"], t["only_rebuilt"]) for name, t in found.items()} == {
        "dim_staff": (1, 0),
        "fct_jobs": (1, 1),
    }
    assert [(row["_side"], row["amount"]) for row in found["fct_jobs"]["examples"]] == [
        ("live", "33.01"),
        ("rebuilt", "33.00"),
    ]
    loaded.tieout("rebuild")
    assert published(loaded) == published(after)


@pytest.mark.parametrize(
    ("pattern", "harm", "word"),
    [
        ("files/*03-02*", alter, "damaged"),
        ("files/*03-02*", lambda path: path.unlink(), "missing"),
        ("journal/00000002*", alter, "damaged"),
        ("journal/00000002*", lambda path: path.unlink(), "missing"),
    ],
)
def test_damage_is_named_and_leaves_the_tables_alone(pattern, harm, word, loaded, after):
    [path] = archived(loaded, pattern)
    harm(path)
    verified = loaded.tieout("rebuild", "--verify", exit=2)
    refreshed = loaded.build("--full-refresh", "--select", "landed_jobs+", exit=1)
    for message in (verified, refreshed, *(failures(loaded, "jobs") or [""])):
        assert f"jobs/{pattern.partition('*')[0]}" in message
        assert path.name in message or (word, path.suffix) == ("missing", ".json")
        assert f"is {word}" in message
        assert "Restore it from a backup" in message
    assert published(loaded) == published(after)


def test_a_build_stops_if_the_archive_lacks_a_delivery(loaded, before, after):
    shutil.rmtree(loaded.root / "archive")
    shutil.copytree(before.root / "archive", loaded.root / "archive")
    for output in (loaded.build(exit=1), loaded.tieout("rebuild", "--verify", exit=2)):
        assert "The warehouse holds the delivery" in output
        assert "Restore the archive" in output
    assert tables(loaded) == tables(after)
    assert archive(loaded) == archive(before)


@pytest.mark.long
def test_losing_the_end_of_the_journal_does_not_undo_a_decision(loaded):
    loaded.tieout("discard", "jobs_2026-03-04.csv", "--reason", "sent by mistake")
    loaded.build()
    decided = published(loaded)
    entries = archived(loaded, "journal/*")
    first_lost = next(n for n, path in enumerate(entries) if '"decision"' in path.read_text())
    for path in entries[first_lost:]:
        path.unlink()
    assert "Restore" in loaded.build(exit=1)
    assert published(loaded) == decided

"""A close is never lost, and no signed value changes."""

import json
import shutil
from types import SimpleNamespace

import duckdb
import pytest

from tieout.archive import store as stores
from tieout.archive.store import Store
from tieout.closes.kept import check_closes
from tieout.closes.signed_rows import SignedRows
from tieout.errors import TieoutError

LACKS = "holds a close of jobs that the archive"


def store_of(project):
    return Store(project.root / "archive/dev", "jobs")


def damage(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.chmod(0o644)
    path.write_bytes(content)


def lose_the_close(project):
    store = store_of(project)
    for path in [store.journal.places()[-1], *store.files.glob("jobs_close_*")]:
        path.unlink()


def test_an_archive_without_the_close_stops_every_command(signed):
    lose_the_close(signed)
    assert LACKS in signed.tieout("land", exit=1)
    assert LACKS in signed.tieout("close", "jobs", "2026-02", "--by", "clerk", exit=2)
    assert LACKS in signed.tieout("explain", "jobs", "2026-03", exit=2)
    assert not list(store_of(signed).files.glob("jobs_close_*"))
    assert signed.values("select signed_by from ops.closes_jobs") == ["controller"]


def test_another_close_of_the_same_revision_is_no_substitute(signed, tmp_path):
    other = signed.copy(tmp_path / "other")
    lose_the_close(other)
    other.tamper("drop view ops.signed_jobs; drop table ops.closes_jobs")
    other.tieout("close", "jobs", "2026-03", "--by", "controller")
    shutil.rmtree(signed.root / "archive")
    shutil.copytree(other.root / "archive", signed.root / "archive")
    assert "revision 1 of 2026-03, signed by controller" in signed.tieout("land", exit=1)


@pytest.mark.long
def test_a_damaged_file_of_the_same_size_fails_a_run_and_a_rebuild(signed):
    signed.tieout("run")
    damage(next(store_of(signed).files.glob("*_signed.parquet")))
    for command in ("run", "rebuild"):
        assert "no longer has its recorded SHA-256" in signed.tieout(command, exit=1)


def test_files_are_hashed_only_when_they_have_been_touched(signed, tmp_path, monkeypatch):
    store = store_of(signed)
    hashed, file_hash = [], stores.file_hash
    monkeypatch.setattr(stores, "file_hash", lambda path: hashed.append(path) or file_hash(path))
    for _ in range(2):
        assert len(check_closes(store, [], tmp_path)) == 1
    assert len(hashed) == 2

    damage(next(store.files.glob("*_others.parquet")))
    with pytest.raises(TieoutError, match="damaged"):
        check_closes(store, [], tmp_path)
    for path in store.files.glob("jobs_close_*"):
        path.unlink()
    with pytest.raises(TieoutError, match="missing"):
        check_closes(store, [])


def test_the_view_names_the_real_file(signed, tmp_path):
    files = store_of(signed).files
    files.rename(tmp_path / "elsewhere")
    files.symlink_to(tmp_path / "elsewhere")
    signed.tieout("land")
    files.unlink()
    assert signed.values("select sum(revenue) from ops.signed_jobs") == ["175.00"]


@pytest.mark.long
def test_fewer_places_change_no_signed_amount(project):
    def columns(places):
        return {"id": "varchar", "day": "date", "amt": f"decimal(38,{places})"}

    feed = {"delivers": "changes", "publish": "fact", "key": ["id"], "business_date": "day"}
    project.declare(t=feed | {"totals": ["amt"], "columns": columns(6)})
    project.load({"t_2026-03-09.csv": "id,day,amt\na,2026-02-01,10.005\nb,2026-03-01,7.5\n"})
    for period in ("2026-02", "2026-03"):
        project.tieout("close", "t", period, "--by", "controller")
    project.declare(t={"columns": columns(2)})
    project.drop({"t_2026-03-10.csv": "id,day,amt\na,2026-02-01,10.01\n"}).build("--full-refresh")
    project.tieout("close", "t", "2026-03", "--by", "controller")
    project.load({"t_2026-03-11.csv": "id,day,amt\nb,2026-03-01,7.50\n"})

    assert project.values("select amt from ops.signed_t order by id") == ["10.005", "7.50", "7.50"]
    assert project.rows(
        "select next_command, amount from ops.open_items where kind = 'CLOSED_PERIOD_MOVED'"
    ) == [("tieout explain t 2026-02", "0.005")]
    amounts = json.loads(project.tieout("explain", "t", "2026-02", "--json"))["totals"]["amt"]
    assert (amounts["signed"], amounts["lines"]["restated"]) == ("10.005000", "0.005000")


@pytest.mark.parametrize(
    ("signed_values", "shown"),
    [
        (["10.005::decimal(38,6)", "1.5::decimal(38,2)"], ["10.005000", "1.500000"]),
        (["0.125::decimal(38,30)", "1e12::bigint"], ["0.125" + "0" * 27, "1000000000000"]),
        (["7::integer", "0.25::decimal(2,2)"], ["7.00", "0.25"]),
        (["9007199254740993::bigint", "0.5::double"], ["9007199254740993", "0.5"]),
        (["true", "2::integer"], ["true", "2"]),
        (["date '2026-03-01'", "20260301::integer"], ["2026-03-01", "20260301"]),
    ],
)
def test_a_column_of_two_types_keeps_every_value(tmp_path, signed_values, shown):
    local, closes = duckdb.connect(), []
    for revision, value in enumerate(signed_values):
        path = tmp_path / f"{revision}.parquet"
        local.execute(f"copy (select {value} as v) to '{path}'")
        closes.append(
            SimpleNamespace(period="2026-03", revision=revision, path=lambda *_, p=path, **__: p)
        )
    query = f"select v::varchar from ({SignedRows(local, None, closes).query()}) order by _revision"
    assert [text for (text,) in local.execute(query).fetchall()] == shown

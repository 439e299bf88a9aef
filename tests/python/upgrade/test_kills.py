"""An upgrade that is killed anywhere is finished by the next."""

import itertools
import shutil
import signal
from contextlib import nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest
from faults.mishaps import at, kill
from upgrade.frozen import narrowed, texts

from tieout.project.layout import Project
from tieout.upgrade.files import Files
from tieout.upgrade.warehouse import is_outdated, kinds_in, migrate
from tieout.warehouses.duck import DuckDb


def dying(function, calls):
    """It stops the program in place of a call, once `calls` has run out."""

    def call(*arguments, **options):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return function(*arguments, **options)

    return call


@pytest.mark.long
def test_after_any_change_to_a_file(frozen, upgraded, tmp_path, monkeypatch):
    for done in itertools.count():
        project = narrowed(frozen.copy(tmp_path / str(done)), "stops")
        files, calls, is_finished = Files(Project(project.root)), iter(range(done)), False
        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(Path, "replace", dying(Path.replace, calls))
            patch.setattr(Path, "unlink", dying(Path.unlink, calls))
            files.rewrite()
            is_finished = True
        Files(Project(project.root)).rewrite()
        left = {name: text for name, text in texts(project).items() if "/." not in name}
        assert dict(left.items() - texts(upgraded).items()).keys() == {"models/feeds.yml"}
        assert "macros/tieout_merge.sql" in left
        if is_finished:
            break
    assert done > 5


def test_after_any_statement_of_the_migration(frozen, tmp_path):
    """With no transactions of its own, as on Trino. The test's one puts the warehouse back."""
    node = SimpleNamespace(name="stg_pay", alias="stg_pay", database="warehouse", schema="main")
    manifest, ends = SimpleNamespace(nodes={"stg_pay": node}), []
    shutil.copyfile(frozen.root / "warehouse.duckdb", tmp_path / "warehouse.duckdb")
    with duckdb.connect(tmp_path / "warehouse.duckdb") as connection:
        engine, mortal = DuckDb(connection, "warehouse"), DuckDb(connection, "warehouse")
        engine.transaction = mortal.transaction = nullcontext
        is_finished = False
        while not is_finished:
            connection.begin()
            mortal.execute = dying(engine.execute, iter(range(len(ends))))
            with suppress(KeyboardInterrupt):
                migrate(mortal, manifest, ["pay"])
                is_finished = True
            assert is_outdated(engine)
            migrate(engine, manifest, ["pay"])
            ledgers = ("ops._progress", "ops._warehouse", "ops._publishes")
            ends.append(
                [
                    engine.rows(f"select t::varchar as t from {name} t order by 1")
                    for name in ledgers
                ]
                + [kinds_in(engine, "warehouse", schema) for schema in ("ops", "main")]
            )
            connection.rollback()
    assert len(ends) > 30
    assert all(end == ends[-1] for end in ends)
    assert "outcomes_pay" not in ends[-1][-1]


@pytest.mark.long
def test_while_the_tables_are_derived(frozen, upgraded, tmp_path):
    project = narrowed(frozen.copy(tmp_path / "project"), "pay", "stops")
    for point, feed in (("after snap", "stops"), ("after fct", "pay")):
        project.run("tieout", "upgrade", prepare=at(point, feed, kill), exit=-signal.SIGKILL)

    output = project.tieout("upgrade")

    assert "is upgraded" in output
    assert "29.00  ->  30.00" in output
    for sql in (
        "from fct_pay",
        "from dim_stops",
        "from audit_stops",
        "select id, amt from ops.signed_pay",
        "select place, dbt_valid_to from snap_stops",
        "from ops.load_totals where feed = 'pay'",
        "select file_name, rows_in from ops.load_log where status = 'ok' and feed in ('pay', 'stops')",
    ):
        assert project.rows(f"{sql} order by all") == upgraded.rows(f"{sql} order by all")
    for sql in ("from snap_stops", "from ops.publish_log"):
        assert set(map(str, frozen.rows(sql))) < set(map(str, project.rows(sql)))

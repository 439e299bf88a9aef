"""Rows on their way to and from Trino: by the client when they are few, and else as files."""

import subprocess
import sys
import uuid
from contextlib import closing
from decimal import Decimal
from zoneinfo import ZoneInfo

import duckdb
import pytest
import yaml

from tieout.project.layout import Project
from tieout.warehouses.engine import EngineError, LandedFile
from tieout.warehouses.trino import engine as trino_engine
from tieout.warehouses.trino.client import Client
from tieout.warehouses.trino.engine import Trino
from tieout.warehouses.trino.shared import SharedFolder

AWKWARD = "it's \\' -- ; é\n😀"
WIDE = "1234567890123456789012345678.0123456789"


@pytest.fixture(scope="module")
def project(cluster, tmp_path_factory):
    root = tmp_path_factory.mktemp("connection")
    target = cluster.catalog(f"connection_{uuid.uuid4().hex[:8]}")
    (root / "dbt_project.yml").write_text("name: own\nprofile: own\n")
    profile = {"own": {"target": "trino", "outputs": {"trino": target}}}
    (root / "profiles.yml").write_text(yaml.safe_dump(profile))
    cluster.sql(f"create schema {target['database']}.ops")
    return Project(root, chosen_profiles_dir=root)


def engine_of(project, **given):
    shared = SharedFolder.of(Client.of(project), project.root, project.state, given)
    return closing(Trino(duckdb.connect(), shared))


@pytest.fixture(params=["client", "files"])
def engine(project, request, monkeypatch):
    if request.param == "files":
        monkeypatch.setattr(trino_engine, "ROWS_BY_CLIENT", 0)
        monkeypatch.setattr(trino_engine, "TEXT_BY_CLIENT", 0)
    with engine_of(project) as engine:
        yield engine
    assert not engine.shared.batches("copy")


def test_a_copy_has_the_same_values_and_types(engine):
    cells = f"""
        '{AWKWARD.replace("'", "''")}' as text, cast(null as varchar) as nothing, '' as empty,
        true as yes, cast(-7 as bigint) as whole, cast('{WIDE}' as decimal(38, 10)) as wide,
        cast('-0.01' as decimal(2, 2)) as narrow, cast('0.1' as double) / 3 as third,
        date '0001-01-01' as day, timestamp '2026-03-02 16:30:00.000001' as moment,
        cast('00000000-0000-0000-0000-00000000000a' as uuid) as id,
        cast(array['a, b', '007'] as varchar array) as names,
        map(array['1.50'], array[cast('{WIDE}' as decimal(38, 10))]) as totals
    """
    copy = engine.local.sql(f"from {engine.readable(f'(select {cells})')}")
    native = engine.local.sql(f"select {cells}")
    assert (copy.types, copy.fetchall()) == (native.types, native.fetchall())


def test_ledger_rows_are_replaced_in_one_commit_and_only_if_they_differ(engine):
    name = f"ledger_{uuid.uuid4().hex}"
    engine.execute(
        f"create table ops.{name} (feed varchar, delivery_id varchar, detail varchar, "
        "seen_at timestamp(6), totals map(varchar, decimal(38, 10)))"
    )

    def commits():
        return len(engine.rows(f'select snapshot_id from ops."{name}$snapshots"'))

    def row(id, detail=AWKWARD, feed="own"):
        figures = {"seen_at": "2026-03-02T16:30:00.5", "totals": {"a": WIDE, "b": "1.50"}}
        return {"feed": feed, "delivery_id": id, "detail": detail, **figures}

    engine.insert(name, [row("a"), row("b"), row("c"), row("b", feed="other")])
    before = commits()
    engine.replace(name, [row("c"), row("b"), row("a")], "feed = 'own'")
    assert commits() == before
    engine.replace(name, [row("a"), row("b", "changed"), row(None)], "feed = 'own'")
    assert commits() == before + 1
    found = engine.rows(f"select * from ops.{name} order by feed, delivery_id")
    assert [(r["feed"], r["delivery_id"], r["detail"]) for r in found] == [
        ("other", "b", AWKWARD),
        ("own", "a", AWKWARD),
        ("own", "b", "changed"),
        ("own", None, AWKWARD),
    ]
    assert found[-1]["totals"] == {"a": Decimal(WIDE), "b": Decimal("1.5")}


def landed_file(folder, name, rows, claimed=None):
    duckdb.sql(
        f"copy (select 2 * i as _line, null::varchar as _malformed, '{name}' as cell "
        f"from range({rows}) as lines (i)) to '{folder / name}' (format parquet)"
    )
    return LandedFile(
        folder / name, claimed or rows, name, AWKWARD, "2026-03-02", name == "old", True
    )


def test_a_filter_on_a_landed_file_spares_trino_the_others(project, tmp_path):
    with engine_of(project, shared_folder=str(tmp_path / "a shared folder")) as engine:
        engine.show_landed("ops.landed_t", "t", ['"cell"'], [landed_file(tmp_path, "gone", 1)])
        files = [landed_file(tmp_path, "old", 2), landed_file(tmp_path, "new", 3)]
        engine.show_landed("ops.landed_t", "t", ['"cell"'], files)
        assert len(engine.shared.batches("landed_t")) == 1
        found = engine.rows("select * from ops.landed_t order by cell, _line")
        assert [(r["cell"], r["_line"], r["_position"], r["_file_name"]) for r in found] == [
            (name, 2 * at, at + 1, AWKWARD)
            for name, n in (("new", 3), ("old", 2))
            for at in range(n)
        ]
        (tmp_path / "old").write_text("Reading this would fail.")
        for wanted in ("not _is_neighbour", "_delivery_id = 'new'"):
            assert len(engine.rows(f"select cell from ops.landed_t where {wanted}")) == 3


@pytest.mark.parametrize(
    ("given", "claimed", "words"),
    [({}, 3, "It found 2 of 3 records"), ({"hive_catalog": "absent"}, 2, "absent")],
)
def test_records_that_trino_cannot_see_are_an_error(project, tmp_path, given, claimed, words):
    with engine_of(project, **given) as engine, pytest.raises(EngineError, match=words) as error:
        engine.show_landed(
            "ops.unseen", "u", ['"cell"'], [landed_file(tmp_path, "new", 2, claimed)]
        )
    assert "tieout_shared_folder" in str(error.value)
    assert not engine.client.has_table("unseen")


def test_a_zone_whose_rules_trino_lacks_is_refused(project):
    with engine_of(project) as engine:
        engine.check_zone(ZoneInfo("Europe/Paris"))
        with pytest.raises(EngineError, match=r"Asia/Almaty differ .* first on 2024-03-01"):
            engine.check_zone(ZoneInfo("Asia/Almaty"))
        with pytest.raises(EngineError, match="cannot tell the time in ROC"):
            engine.check_zone(ZoneInfo("ROC"))


def test_the_duckdb_path_imports_nothing_of_trino():
    modules = "operate.run steps report.write closing.sign recount.run diff.run operate.check"
    code = "".join(f"import tieout.{name}; " for name in modules.split())
    code += "import sys; print([name for name in sys.modules if 'trino' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"

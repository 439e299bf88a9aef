"""Rows on their way to and from Trino: by the client when they are few, and else as files."""

import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from zoneinfo import ZoneInfo

import duckdb
import pytest
import yaml
from interruptions import ENDLESS

from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.warehouses.connect import connect
from tieout.warehouses.engine import EngineError
from tieout.warehouses.trino import engine as trino_engine
from tieout.warehouses.trino.client import Client
from tieout.warehouses.trino.engine import Trino
from tieout.warehouses.trino.shared import SharedFolder

AWKWARD = "it's \\' -- ; é\n😀"
WIDE = "1234567890123456789012345678.0123456789"


@pytest.fixture(scope="module")
def project(server, tmp_path_factory):
    root = tmp_path_factory.mktemp("connection")
    target = server.catalog(f"connection_{uuid.uuid4().hex[:8]}")
    (root / "dbt_project.yml").write_text("name: own\nprofile: own\n")
    profile = {"own": {"target": "trino", "outputs": {"trino": target}}}
    (root / "profiles.yml").write_text(yaml.safe_dump(profile))
    server.sql(f"create schema {target['database']}.ops")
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
    assert not engine.shared.batches()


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


def test_records_that_trino_cannot_see_are_an_error(project):
    with engine_of(project, hive_catalog="absent") as engine:
        with pytest.raises(EngineError, match=r"(?s)absent.*tieout_shared_folder"):
            engine.append("unseen", "select 1 as one", replaces=True)
        assert "unseen" not in engine.tables()


def test_a_folder_with_fewer_rows_than_were_written_is_an_error(project, tmp_path):
    with engine_of(project, shared_folder=str(tmp_path / "a shared folder")) as engine:
        batch = engine.shared.new()
        batch.mkdir()
        duckdb.sql(f"copy (select 'a' as cell from range(2)) to '{batch}/rows.parquet'")
        with pytest.raises(EngineError, match="It found 2 of 3 records"):
            engine.shared.offer(batch, ["cell varchar"], 3)


def test_a_landing_ends_what_a_killed_one_left(project):
    with connect(project) as engine, ThreadPoolExecutor(1) as pool:
        copy = engine.shared.new()
        copy.mkdir()
        running = pool.submit(engine.execute, f"create table ops.never as {ENDLESS}")
        while not Client.of(project).rows(
            "select 1 from system.runtime.queries "
            "where state = 'RUNNING' and starts_with(query, 'create table ops.never')"
        ):
            assert not running.done()
        with connect(project) as later:
            assert "Its sender was killed" in str(running.exception())
            assert "never" not in later.tables() and not copy.exists()


def test_a_profile_is_read_as_dbt_reads_it(project, tmp_path, monkeypatch):
    def client_of(**changes):
        profile = {"own": {"target": "trino", "outputs": {"trino": output | changes}}}
        (tmp_path / "profiles.yml").write_text(yaml.safe_dump(profile))
        return Client.of(Project(project.root, chosen_profiles_dir=tmp_path))

    output = project.output
    output["catalog"] = output.pop("database")
    monkeypatch.setenv("PORT", str(output["port"]))
    client = client_of(port="{{ env_var('PORT') | int }}", timezone="Asia/Tokyo")
    assert client.rows("select current_catalog as catalog, current_timezone() as zone") == [
        {"catalog": output["catalog"], "zone": "Asia/Tokyo"}
    ]
    with pytest.raises(TieoutError, match=r"cannot be used.*password"):
        client_of(method="ldap")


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

"""The logs go where the project's `generate_schema_name` says."""

import shutil

import pytest
from marks import long_after_first
from project.setups import DATED, move, one_payment, set_targets

from tieout.project.layout import Project
from tieout.warehouses.reader import WarehouseMissingError, open_warehouse

SITES = {
    "delivers": "snapshots",
    "publish": "history",
    "key": "site",
    "columns": {"site": "varchar", "region": "varchar"},
}
FOR_ENV = "{{ generate_schema_name_for_env(name, node) }}"
LEDGERS = "select schema_name from duckdb_tables() where table_name = '_events' order by 1"


def name_schemas(project, body, prefix=""):
    (project.root / "macros").mkdir(exist_ok=True)
    (project.root / "macros/schemas.sql").write_text(
        f"{{% macro {prefix}generate_schema_name(name, node) %}}{body}{{% endmacro %}}"
    )


@pytest.fixture(scope="module")
def declared(template, tmp_path_factory):
    return template.copy(tmp_path_factory.mktemp("ops") / "project").declare(t=DATED)


@pytest.fixture
def project(declared, tmp_path):
    return declared.copy(tmp_path / "project").drop({"t_2026-03-01.csv": one_payment("1.00")})


@pytest.mark.parametrize(
    ("prefix", "body", "schema"),
    long_after_first(
        [
            ("", "{{ name or target.schema }}", "ops"),
            (
                "default__",
                "{{ 'Our-' ~ name if node.package_name == 'tieout' else 'main' }}",
                "Our-ops",
            ),
            ("duckdb__", "{{ dbt.default__generate_schema_name(name, node) }}", "main_ops"),
        ]
    ),
)
def test_each_form_of_the_macro_is_followed(project, prefix, body, schema):
    name_schemas(project, body, prefix)
    # dbt's saved parse does not notice a new dispatched form, for any model.
    shutil.rmtree(project.root / "target")
    assert "fct_t: 0 -> 1 row" in project.tieout("run")
    assert project.values(LEDGERS) == [schema]
    assert "1.00" in project.tieout("rows", "t")


@pytest.mark.long
def test_a_first_init_keeps_apart_the_targets_that_share_a_database(project):
    set_targets(project, dev={"schema": "dev"}, prod={})
    project.tieout("init")
    assert not (project.root / "macros/tieout_schemas.sql").exists(), "its logs would move"
    (project.root / "macros/tieout_merge.sql").unlink()
    project.tieout("init")
    for target in ("dev", "prod"):
        assert "fct_t: 0 -> 1 row" in project.tieout("run", "--target", target)
    assert project.values(LEDGERS) == ["dev_ops", "main_ops"]


@pytest.mark.long
def test_two_targets_in_one_file_keep_apart(project, tmp_path):
    set_targets(project, dev={"schema": "dev"}, prod={})
    name_schemas(project, FOR_ENV)
    project.tieout("run", "--target", "prod")
    with pytest.raises(WarehouseMissingError), open_warehouse(Project(project.root)):
        pass
    prods = "select 1 from ops._events union all select amt from main.fct_t order by 1"
    before = project.rows(prods)

    project.drop({"t_2026-03-02.csv": one_payment("3.00")}).tieout("run")
    assert "could not be read" not in (project.root / "report.html").read_text()
    runs = "select count(distinct run_id) from dev._events"
    project.tieout("run")
    assert project.values(runs) == [2]
    project.tieout("close", "t", "2026-03", "--by", "Ann")
    project.drop({"t_2026-03-03.csv": one_payment("8.00")})
    assert "CLOSED_PERIOD_MOVED" in project.tieout("run")
    assert project.values("select amt from dev.signed_t") == ["3.00"]
    (tmp_path / "t_2026-03-04.csv").write_text(one_payment("9.00"))
    assert "8.00 -> 9.00" in project.tieout("check", "t", tmp_path / "t_2026-03-04.csv")
    assert "identical" in project.tieout("rebuild", "--verify")

    shutil.rmtree(project.root / ".tieout")
    assert "8.00" in project.tieout("rows", "t")
    assert "1.00" in project.tieout("rows", "t", "--target", "prod")
    assert "5.00" in project.tieout("explain", "t", "2026-03")
    assert "dev.fct_t" in project.tieout("plan", "from fct_t")
    project.tieout("recount", "t")
    project.tieout("recount", "t", "--target", "prod")
    assert project.rows(prods) == before
    assert project.values(LEDGERS) == ["dev", "ops"]


@pytest.mark.long
def test_commands_follow_a_prefix_from_the_environment(project):
    name_schemas(project, "{{ env_var('PREFIX') }}_{{ name or 'data' }}")
    project.env["PREFIX"] = "a"
    project.build()
    project.env["PREFIX"] = "b"
    project.load({"t_2026-03-02.csv": one_payment("3.00")})
    assert project.values(LEDGERS) == ["a_ops", "b_ops"]
    shutil.rmtree(project.root / ".tieout")
    assert "3.00" in project.tieout("rows", "t")
    project.env["PREFIX"] = "a"
    assert "1.00" in project.tieout("rows", "t")


@pytest.mark.parametrize(
    ("schema", "body", "shared"),
    long_after_first(
        [
            ("main", "{{ name or target.name }}", "prod and dev would share the logs in ops"),
            ("main", FOR_ENV, "prod and dev would share main."),
            ("dev", "{{ name or target.schema }}", "belong to the target with schema main"),
        ]
    ),
)
def test_targets_that_would_share_half_are_stopped(project, schema, body, shared):
    set_targets(project, dev={"schema": schema}, prod={})
    name_schemas(project, body)
    project.build("--target", "prod", "--select", "+landed_t")
    logged = project.rows("from ops._events")
    assert shared in project.build(exit=1)
    assert project.rows("from ops._events") == logged
    assert project.values(LEDGERS) == ["ops"]
    assert project.values("select distinct target_name from ops._target") == ["prod"]


@pytest.mark.long
def test_ledgers_move_when_the_schema_gets_another_name(project, tmp_path):
    project.declare(sites=SITES).load({"sites_2026-03-01.csv": "site,region\nA,North\n"})
    project.tieout("close", "t", "2026-03", "--by", "Ann")
    project.tamper("create table ops.mine as select 1; create table main.feeds as select 1")

    def kept(ops):
        return project.rows(f"""
            select run_id || delivery_id from {ops}.load_log where status = 'ok'
            union all select period || amt from {ops}.closes_t, {ops}.signed_t
            union all select dbt_scd_id || dbt_valid_from from snap_sites order by 1
        """)

    before = kept("ops")
    name_schemas(project, FOR_ENV)
    assert "tieout upgrade" in project.build(exit=1)
    unmarked = project.copy(tmp_path / "unmarked")
    unmarked.tamper("drop view ops._target")
    assert "tieout upgrade" in unmarked.build(exit=1)
    assert "already exists" in project.run("tieout", "--help", prepare=move, exit=1)
    assert (project.values(LEDGERS), kept("ops")) == (["ops"], before)

    project.tamper("drop table main.feeds")
    assert "moved: ('ops', 'main')" in project.run("tieout", "--help", prepare=move)
    assert "moved: None" in project.run("tieout", "--help", prepare=move)
    project.build()
    assert kept("main") == before
    assert project.values("""
        select table_name from information_schema.tables where table_schema = 'ops'
        union all select function_name from duckdb_functions() where schema_name = 'ops'
    """) == ["mine"]
    project.load({"t_2026-03-02.csv": one_payment("3.00")})
    assert "2.00" in project.tieout("explain", "t", "2026-03")

"""Scratch builds write nothing of the user's and send nothing, whatever the settings say."""

import re
import stat

import duckdb
import pytest
from project.setups import (
    DATED,
    as_json,
    edit,
    files_under,
    one_payment,
    set_targets,
    show_tracking,
)

from tieout.archive.manifest import Manifest
from tieout.project.layout import Project
from tieout.project.scratch import scratch_of


@pytest.fixture(scope="module")
def built(template, tmp_path_factory):
    """The target's database is an attached file, under another name than the file's."""
    project = template.copy(tmp_path_factory.mktemp("scratch") / "project").declare(t=DATED)
    attach = [{"path": "real.duckdb", "alias": "books"}, {"path": "other.duckdb"}]
    set_targets(project, dev={"path": "front.duckdb", "database": "books", "attach": attach})
    project.drop({"t_2026-03-01.csv": one_payment("1.00")}).tieout("land")
    project.drop({"t_2026-03-02.csv": one_payment("3.00")}).tieout("run")
    return project


@pytest.fixture
def project(built, tmp_path):
    (tmp_path / "t_2026-03-03.csv").write_text(one_payment("7.00"))
    return built.copy(tmp_path / "project")


def check(project):
    return project.tieout("check", "t", "../t_2026-03-03.csv")


def test_commands_use_the_attached_file(project):
    assert "could not be read" not in (project.root / "report.html").read_text()
    assert "3.00" in project.tieout("rows", "t")
    project.tieout("recount", "t")
    project.tieout("close", "t", "2026-03", "--by", "Ann")
    plan = project.tieout("plan", "from ops.load_log, fct_t", "--try-index", "amt", "--json")
    assert as_json(plan)["table"] == "main.fct_t"
    with duckdb.connect(project.root / "real.duckdb", read_only=True) as real:
        assert real.sql("select period from ops.closes_t").fetchall() == [("2026-03",)]
    assert "3.00 -> 7.00" in check(project)


@pytest.mark.long
def test_no_setting_takes_a_scratch_build_out_of_its_folder(project, tmp_path):
    def write(name):
        return f"copy (select 1) to '{tmp_path / name}.csv'"

    def add_hooks(settings):
        settings |= {"on-run-start": [write("start")], "on-run-end": [write("end")]}
        hooks = {"+pre-hook": write("pre"), "+post-hook": write("post")}
        settings["models"] = {"project": hooks | {"+sql_header": write("header") + ";"}}

    edit(project, "dbt_project.yml", add_hooks)
    logging = {"settings": {"log_query_path": str(tmp_path / "queries.txt")}}
    edit(project, "profiles.yml", lambda p: p["project"]["outputs"]["dev"].update(logging))
    package = project.root / "dbt_packages/noisy"
    (package / "macros").mkdir(parents=True)
    (package / "dbt_project.yml").write_text(f'name: noisy\non-run-start: ["{write("noise")}"]')
    (package / "macros/other.sql").write_text("{% macro other() %}other{% endmacro %}")
    (project.root / "macros/own.sql").write_text(
        "{% macro elsewhere() %}{{ noisy.other() }}{% endmacro %}"
        "{% macro generate_database_name(name, node) %}{{ name or 'books' }}{% endmacro %}"
    )
    for model, config in (
        ("audit_t", "materialized='external'"),
        ("stg_t", "database=elsewhere()"),
        ("fct_t", f'post_hook="{write("own")}"'),
    ):
        with (project.root / f"models/feeds/t/{model}.sql").open("a") as file:
            file.write(f"{{{{ config({config}) }}}}")
    project.env |= {
        "DBT_ENGINE_TARGET_PATH": str(tmp_path / "target"),
        "DBT_LOG_PATH": str(tmp_path / "logs"),
        "DBT_ENGINE_EMPTY": "true",
        "DBT_FULL_REFRESH": "true",
        "DBT_ENGINE_DEFER": "true",
        "DBT_STATE": str(tmp_path / "nowhere"),
        "DBT_ENGINE_RESOURCE_TYPES": "seed",
        "DBT_RECORDER_MODE": "RECORD",
    }
    before = files_under(tmp_path)
    assert "3.00 -> 7.00" in check(project)
    assert "1 row, identical" in project.tieout("rebuild", "--verify")
    assert "2.00" in project.tieout("explain", "t", "2026-03", "--since", "t_2026-03-01.csv")
    project.tieout("diff", "t", "t_2026-03-01.csv", "t_2026-03-02.csv", exit=None)
    project.tieout("draft", "../t_2026-03-03.csv")
    assert files_under(tmp_path) == before
    assert not (tmp_path / "logs").exists()


def test_a_model_that_writes_a_file_itself_is_stopped(project, tmp_path):
    with (project.root / "models/feeds/t/stg_t.sql").open("a") as file:
        file.write(f"""{{% do run_query("copy (select 1) to '{tmp_path}/out.csv'") %}}""")
    assert "Permission Error" in project.tieout("rebuild", "--verify", exit=2)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.long
def test_the_scratch_archive_is_private_and_borrows_the_files(project, tmp_path):
    files = project.root / "archive/dev/t/files"
    files.symlink_to(files.rename(tmp_path / "moved"))
    with scratch_of(Project(project.root)) as scratch:
        assert stat.S_IMODE(scratch.folder.stat().st_mode) == 0o700
        manifest = Manifest(scratch.archive, "t")
        paths = map(manifest.path, manifest.files.values())
        assert {path.resolve() for path in paths} == set((tmp_path / "moved").iterdir())
        assert not any(path.is_symlink() for path in scratch.archive.glob("t/journal/*"))
    assert "1 row, identical" in project.tieout("rebuild", "--verify")
    assert "3.00 -> 7.00" in check(project)


@pytest.mark.parametrize(
    "where",
    [
        "nowhere",
        "dbt_project.yml",
        "profiles.yml",
        "DO_NOT_TRACK",
        "DBT_SEND_ANONYMOUS_USAGE_STATS",
        "DBT_ENGINE_SEND_ANONYMOUS_USAGE_STATS",
    ],
)
def test_a_run_honours_the_opt_out_and_a_scratch_build_never_sends(project, where):
    def sends(*words):
        output = project.run("tieout", *words, prepare=show_tracking)
        return set(re.findall(r"sends: (\w+)", output))

    project.env["DO_NOT_TRACK"] = "1" if where == "DO_NOT_TRACK" else ""
    if where != "dbt_project.yml":
        edit(project, "dbt_project.yml", lambda settings: settings.pop("flags"))
    if where == "profiles.yml":
        edit(project, where, lambda p: p.update(config={"send_anonymous_usage_stats": False}))
    if where.startswith("DBT_"):
        project.env[where] = "false"
    assert sends("run", "--select", "tieout_target") == {str(where == "nowhere")}
    if where == "nowhere":
        assert sends("rebuild", "--verify") == {"False"}

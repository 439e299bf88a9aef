"""`tieout init`, in an empty folder and in somebody's own dbt project."""

import json
import subprocess

import pytest
import yaml
from harness import REPOSITORY, Project
from payments import PAYMENTS, SNAPSHOTS, payments

from tieout.errors import TieoutError
from tieout.project.scaffold import scaffold

THEIRS = {
    "dbt_project.yml": """\
name: shop
profile: company
model-paths: [sql]
snapshot-paths: [history]
macro-paths: [jinja]
packages-install-path: vendor
flags: {send_anonymous_usage_stats: false}
models:
  shop:
    +materialized: table
    feeds: {+schema: intake}
snapshots: {+schema: intake}
""",
    "packages.yml": "# Ours.\npackages:\n- local: ../tools",
    ".gitignore": "secrets.env\ntarget/",
    "jinja/schema.sql": "{% macro generate_schema_name(name, node) %}"
    "{{ target.schema }}{{ '_x_' ~ name if name }}{% endmacro %}",
    "sql/fct_work_orders.sql": "select count(*) as payments from {{ ref('fct_t') }}",
    "../tools/dbt_project.yml": "name: tools\n",
    "../home/profiles.yml": """\
company:
  target: work
  outputs:
    work: {type: duckdb, path: "{{ env_var('SHOP_DB', 'warehouse.duckdb') | as_text }}", schema: shop}
""",
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_an_empty_folder_builds_straight_away_and_a_second_init_changes_nothing(tmp_path):
    root = tmp_path / "2026 feeds"
    (root / "elsewhere").mkdir(parents=True)
    project = Project(root)
    project.tieout("init")
    assert "deprecat" not in project.build().lower()
    project.declare(t=PAYMENTS).drop({"t_2026-03-01.csv": payments(2)})
    (root / "models/feeds/t/held_t.sql").rename(root / "models/held_t.sql")
    before = contents(root)
    assert "Nothing was missing" in project.tieout("init")
    assert contents(root) == before

    output = Project(root / "elsewhere").build("--project-dir", root, "--profiles-dir", root)
    assert "deprecat" not in output.lower()
    assert "[WARNING]" not in output
    assert project.values("select count(*) from main.fct_t") == [2]

    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    kept = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=root)
    assert {name.split("/")[0] for name in kept.decode().splitlines()} - {"elsewhere.log"} == {
        ".gitignore", "dbt_project.yml", "packages.yml", "selectors.yml", "models", "macros",
        "tieout_package",
    }  # fmt: skip
    assert b"tieout_package/macros/logs/claim.sql" in kept


def test_the_copy_of_the_package_follows_the_installed_release(project):
    copy = project.root / "tieout_package"
    right = contents(copy)
    (copy / "macros/logs/claim.sql").write_text("-- Of another release.")
    (copy / "macros/gone.sql").touch()
    (copy / "models/ops/tieout_feeds.sql").unlink()
    assert scaffold(project.root) == [copy]
    assert contents(copy) == right
    assert scaffold(project.root) == []

    (copy / "dbt_project.yml").write_text("name: tieout\nversion: 0.2.9\n")
    assert "tieout_package/ was brought to this release. Commit it." in project.tieout("run")
    assert contents(copy) == right


def test_a_profile_for_postgresql_is_written_or_else_shown(project, tmp_path):
    words = ["init", "--warehouse", "postgres", "--target", "no"]
    shown = project.tieout(*words).partition("`outputs`:\n")[2].partition("\n\n")[0]
    (tmp_path / "new").mkdir()
    new = Project(tmp_path / "new")
    assert "already" not in new.tieout(*words) + new.tieout(*words)
    profile = yaml.safe_load((new.root / "profiles.yml").read_text())["new"]
    assert profile == {"target": "no", "outputs": yaml.safe_load(shown)}
    assert "env_var('DBT_ENV_SECRET_" in profile["outputs"]["no"]["password"]
    example = yaml.safe_load((REPOSITORY / "profiles.yml.example").read_text())
    assert example["tieout_example"]["outputs"]["postgres"] == profile["outputs"]["no"]


@pytest.mark.long
def test_an_existing_project_keeps_its_ways_and_sees_nothing_of_the_example(tmp_path):
    root = tmp_path / "shop"
    write(root, THEIRS | {"models/.keep": ""})
    project = Project(root)
    project.env["DBT_PROFILES_DIR"] = str(tmp_path / "home")
    project.declare(init=False, t=PAYMENTS, h=SNAPSHOTS | {"publish": "history"})
    (root / "models/feeds.yml").rename(root / "sql/_t.yml")
    project.tieout("init")
    for name, text in THEIRS.items():
        now = (root / name).read_text()
        assert (
            now.startswith(f"{text}\n") if name in ("packages.yml", ".gitignore") else now == text
        )
    assert (root / "jinja/tieout_merge.sql").exists()
    assert not (root / "profiles.yml").exists()
    assert (root / ".gitignore").read_text().count("target/") == 1

    project.dbt("deps")
    output = project.load({"t_2026-03-01.csv": payments(2), "h_2026-03-01.csv": payments(3)})
    assert "deprecat" not in output.lower()
    assert "[WARNING]" not in output
    assert project.values("select payments from shop.fct_work_orders") == [2]
    assert project.values("select count(*) from shop_x_intake.dim_h where is_current") == [3]
    assert project.values("select status from shop_x_ops.deliveries") == ["ok", "ok"]
    manifest = json.loads((root / "target/manifest.json").read_text())
    assert "test.shop.control_total_t" in {id.rpartition(".")[0] for id in manifest["nodes"]}
    names = [
        *manifest["nodes"],
        *manifest["sources"],
        *manifest["disabled"],
        *manifest["unit_tests"],
    ]
    assert [name for name in names if "work_orders" in name or "technicians" in name] == [
        "model.shop.fct_work_orders"
    ]
    assert "last good load: h_2026-03-01.csv" in project.tieout("status")
    assert "Nothing was missing" in project.tieout("init")
    (tmp_path / "t_2026-03-02.csv").write_text(payments(3))
    assert "2 -> 3 rows" in project.tieout("check", "t", tmp_path / "t_2026-03-02.csv")


def test_a_model_of_the_project_is_never_taken_for_one_of_a_feed(project):
    write(project.root, {"models/stg_t.sql": "select 1 as id"})
    project.declare(init=False, t=PAYMENTS)
    with pytest.raises(TieoutError, match=r"needs a model named stg_t, and .*stg_t\.sql has"):
        scaffold(project.root)
    assert not (project.root / "models/feeds").exists()


@pytest.mark.parametrize("folder", ["no", "source", "dbt_duckdb", "tieout", "1st", "東京"])
def test_any_folder_gives_a_name_that_dbt_takes(tmp_path, folder):
    scaffold(tmp_path / folder)
    settings = yaml.safe_load((tmp_path / folder / "dbt_project.yml").read_text())
    assert settings["name"].startswith("feeds_")
    assert settings["name"].isascii()
    assert list(yaml.safe_load((tmp_path / folder / "profiles.yml").read_text())) == [
        settings["profile"]
    ]


@pytest.mark.parametrize("other", ["shop", "company"])
def test_a_new_project_gets_its_own_profile_once(tmp_path, monkeypatch, other):
    write(tmp_path, {"home/profiles.yml": f"{other}: {{target: production}}"})
    monkeypatch.setenv("DBT_PROFILES_DIR", str(tmp_path / "home"))
    assert tmp_path / "shop/profiles.yml" in scaffold(tmp_path / "shop")
    assert scaffold(tmp_path / "shop") == []


def test_a_list_of_packages_that_cannot_be_added_to_is_left_alone(tmp_path):
    write(tmp_path, {"packages.yml": "packages: []\n"})
    with pytest.raises(TieoutError, match=r"Add `- local: tieout_package`"):
        scaffold(tmp_path)
    assert (tmp_path / "packages.yml").read_text() == "packages: []\n"

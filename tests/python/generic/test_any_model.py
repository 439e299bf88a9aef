"""The generic tests in a project that has only run `dbt deps`: no feed, and no Python part.

TIEOUT_TEST_OUTPUT may hold a dbt target in YAML, to run the same cases on another warehouse.
"""

import json
import os
import re
import shutil

import pytest
import yaml
from generic.cases import CASES, TABLES, without_the_python_part
from harness import PROFILE, REPOSITORY, Project

OUTPUT = yaml.safe_load(os.environ.get("TIEOUT_TEST_OUTPUT", "")) or PROFILE
PACKAGE = ["dbt_project.yml", "macros", "models", "seeds", "snapshots", "tests/generic"]


@pytest.fixture(scope="module")
def output():
    return OUTPUT


@pytest.fixture(scope="module")
def built(output, tmp_path_factory):
    folder = tmp_path_factory.mktemp("generic")
    (folder / "tieout").mkdir()
    for part in PACKAGE:
        copy = shutil.copytree if (REPOSITORY / part).is_dir() else shutil.copyfile
        copy(REPOSITORY / part, folder / "tieout" / part)
    tests = {name: [] for name in TABLES}
    for name, (test, table, arguments, _) in CASES.items():
        tests[table].append({test: {"name": name, "arguments": arguments}})
    files = {
        "dbt_project.yml": {"name": "shop", "profile": "shop"},
        "profiles.yml": {"shop": {"target": "dev", "outputs": {"dev": output}}},
        "packages.yml": {"packages": [{"local": "../tieout"}]},
        "models/tests.yml": {
            "models": [{"name": n, "data_tests": t} for n, t in tests.items() if t]
        },
    }
    project = Project(folder / "shop")
    (project.root / "models").mkdir(parents=True)
    for name, content in files.items():
        (project.root / name).write_text(yaml.safe_dump(content))
    for name, sql in TABLES.items():
        (project.root / f"models/{name}.sql").write_text(sql)

    project.run("dbt", "deps", prepare=without_the_python_part)
    project.output = project.run("dbt", "build", exit=1, prepare=without_the_python_part)
    results = json.loads((project.root / "target/run_results.json").read_text())["results"]
    project.results = {result["unique_id"].split(".")[2]: result for result in results}
    return project


@pytest.mark.parametrize("name", CASES)
def test_a_case(built, name):
    result, expected = built.results[name], CASES[name][-1]
    if isinstance(expected, str):
        assert expected in result["message"]
    else:
        assert (result["status"], result["failures"]) == ("fail" if expected else "pass", expected)


def test_each_test_on_the_page_is_shown_passing_and_failing():
    page = (REPOSITORY / "docs/models.md").read_text()
    section = re.split(r"\n## ", page.partition("## Generic tests")[2])[0]
    listed = re.findall(r"^\| `(\w+)` \|", section, re.M)
    plain = {
        path.stem
        for path in REPOSITORY.glob("tests/generic/*.sql")
        if not re.search(r"\(model, feed[,)]", path.read_text())
    }
    assert plain <= set(listed)
    for passes in (True, False):
        assert plain <= {
            test.removeprefix("tieout.")
            for test, *_, failures in CASES.values()
            if isinstance(failures, int) and (failures == 0) == passes
        }


def test_the_rest_of_the_package_stays_out_of_the_way(built):
    others = {result["status"] for name, result in built.results.items() if name not in CASES}
    assert others == {"success"}
    assert "[WARNING]" not in built.output
    assert not {".tieout", "archive", "inbox"} & {path.name for path in built.root.iterdir()}
    built.run("dbt", "source", "freshness", prepare=without_the_python_part)
    # A Python model cannot ask a macro whether it is enabled, so on DuckDB one runs and leaves nothing.
    idle = {"tieout-on-run-end-0"} | ({"tieout_ledgers"} if OUTPUT["type"] == "duckdb" else set())
    assert built.results.keys() - CASES.keys() - TABLES.keys() <= idle
    names = (
        "select schema_name as found from information_schema.schemata union select table_name "
        f"from information_schema.tables where table_schema = '{OUTPUT['schema']}'"
    )
    shown = built.dbt("show", "--inline", names, "--limit", "1000", "--output", "json")
    found = set(re.findall(r'"found": "(\w+)"', shown))
    assert {OUTPUT["schema"], *TABLES} < found
    assert [name for name in found if name.endswith("ops") or "tieout" in name] == []

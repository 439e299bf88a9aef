"""What dbt docs show, for the example and for generated feeds."""

import json
import re

import pytest
import yaml
from example import WRITTEN_OUT, generated_files
from harness import REPOSITORY
from payments import PAYMENTS

WORKING_MODELS = ("landed_", "tieout_state", "tieout_target")


@pytest.fixture(scope="module")
def docs(documented):
    manifest, catalog = (
        json.loads((documented.root / f"target/{name}.json").read_text())
        for name in ("manifest", "catalog")
    )
    return manifest | {"catalog": catalog["nodes"]}


def test_the_example_is_what_init_generates_but_for_its_written_out_models(tmp_path):
    generated = generated_files(tmp_path)
    folders = ("models/*/technicians", "models/*/work_orders", "snapshots")
    paths = [path for folder in folders for path in REPOSITORY.glob(f"{folder}/*.*")]
    kept = {path.name: path.read_text() for path in paths if path.name != "_unit_tests.yml"}
    assert generated.keys() == kept.keys()
    differing = {name for name in kept if kept[name] != generated[name]}
    assert differing == {f"{name}.sql" for name in WRITTEN_OUT}


def test_each_written_out_model_has_a_unit_test(docs):
    tested = {test["model"] for test in docs["unit_tests"].values()}
    assert set(WRITTEN_OUT) - tested == {"snap_technicians"}


def test_every_model_and_published_column_is_described(docs):
    relations = {id for id in docs["nodes"] if id.startswith(("model.", "seed.", "snapshot."))}
    assert docs["catalog"].keys() == relations - {"model.tieout.tieout_ledgers"}
    for id, relation in docs["catalog"].items():
        node = docs["nodes"][id]
        assert node["description"], id
        if node["resource_type"] != "seed" and not node["name"].startswith(WORKING_MODELS):
            described = {name for name, column in node["columns"].items() if column["description"]}
            assert described == set(relation["columns"]), id


def test_the_rules_of_a_feed_are_shown(docs):
    settings = docs["sources"]["source.tieout.feeds.work_orders"]["meta"]["tieout"]
    assert settings["reject"]["NEGATIVE_REVENUE"] == "revenue < 0"
    for prefix in ("stg", "rejected", "held", "audit", "fct"):
        words = docs["nodes"][f"model.tieout.{prefix}_work_orders"]["description"]
        assert "rejected as `NEGATIVE_REVENUE` if `revenue < 0`" in words


def test_the_lineage_runs_from_the_feeds_to_the_exposures(docs):
    def ends(id):
        children = [c for c in docs["child_map"][id] if not c.startswith(("test.", "unit_test."))]
        return {end for child in children for end in ends(child)} or {id}

    for feed in ("work_orders", "technicians"):
        assert ends(f"source.tieout.feeds.{feed}") == set(docs["exposures"])
    marts = [node for node in docs["nodes"].values() if node["path"].startswith("marts/")]
    assert {mart["contract"]["enforced"] for mart in marts} == {True}
    overview = docs["docs"]["doc.tieout.__overview__"]["block_contents"]
    links = set(re.findall(r"#!/(?:model|source)/([\w.]+)", overview))
    assert links
    assert links <= docs["parent_map"].keys()
    hidden = re.search(r"g_e=([^)]+)", overview)[1].split("%20")
    assert set(hidden) == {
        "tag:tieout_ops",
        *(test["name"] for test in docs["unit_tests"].values()),
    }


def test_init_says_when_the_descriptions_have_fallen_behind(project):
    project.declare(t=PAYMENTS)
    path, generated = project.root / "models/feeds.yml", project.root / "models/feeds/t/_t.yml"
    declared = yaml.safe_load(path.read_text())
    columns = declared["sources"][0]["tables"][0]["columns"]
    columns[1]["description"] = text = 'It\'s "net": 5%, {a}\n# or 🧾'
    columns.append({"name": "no", "data_type": "varchar"})
    columns.append({"name": "at", "data_type": "date"})
    declared["sources"][0]["tables"][0]["config"]["meta"]["tieout"]["updated_at"] = "at"
    path.write_text(yaml.safe_dump(declared))
    assert "columns or tests: held_stays_out, amt, no, at." in project.tieout("init")

    generated.unlink()
    assert "is behind" not in project.tieout("init")
    fact = yaml.safe_load(generated.read_bytes())["models"][-1]
    assert fact["columns"][1] == {"name": "amt", "description": text}

"""An archive belongs to one target, and dbt and the commands agree on both."""

import json
import shutil

import pytest
import yaml
from harness import PROFILE
from payments import PAYMENTS, payments

from tieout.errors import TieoutError
from tieout.project.layout import Project


def with_targets(project, variables=None):
    """`project.rows` reads dev."""
    outputs = {"dev": PROFILE, "prod": PROFILE | {"path": "prod.duckdb"}}
    profile = {"target": "dev", "outputs": outputs}
    (project.root / "profiles.yml").write_text(
        yaml.safe_dump({"project": profile, "other": profile})
    )
    with (project.root / "dbt_project.yml").open("a") as settings:
        settings.write(yaml.safe_dump({"vars": variables or {}}))
    return project.declare(t=PAYMENTS)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def total(project):
    return project.values("select coalesce(sum(amt), 0) from fct_t")[0]


@pytest.mark.long
def test_a_trial_file_and_a_discard_under_dev_leave_prod_alone(project):
    with_targets(project).drop({"t_2026-03-01.csv": payments(2)}).build("--target", "prod")
    before = contents(project.root / "archive/prod")

    project.load({"t_2026-03-02.csv": payments(1, first=9)})
    project.tieout("discard", "t_2026-03-01.csv", "--reason", "a trial")
    project.build()

    assert total(project) == "1.00"
    assert contents(project.root / "archive/prod") == before
    # Another profile's target of the same name is another target.
    assert "tieout adopt" in project.build("--profile", "other", exit=1)
    assert "tieout adopt" in project.tieout("status", "--profile", "other", exit=2)


@pytest.mark.long
def test_another_target_reads_an_archive_under_its_own_rules_and_writes_nothing(project):
    shared = project.root / "shared"
    with_targets(project, {"tieout_archive": "shared"})
    columns = {
        "day": {"type": "date", "optional": True},
        "fee": {"type": "integer", "optional": True},
    }
    project.declare(t={"business_date": "day", "columns": PAYMENTS["columns"] | columns})
    project.drop({
        "t_2026-03-01.csv": "id,amt,fee,day\na,1.00,7,2026-03-01\nb,-2.00,1,2026-03-01\n",
        "t_2026-03-02.csv": "id,amount\nc,4.00\n",
    }).build("--target", "prod", exit=1)  # fmt: skip
    project.drop({"t_2026-03-03.csv": payments(1, amount="100.00")})
    before = contents(shared)

    own = {"amt": {"type": "decimal(18,2)", "aliases": ["amount"]}}
    rules = {"totals": ["amt", "fee"], "reject": {"NEGATIVE": "amt < 0"}}
    project.declare(t=rules | {"columns": project.feeds["t"]["columns"] | own})
    assert "READS_ANOTHER_ARCHIVE" in project.tieout("run")
    assert total(project) == "5.00"
    for words in (
        ["discard", "t_2026-03-01.csv", "--reason", "x"],
        ["close", "t", "2026-03", "--by", "x"],
    ):
        assert "only reads it" in project.tieout(*words, exit=2)
    assert "NOT_BUILT_YET" not in project.tieout("status")
    project.tieout("recount")
    shutil.rmtree(project.root / ".tieout/dev")
    project.build()
    project.tieout("rebuild", "--verify")
    assert contents(shared) == before

    project.tieout("discard", "t_2026-03-01.csv", "--reason", "wrong", "--target", "prod")
    assert "NOT_BUILT_YET" in project.tieout("status", exit=None)
    project.tieout("run")
    assert total(project) == "4.00"


@pytest.mark.long
def test_an_archive_is_handed_over(project):
    with_targets(project, {"tieout_archive": "shared"})
    project.drop({"t_2026-03-01.csv": payments(2)}).build("--target", "prod")
    assert "already" in project.tieout("adopt", "--target", "prod", "--reason", "x", exit=2)
    assert "no target" in project.tieout("adopt", "--target", "prd", "--reason", "x", exit=2)

    project.tieout("adopt", "--reason", "prod is retired", "--by", "finance")

    project.load({"t_2026-03-02.csv": payments(1, first=9)})
    assert total(project) == "3.00"
    assert "READS_ANOTHER_ARCHIVE" in project.tieout("run", "--target", "prod")
    record = json.loads((project.root / "shared/owner_0002.json").read_text())
    assert (record["target"], record["by"], record["reason"]) == (
        "dev",
        "finance",
        "prod is retired",
    )

    for path in project.root.glob("shared/owner_*"):
        path.unlink()
    assert "does not say which target owns it" in project.build(exit=1)


@pytest.mark.long
def test_dbt_and_the_commands_follow_the_same_variables(project):
    with_targets(project, {"tieout": {"tieout_archive": {"prod": "kept/{{ target.name }}"}}})
    project.env |= {"DBT_ENGINE_TARGET": "prod", "DBT_TARGET": "dev"}

    project.load({"t_2026-03-01.csv": ""}, exit=1)
    project.tieout("discard", "t_2026-03-01.csv", "--reason", "empty")
    project.tieout("run")

    assert len(list(project.root.glob("kept/prod/t/files/*"))) == 1
    assert not any((project.root / name).exists() for name in ("archive", "warehouse.duckdb"))


def test_commands_follow_an_archive_that_the_last_build_was_told(project):
    with_targets(project).drop({"t_2026-03-01.csv": ""})
    project.build("--vars", "{tieout_archive: told}", exit=1)
    assert Project(project.root).archive == project.root / "told"


@pytest.mark.long
def test_a_fresh_checkout_tests_a_warehouse_and_is_told_which_target_to_refresh(project):
    with_targets(project).drop({"t_2026-03-01.csv": payments(2)}).build("--target", "prod")
    shutil.rmtree(project.root / ".tieout/prod")
    project.dbt("test", "--target", "prod")

    project.declare(t={"reject": {"NEGATIVE": "amt < 0"}})
    assert "tieout run --target prod --full-refresh" in project.build("--target", "prod", exit=1)


def test_a_var_with_two_values_is_refused(project):
    with_targets(project, {"tieout": {"tieout_archive": "a"}, "project": {"tieout_archive": "b"}})
    with pytest.raises(TieoutError, match="two values"):
        Project(project.root).archive_setting()

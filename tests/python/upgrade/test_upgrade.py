"""`tieout upgrade` on project_0.2.0.zip, which that release wrote in three builds and a close.

pay    pay_2026_3_9.csv came after pay_2026_3_10.csv and won, and March was signed so, at 29.00.
jobs   A held record, a release, a discard, and a file that is still in quarantine.
fees   Names with the year last, which came in their right order.
banks  Monthly snapshots that retire. March came twice, the second time without the key b.
stops  A history that missed a change, because the two texts hash alike.
"""

import re
import shutil
from pathlib import Path

import pytest
import yaml
from harness import PROFILE
from landed import verdicts
from upgrade.frozen import JUNE, narrowed, stored, texts, thawed

from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.upgrade.archives import upgrade_archive

KEPT = [
    "select run_id, delivery_id, started_at from ops.load_log",
    "select feed, published_at, rows_after from ops.publish_log",
    "select dbt_scd_id, dbt_valid_from, dbt_valid_to from snap_stops",
    "select delivery_id, reason, decision, decided_by, decided_at from ops.deliveries",
    "select period, revision, signed_at, totals::varchar from ops.closes_pay",
    "select id, amt from ops.signed_pay",
    "select id, amt from held_jobs",
    *(f"from fct_{feed}" for feed in ("jobs", "fees", "banks")),
]


@pytest.fixture
def old(project):
    return narrowed(thawed(project, "project_0.2.0.zip"), "pay")


def add_prod(project):
    outputs = {"dev": PROFILE | {"path": "dev/warehouse.duckdb"}, "prod": PROFILE}
    profile = {"project": {"target": "dev", "outputs": outputs}}
    (project.root / "profiles.yml").write_text(yaml.safe_dump(profile))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.glob("*/*/*") if p.is_file()}


@pytest.mark.long
def test_nothing_changes_before_the_upgrade(frozen, upgraded, tmp_path):
    old = frozen.copy(tmp_path / "project").drop(JUNE)
    before = stored(old), contents(old.root / "archive"), texts(old)
    assert "Run: tieout upgrade" in old.build(exit=2)
    for command, status in (("run", 2), ("land", 2), ("status", 2), ("init", 2)):
        assert "Run: tieout upgrade" in old.tieout(command, exit=status)
    assert (stored(old), contents(old.root / "archive"), texts(old)) == before

    # Someone else has upgraded the models, and another target the archive.
    new = upgraded.copy(tmp_path / "new")
    shutil.copyfile(old.root / "warehouse.duckdb", new.root / "warehouse.duckdb")
    evidence = contents(new.root / "archive/dev")
    assert "Run: tieout upgrade" in new.build(exit=1)
    assert "Run: tieout upgrade" in new.tieout("run", exit=1)
    assert (stored(new), contents(new.root / "archive/dev")) == (before[0], evidence)


@pytest.mark.long
def test_an_upgrade_leaves_what_a_new_project_has(frozen, upgraded, project):
    shutil.copyfile(frozen.root / "models/feeds.yml", project.root / "models/feeds.yml")
    project.tieout("init")
    ours, new = texts(upgraded), texts(project)
    assert {name for name in ours | new if ours.get(name) != new.get(name)} == {
        "models/overview.md"
    }

    left = {name for _, name in stored(upgraded)}
    assert not {
        name for name in left if re.match("outcomes_|judged_|_work|_profiles|_in_play", name)
    }
    assert {schema for schema, name in stored(upgraded) if name.startswith("records_")} == {"ops"}
    assert upgraded.rows("from duckdb_functions() where schema_name = 'ops'") == []
    assert upgraded.values("select format from ops._warehouse") == [2]
    assert set(upgraded.values("select stage from ops._progress")) == {
        *("landed", "staged", "snap", "publishing", "published")
    }


@pytest.mark.long
def test_an_upgrade_keeps_the_evidence_and_prints_what_moves(frozen, upgraded, tmp_path):
    before, evidence = [frozen.rows(sql) for sql in KEPT], contents(frozen.root / "archive")
    old, output = upgraded.copy(tmp_path / "project"), " ".join(upgraded.output.split())

    assert (
        "pay_2026_3_9.csv was ok, dated by its arrival on 2027-01-01, and is ok, dated 2026-03-09"
        in output
    )
    assert "amt 79.00 -> 80.00 amt, 2026-03 29.00 -> 30.00 " in output
    assert "rows 1 -> 2" in output
    assert "fct_banks: no row has changed" in output
    assert "CLOSED_PERIOD_MOVED" in output
    assert "note DATED_BY_ARRIVAL" in output
    assert all(set(rows) <= set(old.rows(sql)) for sql, rows in zip(KEPT, before, strict=True))
    assert evidence.items() <= contents(old.root / "archive/dev").items()
    assert old.values("select place from dim_stops where is_current") == ["Route 18, stop 9"]
    assert list(verdicts(old, "jobs").values()).count("ok") == 2
    assert verdicts(old, "jobs")["jobs_2026-03-04.csv"] == "MISSING_COLUMN"
    assert "Nothing to upgrade" in old.tieout("upgrade")

    # May was dated by its arrival, and would have outranked June.
    old.tieout("discard", "jobs_2026-03-04.csv", "--reason", "not ours")
    old.load({"jobs_2026-04-02.csv": "id,amt,at\n"})
    assert old.rows("select id, amt from fct_pay order by 1") == [
        ("a", "10.00"),
        ("b", "20.00"),
        ("m", "60.00"),
    ]
    assert old.values("select sum(amt) from fct_jobs") == ["8.00"]
    old.tieout("rebuild", "--verify")


@pytest.mark.long
def test_a_loaded_name_in_doubt_blocks_once_it_may_outrank_a_newer_file(upgraded, tmp_path):
    old = upgraded.copy(tmp_path / "project")
    old.tieout("discard", "jobs_2026-03-04.csv", "--reason", "not ours")

    assert "DATED_BY_ARRIVAL" in old.drop({"fees_2026-02-01.csv": "id,amt\na,3.00\n"}).tieout(
        "land", exit=1
    )

    declared = old.root / "models/feeds.yml"
    pattern = "files: inbox/fees_*"
    declared.write_text(
        declared.read_text().replace(pattern, f"{pattern}\n          file_date: '%m-%d-%Y'")
    )
    assert "--full-refresh" in old.tieout("land", exit=1)
    old.tieout("rebuild")
    assert old.values("select amt from fct_fees") == ["3.00"]


@pytest.mark.long
def test_an_archive_that_several_targets_could_use_goes_to_the_one_that_is_named(old):
    add_prod(old)
    evidence = contents(old.root / "archive")
    for options in ([], ["--target", "prod"], ["--owner", "staging"]):
        assert "Is it dev or prod?" in old.tieout("upgrade", *options, exit=2)
    assert contents(old.root / "archive") == evidence

    output = old.tieout("upgrade", "--owner", "prod")

    assert "tieout upgrade --target prod" in output
    assert "tieout_archive: {dev: archive/prod}" in output
    assert [path.name for path in (old.root / "archive").iterdir()] == ["prod"]
    shutil.rmtree(old.root / "dbt_packages")
    assert "tieout upgrade --target prod" in old.tieout("run", "--target", "prod", exit=1)
    assert "29.00  ->  30.00" in old.tieout("upgrade", "--target", "prod")


@pytest.mark.parametrize("done", range(7))
def test_a_move_that_is_killed_after_any_step_is_finished_by_the_next(done, old, monkeypatch):
    (old.root / "archive/banks").rename(old.root / "archive/dev")  # A feed with the target's name.
    evidence, rename, steps = contents(old.root / "archive"), Path.rename, iter(range(done))

    def dying(path, destination):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        rename(path, destination)
        if done == 6 and path.name == ".moving":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", dying)
        upgrade_archive(Project(old.root), lambda *_: "dev")
    upgrade_archive(Project(old.root), lambda *_: pytest.fail("It was answered."))

    assert contents(Project(old.root).archive) == evidence
    assert [path.name for path in (old.root / "archive").iterdir()] == ["dev"]


def test_an_archive_that_a_setting_names_stays_where_it_is(old, tmp_path):
    shutil.move(old.root / "archive", tmp_path / "kept")
    with (old.root / "dbt_project.yml").open("a") as settings:
        settings.write(f"vars: {{tieout_archive: {tmp_path / 'kept'}}}\n")
    [copy] = tmp_path.glob("kept/pay/files/*_pay_2026-05.csv")
    old.drop({"pay_2026-05.csv": copy.read_bytes()})
    (old.root / "inbox/pay_2026-05.csv").chmod(0o600)

    assert "29.00  ->  30.00" in old.tieout("upgrade")

    assert (tmp_path / "kept/owner_0001.json").exists()
    assert copy.stat().st_mode & 0o077 == 0
    assert not (old.root / "archive").exists()


@pytest.mark.parametrize("setting", ["{{dev: {0}, prod: {0}}}", "{}"])
def test_an_archive_that_another_machine_may_write_is_not_claimed_unasked(setting, old, tmp_path):
    shutil.move(old.root / "archive", tmp_path / "shared")
    with (old.root / "dbt_project.yml").open("a") as settings:
        settings.write(f"vars: {{tieout_archive: {setting.format(tmp_path / 'shared')}}}\n")
    if "prod" not in setting:
        old.tamper("update ops._events set happened_at = happened_at + interval 1 day")

    assert "--owner TARGET" in old.tieout("upgrade", exit=2)
    assert not list(tmp_path.glob("shared/owner_*"))


@pytest.mark.long
def test_the_logs_move_to_the_schema_that_the_projects_macro_names(old):
    logged = old.rows(KEPT[0])
    old.tamper("create table ops.mine as select 1")
    (old.root / "macros/schemas.sql").write_text(
        "{% macro generate_schema_name(custom, node) %}"
        "{{ 'team_' ~ custom if custom else target.schema }}{% endmacro %}"
    )

    output = old.tieout("upgrade")

    assert "from the schema ops to team_ops" in output
    assert "29.00  ->  30.00" in output
    assert set(logged) < set(old.rows(KEPT[0].replace("ops.", "team_ops.")))
    assert old.values("select sum(amt) from team_ops.signed_pay") == ["29.00"]
    assert [name for schema, name in stored(old) if schema == "ops"] == ["mine"]


def test_an_archive_that_a_scoped_var_never_reached_is_not_left_behind(old):
    with (old.root / "dbt_project.yml").open("a") as settings:
        settings.write("vars: {tieout: {tieout_archive: elsewhere}}\n")
    (old.root / ".tieout/dev/target.json").unlink()
    with pytest.raises(TieoutError, match="Move the archive there"):
        upgrade_archive(Project(old.root), lambda *_: "dev")

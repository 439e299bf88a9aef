"""dbt's own flags, and settings that a project gives all of its nodes, do a feed no harm."""

import pytest
import yaml

FEEDS = {
    "techs": {
        "delivers": "snapshots",
        "publish": "history",
        "key": ["tech"],
        "columns": {"tech": "varchar", "region": "varchar"},
    },
    "jobs": {
        "delivers": "changes",
        "publish": "fact",
        "key": ["job"],
        "business_date": "day",
        "totals": ["amt"],
        "lookups": {"techs": ["tech"]},
        "columns": {"job": "varchar", "tech": "varchar", "day": "date", "amt": "decimal(18,2)"},
    },
}
FIRST = {
    "techs_2026-03-01.csv": "tech,region\nT1,North\nT2,East\n",
    "jobs_2026-03-01.csv": "job,tech,day,amt\na,T1,2026-03-01,1\nb,T2,2026-03-01,2\n",
}
SECOND = {
    "techs_2026-03-02.csv": "tech,region\nT1,South\nT2,East\n",
    "jobs_2026-03-02.csv": "job,tech,day,amt\na,T1,2026-03-02,4\n",
}
REGIONS = "select region, amt from fct_jobs inner join dim_techs using (techs_key) order by job"
AFTER_FIRST = [("North", "1.00"), ("East", "2.00")]
AFTER_SECOND = [("South", "4.00"), ("East", "2.00")]


def configure(project, **sections):
    path = project.root / "dbt_project.yml"
    settings = yaml.safe_load(path.read_text())
    for section, given in sections.items():
        settings[section] = (settings.get(section) or {}) | given
    path.write_text(yaml.safe_dump(settings))


@pytest.mark.long
def test_an_empty_build_is_harmless(project):
    project.declare(**FEEDS).drop(FIRST).build("--empty")
    assert project.rows(REGIONS) == []
    project.build()
    project.drop(SECOND)
    for flags in ([], ["--full-refresh"]):
        project.build("--empty", *flags)
        assert project.rows(REGIONS) == AFTER_FIRST
        assert project.values("select count(*) from audit_jobs") == [2]
    project.build()
    assert project.rows(REGIONS) == AFTER_SECOND
    assert project.values("select count(*) from snap_techs") == [3]

    project.forget_all_but_the_archive()
    project.build("--empty")
    project.build()
    assert project.rows(REGIONS) == AFTER_SECOND
    assert project.values("select count(*) from ops.load_log where status = 'ok'") == [4]


@pytest.mark.long
def test_a_full_refresh_setting_harms_no_table(project):
    configure(project, models={"+full_refresh": False})
    project.declare(**FEEDS).load(FIRST)
    project.declare(
        techs={"columns": {"tech": "varchar", "region": {"type": "varchar", "fold": "upper"}}}
    )
    project.build("--full-refresh")
    assert project.rows(REGIONS) == [("NORTH", "1.00"), ("EAST", "2.00")]
    configure(project, models={"+full_refresh": True})
    project.load(SECOND)
    assert project.values("select count(*) from dim_techs where region = upper(region)") == [3]
    assert project.rows(REGIONS) == [("SOUTH", "4.00"), ("EAST", "2.00")]


def test_a_materialization_for_every_package_is_refused_with_the_remedy(project):
    configure(project, models={"+materialized": "table"})
    assert "under your project's name" in project.declare(**FEEDS).build(exit=1)


@pytest.mark.long
@pytest.mark.parametrize(
    "deletes", [{"+hard_deletes": "new_record"}, {"+invalidate_hard_deletes": True}]
)
def test_settings_for_every_snapshot_and_model_are_overridden(project, deletes):
    snapshots = {
        "+dbt_valid_to_current": "timestamp '9999-12-31'",
        "+snapshot_meta_column_names": {"dbt_valid_to": "ended", "dbt_scd_id": "version"},
        "+strategy": "timestamp",
    }
    models = {
        "project": {"+materialized": "table"},
        "+incremental_strategy": "delete+insert",
        "+unique_key": "tech",
        "+on_schema_change": "fail",
    }
    configure(project, snapshots=snapshots | deletes, models=models)
    project.declare(**FEEDS).load(FIRST)
    project.load(SECOND)
    assert project.rows(REGIONS) == AFTER_SECOND
    assert project.values("select dbt_valid_to from snap_techs") == [None] * 3
    assert project.values("select count(*) from ops.load_log where status = 'ok'") == [4]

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
AFTER_SECOND = [("South", "4.00"), ("East", "2.00")]


def configure(project, **sections):
    path = project.root / "dbt_project.yml"
    settings = yaml.safe_load(path.read_text())
    for section, given in sections.items():
        settings[section] = (settings.get(section) or {}) | given
    path.write_text(yaml.safe_dump(settings))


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

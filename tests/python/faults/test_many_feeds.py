"""dbt's threads share one DuckDB, so feeds that are built side by side must share nothing else."""

import pytest
import yaml
from harness import PROFILE
from payments import PAYMENTS, payments

FEEDS = [f"feed{number:02}" for number in range(8)]


@pytest.mark.long
def test_many_feeds_on_many_threads_load_every_time(project):
    profile = {"project": {"target": "dev", "outputs": {"dev": PROFILE | {"threads": 8}}}}
    (project.root / "profiles.yml").write_text(yaml.safe_dump(profile))
    project.declare(**dict.fromkeys(FEEDS, PAYMENTS))

    for day in (1, 2, 3):
        project.drop({f"{feed}_2026-03-0{day}.csv": payments(1, first=day) for feed in FEEDS})
        project.build("--exclude-resource-type", "test")

    project.drop({f"{feed}_2026-03-04.csv": payments(1, first=4) for feed in FEEDS}).tieout("run")

    assert [project.values(f"select sum(amt) from fct_{feed}") for feed in FEEDS] == [["4.00"]] * 8


CHECKPOINT_BESIDE = """
import duckdb, threading, time

def model(dbt, session):
    def checkpoint(own):
        time.sleep(0.2)
        own.execute("set max_vacuum_tasks = 100; set debug_checkpoint_scan_sleep_ms = 200")
        own.execute("force checkpoint; set debug_checkpoint_scan_sleep_ms = 0")

    dbt.ref("stg_t")
    dbt.config(post_hook={"sql": "select sleep_ms(500)", "transaction": False})
    threading.Thread(target=checkpoint, args=[duckdb.connect("warehouse.duckdb")]).start()
    return session.sql("select 1 as one")
"""


@pytest.mark.long
def test_a_checkpoint_that_renumbers_rows_during_a_load_changes_nothing(project):
    output = PROFILE | {"settings": {"max_vacuum_tasks": 0}}
    profile = {"project": {"target": "dev", "outputs": {"dev": output}}}
    (project.root / "profiles.yml").write_text(yaml.safe_dump(profile))
    columns = {"id": "integer", "n": "integer"}
    project.declare(t={"delivers": "changes", "publish": "fact", "key": ["id"], "columns": columns})
    project.load({"t_2026-03-01.csv": "id,n\n1,1\n2,1\n3,1\n4,1\n"})
    project.load({"t_2026-03-02.csv": "id,n\n1,2\n5,2\n6,2\n7,2\n"})

    (project.root / "models/beside.py").write_text(CHECKPOINT_BESIDE)
    [fact] = project.root.glob("models/**/fct_t.sql")
    fact.write_text("-- depends_on: {{ ref('beside') }}\n" + fact.read_text())
    project.load({"t_2026-03-03.csv": "id,n\n3,3\n8,3\n9,3\n10,3\n"})
    assert project.values("select n from fct_t order by id") == [2, 1, 3, 1, 2, 2, 2, 3, 3, 3]

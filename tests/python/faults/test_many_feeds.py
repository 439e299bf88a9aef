"""dbt's threads share one DuckDB, so feeds that are built side by side must share nothing else."""

import pytest
import yaml
from guards.payments import PAYMENTS, payments
from harness import PROFILE

FEEDS = [f"feed{number:02}" for number in range(8)]


@pytest.mark.long
def test_many_feeds_on_many_threads_load_every_time(project):
    profile = {"project": {"target": "dev", "outputs": {"dev": PROFILE | {"threads": 8}}}}
    (project.root / "profiles.yml").write_text(yaml.safe_dump(profile))
    project.declare(**dict.fromkeys(FEEDS, PAYMENTS))

    for day in (1, 2, 3):
        project.drop({f"{feed}_2026-03-0{day}.csv": payments(1, first=day) for feed in FEEDS})
        project.build("--exclude-resource-type", "test")

    assert [project.values(f"select sum(amt) from fct_{feed}") for feed in FEEDS] == [["3.00"]] * 8

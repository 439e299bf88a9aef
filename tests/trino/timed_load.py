"""Time a first load of synthetic orders and then a day's changes, on Trino and on DuckDB.

    PYTHONPATH=. python tests/trino/timed_load.py FOLDER [ROWS]

It starts and stops a cluster of its own in FOLDER, and uses the `tieout` on the PATH.
"""

import subprocess
import sys
import time
from pathlib import Path

import duckdb
import yaml
from cluster import Cluster

from benchmarks.prepare import declare, deliver
from benchmarks.workloads.orders import orders

FIGURES = "select status, count(*), sum(revenue), sum(cost) from fct_orders group by 1 order by 1"


def load(workload, folder, target=None):
    def run(command, _=0):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)

    declare(workload, folder, run)
    if target:
        profile = {folder.name: {"target": "trino", "outputs": {"trino": target}}}
        (folder / "profiles.yml").write_text(yaml.safe_dump(profile))
    for name, files in {
        "first load": workload.past,
        "day": workload.day,
        "nothing new": [],
    }.items():
        deliver(files, folder.parent / "data", folder)
        started = time.monotonic()
        run(["tieout", "run"])
        print(f"{folder.name}, {name}: {time.monotonic() - started:.1f} s", flush=True)


def main(folder, rows="3000000"):
    folder = Path(folder).absolute()
    workload = orders(1, fact_rows=int(rows), day_rows=int(rows) // 10)
    load(workload, folder / "on_duckdb")
    with duckdb.connect(folder / "on_duckdb/warehouse.duckdb") as warehouse:
        expected = warehouse.execute(FIGURES).fetchall()

    cluster = Cluster(folder / "cluster").start(large=True)
    try:
        load(workload, folder / "on_trino", cluster.catalog("iceberg", has_statistics=True))
        found = list(map(tuple, cluster.sql(FIGURES, catalog="iceberg", schema="main")))
    finally:
        cluster.stop()
    if found != expected:
        sys.exit(f"The totals differ.\nDuckDB: {expected}\nTrino:  {found}")
    print(f"Both facts have {sum(row[1] for row in found):,} rows, and the same totals by status.")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)

"""The dlt project's script. DuckDB reads the file, and hands it to dlt as Arrow batches."""

import json
import sys
from pathlib import Path

import dlt
import duckdb

settings = json.loads(Path("load.json").read_text())
pipeline = dlt.pipeline(
    "daily", destination=dlt.destinations.duckdb("warehouse.duckdb"), dataset_name="marts"
)
with duckdb.connect() as reader:
    batches = reader.execute(settings["sql"]).to_arrow_reader(500_000)
    pipeline.run(dlt.resource(iter(batches), **settings["resource"]), loader_file_format="parquet")

with pipeline.sql_client() as client:
    for name, sql in settings["checks"].items():
        if client.execute_sql(f"{sql} limit 1"):
            sys.exit(f"{name} failed")

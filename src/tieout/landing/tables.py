"""A seed or a table as a file, so that it takes the same path as any other delivery."""

from datetime import datetime
from pathlib import Path

from duckdb import DuckDBPyConnection

from tieout.archive.manifest import Manifest
from tieout.context import Context
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.landing.arrivals import copy_in
from tieout.ledgers import literal


def take_table(
    session: DuckDBPyConnection, context: Context, manifest: Manifest, feed: Feed, now: datetime
) -> None:
    if feed.table is None:
        return
    name = ".".join(feed.table_names)
    if name not in context.tables:
        raise TieoutError(
            f"The feed {feed.name} reads the table {feed.table}, but landed_{feed.name}.py does "
            "not refer to it. Delete that file and run: tieout init"
        )
    table = context.tables[name]
    if table["seed_file"]:
        # The seed's own file, since dbt would have read 007 as 7 on the way into the warehouse.
        path = Path(table["seed_file"])
        file = copy_in(manifest, feed, path, path.name, "seed", now)
    else:
        path = context.state / feed.name / "table.parquet"
        # Sorted, so that the same rows give the same bytes.
        session.execute(f"copy (from {table['relation']} order by all) to {literal(path)}")
        file = copy_in(manifest, feed, path, f"{name}.parquet", "table", now)
        path.unlink()
    if file is not manifest.latest.get(file.name):
        manifest.note_file(file)

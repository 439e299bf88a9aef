"""What the Python models call, so that on DuckDB `dbt build` lands too.

macros/feeds/landing.sql tells a model of the build through a variable, and raises the fault that the
model leaves in another, so that users get a message and not a traceback.
"""

import atexit
import gc
import json
import os
import threading
from datetime import datetime
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from tieout.declaration.feed import Feed
from tieout.errors import TieoutError

_PREPARING = threading.Lock()
_PREPARED: dict[str, list[Feed]] = {}
"""By run, its feeds. The first model of a run to get here checks them all."""

# As it ends, Python would search dbt's millions of objects for cycles, which takes a tenth of a build.
atexit.register(gc.freeze)


def land(session: DuckDBPyConnection, feed: str | None = None) -> DuckDBPyRelation:
    """Without a feed, it only makes the ledgers and checks the declarations."""
    [(text,)] = session.sql("select getvariable('tieout_build')").fetchall()
    if text is None:
        raise RuntimeError("This model lacks its hooks. Run: tieout upgrade")
    build = json.loads(text)
    done = json.loads(os.environ.get("TIEOUT_LANDED", "{}"))
    try:
        if (feed or "") not in done:
            _land(session, build, feed)
        elif fault := done[feed or ""]:
            raise TieoutError(fault)
    except TieoutError as error:
        session.execute("set variable tieout_fault = ?", [str(error)])
    return session.sql(f"select '{build['run_id']}' as run_id")


def _land(session: DuckDBPyConnection, build: dict[str, Any], name: str | None) -> None:
    from tieout.landing.context import Context
    from tieout.landing.feed import land_feed
    from tieout.landing.prepare import prepare
    from tieout.landing.run import explained
    from tieout.project.layout import Project
    from tieout.warehouses.duck import DuckDb

    folder, profiles = (Path(build[path]).resolve() for path in ("project", "profiles_dir"))
    context = Context(
        Project(folder, build["target"], profiles, build["profile"]),
        started_at=datetime.fromisoformat(build["started_at"]).replace(tzinfo=None),
        run_id=build["run_id"],
        **build["context"],
    )
    # A connection of its own, since what landing commits must not wait for the model's transaction.
    with explained(), DuckDb(session, build["catalog"], build["ops"]).beside() as engine:
        with _PREPARING:
            if context.run_id not in _PREPARED:
                _PREPARED[context.run_id] = prepare(engine, context)
        for feed in (feed for feed in _PREPARED[context.run_id] if feed.name == name):
            input = None if context.takes_nothing else _input(feed, build["inputs"])
            land_feed(engine, context, feed, input)


def _input(feed: Feed, nodes: list[dict[str, str]]) -> Any:
    """`nodes` are those that the model refers to."""
    from tieout.landing.inputs import Input

    if not feed.table:
        return None
    for node in nodes:
        names = [node[part] for part in ("source_name", "name") if part in node]
        if names == feed.table_names[-len(names) :] and feed.reads_source == (len(names) == 2):
            is_seed = node["resource_type"] == "seed"
            seed_file = Path(node["root_path"], node["original_file_path"]) if is_seed else None
            return Input(node["relation_name"], seed_file)
    raise TieoutError(
        f"The feed {feed.name} reads the table {feed.table}, but landed_{feed.name}.py does "
        "not refer to it. Delete that file and run: tieout init"
    )

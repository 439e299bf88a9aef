"""Warehouse format 1 to 2. Each statement stands alone and can be repeated, and the format comes last."""

import re
from typing import Any

from tieout.declaration.feed import Feed
from tieout.landing.prepare import WAREHOUSE_FORMAT, make_ledgers
from tieout.sql import literal, quoted
from tieout.upgrade.files import GONE
from tieout.warehouses.duck import DuckDb
from tieout.warehouses.engine import Engine
from tieout.warehouses.ledgers import Ledgers
from tieout.warehouses.ops_schema import prefix

_LEDGERS = ("_stage_loads", "_work", "_profiles", "feeds")
_SHARED = ("_progress", "_events", "_publishes", "_findings", "_withdrawn")
"""The ledgers that dbt writes."""
_NEW_COLUMNS = (
    ("_publishes", "planned_on varchar"),
    ("_counts", "currency varchar"),
    ("_counts", "unknown_amounts bigint"),
    ("_findings", "currency varchar"),
    ("_withdrawn", "currency varchar"),
)
_OF_A_FEED = (
    "contested|deciding|evidence|in_play|outcomes|loads_for_[a-z]+|"
    "latest|movements|opening|replaced|rivals|tally|withdrawn|written"
)
_FUNCTIONS = (
    *("read_boolean", "read_date", "read_number", "read_timestamp", "number_hint", "time_hint"),
    *("to_local", "to_utc", "first_instant", "if_plausible", "piece"),
    *("_dressed_number", "_extended", "_place_point", "_whole_pattern"),
)
_STAGE = "upgrading"
"""A row of ops._progress, which stands until the tables have been derived again."""


def is_outdated(engine: Engine) -> bool:
    """Whether it has an earlier format, or an upgrade stopped or failed. A move takes `_target`."""
    return is_unfinished(engine) or "_target" not in engine.tables() or _is_earlier(engine)


def is_unfinished(engine: Engine) -> bool:
    return bool(engine.rows(f"select feed from {engine.ops}_progress where stage = '{_STAGE}'"))


def is_derived(engine: Engine, feed: Feed) -> bool:
    """Whether its table was last derived whole under this release's rules."""
    stages = Ledgers(engine, feed.name).progress()
    landed, published = (stages.get(stage, {}) for stage in ("landed", "published"))
    return landed.get("rules") == published.get("rules") == feed.rules


def mark_unfinished(engine: Engine, is_marked: bool) -> None:
    row = {"feed": "", "stage": _STAGE, "rules": ""}
    with engine.transaction():
        engine.replace("_progress", [row] * is_marked, f"stage = '{_STAGE}'")


def migrate(engine: Engine, manifest: Any, feeds: list[str]) -> None:
    """The logs, closes and published tables stay. The records land again from the archive."""
    if not _is_earlier(engine):
        return
    mark_unfinished(engine, True)
    stages = engine.rows(f"select * from {engine.ops}_progress")
    known = "|".join({re.escape(row["feed"]) for row in stages if row["feed"]} | set(feeds))
    _drop(
        engine, engine.catalog, engine.schema, "|".join([*_LEDGERS, f"_({_OF_A_FEED})_({known})"])
    )
    for feed in feeds:
        _drop_models(engine, manifest, feed, {*GONE, "landed"} - {"records"})
    for name in _FUNCTIONS if isinstance(engine, DuckDb) else ():
        engine.execute(f"drop macro if exists {engine.ops}{name}")
    for ledger, column in _NEW_COLUMNS:
        if ledger in engine.tables():
            engine.execute(f"alter table {engine.ops}{ledger} add column if not exists {column}")
    # Blank rules have the next landing start afresh. Its steps go on from these, as the logs need.
    kept = [
        row | {"rules": ""} if row["stage"] == "landed" else row
        for row in stages
        if row["stage"].partition(":")[0] == "lookup"
        or row["stage"] in ("landed", "snap", "published", _STAGE)
    ]
    with engine.transaction():
        engine.replace("_progress", kept, "true")
    [mark] = engine.rows(f"select * from {engine.ops}_warehouse")
    make_ledgers(engine, mark["target_schema"], engine.tables())
    _lay_out_ledgers(engine)
    engine.execute(f"update {engine.ops}_warehouse set format = {WAREHOUSE_FORMAT}")


def drop_old_records(engine: Engine, manifest: Any, feed: Feed) -> None:
    """Until a feed is derived again, its rejected, held and audit views read them."""
    _drop_models(engine, manifest, feed.name, {"records"})


def kinds_in(engine: Engine, catalog: str, schema: str) -> dict[str, str]:
    """By name, whether each relation of a schema is a `view` or a `table`."""
    found = engine.rows(
        "select table_name, table_type from information_schema.tables where lower(table_catalog) = "
        f"{literal(catalog.lower())} and lower(table_schema) = {literal(schema.lower())}"
    )
    return {row["table_name"]: "view" if row["table_type"] == "VIEW" else "table" for row in found}


def _is_earlier(engine: Engine) -> bool:
    [mark] = engine.rows(f"select format from {engine.ops}_warehouse")
    return bool(mark["format"] < WAREHOUSE_FORMAT)


def _lay_out_ledgers(engine: Engine) -> None:
    """Unless they are partitioned by feed, Iceberg fails one of two threads that write one."""
    for ledger in (engine.ops + name for name in _SHARED if engine.ledger_options):
        engine.execute(
            f"create or replace table {ledger} {engine.ledger_options} as select * from {ledger}"
        )


def _drop_models(engine: Engine, manifest: Any, feed: str, kinds: set[str]) -> None:
    """They stood beside stg_<feed>. A name that the project now uses for a model of its own stays."""
    nodes, staging = manifest.nodes.values(), f"stg_{feed}"
    taken = {node.name for node in nodes} - {f"landed_{feed}"}
    names = [name for kind in sorted(kinds) if (name := f"{kind}_{feed}") not in taken]
    for node in (node for node in nodes if node.name == staging and staging in node.alias):
        aliases = "|".join(re.escape(node.alias.replace(staging, name)) for name in names)
        is_ops = prefix(node.database, node.schema).lower() == engine.ops.lower()
        # There the new records have taken the old ones' place.
        if not (is_ops and aliases == f"records_{feed}"):
            _drop(engine, node.database, node.schema, aliases)


def _drop(engine: Engine, catalog: str, schema: str, pattern: str) -> None:
    for name, kind in kinds_in(engine, catalog, schema).items():
        if re.fullmatch(pattern, name, re.IGNORECASE):
            engine.execute(f"drop {kind} {'.'.join(map(quoted, [catalog, schema, name]))}")

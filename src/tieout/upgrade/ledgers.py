"""Move a target's ledgers to the schema that its project's `generate_schema_name` now gives."""

import re
from typing import Any

import duckdb

from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.sql import quoted
from tieout.upgrade.warehouse import kinds_in
from tieout.warehouses.engine import Engine, EngineError
from tieout.warehouses.ops_schema import OpsSchema, is_for_schema, ops_schemas, prefix, schema_in
from tieout.warehouses.reader import WarehouseMissingError, open_warehouse

_NAMES = (
    *("deliveries", "load_log", "load_totals", "publish_log", "open_items", "windows", "feeds"),
    *("_stage_loads", "_deliveries", "_state", "_checked", "_feeds", "_counts", "_lines", "_loads"),
    *("_repeats", "_events", "_publishes", "_findings", "_withdrawn", "_schedule", "_windows"),
    *("corrections", "_corrections", "_resolved"),
    *("_progress", "_target", "_warehouse"),
)
"""In the order of a move. The last three tell a repeat what is left, and stop a build until then."""


def move_ledgers(project: Project, manifest: Any) -> tuple[str, str] | None:
    """Gives the old schema and the new, or None if nothing had to move. A build must follow.

    It makes the views anew. A move that was killed is finished by the next.
    """
    wanted = schema_in(manifest)
    try:
        with open_warehouse(project, writes=True, ops=wanted) as warehouse:
            engine, catalog = warehouse.engine, warehouse.catalog
            found = ops_schemas(engine.rows, catalog)
            old = next((ops for ops in found if _is_own(project, manifest, ops)), None)
            if old is None or wanted.lower() in (ops.name.lower() for ops in found):
                return None
            try:
                with engine.transaction():
                    _move(engine, catalog, old.name, wanted)
            except (duckdb.Error, EngineError) as error:
                raise TieoutError(
                    f"The logs could not be moved from the schema {old.name} to {wanted}. Nothing "
                    f"was lost. Put this right, and run the command again: {error}"
                ) from error
    except WarehouseMissingError:
        return None
    return old.name, wanted


def _is_own(project: Project, manifest: Any, ops: OpsSchema) -> bool:
    places = {(str(node.schema).lower(), node.alias.lower()) for node in manifest.nodes.values()}
    is_about_them = ops.target == project.target and not places.isdisjoint(ops.places.values())
    return is_for_schema(project, ops) and (ops.target is None or is_about_them)


def _move(engine: Engine, catalog: str, old: str, new: str) -> None:
    """Either schema may also hold the user's tables, so only tieout's are taken, and none is replaced."""
    source = prefix(catalog, old)
    kinds = kinds_in(engine, catalog, old)
    feeds = (
        engine.rows(f"select distinct feed from {source}_progress") if "_progress" in kinds else []
    )
    known = "|".join(re.escape(row["feed"]) for row in feeds if row["feed"])
    of_a_feed = [
        name
        for name in kinds
        if name not in _NAMES and re.fullmatch(rf"(?i)(_.+|records|closes|signed)_({known})", name)
    ]
    names = [name for name in (*of_a_feed, *_NAMES) if name in kinds]
    taken = {name.lower() for name in kinds_in(engine, catalog, new)}
    if clash := next((name for name in names if name.lower() in taken), None):
        raise EngineError(f"{new}.{clash} already exists.")
    engine.make_schema()
    for name in names:
        engine.move_in(source, quoted(name), kinds[name])

"""Which schema of a warehouse is a target's `ops`. `_warehouse` and `_target` mark it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tieout.errors import TieoutError
from tieout.project.dbt import manifest_of
from tieout.project.layout import Project
from tieout.sql import Row, literal, quoted
from tieout.warehouses.engine import EngineError

Ask = Callable[[str], list[Row]]


class WarehouseMissingError(EngineError):
    """No build has made the warehouse yet."""


@dataclass(frozen=True)
class OpsSchema:
    name: str
    target_schema: str
    target: str | None
    """The one that built there last. None for the ledgers of 0.2.0, which did not say."""
    places: dict[str, tuple[str, str]]
    """By model of a feed, its schema and its name in the warehouse."""


def ops_schemas(ask: Ask, catalog: str) -> list[OpsSchema]:
    """Each schema that holds ledgers."""
    marked = ask(
        "select table_schema, bool_or(table_name = '_target') as has_target "
        f"from information_schema.tables where table_catalog = {literal(catalog)} "
        "group by table_schema having bool_or(table_name = '_warehouse') order by table_schema"
    )
    found = []
    for row in marked:
        ops = prefix(catalog, row["table_schema"])
        places = ask(f"select * from {ops}_target") if row["has_target"] else []
        found += [
            OpsSchema(
                row["table_schema"],
                owner["target_schema"],
                places[0]["target_name"] if places else None,
                {p["model_name"]: (p["table_schema"], p["table_name"]) for p in places},
            )
            for owner in ask(f"select * from {ops}_warehouse limit 1")
            if "target_schema" in owner
        ]
    return found


def own_schema(project: Project, found: list[OpsSchema]) -> str:
    """dbt is asked only if the marks leave a doubt."""
    possible = [ops for ops in found if is_for_schema(project, ops)]
    named = [ops for ops in possible if ops.target == project.target]
    likely = named or [ops for ops in possible if ops.target is None]
    if len(likely) == 1:
        return likely[0].name
    if possible:
        wanted = schema_in(manifest_of(project)) if project.names_schemas else "ops"
        if wanted.lower() in (ops.name.lower() for ops in possible):
            return wanted
    raise WarehouseMissingError(
        f"The database holds no warehouse yet for this target. Run: tieout run --target {project.target}"
    )


def is_for_schema(project: Project, ops: OpsSchema) -> bool:
    try:
        return ops.target_schema.lower() == output_setting(project, "schema", "main").lower()
    except TieoutError:  # Only dbt can work that setting out.
        return True


def output_setting(project: Project, name: str, default: str) -> str:
    return project.render(str(project.output.get(name) or default))


def schema_in(manifest: Any) -> str:
    """As `tieout.ops_schema()` finds it."""
    node = manifest.nodes.get("model.tieout.tieout_feeds")
    return str(node.schema) if node else "ops"


def landing_schema(project: Project, found: Callable[[], list[OpsSchema]]) -> str:
    """dbt is asked only before the first build of a project that names its schemas itself."""
    if not project.names_schemas:
        return "ops"
    named = [o for o in found() if is_for_schema(project, o) and o.target == project.target]
    return named[0].name if len(named) == 1 else schema_in(manifest_of(project))


def prefix(catalog: str, schema: str) -> str:
    """As `tieout.ops('')` writes it."""
    return f"{quoted(catalog)}.{quoted(schema)}."

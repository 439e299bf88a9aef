"""Where the seed, model or source that a feed's `table` names is, when dbt is not there to say."""

from dataclasses import dataclass
from pathlib import Path

from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.landing.context import Context
from tieout.project.layout import Project, read_yaml
from tieout.sql import literal, quoted
from tieout.warehouses.engine import Engine


@dataclass(frozen=True)
class Input:
    relation: str = ""
    seed_file: Path | None = None


def find_input(engine: Engine, context: Context, feed: Feed) -> Input | None:
    """A model is where the last build put it."""
    if not feed.table or context.takes_nothing:
        return None
    if seed := seed_of(context.project, feed):
        return Input(seed_file=seed)
    if feed.reads_source:
        return Input(_source(context.project, engine.catalog, *feed.table_names))
    name = feed.table_names[-1]
    placed = f"select relation_name from {engine.ops}_target where model_name = {literal(name)}"
    for row in engine.rows(placed) if "_target" in engine.tables() else []:
        return Input(row["relation_name"])
    raise TieoutError(
        f"The feed {feed.name} reads {feed.table}, which no build has made yet. Run: tieout run"
    )


def seed_of(project: Project, feed: Feed) -> Path | None:
    if not feed.table or feed.reads_source:
        return None
    files = (path for folder in project.folders("seed") for path in folder.rglob("*.csv"))
    return next((path for path in files if path.stem == feed.table_names[-1]), None)


def _source(project: Project, catalog: str, source_name: str, table_name: str) -> str:
    for path in (p for folder in project.folders("model") for p in folder.rglob("*.y*ml")):
        for source in read_yaml(path).get("sources") or []:
            for table in source.get("tables") or []:
                if (source["name"], table["name"]) == (source_name, table_name):
                    parts = [
                        source.get("database") or catalog,
                        source.get("schema") or source_name,
                        table.get("identifier") or table_name,
                    ]
                    return ".".join(quoted(project.rendered(part)) for part in parts)
    raise TieoutError(f"The project has no source {source_name}.{table_name}. Declare it.")

"""Before any feed lands: make the ledgers, check every declaration, and list the feeds."""

import json
import re

from tieout import __version__
from tieout.caches import write_cache
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.intake.inbox import stray_files
from tieout.landing.context import Context
from tieout.sql import among, literal, render
from tieout.warehouses.engine import Engine

WAREHOUSE_FORMAT = 2


def prepare(engine: Engine, context: Context) -> list[Feed]:
    tables = engine.tables()
    if "_warehouse" in tables:
        _check_warehouse(engine, context)
    make_ledgers(engine, context.target_schema, tables)
    context.state.mkdir(parents=True, exist_ok=True)
    listed = {row["feed"]: row for row in engine.rows(f"select * from {engine.ops}_feeds")}
    known = sorted((row["declaration"], row["version"]) for row in listed.values())
    is_listed = known == sorted((json.dumps(d), __version__) for d in context.declarations)
    if not is_listed:
        from tieout.declaration.validate import validate

        validate(context.declarations)
    feeds = [Feed.of(declared) for declared in context.declarations]
    for feed in feeds:
        engine.check_names(feed.name, [column.name for column in feed.columns])
    listing = [
        {
            "feed": feed.name,
            "delivers": feed.delivers,
            "publish": feed.publish,
            "declaration": json.dumps(declared),
            "version": __version__,
            "landed_as": listed.get(feed.name, {}).get("landed_as"),
        }
        for feed, declared in zip(feeds, context.declarations, strict=True)
    ]
    unclaimed = [
        {
            "stage": "feeds",
            "kind": "UNCLAIMED_FILE",
            "is_blocking": False,
            "detail": f"{path} matches no feed's `files`, so it is not loaded.",
        }
        for path in stray_files(context.project.root, feeds)
    ]
    # A feed that is no longer declared keeps its logs, but needs nobody.
    undeclared = f"feed is null or feed not in {among([feed.name for feed in feeds])}"
    reconciled = among([one.model for feed in feeds for one in feed.reconcile.values()])
    with engine.transaction():
        engine.replace("_findings", unclaimed, undeclared)
        if not is_listed:
            engine.replace("_schedule", [], undeclared)
            engine.replace("_findings", [], f"stage like 'breaks%' and stage not in {reconciled}")
            engine.replace("_feeds", listing, "true")
    _remember(context)
    return feeds


def make_ledgers(engine: Engine, target_schema: str, tables: set[str]) -> None:
    """Those that are not among `tables`."""
    script = render(
        "landing/sql/ledgers.sql",
        ops=engine.ops,
        options=engine.ledger_options,
        maps=engine.maps,
        format=WAREHOUSE_FORMAT,
        target_schema=literal(target_schema),
    )
    made = re.finditer(rf"(?ms)^(create \w+ {re.escape(engine.ops)}(\w+).*?);$", script)
    if missing := [statement[1] for statement in made if statement[2] not in tables]:
        with engine.transaction():
            engine.make_schema()
            for statement in missing:
                engine.execute(statement)


def _remember(context: Context) -> None:
    """For the commands, which are not told the variables again."""
    project, setting = context.project, context.project.archive_setting(context.variables)
    told = {
        "told_archive": None if setting == project.var("tieout_archive") else setting,
        "declarations": context.declarations,
        "trino": project.sharing(context.variables),
    }
    write_cache(context.state / "target.json", told)


def _check_warehouse(engine: Engine, context: Context) -> None:
    [mark] = engine.rows(f"select * from {engine.ops}_warehouse")
    if mark["format"] > WAREHOUSE_FORMAT:
        raise TieoutError(
            "The warehouse was written by a newer tieout. Nothing was changed. Upgrade tieout."
        )
    if mark["target_schema"] != context.target_schema:
        raise TieoutError(
            f"The logs in {engine.schema} belong to the target with schema {mark['target_schema']}, "
            f"and this one has schema {context.target_schema}. Nothing was changed. Have "
            "generate_schema_name keep them apart, as tieout's docs/own-feed.md shows, or give each "
            "target its own database."
        )
    if mark["format"] < WAREHOUSE_FORMAT:
        raise TieoutError(
            "The warehouse was written by an earlier tieout. Nothing was changed. "
            f"Run: tieout upgrade --target {context.project.target}"
        )

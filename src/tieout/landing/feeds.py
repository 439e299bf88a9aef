"""The first step of a build: check every declaration, and list the feeds."""

import json

from tieout.caches import write_cache
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.intake.inbox import stray_files
from tieout.landing.context import Context
from tieout.sql import among
from tieout.warehouses.engine import Engine

WAREHOUSE_FORMAT = 1


def declare_feeds(engine: Engine, context: Context) -> None:
    _check_warehouse(engine, context)
    context.state.mkdir(parents=True, exist_ok=True)
    is_listed = _is_listed(engine, context)
    feeds = _checked(context, is_listed)
    listing = [
        {
            "feed": feed.name,
            "delivers": feed.delivers,
            "publish": feed.publish,
            "declaration": json.dumps(declared),
            "version": context.version,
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
        for path in stray_files(context.project, feeds)
    ]
    # A feed that is no longer declared keeps its logs, but needs nobody.
    undeclared = f"feed is null or feed not in {among([feed.name for feed in feeds])}"
    with engine.transaction():
        engine.replace("_findings", unclaimed, undeclared)
        if not is_listed:
            engine.replace("_schedule", [], undeclared)
            engine.replace("feeds", listing, "true")
    located = {
        "told_archive": context.told_archive,
        "declarations": context.declarations,
        "trino": context.trino,
    }
    write_cache(context.state / "target.json", located)


def checked_feeds(engine: Engine, context: Context) -> list[Feed]:
    """Every feed. Declarations that `ops.feeds` lists have been validated before."""
    return _checked(context, _is_listed(engine, context))


def _checked(context: Context, is_listed: bool) -> list[Feed]:
    if not is_listed:
        from tieout.declaration.validate import validate

        validate(context.declarations)
    feeds = [Feed.of(declared) for declared in context.declarations]
    for feed in feeds:
        if f"landed_{feed.name}" not in context.models:
            raise TieoutError(f"The feed {feed.name} has no models yet. Run: tieout init")
        if f"{feed.table_prefix}_{feed.name}" not in context.models:
            raise TieoutError(
                f"The models of {feed.name} do not fit `publish: {feed.publish}`. Delete them, "
                "its snapshot too if it has one, and run: tieout init"
            )
    return feeds


def _is_listed(engine: Engine, context: Context) -> bool:
    listed = [
        (r["declaration"], r["version"]) for r in engine.rows(f"select * from {engine.ops}feeds")
    ]
    return sorted(listed) == sorted((json.dumps(d), context.version) for d in context.declarations)


def _check_warehouse(engine: Engine, context: Context) -> None:
    version = engine.rows(f"select format from {engine.ops}_warehouse")[0]["format"]
    if version > WAREHOUSE_FORMAT:
        raise TieoutError(f"{context.warehouse} was written by a newer tieout. Upgrade tieout.")

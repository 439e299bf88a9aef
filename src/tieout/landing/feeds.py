"""The first step of a build: check every declaration, and list the feeds."""

import json

from duckdb import DuckDBPyConnection

from tieout.context import Context
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.landing.inbox import stray_files
from tieout.ledgers import Ledgers, among

WAREHOUSE_FORMAT = 1


def declare_feeds(session: DuckDBPyConnection, context: Context) -> None:
    _check_warehouse(session, context)
    context.state.mkdir(parents=True, exist_ok=True)
    session.execute(
        f"create table if not exists {context.this} "
        "(feed varchar, delivers varchar, publish varchar, declaration varchar, version varchar)"
    )
    feeds = checked_feeds(session, context)
    ledgers = Ledgers(session, context.ops, "", context.run_id)
    with ledgers.transaction():
        if not _is_listed(session, context):
            session.execute(f"delete from {context.this}")
            for feed, declared in zip(feeds, context.declarations, strict=True):
                row = [
                    feed.name,
                    feed.delivers,
                    feed.publish,
                    json.dumps(declared),
                    context.version,
                ]
                session.execute(f"insert into {context.this} values (?, ?, ?, ?, ?)", row)
        # A feed that is no longer declared keeps its logs, but needs nobody.
        names = among([feed.name for feed in feeds])
        for table in ("_findings", "_schedule"):
            session.execute(
                f"delete from {context.ops}{table} where feed is null or feed not in {names}"
            )
        ledgers.insert("_findings", [
            {
                "feed": None,
                "stage": "feeds",
                "kind": "UNCLAIMED_FILE",
                "is_blocking": False,
                "detail": f"{path} matches no feed's `files`, so it is not loaded.",
            }
            for path in stray_files(context.project, feeds)
        ])  # fmt: skip
    archive = (
        context.archive.relative_to(context.project)
        if context.archive.is_relative_to(context.project)
        else context.archive
    )
    located = {"archive": str(archive), "declarations": context.declarations}
    (context.state / "target.json").write_text(json.dumps(located), encoding="utf-8")


def checked_feeds(session: DuckDBPyConnection, context: Context) -> list[Feed]:
    """Every feed. Declarations that `ops.feeds` lists have been validated before."""
    if not _is_listed(session, context):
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


def _is_listed(session: DuckDBPyConnection, context: Context) -> bool:
    listed = session.execute(f"select declaration, version from {context.ops}feeds").fetchall()
    return sorted(listed) == sorted((json.dumps(d), context.version) for d in context.declarations)


def _check_warehouse(session: DuckDBPyConnection, context: Context) -> None:
    version, schema = session.execute(f"from {context.ops}_warehouse").fetchall()[0]
    if version > WAREHOUSE_FORMAT:
        raise TieoutError(f"{context.warehouse} was written by a newer tieout. Upgrade tieout.")
    if schema != context.schema:
        raise TieoutError(
            f"The `ops` schema of {context.warehouse} belongs to the target with schema {schema}, "
            f"and this target has schema {context.schema}. Give each target its own DuckDB file."
        )

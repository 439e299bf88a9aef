"""`tieout land`, and the first half of `tieout run`."""

from dataclasses import replace
from typing import Any

from tieout.archive.delivery import OUTCOMES
from tieout.declaration.files import read_declarations
from tieout.errors import TieoutError
from tieout.health.items import for_target, item_lines, items_of
from tieout.landing.context import Context
from tieout.landing.run import Landed, land
from tieout.operate.progress import progress
from tieout.project.layout import Project
from tieout.text import printable
from tieout.warehouses.connect import connect
from tieout.warehouses.ops_schema import output_setting


def context_of(project: Project, variables: dict[str, Any] | None = None) -> Context:
    """As dbt would tell it, but from the project's files."""
    return Context(
        project,
        project.rendered(read_declarations(project.root), variables),
        output_setting(project, "schema", "main"),
        variables=variables or {},
        names_target=project.chosen_target is not None,
    )


def land_feeds(context: Context, names: list[str] | None, is_alone: bool = True) -> list[Landed]:
    """Unless it `is_alone`, a build follows at once and logs how both ended."""
    declared = [entry["name"] for entry in context.declarations]
    if unknown := [name for name in names or [] if name not in declared]:
        raise TieoutError(
            f"No feed is named {unknown[0]}. The project declares: {', '.join(declared) or 'none'}."
        )
    with (
        progress("checking the declarations") as running,
        connect(context.project, context.variables) as engine,
    ):
        landed = land(engine, context, names, is_alone, running)
    return [replace(feed, blocking=_for_target(context, feed)) for feed in landed]


def landed_lines(landed: list[Landed]) -> list[str]:
    lines = []
    for feed in landed:
        news = "failed" if feed.error else "" if feed.deliveries else "nothing new"
        lines.append(f"{feed.feed}: {news}".rstrip())
        for delivery in feed.deliveries:
            rows = delivery["rows"]
            counts = ", ".join(f"{rows[name]:,} {name}" for name in OUTCOMES if rows.get(name))
            status = "landed" if delivery["status"] == "ok" else delivery["status"]
            lines.append(
                f"  {status} {printable(delivery['file_name'])} ({counts or 'no records'})"
            )
        lines += item_lines(items_of(feed.blocking, None))
        lines += [f"ERROR {printable(feed.error)}"] if feed.error else []
    if any(delivery["status"] == "ok" for feed in landed for delivery in feed.deliveries):
        lines += ["", "To publish what has landed, run: dbt build"]
    return lines or ["The project declares no feed."]


def _for_target(context: Context, feed: Landed) -> list[dict[str, Any]]:
    each = [item for row in feed.blocking for item in items_of([row], None)]
    items = for_target(each, context.project.chosen_target)
    return [
        row | {"next_command": item.next_command}
        for row, item in zip(feed.blocking, items, strict=True)
    ]

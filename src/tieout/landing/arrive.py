"""Take what is new from a feed's inbox, seed or table into the archive."""

from tieout.archive.manifest import Manifest
from tieout.archive.ownership import claim
from tieout.archive.source_date import utc_now
from tieout.capture.source import Table
from tieout.capture.take import take_table
from tieout.declaration.feed import Feed
from tieout.intake.arrivals import form_deliveries, take_files
from tieout.intake.inbox import look_into_inbox
from tieout.judging.findings import arrival_findings, reading_finding
from tieout.landing.context import Context
from tieout.landing.inputs import Input
from tieout.sql import Row
from tieout.warehouses.engine import Engine


def take_arrivals(
    engine: Engine, context: Context, manifest: Manifest, feed: Feed, input: Input | None
) -> list[Row]:
    """Gives findings about a table's audit columns, and what could not be taken yet."""
    if context.is_empty:
        return []
    now, root, access = utc_now(), context.project.root, context.access
    manifest.note_declaration(context.declared(feed.name))
    if not access.other_owner:
        claim(access.root, access.target)
    if access.other_owner or context.takes_nothing:
        manifest.commit()
        return [reading_finding(access)] if access.other_owner else []
    findings = []
    if input and (input.seed_file or not context.skips_tables):
        table = Table(
            input.relation, input.seed_file, context.cutoff, context.state, context.rebase
        )
        findings = take_table(engine, table, manifest, feed, now)
    offered, faults = look_into_inbox(root, feed, [Feed.of(d) for d in context.declarations])
    unfinished = take_files(manifest, feed, offered, context.state, now)
    waiting = form_deliveries(manifest, feed)
    manifest.commit()
    return findings + faults + arrival_findings(feed, waiting, unfinished)

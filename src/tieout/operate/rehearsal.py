"""Land files in a private folder, on top of what the warehouse holds, and keep nothing."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.archive.access import Access
from tieout.archive.delivery import Delivery
from tieout.archive.linked import link_archive
from tieout.archive.manifest import Manifest
from tieout.archive.ownership import claim
from tieout.archive.source_date import utc_now
from tieout.declaration.feed import Declared, Feed
from tieout.intake.arrivals import form_deliveries, take_files
from tieout.judging.findings import arrival_findings
from tieout.landing.context import Context
from tieout.landing.feed import land_feed
from tieout.landing.loads import stored_loads
from tieout.landing.prepare import make_ledgers
from tieout.operate.overlay import CATALOG, Overlay
from tieout.project.layout import Project
from tieout.sql import Row, scratch_duckdb
from tieout.warehouses.ledgers import Ledgers
from tieout.warehouses.reader import WarehouseMissingError, open_warehouse


@dataclass(frozen=True)
class _Apart(Context):
    folder: Path = Path()

    @cached_property
    def access(self) -> Access:
        return Access(self.folder / "archive", self.project.access.target, self.state)

    @property
    def state(self) -> Path:
        return self.folder / "state"

    @property
    def takes_nothing(self) -> bool:
        return True

    @property
    def reload(self) -> list[str]:
        return []


class Rehearsal:
    def __init__(self, engine: Overlay, context: _Apart, feed: Feed) -> None:
        self.context, self.feed = context, feed
        self.ledgers = Ledgers(engine, feed.name, context.run_id)

    @property
    def manifest(self) -> Manifest:
        return Manifest(self.context.access.root, self.feed.name, self.feed.zone)

    def take(self, files: dict[str, Path]) -> list[Row]:
        """Gives findings about those that make no delivery yet.

        One that is in quarantine already is judged again, so that its records can be shown.
        """
        manifest, feed = self.manifest, self.feed
        unfinished = take_files(manifest, feed, files, self.context.state, utc_now())
        waiting = form_deliveries(manifest, feed)
        given = {manifest.latest.get(name) for name in files}
        for delivery in manifest.deliveries:
            if delivery.verdict and delivery.status == "quarantined" and given & {*delivery.files}:
                manifest.note(delivery, replace(delivery.verdict, grounds=""))
        manifest.commit()
        return arrival_findings(feed, waiting, unfinished)

    def land(self) -> list[Delivery]:
        return land_feed(self.ledgers.engine, self.context, self.feed, None)


@contextmanager
def real_ledgers(project: Project, feed: str) -> Iterator[Ledgers | None]:
    """To be read only. None if the feed has never landed in the warehouse."""
    with ExitStack() as stack:
        found = None
        with suppress(WarehouseMissingError):
            engine = stack.enter_context(open_warehouse(project)).engine
            found = Ledgers(engine, feed) if f"records_{feed.lower()}" in engine.tables() else None
        yield found if found and found.progress().get("landed", {}).get("rules") else None


@contextmanager
def rehearsal(project: Project, declared: Declared, real: Ledgers | None) -> Iterator[Rehearsal]:
    """Without `real` ledgers it starts from the archive. Only its maker can enter the folder."""
    feed = Feed.of(declared)
    with TemporaryDirectory(prefix="tieout-") as scratch, ExitStack() as stack:
        folder = Path(scratch)
        context = _Apart(project, [declared], "main", folder=folder)
        claim(context.access.root, context.access.target)
        link_archive(project.archive, folder / "archive", feed.name)
        local = real.engine.local if real else scratch_duckdb(scratch)
        if not real:
            stack.enter_context(local)
        local.execute("set enable_progress_bar = false")
        local.execute(f"attach ':memory:' as {CATALOG} (read_write)")
        stack.callback(local.execute, f"detach {CATALOG}")
        engine = Overlay(local)
        make_ledgers(engine, context.target_schema, set())
        if real:
            _continue_from(real, engine)
        yield Rehearsal(engine, context, feed)


def _continue_from(real: Ledgers, engine: Overlay) -> None:
    for ledger in ("_progress", "_loads", "_deliveries"):
        engine.insert(ledger, real.select(ledger))
    loads = stored_loads(Ledgers(engine, real.feed), real.progress()["landed"]["to_step"])
    engine.lay_over(real.engine, real.feed, max((load["load_id"] for load in loads), default=0))

"""Get each feed's contents: from the warehouse, or as they were kept after the last build."""

import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import duckdb

from tieout import __version__
from tieout.archive.manifest import Manifest
from tieout.archive.store import Store
from tieout.closes.record import Close, closes_of
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.health.items import Item
from tieout.health.state import State
from tieout.project.layout import Project
from tieout.report.contents import Contents, Kept, plain
from tieout.report.deliveries import deliveries_shown
from tieout.report.flow import counting
from tieout.report.limits import MOST
from tieout.report.periods import closes_shown, moved_periods
from tieout.report.queries import Queries
from tieout.sql import Row
from tieout.warehouses.reader import Warehouse, WarehouseMissingError, open_warehouse


def archived_files(project: Project, feed: str) -> list[Path]:
    """Of a feed's files on this disk, one for each mode and group."""
    folder = Store(project.archive, feed).files
    if not (isinstance(folder, Path) and folder.is_dir()):
        return []
    try:
        files = [file for file in os.scandir(folder) if not file.name.startswith(".")]
        kinds = {(file.stat().st_mode, file.stat().st_gid): file.path for file in files}
    except PermissionError:
        return [folder]
    return [Path(path) for path in kinds.values()]


@dataclass(frozen=True)
class Subject:
    """A feed as the archive and its status have it."""

    feed: Feed
    manifest: Manifest
    items: list[Item]
    published: Collection[str]
    closes: list[Close]
    moved: set[str]

    @classmethod
    def of(
        cls, feed: Feed, manifest: Manifest, items: list[Item], published: Collection[str]
    ) -> "Subject":
        return cls(
            feed, manifest, items, published, closes_of(manifest.store), moved_periods(items)
        )


@dataclass
class Sources:
    project: Project
    state: State
    feeds: dict[str, Feed]
    is_quick: bool
    is_idle: bool
    log: list[Row] = field(default_factory=list)
    """The last attempts."""
    fault: str | None = None

    def read(self, subjects: list[Subject]) -> dict[str, Contents]:
        """By feed. Contents that can be had from nowhere are empty."""
        found: dict[str, Contents] = {}
        attempts = [row for name in self.feeds for row in self.state.rows("attempts", name)]
        self.log = sorted(attempts, key=lambda row: row["finished_at"], reverse=True)[: MOST.log]
        try:
            with open_warehouse(self.project) as warehouse:
                self.log = plain(
                    warehouse.engine.rows(
                        f"select * from {warehouse.engine.ops}load_log "
                        f"order by finished_at desc, feed, file_name desc nulls last limit {MOST.log}"
                    )
                )
                for subject in subjects:
                    found[subject.feed.name] = self._contents(warehouse, subject)
        except (TieoutError, duckdb.Error) as error:
            is_missing = not self.project.profile or isinstance(error, WarehouseMissingError)
            self.fault = f"the warehouse {'is missing' if is_missing else 'could not be read'}"
        return {
            subject.feed.name: found.get(subject.feed.name)
            or self._kept(subject).read()
            or Contents()
            for subject in subjects
        }

    def _contents(self, warehouse: Warehouse, subject: Subject) -> Contents:
        feed, manifest, kept = subject.feed, subject.manifest, self._kept(subject)
        if self.is_idle and (contents := kept.read()):
            return contents
        published = [d for d in manifest.deliveries if d.id in subject.published]
        deliveries = deliveries_shown(manifest, subject.items)
        deliveries += counting(feed, published) if feed.is_snapshots else []
        closes = closes_shown(subject.closes, subject.moved)
        try:
            contents = Queries(warehouse, feed, self.feeds).contents(
                [one.id for one in deliveries], [close.span for close in closes], self.is_quick
            )
        except (TieoutError, duckdb.ProgrammingError, duckdb.DataError):
            self.fault = f"{feed.published_table} could not be read as it is declared"
            return Contents()
        if contents.loads and (contents.is_small or not self.is_quick):
            moved = [close for close in closes if close.period in subject.moved]
            for close in moved[: MOST.bridges if self.is_quick else None]:
                with suppress(TieoutError):  # An open item says what keeps it from being made.
                    contents.bridges[close.period] = self._bridge(warehouse, feed, close)
        kept.write(contents, archived_files(self.project, feed.name))
        return contents

    def _bridge(self, warehouse: Warehouse, feed: Feed, close: Close) -> Row:
        from tieout.closing.book import Book, manifests_behind
        from tieout.closing.explain import bridge_from

        book = Book(warehouse, feed.name, manifests_behind(self.project, feed.name))
        bridge = asdict(bridge_from(book, close))
        return {name: plain(bridge[name]) for name in ("rows", "totals", "lines", "groups")}

    def _kept(self, subject: Subject) -> Kept:
        closes = closes_shown(subject.closes, subject.moved)
        stamp = [__version__, self.state.run_id, repr(subject.feed)]
        return Kept(
            self.project.state / f"report_{subject.feed.name}.json",
            [*stamp, *(f"{close.period} {close.revision}" for close in closes)],
        )

"""What must hold before a period is signed."""

from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.archive.store import file_hash
from tieout.closing.book import Book
from tieout.errors import TieoutError
from tieout.health.inspection import inspect_open
from tieout.health.items import item_lines
from tieout.health.status import status_of
from tieout.intake.arrivals import fetched, unlanded_files
from tieout.intake.inbox import offered_files
from tieout.project.layout import Project
from tieout.text import printable


def check_nothing_blocks(project: Project, book: Book) -> None:
    found = inspect_open(project, book.warehouse)
    if found.obstacle:
        raise TieoutError(f"Nothing was signed: the tables could not be checked. {found.error}")
    lines = []
    for feed in status_of(project, utc_now(), found).feeds:
        items = [item for item in feed.open_items if item.is_blocking]
        lines += (
            [f"{feed.feed}:", *item_lines(items)] if items and feed.feed in book.manifests else []
        )
    if lines:
        raise TieoutError("\n".join(["Nothing was signed. Deal with this first.", *lines]))


def check_up_to_date(project: Project, book: Book) -> None:
    for name, manifest in book.manifests.items():
        wanted = {d.id: len(d.corrections) for d in manifest.deliveries if d.status in ("ok", None)}
        if book.basis[name].corrections != wanted:
            raise TieoutError(
                f"Nothing was signed: the warehouse is behind the archive of {name}. Run: tieout run"
            )
        if waiting := _new_file(project, manifest):
            raise TieoutError(
                f"Nothing was signed: {printable(waiting)} waits in the inbox. Run: tieout run"
            )


def _new_file(project: Project, manifest: Manifest) -> str | None:
    """A file that was only touched or copied is not new."""
    feeds = [project.manifest(name).feed for name in project.feed_names()]
    offered = offered_files(project.root, manifest.feed, feeds)
    for name in unlanded_files(offered, project.access.notes, manifest.feed):
        if name not in manifest.latest:
            return name
        with fetched(offered[name]) as path:
            if not path or manifest.latest[name].sha256 != file_hash(path):
                return name
    return None

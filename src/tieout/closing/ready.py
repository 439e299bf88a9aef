"""What must hold before a period is signed."""

from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.archive.store import file_hash
from tieout.closing.book import Book
from tieout.closing.movers import Comparison
from tieout.errors import TieoutError
from tieout.judging.verdict import GUARDS
from tieout.landing.arrivals import unlanded_files
from tieout.landing.inbox import offered_files
from tieout.operate.items import Item, item_lines
from tieout.operate.status import status_of
from tieout.project.layout import Project
from tieout.text import counted, printable


def check_nothing_blocks(project: Project, book: Book) -> None:
    """The status knows of failures from a cache, so the warehouse itself is asked too."""
    status = {feed.feed: feed.open_items for feed in status_of(project, utc_now()).feeds}
    lines = []
    for name, manifest in book.manifests.items():
        logged = book.warehouse.rows("from ops.open_items where is_blocking and feed = ?", name)
        items = [item for item in status.get(name, []) if item.is_blocking]
        items += [Item.of(row, manifest.feed) for row in logged if row["kind"] not in GUARDS]
        lines += [f"{name}:", *item_lines(list(dict.fromkeys(items)))] if items else []
    if lines:
        raise TieoutError("\n".join(["Nothing was signed. Deal with this first.", *lines]))


def check_up_to_date(project: Project, book: Book) -> None:
    for name, manifest in book.manifests.items():
        wanted = [d.id for d in manifest.deliveries if d.status in ("ok", None)]
        if book.basis[name].ids != wanted:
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
    for name in unlanded_files(offered, project.state, manifest.feed):
        if name not in manifest.latest or manifest.latest[name].sha256 != file_hash(offered[name]):
            return name
    return None


def check_rows(comparison: Comparison) -> None:
    comparison.prepare()
    book = comparison.book
    [found] = book.warehouse.rows("select count(*) as keys, min(_label) as example from movers")
    if found["keys"]:
        raise TieoutError(
            f"Nothing was signed: fct_{book.name} differs from its records on "
            f"{counted(found['keys'], 'key')}, such as {printable(found['example'])}. "
            "If it was edited by hand, run: tieout rebuild"
        )

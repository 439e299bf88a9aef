"""What must hold before a period is signed."""

from pathlib import Path

from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.archive.store import file_hash
from tieout.closing.book import Book
from tieout.currencies import CURRENCIES
from tieout.errors import TieoutError
from tieout.health.inspection import inspect_open
from tieout.health.items import Item, item_lines
from tieout.health.status import status_of
from tieout.intake.arrivals import fetched, unlanded_files
from tieout.intake.inbox import offered_files
from tieout.project.layout import Project
from tieout.sql import among, parquet, quoted
from tieout.text import printable


def items_unless_blocked(project: Project, book: Book) -> dict[str, list[Item]]:
    """By feed, the open items of the fact and of those that it looks up. None of them may block."""
    found = inspect_open(project, book.warehouse)
    if found.obstacle:
        raise TieoutError(f"Nothing was signed: the tables could not be checked. {found.error}")
    feeds = status_of(project, utc_now(), found).feeds
    items = {feed.feed: feed.open_items for feed in feeds if feed.feed in book.manifests}
    lines = []
    for name, own in items.items():
        if blocking := [item for item in own if item.is_blocking]:
            lines += [f"{name}:", *item_lines(blocking)]
    if lines:
        raise TieoutError("\n".join(["Nothing was signed. Deal with this first.", *lines]))
    return items


def check_currency_declared(book: Book, signed: Path) -> None:
    """A text column that holds only currency codes, two or more, suggests that totals add them."""
    feed = book.feed
    texts = [column.name for column in feed.columns if column.type == "varchar"]
    if feed.currency or not (feed.totals and texts):
        return
    codes = among(sorted(CURRENCIES))
    tests = (
        f"bool_and(upper({text}) in {codes}) and min(upper({text})) < max(upper({text}))"
        for text in map(quoted, texts)
    )
    [found] = book.warehouse.execute(f"select {', '.join(tests)} from {parquet(signed)}").fetchall()
    for name in (name for name, is_mixed in zip(texts, found, strict=True) if is_mixed):
        held = book.warehouse.rows(
            f"select distinct upper({quoted(name)}) as code from {parquet(signed)} "
            f"where {quoted(name)} is not null order by 1"
        )
        raise TieoutError(
            f"Nothing was signed: {name} holds {', '.join(row['code'] for row in held)}, and the "
            f"totals would add them. Set `currency: {name}`, and run: tieout run --full-refresh\n"
            "If the totals are all in one currency, set `currency: none`, and run: tieout run"
        )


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

"""Bridge a period's signed figure, or an earlier load's, to today's."""

from tieout.closes.kept import check_closes, shown_closes
from tieout.closes.record import Close, close_of, in_force, period_named
from tieout.closing.book import Book, manifests_behind
from tieout.closing.bridge import Bridge, bridge_of
from tieout.closing.earlier import earlier_load, position_after
from tieout.closing.movers import Comparison
from tieout.closing.position import Position
from tieout.project.layout import Project
from tieout.warehouses.reader import open_warehouse


def explain(
    project: Project,
    name: str,
    period: str,
    revision: int | None = None,
    since: str | None = None,
    is_whole: bool = False,
) -> Bridge:
    manifests = manifests_behind(project, name)
    with open_warehouse(project) as warehouse:
        shown = shown_closes(warehouse.engine, name)
        closes = check_closes(manifests[name].store, shown, project.state)
        span, latest = period_named(period, closes), in_force(closes).get(period)
        if since is None and (latest or revision is not None):
            close = close_of(closes, period, revision)
            return bridge_from(Book(warehouse, name, manifests), close, is_whole)

    load = earlier_load(manifests[name], since)
    start = {"kind": "load", "delivery_id": load.id, "file_name": load.name}
    grouped_by = latest.grouped_by if latest else []
    with (
        position_after(project, name, manifests, span, grouped_by, load) as position,
        open_warehouse(project) as warehouse,
    ):
        comparison = Comparison(Book(warehouse, name, manifests), span, position)
        return bridge_of(comparison, start, is_whole)


def bridge_from(book: Book, close: Close, is_whole: bool = False) -> Bridge:
    store = book.manifests[book.name].store
    signed, others = close.path(store, "signed"), close.path(store, "others")
    position = Position(signed, others, list(close.groups), close.basis)
    start = {"kind": "close", "revision": close.revision, "by": close.by, "at": close.at}
    return bridge_of(Comparison(book, close.span, position), start, is_whole)

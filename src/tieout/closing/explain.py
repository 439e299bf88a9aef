"""Bridge a period's signed figure, or an earlier load's, to today's."""

from contextlib import ExitStack
from tempfile import TemporaryDirectory

from tieout.closes.kept import check_closes, shown_closes
from tieout.closes.period import Period
from tieout.closes.record import Row, closes_of
from tieout.closing.book import Book, manifests_behind
from tieout.closing.bridge import Bridge, bridge_of
from tieout.closing.earlier import earlier_load, position_after
from tieout.closing.movers import Comparison
from tieout.closing.position import Position
from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.sql import literal
from tieout.warehouses.reader import open_warehouse


def explain(
    project: Project,
    name: str,
    period: Period,
    revision: int | None = None,
    since: str | None = None,
    is_whole: bool = False,
) -> Bridge:
    manifests = manifests_behind(project, name)
    store = manifests[name].store
    closes = closes_of(store)
    with open_warehouse(project) as live:
        check_closes(store, shown_closes(live.engine, store.feed), project.state)
    closes = [close for close in closes if close.period == period.name]
    if revision is not None and not 1 <= revision <= len(closes):
        raise TieoutError(
            f"{period.name} of {name} has no revision {revision}. "
            + (f"The latest is {len(closes)}." if closes else "It has not been closed.")
        )

    with ExitStack() as stack:
        start: Row
        if closes and since is None:
            close = closes[(revision or len(closes)) - 1]
            signed, others = close.path(store, "signed"), close.path(store, "others")
            position = Position(signed, others, list(close.groups), close.basis)
            start = {"kind": "close", "revision": close.revision, "by": close.by, "at": close.at}
        else:
            load = earlier_load(manifests[name], since)
            position = stack.enter_context(position_after(project, name, manifests, period, load))
            start = {"kind": "load", "delivery_id": load.id, "file_name": load.name}

        spill = stack.enter_context(TemporaryDirectory(prefix="tieout-"))
        warehouse = stack.enter_context(open_warehouse(project))
        warehouse.connection.execute(f"set temp_directory = {literal(spill)}")
        book = Book(warehouse, name, manifests)
        return bridge_of(Comparison(book, period, position), start, is_whole)

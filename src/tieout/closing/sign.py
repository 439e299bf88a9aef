"""Sign a period: check that it is ready, tie it out, and store it in the archive."""

import re
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.caches import read_cache, write_cache
from tieout.closes.kept import check_closes, shown_closes
from tieout.closes.period import Period
from tieout.closes.record import MARK, Close, in_force
from tieout.closes.relations import show_closes
from tieout.closing.book import Book, manifests_behind
from tieout.closing.corrected import records_as_sent
from tieout.closing.figures import Figures
from tieout.closing.position import take_position
from tieout.closing.ready import check_currency_declared, check_up_to_date, items_unless_blocked
from tieout.closing.request import Request
from tieout.closing.ties import expectations, ties
from tieout.errors import TieoutError
from tieout.health.items import Item
from tieout.project.layout import Project
from tieout.reconciling.accepting import accept_breaks
from tieout.sql import Row, literal
from tieout.warehouses.engine import EngineError
from tieout.warehouses.ledgers import Ledgers
from tieout.warehouses.reader import open_warehouse

_ABOUT_EARLIER_ROWS = (
    "WITHDRAWN_FACT",
    "RETIRED_BY_SLICE",
    "ABSENT_BUT_KEPT",
    "CHANGED_REDELIVERY",
    "RETIREMENT_SUSPENDED",
)
"""Findings about rows that a delivery lacks or displaces, which its own dates do not bound."""


@dataclass(frozen=True)
class Signing:
    is_signed: bool
    """False if an outside figure does not tie. Nothing is stored then."""
    close: Close
    before: Close | None
    """The revision that was in force."""


def sign(project: Project, name: str, request: Request) -> Signing:
    if not request.by.strip():
        raise TieoutError("Say who signs, with --by. It is kept with the close for good.")
    with ExitStack() as stack:
        scratch = stack.enter_context(TemporaryDirectory(prefix="tieout-"))
        try:
            # This keeps builds and other closes out until this one is stored.
            warehouse = stack.enter_context(open_warehouse(project, writes=True))
        except EngineError as error:
            raise TieoutError(f"Nothing was signed. {error}") from error
        manifests = manifests_behind(project, name)
        store, feed = manifests[name].store, manifests[name].feed
        closes = check_closes(store, shown_closes(warehouse.engine, name), project.state)
        before = in_force(closes).get(request.period)
        period, expected = request.span(closes), expectations(feed, request.expect)
        book = Book(warehouse, name, manifests)
        grouped_by = request.own_groups(book, before)
        items = items_unless_blocked(project, book)
        check_up_to_date(project, book)
        breaks = accept_breaks(warehouse, feed, period, request.accept_breaks)
        as_sent = records_as_sent(book)
        position = take_position(book, period, grouped_by, Path(scratch), as_sent)
        check_currency_declared(book, position.signed)

        figures = Figures(book, period, position, as_sent)
        close = _draft(figures, request, before, expected, items, breaks)
        if any(Decimal(tie["difference"]) for tie in close.ties.values()):
            return Signing(False, close, before)

        files, plain = {}, re.sub(r"[^A-Za-z0-9-]", "_", period.name)[:40]
        sources = [
            manifest.place(file)
            for manifest in manifests.values()
            for delivery in manifest.ok
            for file in delivery.files
        ]
        for part, path in (("signed", position.signed), ("others", position.others)):
            stored, sha256, size = store.put(
                path, f"{MARK}_{plain}_{close.revision}", path.name, sources
            )
            files[part] = {"stored": stored, "sha256": sha256, "size": size}
        close = replace(close, files=files)
        close.note(store)

        ledgers, command = Ledgers(warehouse.engine, name), close.explain_command
        with warehouse.engine.transaction():
            show_closes(warehouse.engine, store, project.state)
            ledgers.delete("_findings", f"stage = 'closes' and next_command = {literal(command)}")
        _forget_finding(project.state / "state.json", command)
    return Signing(True, close, before)


def _draft(
    figures: Figures,
    request: Request,
    before: Close | None,
    expected: dict[str, Decimal],
    items: dict[str, list[Item]],
    breaks: Row,
) -> Close:
    book, period = figures.book, figures.period
    signed, left_out = figures.signed(), figures.left_out()
    return Close(
        feed=book.name,
        period=period.name,
        revision=before.revision + 1 if before else 1,
        by=request.by,
        at=utc_now().isoformat(),
        rows=signed["rows"],
        totals=signed["totals"],
        groups={column: figures.groups(column) for column in figures.position.groups},
        left_out=left_out,
        ties=ties(book.feed, expected, left_out | {"signed": signed}),
        basis=book.basis,
        files={},
        corrected=figures.corrected(),
        first_day=str(period.first),
        last_day=str(period.last),
        rejects=figures.rejects(),
        open_items=[
            {"feed": name} | asdict(item)
            for name, own in items.items()
            for item in own
            if name != book.name or _bears_on(item, period, book.manifests[name])
            if item.kind != "RECONCILIATION_BREAKS" or breaks.get("reason")
        ],
        breaks=breaks,
    )


def _bears_on(item: Item, period: Period, manifest: Manifest) -> bool:
    """Whether a finding of the fact may be about the period's rows. A close is no such row."""
    if not item.delivery_id or item.delivery_id not in manifest:
        return item.kind != "CLOSED_PERIOD_MOVED"
    figures = manifest[item.delivery_id].figures
    first, last = figures.first_business_date, figures.last_business_date
    if not (first and last) or item.kind in _ABOUT_EARLIER_ROWS:
        return True
    return first <= str(period.last) and str(period.first) <= last


def _forget_finding(state: Path, command: str) -> None:
    """The period no longer differs from its close, and `tieout status` need not wait for a build."""
    if exported := read_cache(state):
        items = [item for item in exported["open_items"] or [] if item["next_command"] != command]
        write_cache(state, exported | {"open_items": items})

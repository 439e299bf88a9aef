"""Sign a period: check that it is ready, tie it out, and store it in the archive."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.archive.source_date import utc_now
from tieout.caches import read_cache, write_cache
from tieout.closes.kept import check_closes, shown_closes
from tieout.closes.period import Period
from tieout.closes.record import MARK, Close, closes_of
from tieout.closes.relations import show_closes
from tieout.closing.book import Book, manifests_behind
from tieout.closing.corrected import records_as_sent
from tieout.closing.figures import Figures, expectations, tie
from tieout.closing.position import take_position
from tieout.closing.ready import check_nothing_blocks, check_up_to_date
from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.sql import literal
from tieout.warehouses.engine import EngineError
from tieout.warehouses.ledgers import Ledgers
from tieout.warehouses.reader import open_warehouse


@dataclass(frozen=True)
class Signing:
    is_signed: bool
    """False if an outside figure does not tie. Nothing is stored then."""
    close: Close


def sign(project: Project, name: str, period: Period, by: str, expect: list[str]) -> Signing:
    if not by.strip():
        raise TieoutError("Say who signs, with --by. It is kept with the close for good.")
    with ExitStack() as stack:
        scratch = stack.enter_context(TemporaryDirectory(prefix="tieout-"))
        try:
            # This keeps builds and other closes out until this one is stored.
            warehouse = stack.enter_context(open_warehouse(project, writes=True))
        except EngineError as error:
            raise TieoutError(f"Nothing was signed. {error}") from error
        manifests = manifests_behind(project, name)
        expected = expectations(manifests[name].feed, expect)
        check_closes(manifests[name].store, shown_closes(warehouse.engine, name), project.state)
        book = Book(warehouse, name, manifests)
        check_nothing_blocks(project, book)
        check_up_to_date(project, book)
        as_sent = records_as_sent(book)
        position = take_position(book, period, Path(scratch), as_sent)

        close = _draft(Figures(book, period, position, as_sent), by, expected)
        if any(Decimal(figures["difference"]) for figures in close.ties.values()):
            return Signing(False, close)

        store, files = manifests[name].store, {}
        sources = [
            manifest.place(file)
            for manifest in manifests.values()
            for delivery in manifest.ok
            for file in delivery.files
        ]
        for part, path in (("signed", position.signed), ("others", position.others)):
            stored, sha256, size = store.put(
                path, f"{MARK}_{period.name}_{close.revision}", path.name, sources
            )
            files[part] = {"stored": stored, "sha256": sha256, "size": size}
        close = replace(close, files=files)
        close.note(store)

        ledgers = Ledgers(warehouse.engine, name)
        command = f"tieout explain {name} {period.name}"
        with warehouse.engine.transaction():
            show_closes(warehouse.engine, store, project.state)
            ledgers.delete("_findings", f"stage = 'closes' and next_command = {literal(command)}")
        _forget_finding(project.state / "state.json", command)
    return Signing(True, close)


def _draft(figures: Figures, by: str, expected: dict[str, Decimal]) -> Close:
    book, period = figures.book, figures.period.name
    signed, left_out = figures.signed(), figures.left_out()
    earlier = [c for c in closes_of(book.manifests[book.name].store) if c.period == period]
    return Close(
        feed=book.name,
        period=period,
        revision=len(earlier) + 1,
        by=by,
        at=utc_now().isoformat(),
        rows=signed["rows"],
        totals=signed["totals"],
        groups={column: figures.groups(column) for column in book.groups},
        left_out=left_out,
        ties={
            total: tie(book.feed, total, amount, left_out | {"signed": signed})
            for total, amount in expected.items()
        },
        basis=book.basis,
        files={},
        corrected=figures.corrected(),
    )


def _forget_finding(state: Path, command: str) -> None:
    """The period no longer differs from its close, and `tieout status` need not wait for a build."""
    if exported := read_cache(state):
        items = [item for item in exported["open_items"] or [] if item["next_command"] != command]
        write_cache(state, exported | {"open_items": items})

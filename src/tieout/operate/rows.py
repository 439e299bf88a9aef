"""List some of a feed's rows, each with the file and the line that it came from."""

from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile
from operator import itemgetter
from pathlib import Path
from typing import Any

import duckdb

from tieout.archive.corrections import Counts, Shown, in_force
from tieout.archive.manifest import Manifest
from tieout.closes.record import Close, close_of, closes_of, period_named
from tieout.closing.book import Book, manifests_behind
from tieout.declaration.faults import suggest
from tieout.declaration.feed import Feed
from tieout.declaration.measures import by_measure, currency_of, total_of
from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.spreadsheet import write_csv
from tieout.sql import Row, literal, parquet, quoted, typed
from tieout.text import counted, money, printable, table
from tieout.warehouses.duck import DuckDb
from tieout.warehouses.engine import Engine
from tieout.warehouses.ledgers import Ledgers
from tieout.warehouses.reader import Warehouse, open_warehouse

MOST_SHOWN = 20
_WIDEST_CELL = 100
_ORIGIN = ["_file_name", "_line", "_delivery_id"]
_FILE = itemgetter("_file_name", "_delivery_id")
_IN_ORDER = "order by _file_name, _delivery_id, _line"


@dataclass(frozen=True)
class Choice:
    """Which rows."""

    kind: str = "published"
    """Or `unmatched`, `held` or `rejected`."""
    period: str | None = None
    revision: int | None = None
    where: list[str] = field(default_factory=list)
    """Each is COLUMN=VALUE."""


@dataclass(frozen=True)
class Share:
    """What one archived file contributes."""

    file_name: str
    sha256: str
    archived_as: str
    rows: int
    totals: dict[str, str | None]


@dataclass(frozen=True)
class Listing:
    feed: str
    what: str
    rows: int
    totals: dict[str, str | None]
    files: list[Share]
    first_rows: list[dict[str, Any]]
    written_to: Path | None
    corrections: list[Shown]
    """Of the listed rows, which therefore differ from their lines."""


def list_rows(project: Project, name: str, choice: Choice, csv: Path | None) -> Listing:
    manifest = project.manifest(name)
    feed = manifest.feed
    with open_warehouse(project) as warehouse:
        engine, source = _source(project, warehouse, manifest, choice)
        types = _types(engine, source)
        columns = [column for column in types if not column.startswith("_")]
        conditions = ["_delivery_id is not null"]
        conditions += [_equals(engine, condition, types) for condition in choice.where]
        conditions += [_unmatched(feed)] if choice.kind == "unmatched" else []
        chosen = f"from {source} as listed where {' and '.join(conditions)}"
        shown = ", ".join(map(quoted, _ORIGIN + columns))
        # A reject's amounts are text, and the versions of a history do not add up.
        is_summed = choice.kind != "rejected" and feed.publish == "fact"
        signed = (
            None if choice.revision is None else _close(manifest, choice.period, choice.revision)
        )
        declared = signed.declaration if signed else feed
        totals = [total for total in declared.totals if is_summed and total in columns]
        sums = "".join(f", sum({quoted(total)}) as {quoted(total)}" for total in totals)
        named = (one.currency_column for one in (declared, feed) if one.currency_column in columns)
        summed = replace(declared, totals=tuple(totals), currency=next(named, None))
        parts = engine.rows(
            f"select _file_name, _delivery_id, {currency_of(summed)} as _currency, "
            f"count(*) as _rows {sums} {chosen} group by 1, 2, 3"
        )
        by_file = groupby(sorted(parts, key=_FILE), _FILE)
        shares = {file: _share(manifest, list(own), summed) for file, own in by_file}
        first = engine.readable(f"(select {shown} {chosen} {_first(shares)})")
        first_rows = warehouse.rows(f"from {first} {_IN_ORDER}")
        corrected = _corrected(engine, warehouse, manifest, choice, chosen)
        try:
            if csv:
                every = engine.readable(f"(select {shown} {chosen})")
                write_csv(warehouse, f"from {every} {_IN_ORDER}", csv)
        except duckdb.IOException as error:
            raise TieoutError(f"The rows could not be listed: {error}") from error
    files = list(shares.values())
    count, whole = sum(file.rows for file in files), _totals(summed, parts)
    return Listing(name, _words(choice), count, whole, files, first_rows, csv, corrected)


def _source(
    project: Project, warehouse: Warehouse, manifest: Manifest, choice: Choice
) -> tuple[Engine, str]:
    """The engine that has the rows, and its relation of them."""
    engine, here = warehouse.engine, DuckDb(warehouse.connection, warehouse.catalog)
    feed, period = manifest.feed, choice.period
    if period and choice.kind in ("held", "rejected"):
        raise TieoutError(
            f"--{choice.kind} lists every period's records. Leave out {printable(period)}."
        )
    if choice.revision is not None:
        close = _close(manifest, period, choice.revision)
        return here, parquet(close.path(manifest.store, "signed"))
    if period:
        book = Book(warehouse, feed.name, manifests_behind(project, feed.name))
        return here, f"({book.rows(period_named(period, closes_of(manifest.store)))})"
    if choice.kind == "rejected":
        rejects = warehouse.located(f"rejected_{feed.name}")
        sent = takewhile(lambda column: column != "raw_text", _types(engine, rejects))
        query = f"""
            select
                reject_reason, {", ".join(map(quoted, sent))},
                case when reject_reason = 'MALFORMED_ROW' then raw_text end as raw_text, hint,
                delivery_id as _delivery_id, file_name as _file_name, line as _line
            from {rejects}
            where not is_resolved
        """
        return engine, f"({query})"
    prefix = "held" if choice.kind == "held" else feed.table_prefix
    return engine, warehouse.located(f"{prefix}_{feed.name}")


def _types(engine: Engine, relation: str) -> dict[str, str]:
    empty = engine.readable(f"(select * from {relation} as described limit 0)")
    return {row[0]: row[1] for row in engine.local.execute(f"describe from {empty}").fetchall()}


def _first(shares: dict[tuple[str, str], Share]) -> str:
    """The end of a query for the rows that are shown, whichever way the warehouse sorts names."""
    files, rows = ["false"], 0
    for (name, id), share in shares.items():
        if rows < MOST_SHOWN:
            files.append(f"(_file_name = {literal(name)} and _delivery_id = {literal(id)})")
        rows += share.rows
    order = f"case when {files[-1]} then _line else 0 * _line end"
    return f"and ({' or '.join(files)}) order by {order} limit {MOST_SHOWN}"


def _close(manifest: Manifest, period: str | None, revision: int) -> Close:
    if period is None:
        raise TieoutError("A revision belongs to a period. Name that too, such as 2026-03.")
    return close_of(closes_of(manifest.store), period, revision)


def _corrected(
    engine: Engine, warehouse: Warehouse, manifest: Manifest, choice: Choice, chosen: str
) -> list[Shown]:
    name = manifest.store.feed
    counts: Counts = (
        Ledgers(warehouse.engine, name).published_corrections()
        if choice.revision is None
        else _close(manifest, choice.period, choice.revision).basis[name].corrections
    )
    if not (standing := in_force(manifest, counts)):
        return []
    lines = ", ".join(str(line) for _, _, line in standing)
    found = engine.rows(f"select _delivery_id, _file_name, _line {chosen} and _line in ({lines})")
    places = sorted((*_FILE(row), row["_line"]) for row in found)
    return [standing[place] for name, id, line in places if (place := (id, name, line)) in standing]


def _equals(engine: Engine, condition: str, types: dict[str, str]) -> str:
    """DuckDB reads the value, so that it means the same on every engine."""
    columns = [column for column in types if not column.startswith("_")]
    column, sign, value = condition.partition("=")
    if not sign or column not in columns:
        advice = suggest(column, columns, "Columns")
        raise TieoutError(f"--where {printable(condition)}: write COLUMN=VALUE. {advice}")
    if not value:
        return f"{quoted(column)} is null"
    try:
        [(text,)] = engine.local.execute(
            f"select {typed(value, types[column])}::varchar"
        ).fetchall()
    except duckdb.ConversionException as error:
        reason = str(error).splitlines()[0]
        raise TieoutError(f"A value of --where does not fit its column. {reason}") from error
    return f"{quoted(column)} = {typed(text, types[column])}"


def _unmatched(feed: Feed) -> str:
    if not feed.lookups:
        raise TieoutError(f"{feed.name} has no lookups, so no row is unmatched.")
    return "(" + " or ".join(f"{history}_match <> 'matched'" for history in feed.lookups) + ")"


def _totals(feed: Feed, parts: list[Row]) -> dict[str, str | None]:
    """By measure. None if no amount is known."""
    known = {total for total in feed.totals if any(part[total] is not None for part in parts)}
    sums = by_measure(feed, parts)
    return {name: amount if total_of(name) in known else None for name, amount in sums.items()}


def _share(manifest: Manifest, parts: list[Row], feed: Feed) -> Share:
    row, count = parts[0], sum(part["_rows"] for part in parts)
    if row["_delivery_id"] not in manifest:
        raise manifest.store.lacks(row["_file_name"], row["_delivery_id"])
    file = next(f for f in manifest[row["_delivery_id"]].files if f.name == row["_file_name"])
    amounts = _totals(feed, parts)
    return Share(file.name, file.sha256, str(manifest.place(file)), count, amounts)


def _words(choice: Choice) -> str:
    kind = choice.kind if choice.revision is None else f"signed in revision {choice.revision}"
    return ", ".join([*([choice.period] if choice.period else []), kind, *choice.where])


def listing_lines(listing: Listing) -> list[str]:
    head = f"{listing.feed}, {printable(listing.what)}: {counted(listing.rows, 'row')}"
    written = [f"Wrote every row to {listing.written_to}"] if listing.written_to else []
    if not listing.rows:
        return [head, *written]
    figures = [
        [s.file_name, f"{s.rows:,}", *(money(s.totals.get(name)) for name in listing.totals)]
        for s in listing.files
    ]
    whole = ["all", f"{listing.rows:,}", *map(money, listing.totals.values())]
    lines = [head, *table([["file", "rows", *listing.totals], *figures, whole]), ""]

    rows = listing.first_rows
    names = [n for n in rows[0] if n != "_delivery_id" and any(r[n] is not None for r in rows)]
    cells = [[_cell(row[name]) for name in names] for row in rows]
    lines += table([["file", "line", *names[2:]], *cells], left=len(names))
    if listing.rows > len(rows) and not written:
        lines.append(f"  and {listing.rows - len(rows):,} more; --csv FILE writes them all")
    if corrections := listing.corrections:
        lines += ["", f"{counted(len(corrections), 'row')} corrected:"]
        lines += [
            printable(f"  {one.file_name} line {one.line}: {one.words}")
            for one in corrections[:MOST_SHOWN]
        ]
        lines += ["  and more; --json lists them all"] if corrections[MOST_SHOWN:] else []
    lines += ["", "As archived, for `sha256sum --check`:"]
    return lines + [f"{s.sha256}  {printable(s.archived_as)}" for s in listing.files] + written


def _cell(value: object) -> str:
    text = "" if value is None else " ".join(str(value).split())
    return text if len(text) <= _WIDEST_CELL else f"{text[: _WIDEST_CELL - 3]}..."

"""A period as it stood at one moment, written out so that it outlives the warehouse."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from tieout.closes.period import Period
from tieout.closes.record import Basis
from tieout.closing.book import Book
from tieout.declaration.measures import money_columns
from tieout.intake.covers import covered
from tieout.slicing.slices import slice_names
from tieout.sql import among, literal, quoted
from tieout.warehouses.ledgers import loads_in_force


@dataclass(frozen=True)
class Position:
    signed: Path
    """The period's rows."""
    others: Path
    """Why other keys were not among them: they were `elsewhere`, `rejected`, `excluded` or `deleted`.

    It has those with a record in the period, or without a date. 0.2.0 kept all.
    """
    groups: list[str]
    basis: dict[str, Basis]


def take_position(
    book: Book, period: Period, grouped_by: list[str], folder: Path, as_sent: str | None = None
) -> Position:
    """`as_sent` has the corrected records as they came, whose copies then count no more."""
    position = Position(
        folder / "signed.parquet",
        folder / "others.parquet",
        [*grouped_by, *book.groups],
        book.basis,
    )
    for path, query in (
        (position.signed, book.rows(period)),
        (position.others, _others(book, period, as_sent)),
    ):
        book.warehouse.execute(
            f"copy ({query}) to {literal(path)} (format parquet, compression zstd)"
        )
    return position


def _others(book: Book, period: Period, as_sent: str | None) -> str:
    feed = book.feed
    amounts = map(quoted, money_columns(feed))
    columns = ", ".join(["_key, _day, _delivery_id, _file_name, _line, _reasons", *amounts])
    slice = slice_names(feed)["slice"] if feed.slice_columns else "_day"
    placed = f"{columns}, _source_order, {slice} as _slice"
    # Additions never repeat each other.
    text = "coalesce(_key, _malformed, _cells)"
    text = f"_delivery_id || {text}" if feed.delivers == "additions" else text
    mended = f"""
        union all by name
        select _source_order, {text} as _text, true as _is_mended
        from {as_sent} where _key is null and _outcome = 'rejected'
    """
    is_last_word = _is_last_word(book, period, str(slice))
    keys, is_refused = book.keys_of(period), "not _is_ranked and _outcome = 'rejected'"
    keyless = f"_key is null and {book.bearing_on(period)}"
    refused = " union all ".join(book.records(f"{is_refused} and {c}") for c in (keys, keyless))
    return f"""
        with decided as not materialized (
            select {placed}, _state from {book.deciding(keys)}
        ),

        refused as (
            select {placed}, {text} as _text, false as _is_mended
            from ({refused}) as records
            anti join decided using (_key)
            {mended if as_sent else ""}
        ),

        copies as (
            select *, count(*) filter (_is_mended) over (partition by _text, _source_order) as _mended
            from refused
        ),

        -- A record that cannot be ranked counts once, and only while nothing else speaks for its key.
        -- Correcting one copy of it does for those in other deliveries.
        unranked as (
            select *, 'rejected' as _state
            from copies
            qualify rank() over (
                partition by _text order by _source_order desc, if(_key is null, null, _line) desc
            ) = 1 and row_number() over (
                partition by _text, _source_order order by _is_mended desc, _file_name desc, _line desc
            ) > max(_mended) over (partition by _text)
        )

        select {columns}, _state from decided as own
        where _state <> 'live' {"" if feed.key else f"and (_state <> 'rejected' or {is_last_word})"}
        union all by name
        select {columns}, _state from unranked as own where {is_last_word}
        union all by name
        select {columns}, 'elsewhere' as _state from decided
        where _state = 'live' and {period.holds("_day")} is not true
    """


def _is_last_word(book: Book, period: Period, slice: str) -> str:
    """A condition on a reject, `own`, that no later record can name.

    A delivery that is whole for its place would have sent it again.
    """
    feed, manifest = book.feed, book.manifests[book.name]
    deliveries = [manifest[id] for id in book.basis[book.name].ids]
    if feed.is_snapshots:
        newest = [d.id for d in deliveries if d.start == deliveries[-1].start]
        return f"own._delivery_id in {among(newest)}"
    if feed.slice_columns:
        records, part = f"records_{feed.name}", quoted(feed.slice_columns[0])
        stored = book.warehouse.located(records)
        rejects = f"{stored} where _outcome = 'rejected' and {book.bearing_on(period)}"
        holders = book.fetched(
            records,
            "(_line is not null and _key is not null or _key is null and _outcome = 'rejected') "
            f"and ({part} is null or {part} in (select {part} from {rejects}))",
            f"distinct _load_id, {', '.join(map(quoted, feed.slice_columns))}",
        )
        later = f"""
            select source_order as _source_order, _slice
            from (select _load_id, {slice} as _slice from {holders})
            inner join ({loads_in_force(feed)}) on _load_id = load_id
        """
        holds = "own._slice = later._slice"
    elif feed.replaces:
        spans = [
            f"({literal(d.id)}, date '{date.fromordinal(days[0])}', date '{date.fromordinal(days[-1])}')"
            for d in deliveries
            for days in covered(feed, d)
        ]
        later = f"""
            select source_order as _source_order, _first, _last
            from (values {", ".join(["('', null::date, null::date)", *spans])})
                as spans (delivery_id, _first, _last)
            inner join ops._deliveries using (delivery_id)
        """
        holds = "own._slice between later._first and later._last"
    else:
        return "true"
    return f"""not exists (
        from ({later}) as later where {holds} and later._source_order > own._source_order
    )"""

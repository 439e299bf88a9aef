"""A period as it stood at one moment, written out so that it outlives the warehouse."""

from dataclasses import dataclass
from pathlib import Path

from tieout.closes.period import Period
from tieout.closes.record import Basis
from tieout.closing.book import Book
from tieout.sql import literal, quoted


@dataclass(frozen=True)
class Position:
    signed: Path
    """The period's rows."""
    others: Path
    """Why each other key was not among them: it was `elsewhere`, `rejected`, `excluded` or `deleted`."""
    groups: list[str]
    basis: dict[str, Basis]


def take_position(book: Book, period: Period, folder: Path) -> Position:
    position = Position(
        folder / "signed.parquet", folder / "others.parquet", book.groups, book.basis
    )
    for path, query in (
        (position.signed, f"from ({book.rows()}) where {period.holds('_day')}"),
        (position.others, _others(book, period)),
    ):
        book.warehouse.execute(
            f"copy ({query}) to {literal(path)} (format parquet, compression zstd)"
        )
    return position


def _others(book: Book, period: Period) -> str:
    columns = ", ".join(
        ["_key, _day, _delivery_id, _file_name, _line, _reasons", *map(quoted, book.feed.totals)]
    )
    # Each snapshot sends its bad records again, so only the newest speaks.
    is_standing = (
        f"_start = (select max(start_at) from ops.deliveries where feed = {literal(book.name)} "
        "and status = 'ok')"
        if book.feed.is_snapshots
        else "true"
    )
    return f"""
        with decided as not materialized ({book.deciding(columns)}),

        -- A record that cannot be ranked counts once, and only while nothing else speaks for its key.
        unranked as (
            select {columns}, 'rejected' as _state
            from ({book.records("not _is_ranked")}) as records
            anti join decided using (_key)
            where {is_standing}
            qualify rank() over (
                partition by coalesce(_key, _malformed, _cells)
                order by _source_order desc, if(_key is null, null, _line) desc
            ) = 1
        )

        select * from decided where _state <> 'live'
        union all by name
        select * from unranked
        union all by name
        select _key, _day, _delivery_id, 'elsewhere' as _state
        from ({book.rows()})
        where {period.holds("_day")} is not true
    """

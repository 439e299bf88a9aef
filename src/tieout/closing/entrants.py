"""Where the keys that have entered a period stood before.

A position knows only the keys that then had a record in the period. The others are looked for in the
deliveries behind it.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from tieout.archive.corrections import in_force
from tieout.closes.period import Period
from tieout.closes.record import Basis
from tieout.closing.book import STATE, Book
from tieout.closing.position import Position
from tieout.errors import TieoutError
from tieout.judging.trial import Trial
from tieout.sql import literal, parquet, quoted

_KEPT = "_key, _day, _delivery_id, _file_name, _line"
_RANKED = "_outcome, _is_deleted, _is_ranked, _is_future, _updated_at, _sequence"


def note_others(book: Book, period: Period, position: Position) -> None:
    """Makes the temporary table `_others`, with the `_state` of each `differing` key that was not signed."""
    execute, then = book.warehouse.execute, position.basis[book.name]
    execute(f"""
        create or replace temp table _others as
        select {_KEPT}, _state from {parquet(position.others)} where _key in (from differing);

        create or replace temp table _entrants as
        from differing anti join signed using (_key) anti join _others using (_key)
    """)
    if not execute("from _entrants limit 1").fetchall():
        return
    picked = f"select {_KEPT}, {_RANKED} from ({{}}) where _key in (from _entrants)"
    outside = book.records(f"{book.keys_of(period)} and not {book.around(period, margin=-1)}")
    execute(f"create or replace temp table _before as {picked.format(outside)}")
    for found in _backed_out(book, then):
        book.warehouse.connection.register("_read", found)
        read = f"select * replace (_key::varchar as _key), {book.day('_read')} as _day from _read"
        execute(f"insert into _before {picked.format(read)}").unregister("_read")
    execute(
        f"""
        insert into _others
        select {_KEPT}, replace({STATE}, 'live', 'elsewhere')
        from (
            select
                *,
                count(*) filter (_outcome = 'retired') over (partition by _key order by _order) as _spell
            from _before
            inner join unnest(?::varchar[]) with ordinality as signed (_id, _order) on _delivery_id = _id
            where
                _outcome not in ('duplicate', 'superseded', 'absent')
                and (_is_ranked or _outcome = 'rejected')
                and (not _is_future or _updated_at <= {literal(then.horizon or "0001-01-01")})
        )
        qualify row_number() over (
            partition by _key
            order by _is_ranked desc, _spell desc, _updated_at desc, _sequence desc, _order desc, _line desc
        ) = 1
        """,
        then.ids,
    )


def _backed_out(book: Book, then: Basis) -> Iterator[pa.Table]:
    """The records of the deliveries that no longer count, if today's declaration can read them."""
    manifest, standing = book.manifests[book.name], set(book.basis[book.name].ids)
    day = quoted(book.feed.business_date or "")
    columns = f"{_KEPT.replace('_day', day)}, {_RANKED}"
    for id in (id for id in then.ids if id not in standing):
        corrections: dict[str, dict[int, dict[str, str]]] = {}
        for (_, name, line), shown in in_force(manifest, {id: then.corrections[id]}).items():
            corrections.setdefault(name, {})[line] = shown.after
        with suppress(TieoutError), TemporaryDirectory(prefix="tieout-") as scratch:
            yield Trial(manifest, manifest[id], Path(scratch)).whole(corrections, columns)

"""When the added keys were written, against when the earlier file was cut.

Settled times are UTC text, which sorts as time does.
"""

from dataclasses import dataclass
from datetime import datetime

from tieout.archive.source_date import local_day
from tieout.declaration.feed import Feed
from tieout.diff.bench import Bench, Sheet, listed
from tieout.diff.compare import day_of, is_restated
from tieout.diff.sides import Side
from tieout.recount.times import first_instant, last_instant, written
from tieout.sql import literal, quoted
from tieout.text import counted


@dataclass(frozen=True)
class Timing:
    early_export: str | None = None
    """The evidence for one."""
    late_edits: int = 0
    """Keys edited between an early export and the close of its day: part of that day's work."""
    backdated: int = 0
    """Added keys of the days that the earlier file covered, not known to be written since."""


def weigh_timing(bench: Bench, earlier: Sheet, later: Sheet, is_resent: bool) -> Timing:
    feed, side, cut = bench.feed, earlier.side, _cut(earlier.side)
    if not (feed.business_date or feed.updated_at):
        if is_resent and cut and side.span and cut < side.span[1]:
            return Timing(
                f"{side.name} arrived before its day had closed, and was sent again with more keys."
            )
        return Timing()

    # A record from the future says nothing of when the file was cut.
    latest, newest = bench.connection.execute(
        f"select max(_day), max(_stamp) filter (_stamp <= ? and length(_stamp) > 10) "
        f"from {_timed(bench, earlier)}",
        [written(cut or datetime.max)],
    ).fetchall()[0]
    day = day_of(latest, feed)
    if day is None:
        return Timing()
    if cut:
        day = min(day, str(local_day(cut, feed.zone)))
    close = last_instant(day, feed.zone)
    is_date = "length(_day) = 10"
    by_then = f"_day <= if({is_date}, '{day}', '{close}')"
    that_day = f"{by_then} and _day >= if({is_date}, '{day}', '{first_instant(day, feed.zone)}')"
    since = f"> {literal(newest)}" if newest else "> null"
    of_the_day, written_since, backdated = bench.connection.execute(
        f"""select count(distinct _key) filter ({that_day}),
            count(distinct _key) filter ({that_day} and _stamp {since} and _stamp <= '{close}'),
            count(distinct _key) filter ({by_then} and coalesce(_stamp <= '{close}', true))
        from {_timed(bench, later, "where _key in (select _key from keys where earlier_row is null)")}"""
    ).fetchall()[0]

    if cut and written(cut) < close and of_the_day:
        evidence = (
            f"{side.name} was cut by {cut:%Y-%m-%d %H:%M:%S} UTC, before {day} had closed. "
            f"The later file adds {counted(of_the_day, 'key')} of that day."
        )
    elif written_since:
        evidence = (
            f"The newest record of {side.name} is from {newest} UTC. The later file adds "
            f"{counted(written_since, 'key')} of {day}, written after that and before the day closed."
        )
    else:
        return Timing(backdated=backdated)
    edited = _stamp(feed, "_after.")
    late_edits = f"changes where {is_restated(feed)} and {edited} {since} and {edited} <= '{close}'"
    return Timing(evidence, bench.count_keys(late_edits))


def _cut(side: Side) -> datetime | None:
    """The latest time at which a file can have been exported."""
    bounds = [side.span[1]] if side.span else []
    return min([*bounds, side.delivery.arrived_at] if side.delivery else bounds, default=None)


def _stamp(feed: Feed, prefix: str = "") -> str:
    return f"coalesce({listed(feed.updated_at, prefix) or 'null::varchar'})"


def _timed(bench: Bench, sheet: Sheet, where: str = "") -> str:
    """Each record's `_key`, `_stamp` and `_day`. Without a business date, the stamp stands in."""
    feed = bench.feed
    names = [name for name in dict.fromkeys([feed.business_date, *feed.updated_at]) if name]
    source = f"(select _key, {listed(names)} from {bench.unpacked(f'(from {sheet.view} {where})')})"
    stamp = f"case when {_stamp(feed)} >= '0' then {_stamp(feed)} end"
    day = quoted(feed.business_date) if feed.business_date else "_stamp"
    return (
        f"(select _key, {stamp} as _stamp, case when {day} >= '0' then {day} end as _day "
        f"from {bench.typed(source, names)})"
    )

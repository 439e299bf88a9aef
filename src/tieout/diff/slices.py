"""Which keys of the earlier file the later one retires, under `replaces`."""

from tieout.archive.source_date import local_day, utc_now
from tieout.declaration.measures import by_measure, currency_of, money_columns
from tieout.diff.bench import Bench, Sheet
from tieout.slicing.slices import slice_names
from tieout.sql import quoted


def retired_by(bench: Bench, earlier: Sheet, later: Sheet) -> tuple[int, dict[str, str]]:
    """Their number and totals, as far as these two files tell. The table `keys` must be on the bench."""
    feed = bench.feed
    if bench.rows(f"from {later.view} where _key is null and not _is_ignored limit 1"):
        return 0, {}
    sums = "".join(f", sum({quoted(name)}) as {quoted(name)}" for name in feed.totals)
    lacked = _sliced(bench, earlier, "_key in (select _key from keys where later_row is null)")
    parts = bench.rows(
        f"""select {currency_of(feed)} as _currency, count(*) as _rows {sums} from (
            from {lacked} qualify row_number() over (partition by _key order by _row desc) = 1
        ) where {_is_covered(bench, later)} group by 1"""
    )
    return sum(part["_rows"] for part in parts), by_measure(feed, parts) if parts else {}


def _is_covered(bench: Bench, later: Sheet) -> str:
    feed, own = bench.feed, _sliced(bench, later, "_key is not null")
    if feed.slice_columns:
        return f"_slice in (select _slice from {own})"
    if feed.replaces == "month":
        return f"date_trunc('month', _slice) in (select date_trunc('month', _slice) from {own})"
    if feed.replaces == "dates":
        return f"_slice between (select min(_slice) from {own}) and (select max(_slice) from {own})"
    side = later.side
    end = side.delivery.end if side.delivery else side.span[1] if side.span else utc_now()
    age = f"date '{local_day(end, feed.zone)}' - _slice"
    return f"{age} between 0 and {int(str(feed.replaces)[:-1]) - 1}"


def _sliced(bench: Bench, sheet: Sheet, condition: str) -> str:
    """Its records' totals and `_slice`."""
    feed = bench.feed
    names = list(
        dict.fromkeys([*(feed.slice_columns or [str(feed.business_date)]), *money_columns(feed)])
    )
    values = ", ".join(
        f"try_cast({quoted(name)} as {feed.column(name).type}) as {quoted(name)}" for name in names
    )
    source = bench.typed(bench.unpacked(f"(from {sheet.view} where {condition})"), names)
    typed = f"(select _key, _row, {values} from {source})"
    return f"(select *, {slice_names(feed)['slice']} as _slice from {typed})"

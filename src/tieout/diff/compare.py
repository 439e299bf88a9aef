"""Compare two sheets key by key. The tables `keys` and `changes` stay on the bench for the next steps."""

import math
from collections import Counter
from datetime import UTC, datetime

from tieout.declaration.feed import Feed
from tieout.declaration.measures import by_measure, currency_of
from tieout.diff.bench import Bench, Sheet, alike, listed
from tieout.diff.result import Cells, Change, Pair
from tieout.diff.slices import retired_by
from tieout.recount.times import local_time
from tieout.sql import quoted

EXAMPLES = 100
_NEARLY_ALL = 0.8
_FEWEST_FOR_NEARLY_ALL = 3


def compare(bench: Bench, earlier: Sheet, later: Sheet, pair: Pair) -> None:
    summary = "select _key, min(_row) as first_row from {} where _key is not null group by _key"
    bench.keep(
        "keys",
        f"""select _key, a.first_row as earlier_row, b.first_row as later_row,
            a._key = b._key as in_both
        from ({summary.format(earlier.view)}) as a
        full join ({summary.format(later.view)}) as b using (_key)""",
    )
    _find_changes(bench, earlier, later)
    pair.added, pair.added_keys = _only_in(bench, later, "later_row", "earlier_row")
    pair.removed, pair.removed_keys = _only_in(bench, earlier, "earlier_row", "later_row")
    _describe_changes(bench, pair)
    if bench.feed.replaces and pair.removed:
        pair.retired, pair.retired_totals = retired_by(bench, earlier, later)


def statement_columns(feed: Feed) -> list[str]:
    """The columns that say something about a key, other than which version this is."""
    stamps = {*feed.updated_at, feed.sequence} - {feed.business_date}
    return [column.name for column in feed.columns if column.name not in (*feed.key, *stamps)]


def day_of(value: str | None, feed: Feed) -> str | None:
    """The day of a settled date or timestamp, in the feed's zone."""
    try:
        moment = datetime.fromisoformat(value or "")
    except ValueError:
        return None
    is_instant = " " in str(value)
    return str((local_time(moment.replace(tzinfo=UTC), feed.zone) if is_instant else moment).date())


def _find_changes(bench: Bench, earlier: Sheet, later: Sheet) -> None:
    """A key has changed if one file has a record of it that the other lacks."""
    feed, names = bench.feed, listed(bench.names)
    # Comparing the texts first leaves few keys whose values must be read.
    bench.keep(
        "differing",
        f"""select coalesce(a._key, b._key) as _key
        from {earlier.view} as a full join {later.view} as b on a._key = b._key and {alike(bench.kept_as)}
        where a._key is null or b._key is null
        intersect
        select _key from keys where in_both""",
    )
    bench.keep(
        "suspects",
        " union all ".join(
            f"select *, {sheet is later} as _is_later from {sheet.view} "
            "semi join differing using (_key)"
            for sheet in (earlier, later)
        ),
    )
    values = bench.typed(bench.unpacked("suspects"), bench.names)
    rank = [f"coalesce({listed(feed.updated_at)})"] if feed.updated_at else []
    rank += [f"try_cast({quoted(feed.sequence)} as double)"] if feed.sequence else []
    bench.keep(
        "chosen",
        f"""select *, min(_is_later) over alike = max(_is_later) over alike as _is_alone
        from {values} window alike as (partition by {names})""",
    )
    # Of a key's several records, each side is shown by its newest one that the other side lacks.
    order = ", ".join(f"{term} desc" for term in ["_is_alone", *rank, "_row"])
    bench.keep(
        "chosen",
        f"""from chosen where _key in (select _key from chosen where _is_alone)
        qualify row_number() over (partition by _key, _is_later order by {order}) = 1""",
    )
    bench.keep(
        "changes",
        """select _key, _before, _after from chosen as _before inner join chosen as _after using (_key)
        where _after._is_later and not _before._is_later""",
    )


def has_moved(name: str) -> str:
    """A condition on the table `changes`."""
    return f"(_before.{quoted(name)} is distinct from _after.{quoted(name)})"


def is_restated(feed: Feed) -> str:
    return "(" + " or ".join([*map(has_moved, statement_columns(feed)), "false"]) + ")"


def _only_in(bench: Bench, sheet: Sheet, own: str, other: str) -> tuple[int, list[Cells]]:
    alone = f"from keys where {other} is null"
    count = bench.rows(f"select count(*) as n {alone}")[0]["n"]
    if not count:
        return 0, []
    rows = (
        f"(from {sheet.view} where _row in (select {own} {alone} order by {own} limit {EXAMPLES}))"
    )
    names = bench.feed.identity
    return count, bench.rows(
        f"select {listed(names)} from {bench.typed(rows, names)} order by _row"
    )


def _describe_changes(bench: Bench, pair: Pair) -> None:
    feed, statements = bench.feed, statement_columns(bench.feed)
    moved = ", ".join(f"{has_moved(name)}::integer" for name in statements) or "0"
    nearly_all = max(_FEWEST_FOR_NEARLY_ALL, math.ceil(_NEARLY_ALL * len(statements)))
    by_column = ", ".join(f"count(*) filter {has_moved(name)}" for name in bench.names)
    [found] = bench.rows(
        f"""select count(*) as changed, count(*) filter {is_restated(feed)} as restated,
        count(*) filter (list_sum([{moved}]) >= {nearly_all}) as nearly_all,
        [{by_column}] as by_column
        from changes"""
    )
    pair.changed, pair.restated = found["changed"], found["restated"]
    pair.nearly_all_moved = found["nearly_all"]
    pair.columns_moved = {n: c for n, c in zip(bench.names, found["by_column"], strict=True) if c}
    swings = []
    for side, sign in (("_after", ""), ("_before", "-")):
        sums = "".join(
            f", {sign}sum(try_cast({side}.{quoted(name)} as {feed.column(name).type})) as {quoted(name)}"
            for name in feed.totals
        )
        currency = currency_of(feed, f"{side}.")
        swings += bench.rows(f"select {currency} as _currency {sums} from changes group by 1")
    pair.restated_totals = by_measure(feed, swings)
    if feed.business_date:
        days: Counter[str] = Counter()
        for value, count in bench.connection.execute(
            f"select _before.{quoted(feed.business_date)}, count(*) from changes "
            f"where {is_restated(feed)} group by 1"
        ).fetchall():
            days[day_of(value, feed) or "no date"] += count
        pair.restated_by_date = dict(sorted(days.items()))
    for row in bench.rows(
        f"from changes order by if({is_restated(feed)}, 0, 1), _before._row limit {EXAMPLES}"
    ):
        before, after = (
            {name: row[side][name] for name in bench.names} for side in ("_before", "_after")
        )
        pair.changes.append(
            Change(
                key={name: before[name] for name in feed.key},
                columns=[name for name in bench.names if before[name] != after[name]],
                before=before,
                after=after,
                before_line=row["_before"]["_line"],
                after_line=row["_after"]["_line"],
            )
        )

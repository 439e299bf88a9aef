"""What deriving a table again does to its figures."""

from dataclasses import dataclass

from tieout.declaration.feed import Feed
from tieout.declaration.measures import measure
from tieout.sql import literal, quoted
from tieout.text import exact
from tieout.upgrade.before import published_rows
from tieout.warehouses.reader import Warehouse


@dataclass(frozen=True)
class Move:
    figure: str
    before: str
    after: str


@dataclass(frozen=True)
class Movement:
    table: str
    rows_gone: int
    """Rows that it had and has no longer in that form."""
    rows_come: int
    moves: list[Move]


def movement(warehouse: Warehouse, feed: Feed, before: str) -> Movement:
    """`before` is a query for the rows that the table had."""
    sides = [f"({before})", f"({published_rows(warehouse, feed)})"]
    shared = ", ".join(f"{quoted(name)}::varchar" for name in shared_columns(warehouse, *sides))
    gone, come = (
        warehouse.rows(
            f"select count(*) as n from (select {shared} from {one} except all select {shared} from {other})"
        )[0]["n"]
        for one, other in (sides, sides[::-1])
    )
    old, new = (_figures(warehouse, feed, side) for side in sides)
    return Movement(feed.published_table, gone, come, moves_between(old, new))


def moves_between(old: dict[str, str], new: dict[str, str]) -> list[Move]:
    moves = [Move(name, old.get(name, "0"), new.get(name, "0")) for name in new | old]
    return [move for move in moves if exact(move.before) != exact(move.after)]


def shared_columns(warehouse: Warehouse, one: str, other: str) -> list[str]:
    names = _columns(warehouse, f"({one})")
    return [name for name in _columns(warehouse, f"({other})") if name in names]


def _columns(warehouse: Warehouse, relation: str) -> list[str]:
    return [column[0] for column in warehouse.execute(f"from {relation} limit 0").description]


def _figures(warehouse: Warehouse, feed: Feed, relation: str) -> dict[str, str]:
    """Rows and totals: of the whole, and then of each month of a fact or of the current versions."""
    columns = _columns(warehouse, relation)
    sums = {"rows": "count(*)"} | {t: f"sum({quoted(t)})" for t in feed.totals if t in columns}
    if feed.currency_column and feed.currency_column in columns:
        currency = quoted(feed.currency_column)
        codes = warehouse.execute(f"select distinct {currency}::varchar from {relation} order by 1")
        sums = {"rows": sums.pop("rows")} | {
            measure(
                feed, total, code
            ): f"{sql} filter (coalesce({currency}::varchar, '') = {literal(code or '')})"
            for (code,) in codes.fetchall()
            for total, sql in sums.items()
        }
    part = "null"
    if feed.publish == "history":
        part = "if(is_current, 'current', 'past')"
    elif feed.business_date in columns:
        day = quoted(feed.business_date or "")
        if feed.column(feed.business_date or "").type == "timestamp":
            day = f"timezone({literal(feed.timezone)}, timezone('UTC', {day}))"
        part = f"strftime({day}, '%Y-%m')"
    listed = ", ".join(
        f"coalesce({sql}, 0)::varchar as {quoted(name)}" for name, sql in sums.items()
    )
    found = warehouse.rows(
        f"select _part, {listed} from (select *, {part} as _part from {relation}) "
        "group by rollup (_part) having _part is not null or grouping(_part) = 1 order by 1 nulls first"
    )
    return {
        ", ".join(filter(None, [name, row["_part"]])): row[name] for row in found for name in sums
    }

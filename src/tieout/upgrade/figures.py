"""What deriving a table again does to its figures."""

from dataclasses import dataclass
from pathlib import Path

from tieout.declaration.feed import Feed
from tieout.sql import literal, parquet, quoted
from tieout.text import exact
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


def keep_copy(warehouse: Warehouse, feed: Feed, path: Path) -> None:
    warehouse.execute(f"copy ({_published(warehouse, feed)}) to {literal(path)} (format parquet)")


def movement(warehouse: Warehouse, feed: Feed, copy: Path) -> Movement:
    sides = [f"(from {parquet(copy)})", f"({_published(warehouse, feed)})"]
    before, after = (_columns(warehouse, side) for side in sides)
    shared = ", ".join(f"{quoted(name)}::varchar" for name in after if name in before)
    gone, come = (
        warehouse.rows(
            f"select count(*) as n from (select {shared} from {one} except all select {shared} from {other})"
        )[0]["n"]
        for one, other in (sides, sides[::-1])
    )
    old, new = (_figures(warehouse, feed, side) for side in sides)
    moves = [Move(name, old.get(name, "0"), new.get(name, "0")) for name in new | old]
    return Movement(
        f"{feed.table_prefix}_{feed.name}",
        gone,
        come,
        [m for m in moves if exact(m.before) != exact(m.after)],
    )


def _published(warehouse: Warehouse, feed: Feed) -> str:
    table = warehouse.relation(f"{feed.table_prefix}_{feed.name}")
    return f"select columns('^[^_]') from {table} where _key is not null"


def _columns(warehouse: Warehouse, relation: str) -> list[str]:
    return [column[0] for column in warehouse.execute(f"from {relation} limit 0").description]


def _figures(warehouse: Warehouse, feed: Feed, relation: str) -> dict[str, str]:
    """Rows and totals: of the whole, and then of each month of a fact or of the current versions."""
    columns = _columns(warehouse, relation)
    sums = {"rows": "count(*)"} | {t: f"sum({quoted(t)})" for t in feed.totals if t in columns}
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

"""A feed's breaks as data. They are summed in the warehouse, and only the largest are fetched."""

from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta

import duckdb

from tieout.closes.period import Period
from tieout.declaration.feed import Feed, Reconciliation
from tieout.declaration.measures import currency_of, places
from tieout.errors import TieoutError
from tieout.sql import Row, quoted, render
from tieout.text import exact
from tieout.warehouses.engine import BusyError
from tieout.warehouses.ledgers import Ledgers
from tieout.warehouses.reader import Warehouse


@dataclass(frozen=True)
class Sum:
    """The breaks of one status in one currency."""

    currency: str | None
    status: str
    breaks: int
    differences: dict[str, str]


@dataclass(frozen=True)
class Breaks:
    """Of one reconciliation. Amounts are decimal text."""

    name: str
    model: str
    other: str
    match: list[str]
    totals: list[str]
    tolerance: str
    command: str
    count: int = 0
    sums: list[Sum] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    """Those with the largest differences."""
    error: str | None = None
    """Why nothing is known of them."""


def breaks_of(warehouse: Warehouse, feed: Feed, most: int) -> list[Breaks]:
    return [read_breaks(warehouse, feed, one, None, most) for one in feed.reconcile.values()]


def read_breaks(
    warehouse: Warehouse, feed: Feed, one: Reconciliation, period: Period | None, most: int
) -> Breaks:
    command = f"tieout breaks {feed.name} {one.name}" + (
        f" --period {period.word}" if period else ""
    )
    other, tolerance = ".".join(one.other_names), exact(one.tolerance, 0)
    found = Breaks(one.name, one.model, other, [*one.match], [*one.totals], tolerance, command)
    try:
        relation = breaks_relation(warehouse, feed, one, period)
    except TieoutError as error:
        return replace(found, error=str(error))
    try:
        sums = _sums(warehouse, feed, one, relation)
        query = f"select * from {relation} order by {largest_first(one)} limit {most}"
        rows = warehouse.engine.rows(query) if sums and most else []
    except (BusyError, duckdb.InterruptException):
        raise
    except (TieoutError, duckdb.Error) as error:
        return replace(found, error=f"{one.model} cannot be read. {str(error).splitlines()[0]}")
    shown = [_as_text(feed, one, row) for row in rows]
    return replace(found, count=sum(part.breaks for part in sums), sums=sums, rows=shown)


def breaks_relation(
    warehouse: Warehouse, feed: Feed, one: Reconciliation, period: Period | None
) -> str:
    """What follows `from`, in the SQL that the engines share."""
    built = Ledgers(warehouse.engine, feed.name).progress().get(one.model, {})
    if built.get("rules") != one.fingerprint:
        raise TieoutError(f"{one.model} has not been built under its declaration. Run: tieout run")
    if period is None:
        return warehouse.located(one.model)
    query = render(
        "reconciling/sql/in_period.sql",
        breaks=warehouse.located(one.model),
        fact=warehouse.located(f"fct_{feed.name}"),
        match=[*one.match],
        figures=[*one.figures],
        is_in_period=_holds(feed, period),
    )
    return f"(\n{query}\n) as breaks"


def largest_first(one: Reconciliation) -> str:
    sizes = [f"abs({quoted(f'{total}_difference')}) desc" for total in one.totals]
    return ", ".join([*sizes, *map(quoted, one.match)])


def _holds(feed: Feed, period: Period) -> str:
    column = feed.column(feed.business_date or "")
    value = quoted(column.name)
    if column.type == "date" or feed.timezone == "UTC":
        return period.holds(f"cast({value} as date)")

    def start_of(day: date) -> str:
        instant = datetime.combine(day, time(), feed.zone).astimezone(UTC)
        return f"timestamp '{instant.replace(tzinfo=None)}'"

    bounds = [f"{value} is not null"]
    bounds += [f"{value} >= {start_of(period.first)}"] if period.first > date.min else []
    if period.last < date.max:
        bounds.append(f"{value} < {start_of(period.last + timedelta(days=1))}")
    return " and ".join(bounds)


def _sums(warehouse: Warehouse, feed: Feed, one: Reconciliation, relation: str) -> list[Sum]:
    sums = ", ".join(f"sum({quoted(f'{t}_difference')}) as _{n}" for n, t in enumerate(one.totals))
    rows = warehouse.engine.rows(
        f"select {currency_of(feed)} as _currency, status, count(*) as _breaks, {sums} "
        f"from {relation} group by 1, 2 order by 1, 2"
    )
    return [
        Sum(
            row["_currency"],
            row["status"],
            row["_breaks"],
            {t: exact(row[f"_{n}"], places(feed, t)) for n, t in enumerate(one.totals)},
        )
        for row in rows
    ]


def _as_text(feed: Feed, one: Reconciliation, row: Row) -> Row:
    """A server may give the names in lower case."""
    values = {name.lower(): value for name, value in row.items()}
    shown: Row = {}
    for name in (*one.match, "status", *one.figures):
        value, total = values[name.lower()], one.figures.get(name)
        if value is not None:
            value = exact(value, places(feed, total)) if total else str(value)
        shown[name] = value
    return shown

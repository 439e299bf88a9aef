"""A feed as the names and lists that the files in sql/ fill in."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from tieout.declaration.feed import Column, Feed
from tieout.reading import cells
from tieout.sql import literal, quoted


@dataclass(frozen=True)
class Cell:
    sql: str
    type: str
    text: str
    """The name under which its text is kept: `sql`, unless typing can alter it."""
    value: str
    """Reads it from `landed`."""
    content: str
    """Once typed, text that only an equal value, or the same unreadable text, gives."""
    is_unfit: str
    """Once typed, whether it holds something that cannot be read."""
    shape: str
    """Its text with the digits that no hint depends on made alike."""
    reason: str
    """Of a record in which it cannot be read."""
    instant: str
    is_typed: bool
    is_nullable: bool


def names_of(feed: Feed) -> dict[str, Any]:
    cell = {column.name: _cell(feed, column) for column in feed.columns}
    day, packed = cell.get(feed.business_date or ""), set(cells.packed_columns(feed))
    return {
        "feed": feed,
        "columns": list(cell.values()),
        "apart": [c for name, c in cell.items() if name not in packed],
        "is_packed": bool(packed),
        "unpacked": partial(cells.unpacked, feed),
        "key": [cell[name] for name in feed.key],
        "stamps": [cell[name] for name in feed.updated_at],
        "sequence": cell.get(feed.sequence or ""),
        "totals": {name: cell[name] for name in feed.totals},
        "currency": cell.get(feed.currency_column or ""),
        "tracked": [cell[column.name] for column in feed.columns if _is_tracked(feed, column)],
        "weighty": [cell[column.name] for column in feed.columns if _is_weighty(feed, column)],
        "settled": literal(cells.SETTLED),
        "landed_key": cells.read_key(feed),
        "landed_stamps": [
            cells.instant(feed, feed.column(name), cell[name].value) for name in feed.updated_at
        ],
        "day": cells.business_day(feed, day.sql) if day else "null::date",
        "landed_day": cells.business_day(feed, day.value) if day else "null::date",
        "reject": {reason: cells.rule(condition) for reason, condition in feed.reject.items()},
        "exclude": {reason: cells.rule(condition) for reason, condition in feed.exclude.items()},
        "ignore": {reason: cells.rule(condition) for reason, condition in feed.ignore.items()},
        "identity": [cell[name] for name in feed.identity],
        "deleted_when": cells.rule(feed.deleted_when) if feed.deleted_when else "false",
    }


def _cell(feed: Feed, column: Column) -> Cell:
    sql, is_typed = quoted(column.name), column.type != "varchar"
    text = quoted(f"_text_{column.name}") if is_typed or column.fold else sql
    return Cell(
        sql=sql,
        type=column.type,
        text=text,
        value=cells.read_cell(feed, column, cells.landed(column)),
        content=f"coalesce({sql}::varchar, '!' || {text})" if is_typed else sql,
        is_unfit=cells.is_unfit(feed, column, text, sql),
        shape=f"{'number' if column.is_numeric else 'text'}_shape({text})",
        reason=literal(f"INVALID_{column.name.upper()}"),
        instant=cells.instant(feed, column, sql),
        is_typed=is_typed,
        is_nullable=column.nullable,
    )


def _is_weighty(feed: Feed, column: Column) -> bool:
    """Whether it matters which of two equally ranked records wins, if they differ in this column."""
    is_money = column.name in (*feed.totals, feed.currency_column)
    return is_money or (bool(feed.updated_at) and _is_tracked(feed, column))


def _is_tracked(feed: Feed, column: Column) -> bool:
    return column.track and column.name not in (*feed.updated_at, feed.sequence)

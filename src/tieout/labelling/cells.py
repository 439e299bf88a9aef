"""Which of the functions in sql/functions/ reads a column, and with which of the feed's settings."""

from tieout.declaration.feed import Column, Feed
from tieout.sql import literal, quoted


def read_cell(feed: Feed, column: Column, text: str) -> str:
    """SQL for trimmed text as the column's type, or null if it does not fit."""
    if column.type == "varchar":
        return f"{column.fold}({text})" if column.fold else text
    if column.type == "boolean":
        return f"read_boolean({text})"
    if column.formats:
        readings = [_read_formatted(feed, column, text, pattern) for pattern in column.formats]
        return f"coalesce({', '.join(readings)})"
    if column.type == "date":
        return f"read_date({text})"
    if column.type == "timestamp":
        return f"read_timestamp({text}, {literal(feed.timezone)})"
    if column.type == "double":
        return f"read_double({text}, {_notation(feed)})"
    places = column.digits[1] if column.digits else 0
    return f"try_cast(read_number({text}, {places}, {_notation(feed)}) as {column.type})"


def read_key(feed: Feed) -> str:
    """The key of a record of `landed`, or null if it cannot be read.

    It is the key's own column where that stands alone, or else text.
    """
    parts = {c: read_cell(feed, c, landed(c)) for c in map(feed.column, feed.key)}
    blanks = [column for column in parts if column.nullable]
    if len(parts) == 1 and not blanks:
        return next(iter(parts.values()))
    needed = ["landed._malformed is null"] if blanks else []
    needed += [f"({landed(c)} is null or {parts[c]} is not null)" for c in blanks]
    needed += [f"{value} is not null" for c, value in parts.items() if not c.nullable]
    pieces = ", ".join(f"piece({value})" for value in parts.values())
    return f"case when {' and '.join(needed)} then concat({pieces}) end"


def landed(column: Column) -> str:
    return f"landed.{quoted(column.name)}"


def instant(feed: Feed, column: Column, value: str) -> str:
    """A typed date or timestamp in UTC. A date is its first instant in the feed's zone."""
    if column.type != "date":
        return value
    return _in_utc(feed, "first_instant", f"{value}::timestamp")


def business_day(feed: Feed, value: str) -> str:
    """The day, in the feed's zone, of a typed value of its business date."""
    is_date = feed.column(feed.business_date or "").type == "date"
    return value if is_date else f"local_day({value}, {literal(feed.timezone)})"


def hint_call(feed: Feed, column: Column) -> tuple[str, str]:
    """The function that says what would read the column's text, and its further arguments."""
    if column.is_numeric:
        return "number_hint", f", {_notation(feed)}"
    return "boolean_hint" if column.type == "boolean" else "time_hint", ""


def _read_formatted(feed: Feed, column: Column, text: str, pattern: str) -> str:
    has_offset = "%z" in pattern.lower()
    parsed = f"try_strptime({text}, {literal(pattern)})"
    if has_offset and "%n" in pattern:
        parsed = f"make_timestamp_ns(epoch_ns({parsed}))"
    parsed = f"make_timestamp(epoch_us({parsed}))"
    if has_offset:
        utc = f"if_plausible(in_calendar({parsed}), {text})"
        return f"local_day({utc}, {literal(feed.timezone)})" if column.type == "date" else utc
    clock = f"if_plausible({parsed}, {text})"
    return f"{clock}::date" if column.type == "date" else _in_utc(feed, "to_utc", clock)


def _in_utc(feed: Feed, function: str, clock: str) -> str:
    if feed.timezone == "UTC":
        return clock
    return f"in_calendar({function}({clock}, {literal(feed.timezone)}))"


def _notation(feed: Feed) -> str:
    return f"{literal(feed.mark)}, {literal(feed.currency_symbol or '')}"

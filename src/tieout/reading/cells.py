"""Which of the functions in sql/functions/ reads a column, and with which of the feed's settings."""

from tieout.declaration.feed import Column, Feed
from tieout.reading.times import in_utc, read_formatted
from tieout.sql import literal, quoted

SETTLED = "\ufdd0"
"""Parts a cell's text from a value that the reader has settled, whatever the column's formats.

That is a time in ISO 8601, or nothing for a cell that has no value, such as a workbook's error.
"""

BETWEEN = "\0"
"""Parts the cells that are packed into one. No cleaned cell has it, and none is empty."""


def read_cell(feed: Feed, column: Column, text: str) -> str:
    """SQL for cleaned text as the column's type, or null if it does not fit. See `is_unfit` for text."""
    if column.type == "varchar":
        return f"{column.fold}({text})" if column.fold else text
    if column.type == "boolean":
        return f"read_boolean({text})"
    if column.formats:
        readings = [read_formatted(feed, column, text, pattern) for pattern in column.formats]
        settled = _read_iso(feed, column, f"split_part({text}, '{SETTLED}', 2)")
        return f"if(contains({text}, '{SETTLED}'), {settled}, coalesce({', '.join(readings)}))"
    if column.type in ("date", "timestamp"):
        return _read_iso(feed, column, text)
    if column.type == "double":
        return f"read_double({text}, {notation(feed)})"
    return f"try_cast(read_number({text}, {column.scale}, {notation(feed)}) as {column.type})"


def is_unfit(feed: Feed, column: Column, text: str, value: str) -> str:
    """SQL for whether a cell is invalid, given what `read_cell` made of it. Null counts as false."""
    unfit = f"ends_with({text}, '{SETTLED}')"
    if column.type != "varchar":
        unfit = f"{value} is null and {text} is not null"
    is_exact = column.type == "varchar" or column.is_numeric
    return f"({unfit} or is_shortened({text}))" if column.name in feed.key and is_exact else unfit


def read_key(feed: Feed, is_strict: bool = True) -> str:
    """The key of a record of `landed`, or null if it cannot be read.

    It is the key's own column where that stands alone, or else text. Without one, labelling makes it.
    Unless it `is_strict`, text is a key even if it is shortened or an error, which is quicker.
    """
    if not feed.key:
        return "null::varchar"
    parts = {c: _key_part(feed, c, is_strict) for c in map(feed.column, feed.key)}
    blanks = [column for column in parts if column.nullable]
    if len(parts) == 1 and not blanks:
        return next(iter(parts.values()))
    needed = ["landed._malformed is null"] if blanks else []
    needed += [f"({landed(c)} is null or {parts[c]} is not null)" for c in blanks]
    needed += [f"{value} is not null" for c, value in parts.items() if not c.nullable]
    pieces = ", ".join(f"piece({value})" for value in parts.values())
    return f"case when {' and '.join(needed)} then concat({pieces}) end"


def _key_part(feed: Feed, column: Column, is_strict: bool) -> str:
    text = landed(column)
    value = read_cell(feed, column, text)
    if column.type == "varchar":
        return f"if({is_unfit(feed, column, text, value)}, null, {value})" if is_strict else value
    return f"if(is_shortened({text}), null, {value})" if column.is_numeric else value


def packed_columns(feed: Feed) -> list[str]:
    """Those that are kept as one cell. See stored.py."""
    apart = {*feed.key, *feed.totals, feed.currency_column, feed.business_date}
    is_compared = feed.is_snapshots and feed.key
    return [column.name for column in feed.columns if is_compared and column.name not in apart]


def unpacked(feed: Feed, relation: str, keeps_packed: bool = False) -> str:
    """SQL for stored records with a column for each cell. Filter them first, since that takes time."""
    cells = [
        f"nullif(string_split(decode(_packed), chr({ord(BETWEEN)}))[{place}], '') as {quoted(name)}"
        for place, name in enumerate(packed_columns(feed), 1)
    ]
    others = "*" if keeps_packed else "* exclude (_packed)"
    return f"(select {others}, {', '.join(cells)} from {relation})" if cells else relation


def landed(column: Column) -> str:
    return f"landed.{quoted(column.name)}"


def rule(condition: str) -> str:
    """A user's condition: true, false, or null where it raises an error, as an overflow does.

    That rejects the one record, where it would otherwise stop the feed.
    """
    return f"try(coalesce(({condition}\n), false))"


def instant(feed: Feed, column: Column, value: str) -> str:
    """A typed date or timestamp in UTC. A date is its first instant in the feed's zone."""
    if column.type != "date":
        return value
    return in_utc(feed, "first_instant", f"{value}::timestamp")


def business_day(feed: Feed, value: str) -> str:
    """The day, in the feed's zone, of a typed value of its business date."""
    is_date = feed.column(feed.business_date or "").type == "date"
    return value if is_date else f"local_day({value}, {literal(feed.timezone)})"


def notation(feed: Feed) -> str:
    """The last arguments of `read_number`."""
    return ", ".join(map(literal, [feed.mark, feed.currency_symbol or "", feed.negative or ""]))


def _read_iso(feed: Feed, column: Column, text: str) -> str:
    if column.type == "date":
        return f"read_date({text})"
    return f"read_timestamp({text}, {literal(feed.timezone)})"

"""Findings on where a feed differs from its table in a way that no delivery mends."""

from decimal import Decimal

from tieout.capture.columns import MARKS, Columns, key_text, top_ranked
from tieout.capture.comparison import Comparison
from tieout.capture.source import Source
from tieout.reading.amounts import from_units
from tieout.reading.cells import rule
from tieout.sql import quoted
from tieout.warehouses.ledgers import Row


def drift_findings(comparison: Comparison) -> list[Row]:
    feed = comparison.delivered.source.feed
    if not comparison.delivered.deliveries:
        return []
    lost = [] if feed.hard_deletes else _lost(comparison)
    return lost + (_older(comparison) if feed.updated_at or feed.sequence else [])


def _lost(comparison: Comparison) -> list[Row]:
    delivered, source = comparison.delivered, comparison.delivered.source
    with source.table("keys", f"from {comparison.lost}") as keys:
        if not source.one(f"select count(*) from {keys}")[0]:
            return []
        rows = _published(source, delivered.columns, delivered.rows_of(keys))
        count, key = source.one(f"select count(*), min(_tieout_key) from ({rows})")
        if not count:
            return []
        amount = _amount(source, rows)
    is_marked = source.feed.has_windows and not source.feed.files
    setting = "`hard_deletes`" if is_marked else "`delivers: snapshots` and `on_absent: retire`"
    detail = (
        f"has lost keys that are still published, such as {key_text(key)}. To remove them, "
        f"declare {setting}."
    )
    return [_finding(source, "KEYS_LOST", count, amount, detail)]


def _older(comparison: Comparison) -> list[Row]:
    delivered, source = comparison.delivered, comparison.delivered.source
    with source.table("keys", f"from {comparison.older}") as keys:
        count, key = source.one(f"select count(*), min(_tieout_key) from {keys}")
        if not count:
            return []
        columns = source.columns
        rows = f"select *, 0 as _tieout_order from ({columns.marked(columns.among(keys))})"
        there = _amount(source, _published(source, columns, rows))
        here = _amount(source, _published(source, delivered.columns, delivered.rows_of(keys)))
    rank = " or ".join(filter(None, [*source.feed.updated_at[:1], source.feed.sequence]))
    detail = (
        f"has keys with a lower {rank} than was delivered, such as {key_text(key)}. The delivered "
        "record stays in force. Have the source touch them, or discard the delivery that gave it."
    )
    amount = None if here is None or there is None else here - there
    return [_finding(source, "OLDER_THAN_DELIVERED", count, amount, detail)]


def withheld_finding(source: Source, rows: str, cause: str, command: str) -> Row:
    """The table gives these rows, and this run does not deliver them."""
    amounts = f"select {_total(source, source.columns_of(rows))} as _tieout_amount from ({rows})"
    count = source.one(f"select count(*) from ({rows})")[0]
    detail = f"has rows or deletes that are not loaded, since {cause}."
    finding = _finding(source, "ROWS_NOT_LOADED", count, _amount(source, amounts), detail)
    return finding | {"next_command": command}


def _finding(source: Source, kind: str, records: int, amount: Decimal | None, detail: str) -> Row:
    return {
        "stage": "landed",
        "kind": kind,
        "is_blocking": False,
        "records": records,
        "amount": amount,
        "detail": f"{'.'.join(source.feed.table_names)} {detail}",
    }


def _published(source: Source, columns: Columns, rows: str) -> str:
    """Of marked rows, the key and `_tieout_amount` of those that give their key a published row.

    Where it is in doubt whether a rule holds, the row counts as published.
    """
    feed = source.feed
    values = {column.name: columns.typed(column) for column in feed.columns}
    unread = [
        f"({values[c.name]} is null and nullif(trim({columns.value(c)}::varchar), '') is not null)"
        for c in feed.columns
    ]
    typed = f"""
        select {MARKS}, _tieout_order, {_total(source, columns)} as _tieout_amount,
            {" or ".join(unread)} as _tieout_in_doubt,
            {", ".join(f"{value} as {quoted(name)}" for name, value in values.items())}
        from ({rows})
    """

    def without(rules: list[str | None], query: str) -> str:
        holds = " or ".join(rule(condition) for condition in rules if condition) or "false"
        return f"from ({query}) where _tieout_in_doubt or not coalesce({holds}, false)"

    unclean: list[str | None] = [*feed.exclude.values(), *feed.reject.values()]
    if feed.publish == "history":
        # There a record that is not clean leaves the version before it in force.
        deletes = f"not coalesce({rule(feed.deleted_when or 'false')}, false)"
        clean = without([holds and f"({holds}\n) and {deletes}" for holds in unclean], typed)
        return without([feed.deleted_when], top_ranked(feed, clean))
    return without([feed.deleted_when, *unclean], top_ranked(feed, typed))


def _total(source: Source, columns: Columns) -> str:
    feed = source.feed
    return columns.value(feed.column(feed.totals[0])) if feed.totals else "null"


def _amount(source: Source, rows: str) -> Decimal | None:
    """The sum of their `_tieout_amount` as a delivery would be read, if the ledgers can hold it."""
    import pyarrow.compute as pc

    from tieout.reading.formats.native import as_text
    from tieout.reading.problems import Unreadable
    from tieout.reading.totals import Sums, check_size, units_of

    feed = source.feed
    if not feed.totals:
        return None
    column = feed.column(feed.totals[0])
    values = source.session.sql(f"select _tieout_amount from ({rows})").to_arrow_table().column(0)
    texts = (pc.utf8_trim_whitespace(as_text(chunk, column, feed)) for chunk in values.chunks)
    try:
        sums = sum((Sums.of(units_of(some, column, feed)) for some in texts), Sums())
        check_size(sums.positive - sums.negative, column, feed)
    except Unreadable:
        return None
    return from_units(sums.net, column)

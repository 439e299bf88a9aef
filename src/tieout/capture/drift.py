"""Findings on where a feed differs from its table in a way that no delivery mends."""

from decimal import Decimal

from tieout.capture.columns import MARKS, Columns, key_text, top_ranked
from tieout.capture.comparison import Comparison
from tieout.capture.source import Source
from tieout.declaration.measures import per_currency
from tieout.reading.amounts import from_units
from tieout.reading.cells import rule
from tieout.sql import Row, quoted

Amounts = dict[str | None, Decimal]
"""By currency."""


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
        amounts = _amounts(source, rows)
    is_marked = source.feed.has_windows and not source.feed.files
    setting = "`hard_deletes`" if is_marked else "`delivers: snapshots` and `on_absent: retire`"
    detail = (
        f"has lost keys that are still published, such as {key_text(key)}. To remove them, "
        f"declare {setting}."
    )
    return _findings(source, "KEYS_LOST", count, amounts, detail)


def _older(comparison: Comparison) -> list[Row]:
    delivered, source = comparison.delivered, comparison.delivered.source
    with source.table("keys", f"from {comparison.older}") as keys:
        count, key = source.one(f"select count(*), min(_tieout_key) from {keys}")
        if not count:
            return []
        columns = source.columns
        rows = f"select *, 0 as _tieout_order from ({columns.marked(columns.among(keys))})"
        there = _amounts(source, _published(source, columns, rows))
        here = _amounts(source, _published(source, delivered.columns, delivered.rows_of(keys)))
    rank = " or ".join(filter(None, [*source.feed.updated_at[:1], source.feed.sequence]))
    detail = (
        f"has keys with a lower {rank} than was delivered, such as {key_text(key)}. The delivered "
        "record stays in force. Have the source touch them, or discard the delivery that gave it."
    )
    amounts = None
    if here is not None and there is not None:
        zero = Decimal(0)
        amounts = {code: here.get(code, zero) - there.get(code, zero) for code in here | there}
    return _findings(source, "OLDER_THAN_DELIVERED", count, amounts, detail)


def withheld_findings(source: Source, rows: str, cause: str, command: str) -> list[Row]:
    """The table gives these rows, and this run does not deliver them."""
    amounts = f"select {_money(source, source.columns_of(rows))} from ({rows})"
    count = source.one(f"select count(*) from ({rows})")[0]
    detail = f"has rows or deletes that are not loaded, since {cause}."
    findings = _findings(source, "ROWS_NOT_LOADED", count, _amounts(source, amounts), detail)
    return [finding | {"next_command": command} for finding in findings]


def _findings(
    source: Source, kind: str, records: int, amounts: Amounts | None, detail: str
) -> list[Row]:
    finding = {
        "stage": "landed",
        "kind": kind,
        "is_blocking": False,
        "records": records,
        "detail": f"{'.'.join(source.feed.table_names)} {detail}",
    }
    return per_currency(finding, amounts or {})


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
        select {MARKS}, _tieout_order, {_money(source, columns)},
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


def _money(source: Source, columns: Columns) -> str:
    feed = source.feed
    amount = columns.value(feed.column(feed.totals[0])) if feed.totals else "null"
    currency = columns.typed(feed.column(feed.currency_column)) if feed.currency_column else "null"
    return f"{amount} as _tieout_amount, {currency}::varchar as _tieout_currency"


def _amounts(source: Source, rows: str) -> Amounts | None:
    """The sums of their `_tieout_amount` as a delivery would be read, if the ledgers can hold them."""
    import pyarrow.compute as pc

    from tieout.reading.formats.native import as_text
    from tieout.reading.problems import Unreadable
    from tieout.reading.sums import check_currencies
    from tieout.reading.totals import Sums, check_size, units_of

    feed = source.feed
    if not feed.totals or (column := feed.column(feed.totals[0])).derived:
        return None
    money = source.session.sql(f"select _tieout_amount, _tieout_currency from ({rows})")
    values, currencies = money.to_arrow_table().columns
    amounts: Amounts = {}
    try:
        codes = pc.unique(currencies).to_pylist() if feed.currency_column else [None]
        check_currencies(len(codes), feed)
        for code in codes:
            own = values.filter(
                currencies.is_null() if code is None else pc.equal(currencies, code)
            )
            texts = (pc.utf8_trim_whitespace(as_text(chunk, column, feed)) for chunk in own.chunks)
            sums = sum((Sums.of(units_of(some, column, feed)) for some in texts), Sums())
            check_size(sums.positive - sums.negative, column, feed)
            amounts[code] = from_units(sums.net, column)
    except Unreadable:
        return None
    return amounts

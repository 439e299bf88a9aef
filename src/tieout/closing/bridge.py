"""From the keys that moved to the lines of a bridge. Amounts are decimal text."""

import json
from dataclasses import dataclass
from decimal import Decimal, localcontext

from tieout.archive.corrections import Shown
from tieout.closes.record import Basis
from tieout.closing.movers import CAUSES, Comparison
from tieout.declaration.measures import places, total_of
from tieout.sql import Row
from tieout.text import exact

SHOWN = 10
"""Keys and files of a line, and groups of a column, unless all are asked for."""

_MOVED = "moved_between_groups"


@dataclass(frozen=True)
class Figure:
    """signed + the lines + unexplained = current."""

    signed: str
    lines: dict[str, str]
    unexplained: str
    current: str


@dataclass(frozen=True)
class Line:
    cause: str
    key_count: int
    files: list[Row]
    keys: list[Row]
    """The largest movements first."""


@dataclass(frozen=True)
class Group:
    value: str | None
    rows: Figure
    totals: dict[str, Figure]


@dataclass(frozen=True)
class Bridge:
    feed: str
    period: str
    first_day: str
    last_day: str
    start: Row
    """The close, or the earlier load, that the bridge starts from."""
    rows: Figure
    totals: dict[str, Figure]
    lines: list[Line]
    """Those that have keys. The last may be `unexplained`."""
    groups: dict[str, list[Group]]
    """By column or `<history feed>.<column>`, the groups that moved."""
    changed_rules: dict[str, list[str]]
    new_deliveries: list[Row]
    backed_out_deliveries: list[Row]
    correction_count: int
    corrections: list[Shown]
    """Those made since, withdrawals too. Only the newest, unless all are asked for."""

    @property
    def is_explained(self) -> bool:
        return all(line.cause != "unexplained" for line in self.lines)


def bridge_of(comparison: Comparison, start: Row, is_whole: bool) -> Bridge:
    comparison.prepare()
    limit = "" if is_whole else f"limit {SHOWN}"
    [whole] = _figures(comparison, None, limit)
    lines = [_line(comparison, cause, limit) for cause in (*CAUSES, "unexplained")]
    then, now = _deliveries(comparison.position.basis), _deliveries(comparison.book.basis)
    corrections = [one for own in comparison.corrections.values() for one in own]
    corrections.sort(key=lambda one: one.at)
    return Bridge(
        comparison.book.name,
        comparison.period.name,
        str(comparison.period.first),
        str(comparison.period.last),
        start,
        whole.rows,
        whole.totals,
        [line for line in lines if line.key_count],
        {name: _figures(comparison, n, limit) for n, name in enumerate(comparison.groups)},
        comparison.rules,
        [delivery for id, delivery in now.items() if id not in then],
        [delivery for id, delivery in then.items() if id not in now],
        len(corrections),
        corrections if is_whole else corrections[-SHOWN:],
    )


def _deliveries(*bases: dict[str, Basis]) -> dict[str, Row]:
    return {
        delivery["id"]: delivery | {"feed": name}
        for by_feed in bases
        for name, basis in by_feed.items()
        for delivery in basis.deliveries
    }


def _figures(comparison: Comparison, number: int | None, limit: str) -> list[Group]:
    """The bridge of the whole period, or of each group of one column that moved.

    A row that changes group takes its signed amount with it. Any other change falls to its new group.
    """

    def posting(cause: str, side: str, amount: str, source: str) -> str:
        value = "null::varchar" if number is None else f"{side}g{number}"
        amounts = ", ".join(f"{amount.format(m)} as {m}" for m in comparison.measures)
        return f"select {cause} as cause, {value} as value, {amounts} from {source}"

    cause, moves = f"'{_MOVED}'", "movers where _is_moved"
    if number is not None and number not in comparison.lookups:
        is_regrouped = f"signed_g{number} is distinct from current_g{number}"
        cause, moves = "'reclassified'", f"movers where _cause is not null and {is_regrouped}"
    postings = [
        posting("'signed'", "", "{}", "signed"),
        posting("'current'", "", "{}", "published"),
        posting("_cause", "current_", "{}", "movers where _cause <> 'reclassified'"),
        posting(cause, "signed_", "-signed_{}", moves),
        posting(cause, "current_", "signed_{}", moves),
    ]
    change = "sum(case cause when 'current' then 1 when 'signed' then -1 else 0 end * {0})"
    found = comparison.book.warehouse.rows(f"""
        with sums as (
            select cause, value, {", ".join(f"sum({m}) as {m}" for m in comparison.measures)}
            from ({" union all ".join(postings)})
            group by cause, value
        ),

        moved as (
            select value, {_size(comparison, change)} as size
            from sums
            group by value
            having {number is None} or size > 0 or bool_or(cause not in ('signed', 'current'))
            order by size desc, value
            {limit}
        )

        select sums.* from sums inner join moved on sums.value is not distinct from moved.value
        order by moved.size desc, moved.value
    """)
    by_value: dict[str | None, dict[str, Row]] = {None: {}} if number is None else {}
    for row in found:
        by_value.setdefault(row["value"], {})[row["cause"]] = row
    return [
        Group(
            value,
            _figure(sums, "m0", 0),
            {
                total: _figure(sums, f"m{n}", places(comparison.then, total))
                for n, total in enumerate(comparison.totals, start=1)
            },
        )
        for value, sums in by_value.items()
    ]


def _figure(sums: dict[str, Row], measure: str, decimals: int) -> Figure:
    signed, current, *lines = (
        Decimal(sums.get(name, {}).get(measure, 0)) for name in ("signed", "current", *CAUSES)
    )
    with localcontext(prec=80):
        unexplained = current - signed - sum(lines)
    return Figure(
        exact(signed, decimals),
        {cause: exact(amount, decimals) for cause, amount in zip(CAUSES, lines, strict=True)},
        exact(unexplained, decimals),
        exact(current, decimals),
    )


def _size(comparison: Comparison, amount: str) -> str:
    """What movements are ordered by: the first total in any one currency, or else rows."""
    first = comparison.then.totals[:1]
    own = [f"m{n}" for n, name in enumerate(comparison.totals, start=1) if total_of(name) in first]
    return f"greatest({', '.join(f'abs({amount.format(m)})' for m in own or ['m0'])})"


def _line(comparison: Comparison, cause: str, limit: str) -> Line:
    rows = comparison.book.warehouse.rows
    where, amount = {
        _MOVED: ("_is_moved", "signed_{0}"),
        "reclassified": ("_cause = 'reclassified'", "signed_{0}"),
        "unexplained": ("_is_unexplained", "current_{0} - signed_{0} - {0}"),
    }.get(cause, (f"_cause = '{cause}'", "{0}"))
    size = _size(comparison, amount)
    count = rows(f"select count(*) as keys from movers where {where}")[0]["keys"]
    if not count:
        return Line(cause, 0, [], [])
    sources = ["_version.", "", "_was"] if cause == _MOVED else ["", "_was"]
    files = rows(f"""
        select coalesce({", ".join(f"{s}_delivery_id" for s in sources)}) as delivery_id, count(*) as keys
        from movers where {where} and delivery_id is not null
        group by delivery_id order by keys desc, delivery_id {limit}
    """)
    names = {
        id: d["file_name"]
        for id, d in _deliveries(comparison.position.basis, comparison.book.basis).items()
    }
    files = [file | {"file_name": names.get(file["delivery_id"])} for file in files]
    keys = rows(f"from movers where {where} order by {size} desc, _label {limit}")
    return Line(cause, count, files, [_key(comparison, row, cause, names) for row in keys])


def _changed_columns(comparison: Comparison, row: Row, cause: str) -> Row:
    """Of a row that is on both sides. A total is among them only if it went to or from blank."""
    before, after = row["_signed_said"], row["_recorded_said"] if row["_is_in"] else None
    if cause == "unexplained":
        before, after = after if after != row["_current_said"] else before, row["_current_said"]
    if not (before and after):
        return {}
    return {
        name: {"signed": old, "current": new}
        for name, old, new in zip(comparison.said, *map(json.loads, (before, after)), strict=True)
        if old != new and (name not in comparison.then.totals or {old, new} == {None, "0"})
    }


def _key(comparison: Comparison, row: Row, cause: str, names: dict[str, str]) -> Row:
    """A retirement has no line, so its file is named after its delivery."""
    sides = ("signed", "recorded", "current")
    return {
        "key": row["_label"],
        "totals": {
            name: {side: exact(row[f"{side}_m{n}"], places(comparison.then, name)) for side in sides}
            for n, name in enumerate(comparison.totals, start=1)
            if name == total_of(name) or any(row[f"{side}_m{n}"] for side in sides)
        },
        "columns": _changed_columns(comparison, row, cause),
        "groups": {
            group: {"signed": row[f"signed_g{n}"], "current": row[f"current_g{n}"]}
            for n, group in enumerate(comparison.groups)
            if n in comparison.lookups and row["_is_regrouped"]
            and row[f"signed_g{n}"] != row[f"current_g{n}"]
        },
        "version": {name[1:]: value for name, value in row["_version"].items()}
        if row["_is_moved"] and (row["_version"] or {}).get("_line") else None,
        "was": row["_was"] and {
            "state": row["_was"],
            "business_date": row["_was_day"],
            "delivery_id": row["_was_delivery_id"],
            "file_name": row["_was_file_name"],
            "line": row["_was_line"],
        },
        "now": row["_state"] and {
            "state": row["_state"],
            "reason": row["_reasons"],
            "business_date": row["_day"],
            "delivery_id": row["_delivery_id"],
            "file_name": row["_file_name"] or names[row["_delivery_id"]],
            "line": row["_line"],
        },
    }  # fmt: skip

"""From the keys that moved to the lines of a bridge. Amounts are decimal text."""

from dataclasses import dataclass
from decimal import Decimal, localcontext

from tieout.archive.corrections import Shown
from tieout.closes.record import Basis, Row
from tieout.closing.movers import CAUSES, Comparison
from tieout.health.state import places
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
    start: Row
    """The close, or the earlier load, that the bridge starts from."""
    rows: Figure
    totals: dict[str, Figure]
    lines: list[Line]
    """Those that have keys. The last may be `unexplained`."""
    groups: dict[str, list[Group]]
    """By `<history feed>.<column>`, the groups that moved."""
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

    postings = [
        posting("'signed'", "", "{}", "signed"),
        posting("'current'", "", "{}", "published"),
        posting("_cause", "current_", "{}", "movers where _cause is not null"),
        posting(f"'{_MOVED}'", "signed_", "-signed_{}", "movers where _is_moved"),
        posting(f"'{_MOVED}'", "current_", "signed_{}", "movers where _is_moved"),
    ]
    found = comparison.book.warehouse.rows(f"""
        with sums as (
            select cause, value, {", ".join(f"sum({m}) as {m}" for m in comparison.measures)}
            from ({" union all ".join(postings)})
            group by cause, value
        ),

        moved as (
            select value, abs(sum(
                case cause when 'current' then 1 when 'signed' then -1 else 0 end * {_weight(comparison)}
            )) as size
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


def _weight(comparison: Comparison) -> str:
    """The measure that movements are ordered by: the first total, or else rows."""
    return comparison.measures[:2][-1]


def _line(comparison: Comparison, cause: str, limit: str) -> Line:
    rows, m = comparison.book.warehouse.rows, _weight(comparison)
    where, size = {
        _MOVED: ("_is_moved", f"signed_{m}"),
        "unexplained": ("_is_unexplained", f"current_{m} - signed_{m} - {m}"),
    }.get(cause, (f"_cause = '{cause}'", m))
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
    keys = rows(f"from movers where {where} order by abs({size}) desc, _label {limit}")
    return Line(cause, count, files, [_key(comparison, row, names) for row in keys])


def _key(comparison: Comparison, row: Row, names: dict[str, str]) -> Row:
    """A retirement has no line, so its file is named after its delivery."""
    return {
        "key": row["_label"],
        "totals": {
            total: {
                side: exact(row[f"{side}_m{n}"], places(comparison.then, total))
                for side in ("signed", "recorded", "current")
            }
            for n, total in enumerate(comparison.totals, start=1)
        },
        "groups": {
            group: {"signed": row[f"signed_g{n}"], "current": row[f"current_g{n}"]}
            for n, group in enumerate(comparison.groups)
            if row["_is_regrouped"] and row[f"signed_g{n}"] != row[f"current_g{n}"]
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

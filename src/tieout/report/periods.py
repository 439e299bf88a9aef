"""A fact by period: what it holds now and from which files, and how that stands to what was signed."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tieout.closes.record import Close, in_force
from tieout.declaration.feed import Feed
from tieout.declaration.measures import total_of
from tieout.health.items import Item
from tieout.report.contents import Contents
from tieout.report.limits import MOST
from tieout.report.sums import Step, Sum, added, grouped
from tieout.sql import Row

_UNDATED, _EARLIER = 0, -1


@dataclass(frozen=True)
class Share:
    """What a delivery contributes or, without an id, all those that are not listed."""

    delivery_id: str | None
    first_line: int
    last_line: int
    sum: Sum


@dataclass(frozen=True)
class Signature:
    revision: int
    by: str
    at: str
    sum: Sum


@dataclass(frozen=True)
class Signed:
    first: str
    last: str
    revisions: list[Signature]
    """The one in force comes first."""
    groups: dict[str, list[Step]]
    """By column, the largest."""
    left_out: list[Step]
    expected: dict[str, str]
    """The outside figures that it was tied to."""
    breaks: int
    accepted_because: str | None
    statement: list[Step]
    """From the signed figure to the current one."""
    bridge: Row | None
    """As `tieout explain --json` gives it."""


@dataclass(frozen=True)
class Period:
    name: str
    state: str
    """`open`, `signed` or `moved`, or a blank for rows that are of no one period."""
    current: Sum | None
    shares: list[Share] = field(default_factory=list)
    signed: Signed | None = None


@dataclass(frozen=True)
class Periods:
    months: list[Period]
    """They add up to the table."""
    others: list[Period]
    """Signed periods that are not among those."""
    closes_left_out: int


def moved_periods(items: list[Item]) -> set[str]:
    commands = (item.next_command for item in items if item.kind == "CLOSED_PERIOD_MOVED")
    return {word for command in commands for word in shlex.split(command or "")[3:4]}


def closes_shown(closes: list[Close], moved: set[str]) -> list[Close]:
    """Those in force: the ones that have moved, and then the latest."""
    latest = sorted(in_force(closes).values(), key=lambda close: close.span.last, reverse=True)
    return sorted(latest, key=lambda close: close.period not in moved)[: MOST.closes]


def periods_of(feed: Feed, closes: list[Close], moved: set[str], contents: Contents) -> Periods:
    spans, signed = grouped(contents.periods, "_span"), {}
    shown = closes_shown(closes, moved)
    order = {load["delivery_id"]: place for place, load in enumerate(contents.loads)}
    for number, close in enumerate(shown, start=1):
        period = _period(feed, close.period, spans.get(number, []), order)
        period = period if contents.read_at else replace(period, current=None)
        earlier = [one for one in closes if one.period == close.period]
        figures = _signed(feed, earlier, period.current, contents.bridges.get(close.period))
        has_moved = close.period in moved or any(s.label == "moved" for s in figures.statement)
        signed[close.period] = replace(
            period, state="moved" if has_moved else "signed", signed=figures
        )

    months, by_month = [], grouped(spans.get(0, []), "_month")
    for month in sorted(by_month, key=lambda month: (month != _UNDATED, month), reverse=True):
        name = {_UNDATED: "No date", _EARLIER: "Earlier months"}.get(month)
        title = name or f"{month // 100:04}-{month % 100:02}"
        period = _period(feed, title, by_month[month], order)
        own = signed.get(title)
        if own and own.current == period.current and not name:
            period = signed.pop(title)
        elif not name:
            period = replace(period, state=_state_of(title, closes))
        months.append(period)
    return Periods(months, list(signed.values()), len(in_force(closes)) - len(shown))


def _state_of(month: str, closes: list[Close]) -> str:
    """A month that signed periods reach into is not called open."""
    spans = (close.span for close in closes)
    return "" if any(str(s.first)[:7] <= month <= str(s.last)[:7] for s in spans) else "open"


def _period(feed: Feed, name: str, rows: list[Row], order: dict[str, int]) -> Period:
    shares = [
        Share(
            id,
            min(row["_first_line"] or 0 for row in own),
            max(row["_last_line"] or 0 for row in own),
            Sum.of_rows(feed, own),
        )
        for id, own in grouped(rows, "_delivery_id").items()
    ]
    shares.sort(key=lambda share: order.get(share.delivery_id or "", len(order)))
    return Period(name, "", added(share.sum for share in shares), shares)


def _signed(feed: Feed, closes: Sequence[Close], current: Sum | None, bridge: Row | None) -> Signed:
    close = closes[-1]
    revisions = [
        Signature(one.revision, one.by, one.at, Sum.of(feed, one.rows, one.totals))
        for one in reversed(closes[-MOST.examples :])
    ]

    def step(label: str, sums: Row) -> Step:
        return Step(label, Sum.of(feed, sums["rows"], sums["totals"]))

    return Signed(
        first=str(close.span.first),
        last=str(close.span.last),
        revisions=revisions,
        groups={
            column: [step(group["value"] or "", group) for group in groups[: MOST.examples]]
            for column, groups in list(close.groups.items())[: MOST.examples]
        },
        left_out=[step(name, sums) for name, sums in close.left_out.items() if sums["rows"]],
        expected={name: tie["expected"] for name, tie in close.ties.items()},
        breaks=sum(one["count"] for one in close.breaks.get("reconciliations", [])),
        accepted_because=close.breaks.get("reason"),
        statement=_statement(feed, close, current, bridge),
        bridge=bridge,
    )


def _statement(feed: Feed, close: Close, current: Sum | None, bridge: Row | None) -> list[Step]:
    """Without a bridge, the one line between the two figures is their difference."""
    signed = Sum.of(feed, close.rows, close.totals)
    steps = [Step("signed", signed, is_figure=True)]
    if current is None:
        return steps
    if bridge:
        steps += [
            Step(line["cause"], _bridged(feed, bridge, line["cause"])) for line in bridge["lines"]
        ]
    elif change := _comparable(feed, close.declaration, current - signed):
        steps.append(Step("moved", change))
    return [*steps, Step("current", current, is_figure=True)]


def _comparable(feed: Feed, then: Feed, change: Sum) -> Sum:
    """A total or a currency that was declared after the close has moved nothing."""
    totals = then.totals if then.currency_column == feed.currency_column else ()
    return Sum(change.rows, {n: a for n, a in change.amounts.items() if total_of(n) in totals})


def _bridged(feed: Feed, bridge: Row, cause: str) -> Sum:
    def part(figure: Row) -> str:
        return str(figure["lines"].get(cause) or figure[cause])

    amounts = {name: part(figure) for name, figure in bridge["totals"].items()}
    return Sum.of(feed, int(part(bridge["rows"])), amounts)

"""A close and a bridge, for a terminal."""

from collections import Counter
from contextlib import suppress
from datetime import date
from decimal import Decimal

from tieout.closes.period import Period
from tieout.closes.record import Close
from tieout.closing.bridge import SHOWN, Bridge, Figure, Group, Line
from tieout.closing.figures import GROUPS_KEPT
from tieout.closing.movers import CAUSES
from tieout.closing.sign import Signing
from tieout.declaration.measures import in_order, total_of
from tieout.errors import TieoutError
from tieout.reconciling.accepting import accepted_lines
from tieout.sql import Row
from tieout.text import counted, money, printable, table

NO_GROUP = "(unknown)"
BLANK = "(blank)"
_TRANSFERS = ("reclassified", "moved_between_groups")
"""The lines that leave the period's totals as they were."""


def signing_lines(signing: Signing) -> list[str]:
    close, lines = signing.close, close_lines(signing.close, signing.is_signed)
    if (before := signing.before) and before.span != close.span:
        lines.append(f"  revision {before.revision} was of other dates: {_dated(before.span)}")
    if signing.is_signed:
        command = f"tieout rows {close.feed} {close.span.word} --revision {close.revision}"
        lines.append(f"  the rows: {command}")
    return lines


def close_lines(close: Close, is_signed: bool = True) -> list[str]:
    title = f"{close.feed} {_dated(close.span)}: "
    if is_signed:
        title += f"revision {close.revision} signed by {close.by} at {_clock(close.at)}"
    else:
        title += "NOT SIGNED, because the outside figure does not tie"

    parts = [close.totals, *(sums["totals"] for sums in close.left_out.values())]
    parts.append(close.corrected.get("totals", {}))
    measures = in_order(close.declaration, (name for part in parts for name in part))

    def row(label: str, sums: Row) -> list[str]:
        return [label, f"{sums['rows']:,}", *(money(sums["totals"].get(m)) for m in measures)]

    whole = {"rows": close.rows, "totals": close.totals}
    rows = [["", "rows", *measures], row("signed" if is_signed else "published", whole)]
    for column, groups in close.groups.items():
        shown = GROUPS_KEPT if column in close.grouped_by else SHOWN
        for group in groups[:shown]:
            rows.append(row(f"  {column}: {group['value'] or NO_GROUP}", group))
        if more := sum(group["groups"] for group in groups[shown:]):
            rows.append([f"  {column}: {more:,} more", *[""] * (len(measures) + 1)])
    labels = {"rejected": "rejected", "excluded": "excluded", "undated": "in no period (no date)"}
    for name, sums in close.left_out.items():
        rows += [row(labels[name], sums)] if sums["rows"] else []
        rows += [row(f"  {r['reason']}", r) for r in close.rejects if name == "rejected"]
    rows += [row("of these, by corrections", close.corrected)] if close.corrected else []
    lines = [printable(title), *table(rows)]

    if unknown := sum(close.left_out[name]["unknown_amounts"] for name in ("rejected", "excluded")):
        lines.append(f"  left out with a blank or invalid amount: {counted(unknown, 'record')}")
    for total, tie in close.ties.items():
        terms = [f"{money(tie['signed'])} published"]
        terms += [f"{money(tie[name])} {name}" for name in ("rejected", "excluded")]
        terms += [f"{money(tie['difference'])} NOT ACCOUNTED FOR"] * bool(
            Decimal(tie["difference"])
        )
        lines.append(
            printable(f"  {total}: {money(tie['expected'])} expected = {' + '.join(terms)}")
        )
        if moved := Decimal(close.corrected.get("totals", {}).get(total, 0)):
            line = f"    corrections add {money(moved)} to what the sender's files say"
            is_all = moved.copy_negate() == Decimal(tie["difference"])
            lines.append(line + ", and the outside figure lacks just that" * is_all)
    lines += [f"  {line}" for line in accepted_lines(close.breaks)]
    if kinds := Counter(item["kind"] for item in close.open_items):
        listed = (kind + f" ({count:,})" * (count > 1) for kind, count in kinds.items())
        lines.append(f"  open findings: {', '.join(listed)}")
    for name, basis in close.basis.items():
        last = "".join(f", the last {printable(d['file_name'])}" for d in basis.deliveries[-1:])
        lines.append(f"  from {name}: {counted(len(basis.ids), 'delivery', 'deliveries')}{last}")
    settings = close.basis[close.feed].declared["settings"]
    for kind in ("reject", "exclude"):
        for reason, condition in settings.get(kind, {}).items():
            lines.append(printable(f"  {kind} {reason}: {' '.join(condition.split())}"))
    return lines


def bridge_lines(bridge: Bridge) -> list[str]:
    start = bridge.start
    if start["kind"] == "close":
        origin = f"revision {start['revision']}, signed by {start['by']} at {_clock(start['at'])}"
    else:
        origin = f"the load of {start['file_name']}"
    opening = "signed" if start["kind"] == "close" else "then"
    figures = [bridge.rows, *bridge.totals.values()]
    causes = [line.cause for line in bridge.lines if line.cause in CAUSES]
    days = map(date.fromisoformat, (bridge.first_day, bridge.last_day))
    lines = [printable(f"{bridge.feed} {_dated(Period(bridge.period, *days))}: since {origin}")]
    lines += table([
        ["", "rows", *bridge.totals],
        [opening, *(money(f.signed) for f in figures)],
        *([_words(cause), *(_change(f.lines[cause]) for f in figures)] for cause in causes),
        ["unexplained", *(_change(f.unexplained) for f in figures)],
        ["current", *(money(f.current) for f in figures)],
    ])  # fmt: skip

    for line in bridge.lines:
        lines += ["", *_key_lines(line)]
    for column, groups in bridge.groups.items():
        lines += _group_lines(column, groups, opening)

    notes = [f"rules changed in {name}: {', '.join(s)}" for name, s in bridge.changed_rules.items()]
    for label, deliveries in (
        ("loaded since", bridge.new_deliveries),
        ("backed out since", bridge.backed_out_deliveries),
    ):
        names = [delivery["file_name"] for delivery in deliveries]
        more = f" and {len(names) - SHOWN:,} more" if len(names) > SHOWN else ""
        notes += [f"{label}: {', '.join(names[:SHOWN])}{more}"] if names else []
    notes += [
        f"corrected since: {one.file_name} line {one.line}: {one.words}"
        for one in bridge.corrections
    ]
    if more_corrections := bridge.correction_count - len(bridge.corrections):
        notes.append(f"  and {more_corrections:,} more; --all lists them")
    if not bridge.is_explained:
        notes.append("The table does not follow from its records. To mend it, run: tieout rebuild")
    return lines + ["", *map(printable, notes)] * bool(notes)


def _group_lines(column: str, groups: list[Group], opening: str) -> list[str]:
    """A table of the first total, or one for each of its currencies."""
    names = list(groups[0].totals) if groups else []
    lines = []
    for name in [n for n in names if total_of(n) == total_of(names[0])] or ["rows"]:
        rows = [[g.value or NO_GROUP, *_group_cells(g.totals.get(name, g.rows))] for g in groups]
        if name != total_of(name):
            rows = [row for row in rows if any(cell.strip("0.") for cell in row[1:])]
        if rows:
            head = [column, opening, "moved", "other lines", "unexplained", "current"]
            lines += ["", printable(f"{name} of the groups that moved most"), *table([head, *rows])]
    return lines


def _key_lines(line: Line) -> list[str]:
    rows = []
    for key in line.keys:
        if line.cause in _TRANSFERS:
            changes = [f"{name} {money(by['signed'])}" for name, by in key["totals"].items()][:1]
        else:
            after = "current" if line.cause == "unexplained" else "recorded"
            changes = [
                f"{name} {money(by['signed'])} -> {money(by[after])}"
                + (f" (its record says {money(by['recorded'])})" if after == "current" else "")
                for name, by in key["totals"].items()
                if by[after] != by["signed"] or by[after] != by["recorded"]
            ]
        if line.cause != "moved_between_groups":
            changes += [
                f"{name} {by['signed'] or BLANK} -> {by['current'] or BLANK}"
                for name, by in key["columns"].items()
            ]
        if line.cause in ("moved_between_groups", "unexplained"):
            changes += [
                f"{by['signed'] or NO_GROUP} -> {by['current'] or NO_GROUP}"
                for by in key["groups"].values()
            ]
        if line.cause == "moved_between_periods":
            dates = (key[side]["business_date"] or "no date" for side in ("was", "now"))
            changes.append(" -> ".join(map(str, dates)))
        rows.append([key["key"], "; ".join(changes), _evidence(key)])
    more = line.key_count - len(line.keys)
    return [
        f"{_words(line.cause)}: {counted(line.key_count, 'key')}",
        *table(rows, left=3),
        *[f"  and {more:,} more; --all lists them"] * bool(more),
    ]


def _evidence(key: Row) -> str:
    now, was = key["now"], key["was"]
    if version := key["version"]:
        return f"{version['file_name']} line {version['line']}"
    if not now:
        line = f" line {was['line']}" if was and was["line"] else ""
        source = was and was["file_name"]
        return f"no record now; it came from {source}{line}" if source else "no record"
    if now["line"] is None:
        return f"absent from {now['file_name']}"
    state = "" if now["state"] == "live" else f", {now['state']} {now['reason'] or ''}"
    return f"{now['file_name']} line {now['line']}{state}"


def _group_cells(figure: Figure) -> list[str]:
    moved, others = (
        sum((Decimal(figure.lines[c]) for c in CAUSES if (c in _TRANSFERS) == is_moved), Decimal(0))
        for is_moved in (True, False)
    )
    changes = (moved, others, Decimal(figure.unexplained))
    return [money(figure.signed), *map(_change, changes), money(figure.current)]


def _change(amount: Decimal | str) -> str:
    return ("+" if Decimal(amount) > 0 else "") + money(amount)


def _dated(period: Period) -> str:
    """Its name, with its dates unless they are the calendar's."""
    with suppress(TieoutError):
        if period == Period.of_calendar(period.name):
            return period.name
    return f"{period.name} ({period.first} to {period.last})"


def _words(cause: str) -> str:
    return cause.replace("_", " ")


def _clock(moment: str) -> str:
    return f"{moment[:16].replace('T', ' ')} UTC"

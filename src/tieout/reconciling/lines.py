"""Breaks for a terminal."""

from tieout.reconciling.breaks import Breaks
from tieout.text import counted, money, printable, table


def summary_lines(breaks: Breaks) -> list[str]:
    head = f"{breaks.name} ({breaks.other})"
    if breaks.error:
        return [f"{head}: not reconciled. {printable(breaks.error)}"]
    if not breaks.count:
        return [f"{head}: ties"]
    rows = [
        [f"{part.currency or ''} {part.status}".strip(), f"{part.breaks:,}"]
        + [money(amount) for amount in part.differences.values()]
        for part in breaks.sums
    ]
    names = ["", "breaks", *(f"{total}_difference" for total in breaks.totals)]
    return [f"{head}: {counted(breaks.count, 'break')}", *table([names, *rows])]


def breaks_lines(found: list[Breaks]) -> list[str]:
    lines = []
    for breaks in found:
        lines += [*summary_lines(breaks), ""]
        if breaks.rows:
            names, left = list(breaks.rows[0]), len(breaks.match) + 1
            cells = [
                [
                    "(null)" if row[name] is None else " ".join(row[name].split())
                    for name in names[:left]
                ]
                + [money(row[name]) for name in names[left:]]
                for row in breaks.rows
            ]
            lines += table([names, *cells], left=left)
            if hidden := breaks.count - len(cells):
                lines.append(f"  and {hidden:,} more; --csv FILE writes them all")
            lines.append("")
    return lines

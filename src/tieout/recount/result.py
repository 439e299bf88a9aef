"""What a recount found, as data and as lines for a terminal."""

from dataclasses import dataclass, field

from tieout.text import counted, money, printable, table

DIFFERENCES_SHOWN = 50


@dataclass(frozen=True, order=True)
class Difference:
    relation: str
    subject: str
    """A key, a record or a delivery."""
    what: str
    expected: str
    found: str


@dataclass(frozen=True)
class Figure:
    expected: str
    found: str


@dataclass
class Recount:
    feed: str
    relation: str
    source: str = "archive"
    """Or `pack`."""
    agrees: bool = True
    deliveries: int = 0
    records: int = 0
    keys: int = 0
    keys_checked_by_version: int | None = None
    """For history. Of every other key, the current version is checked."""
    rows: Figure = Figure("0", "0")
    totals: dict[str, Figure] = field(default_factory=dict)
    taken_from_warehouse: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    difference_count: int = 0
    differences: list[Difference] = field(default_factory=list)
    """The first few, in an order that does not depend on how they were found."""

    def compare(
        self, relation: str, subject: str, what: str, expected: object, found: object
    ) -> None:
        if expected == found:
            return
        self.agrees = False
        self.difference_count += 1
        texts = ["null" if value is None else str(value) for value in (expected, found)]
        self.differences.append(Difference(relation, subject, what, *texts))
        self.differences.sort()
        del self.differences[DIFFERENCES_SHOWN:]


def recount_lines(recount: Recount) -> list[str]:
    source, is_pack = recount.source, recount.source == "pack"
    verdict = f"agrees with the {source}"
    if not recount.agrees:
        verdict = f"{counted(recount.difference_count, 'difference')} from the {source}"
    lines = [f"{recount.feed}: {verdict}"]
    if recount.deliveries or recount.agrees or not is_pack:
        lines += _figure_lines(recount)
    lines += [f"  Taken from the warehouse: {taken}." for taken in recount.taken_from_warehouse]
    lines += [f"  {note}" for note in recount.notes]
    if recount.differences:
        rows = [(d.relation, d.subject, d.what, d.expected, d.found) for d in recount.differences]
        head = ("in", "of", "what", source, "stated" if is_pack else "warehouse")
        lines += ["", *table([head, *rows], left=5)]
        if more := recount.difference_count - len(rows):
            lines.append(f"  and {more:,} more")
        if not is_pack:
            lines.append(
                f"  To follow a key, run: tieout trace {recount.feed} KEY. "
                "To derive the tables again, run: tieout rebuild"
            )
    return [printable(line) for line in lines]


def _figure_lines(recount: Recount) -> list[str]:
    lines = [
        f"  Read {counted(recount.records, 'record')} of {counted(recount.keys, 'key')} "
        f"in {counted(recount.deliveries, 'delivery', 'deliveries')}.",
    ]
    by_version = recount.keys_checked_by_version
    if by_version == recount.keys:
        lines.append("  Checked every version of every key.")
    elif by_version is not None:
        lines.append(
            f"  Checked every version of a sample of {counted(by_version, 'key')}, and the current "
            "version of the others. To check them all, add --all."
        )
    figures = {"rows" if by_version is None else "current rows": recount.rows, **recount.totals}
    return lines + table(
        [("", recount.source, recount.relation)]
        + [(name, money(figure.expected), money(figure.found)) for name, figure in figures.items()]
    )

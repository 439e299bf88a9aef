"""What the journal knows about one delivery. docs/archive.md describes the stored form."""

import hashlib
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from pathlib import PurePath

from tieout.archive.name_order import NameOrder, name_order

Order = tuple[datetime, list[NameOrder], datetime]

OUTCOMES = ("loaded", "superseded", "duplicate", "rejected", "excluded", "held")


@dataclass(frozen=True)
class File:
    """One archived file."""

    name: str
    role: str
    """`data`, `sidecar`, `seed`, `table` or `window`."""
    stored: str
    sha256: str
    size: int
    arrived_at: str
    source_date: str | None


@dataclass(frozen=True)
class Figures:
    """A delivery as measured under the latest declaration. Amounts are decimal text, by measure."""

    lines: int = 0
    rows: int = 0
    totals: dict[str, str] = field(default_factory=dict)
    extra_columns: list[str] = field(default_factory=list)
    ends_with_line_end: bool | None = None
    outcomes: dict[str, int] = field(default_factory=dict)
    distinct_keys: int = 0
    unreadable_keys: int = 0
    first_business_date: str | None = None
    last_business_date: str | None = None
    hash_ties: int = 0
    money_ties: int = 0
    """Those of the `hash_ties` that UNRANKED_VERSIONS stops."""
    first_tie_line: int | None = None
    commonest_reject: str | None = None
    summary_lines: int = 0
    months: list[str] = field(default_factory=list)
    """Under `replaces: month`, the first day of each that it holds."""
    first_duplicate_line: int | None = None
    corrected: dict[str, str] = field(default_factory=dict)
    """How much of each total is the doing of corrections."""
    is_borrowed: bool = False
    """Whether another target took them, under another declaration. Never so in an archive."""


@dataclass(frozen=True)
class Verdict:
    status: str
    """`ok`, `quarantined` or `duplicate`."""
    reason: str | None = None
    detail: str | None = None
    guards: dict[str, str] = field(default_factory=dict)
    """What each guard found: `passed`, `not evaluated`, or `failed: ` and the figures."""
    replaces: list[str] = field(default_factory=list)
    grounds: str = ""
    """A hash of the declaration and sidecars. A quarantine is judged again when it changes."""
    reading_rules: int = 1
    """For `ok`, the READING_RULES under which its controls were checked."""
    is_read: bool = False
    """For AMBIGUOUS: its records are plain, and only what they mean is in doubt, so a person may say."""


@dataclass(frozen=True)
class Decision:
    action: str
    """`release` or `discard`."""
    by: str
    at: str
    reason: str
    add: bool = False
    new_normal: bool = False


@dataclass(frozen=True)
class Correction:
    """A decision about one record. A later one for the same line takes its place."""

    file: str
    """The archived name."""
    line: int
    before: dict[str, str | None]
    after: dict[str, str]
    """By column, the text to read. None at all withdraws the correction."""
    by: str
    at: str
    reason: str


@dataclass(frozen=True)
class Window:
    """The span of `updated_at` that a delivery was read from a table for. Times are UTC text."""

    kind: str
    """`initial`, `changes` or `rebase`."""
    start: str | None
    """None stands for the beginning."""
    end: str
    """The first instant that it does not hold."""
    read_from: str | None
    late: int = 0
    """Rows from before its start."""
    undated: int = 0
    gone: int = 0
    """Keys that the table had lost, out of the `keys` delivered before."""
    keys: int = 0


@dataclass(eq=False)
class Delivery:
    id: str
    files: list[File]
    start: datetime
    end: datetime
    """The last instant that the delivery covers."""
    day: date
    figures: Figures = field(default_factory=Figures)
    verdict: Verdict | None = None
    decision: Decision | None = None
    window: Window | None = None
    corrections: list[Correction] = field(default_factory=list)
    """All that were ever made, in order."""
    status: str | None = None
    """None while it waits for a verdict."""
    ranks_as: "Delivery | None" = None
    """For an ok delivery, its duplicate with the latest name, if that is later than its own."""

    @property
    def name(self) -> str:
        return " + ".join(file.name for file in self.files)

    @property
    def sha256(self) -> str:
        """The file's hash or, for parts, the hash of their sorted hashes."""
        hashes = sorted(file.sha256 for file in self.files)
        return (
            hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()
        )

    @cached_property
    def arrived_at(self) -> datetime:
        return max(datetime.fromisoformat(file.arrived_at) for file in self.files)

    @property
    def own_order(self) -> Order:
        return self.start, self._names_order, self.arrived_at

    @cached_property
    def _names_order(self) -> list[NameOrder]:
        return [name_order(file.name) for file in self.files]

    @property
    def order(self) -> Order:
        """Source order."""
        return (self.ranks_as or self).own_order

    @property
    def content(self) -> tuple[datetime, str]:
        """What a delivery and its duplicates share."""
        return self.start, self.sha256

    @property
    def is_seed(self) -> bool:
        return self.files[0].role == "seed"

    @property
    def is_released(self) -> bool:
        return self.decision is not None and self.decision.action == "release"

    @property
    def is_added(self) -> bool:
        return self.decision is not None and self.decision.add

    @property
    def slot(self) -> str:
        """What its re-deliveries share, unless one counts together with it."""
        source_date = self.files[0].source_date
        return f"{source_date}/{self.name}" if source_date and not self.is_added else self.id

    def corrections_to(self, file: File) -> dict[int, Correction]:
        """Those in force, by line."""
        latest = {c.line: c for c in self.corrections if c.file == file.stored}
        return {line: correction for line, correction in latest.items() if correction.after}

    def corrected_cells(self, file: File) -> dict[int, dict[str, str]]:
        """By line, those that are read in place of the sender's."""
        return {line: correction.after for line, correction in self.corrections_to(file).items()}

    def is_named(self, handle: str) -> bool:
        """By its id or its name. The name may be one part's, or follow its folder."""
        path = f"/{PurePath(handle).as_posix()}"
        return handle in (self.id, self.name) or any(
            path.endswith(f"/{f.name}") for f in self.files
        )

    def redelivers(self, other: "Delivery") -> bool:
        """Whether this is another version of all its files: by dated name, or as the same seed."""
        has_a_slot = self.is_seed or self.files[0].source_date is not None
        names = {file.name for file in self.files}
        return other is not self and has_a_slot and all(file.name in names for file in other.files)


def reach(deliveries: list[Delivery]) -> datetime | None:
    """How far their windows run from the beginning without a gap. Of the ok ones, the watermark."""
    reached = ""
    for start, end in sorted((d.window.start or "", d.window.end) for d in deliveries if d.window):
        if start <= reached:
            reached = max(reached, end)
    return datetime.fromisoformat(reached) if reached else None

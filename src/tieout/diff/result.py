"""What a comparison found, as plain data."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from tieout.diff.bench import Sheet
from tieout.recount.numbers import EXACT

Cells = dict[str, str | None]

OWNERS = {
    "restated": "the source system's owner",
    "early_export": "whoever schedules the export",
    "partial_file": "whoever runs the transfer",
    "loader": "whoever runs this warehouse",
    "undetermined": "nobody yet: ask the sender",
    "none": None,
}


@dataclass(frozen=True)
class FileFacts:
    name: str
    delivery_id: str | None
    status: str | None
    reason: str | None
    arrived_at: datetime | None
    """In UTC. None for a file that is not in the archive."""
    bytes: int
    lines: int
    rows: int
    sha256: str
    totals: dict[str, str]
    """As it was sent."""
    corrected: int
    """How many of its records are read with a correction."""

    @classmethod
    def of(cls, sheet: Sheet) -> "FileFacts":
        side, delivery = sheet.side, sheet.side.delivery
        totals: dict[str, str] = {}
        for reading in sheet.readings:
            for name, amount in reading.totals.items():
                totals[name] = f"{EXACT.add(Decimal(totals.get(name, 0)), Decimal(amount)):f}"
        return cls(
            name=side.name,
            delivery_id=delivery.id if delivery else None,
            status=(delivery.status or "not judged") if delivery else None,
            reason=delivery.verdict.reason if delivery and delivery.verdict else None,
            arrived_at=delivery.arrived_at if delivery else None,
            bytes=side.size,
            lines=sum(reading.lines for reading in sheet.readings),
            rows=sheet.rows,
            sha256=side.sha256,
            totals=totals,
            corrected=sum(map(len, side.corrections.values())),
        )


@dataclass(frozen=True)
class Change:
    key: Cells
    columns: list[str]
    """Those that moved."""
    before: Cells
    after: Cells
    before_line: int
    after_line: int


@dataclass
class Pair:
    earlier: FileFacts
    later: FileFacts
    added: int = 0
    removed: int = 0
    changed: int = 0
    cause: str = "none"
    owner: str | None = None
    evidence: list[str] = field(default_factory=list)
    sender_evidence: list[str] = field(default_factory=list)
    """The part of the evidence that the sender should answer for."""
    sender_cause: str = "none"
    """The cause that the files alone give."""
    warehouse: str = "not checked"
    """`agrees`, `disagrees`, or `not checked` and why."""
    restated: int = 0
    """Changed keys in which more than `updated_at` and `sequence` moved."""
    restated_by_date: dict[str, int] = field(default_factory=dict)
    """By the business date that the earlier file gave them."""
    restated_totals: dict[str, str] = field(default_factory=dict)
    """What the changed rows add to each total."""
    retired: int = 0
    """Removed keys that lie in a slice which the later file `replaces`."""
    retired_totals: dict[str, str] = field(default_factory=dict)
    columns_moved: dict[str, int] = field(default_factory=dict)
    nearly_all_moved: int = 0
    added_keys: list[Cells] = field(default_factory=list)
    removed_keys: list[Cells] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    """The first few, as are the keys."""

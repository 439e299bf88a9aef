"""A feed's corrections as they stood at some moment.

A delivery's corrections are only ever added to, so a count of them names such a moment.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from tieout.archive.delivery import Correction
from tieout.archive.manifest import Manifest

Place = tuple[str, str, int]
"""A record's delivery id, file name and line."""
Counts = Mapping[str, int]
"""By delivery id, how many of its corrections had been made."""


@dataclass(frozen=True)
class Shown:
    """A correction for a person to read. With nothing `after`, it withdraws an earlier one."""

    delivery_id: str
    file_name: str
    line: int
    before: dict[str, str | None]
    after: dict[str, str]
    by: str
    at: str
    reason: str

    @property
    def place(self) -> Place:
        return self.delivery_id, self.file_name, self.line

    @property
    def change(self) -> str:
        return changed_cells(self.before, self.after) or "back to what was sent"

    @property
    def words(self) -> str:
        clock = self.at[:16].replace("T", " ")
        return f"{self.change}, by {self.by} at {clock} UTC: {self.reason}"


def changed_cells(before: Mapping[str, str | None], after: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {before[name] or ''!r} -> {text!r}" for name, text in after.items())


def made(manifest: Manifest, counts: Counts | None = None) -> list[Shown]:
    """By delivery, oldest first. Without counts, all that the archive has."""
    return [
        _shown(manifest, delivery.id, correction)
        for delivery in manifest.deliveries
        for correction in delivery.corrections[
            : None if counts is None else counts.get(delivery.id, 0)
        ]
    ]


def in_force(manifest: Manifest, counts: Counts) -> dict[Place, Shown]:
    latest = {shown.place: shown for shown in made(manifest, counts)}
    return {place: shown for place, shown in latest.items() if shown.after}


def _shown(manifest: Manifest, delivery_id: str, correction: Correction) -> Shown:
    fields = vars(correction).copy()
    return Shown(delivery_id, manifest.files[fields.pop("file")].name, **fields)

"""A close as the archive keeps it. docs/archive.md describes the stored form."""

from dataclasses import asdict, dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path

from tieout.archive.corrections import Counts
from tieout.archive.manifest import Manifest
from tieout.archive.places import Place
from tieout.archive.store import Store
from tieout.closes.period import Period
from tieout.declaration.feed import READING_RULES, Declared, Feed
from tieout.errors import TieoutError
from tieout.sql import Row

MARK = "close"
"""Stands where a delivery's archived name has its source date."""


@dataclass(frozen=True)
class Basis:
    """What one feed's table was derived from."""

    declared: Declared
    deliveries: list[Row]
    """The ok ones, each with `id`, `file_name`, `sha256` and its number of `corrections`."""
    horizon: str | None
    """The last instant that they cover. Records updated after it were held."""
    reading_rules: int = 1

    @property
    def ids(self) -> list[str]:
        return [delivery["id"] for delivery in self.deliveries]

    @property
    def corrections(self) -> dict[str, int]:
        """By delivery id. Closes from before there were corrections do not have the number."""
        return {delivery["id"]: delivery.get("corrections", 0) for delivery in self.deliveries}

    @classmethod
    def of(cls, manifest: Manifest, published: Counts) -> "Basis":
        assert manifest.declared is not None
        deliveries = [d for d in manifest.deliveries if d.id in published]
        return cls(
            manifest.declared,
            [
                {
                    "id": d.id,
                    "file_name": d.name,
                    "sha256": d.sha256,
                    "corrections": published[d.id],
                }
                for d in deliveries
            ],
            max((d.end.isoformat() for d in deliveries), default=None),
            READING_RULES,
        )


@dataclass(frozen=True)
class Close:
    """Amounts are decimal text, by measure."""

    feed: str
    period: str
    revision: int
    by: str
    at: str
    rows: int
    totals: dict[str, str]
    groups: dict[str, list[Row]]
    """By column or `<history feed>.<column>`: the largest groups, and then one entry for all others."""
    left_out: dict[str, Row]
    """The period's `rejected` and `excluded` records, and the `undated` ones of no period."""
    ties: dict[str, dict[str, str]]
    """By measure: how the outside figure was reached."""
    basis: dict[str, Basis]
    """By feed: this one and those that it looks up."""
    files: dict[str, Row]
    """`signed` and `others`, each with `stored`, `sha256` and `size`."""
    corrected: Row = field(default_factory=dict)
    """If corrections bear on the period: their `rows`, and what they add to its `totals`."""
    first_day: str | None = None
    """Like all that follows, 0.2.0 did not keep it. It signed only months."""
    last_day: str | None = None
    rejects: list[Row] = field(default_factory=list)
    """The period's open rejects by `reason`, each with `rows`, `totals` and its first `records`."""
    open_items: list[Row] = field(default_factory=list)
    """The findings that stood, but for those about deliveries of other dates."""
    breaks: Row = field(default_factory=dict)
    """If the feed declares any: its `reconciliations`, and the `reason` for accepting their breaks."""

    @classmethod
    def of(cls, stored: Row) -> "Close":
        basis = {name: Basis(**fields) for name, fields in stored["basis"].items()}
        return cls(**stored | {"basis": basis})

    @property
    def span(self) -> Period:
        if self.first_day and self.last_day:
            return Period(self.period, *map(date.fromisoformat, (self.first_day, self.last_day)))
        return Period.of_calendar(self.period)

    @cached_property
    def declaration(self) -> Feed:
        return Feed.of(self.basis[self.feed].declared)

    @property
    def grouped_by(self) -> list[str]:
        """The fact's own columns among the groups."""
        return [name for name in self.groups if "." not in name]

    @property
    def explain_command(self) -> str:
        return f"tieout explain {self.feed} {self.span.word}"

    def path(self, store: Store, part: str, verify: bool = True) -> Path:
        file = self.files[part]
        return store.path(file["stored"], file["size"], file["sha256"], verify)

    def place(self, store: Store, part: str) -> Place:
        return store.place(self.files[part]["stored"], self.files[part]["size"])

    def note(self, store: Store) -> None:
        store.append([{"event": "close", **asdict(self)}])


def closes_of(store: Store) -> list[Close]:
    """Oldest first."""
    return [Close.of(event) for event in store.events() if event.pop("event") == "close"]


def in_force(closes: list[Close]) -> dict[str, Close]:
    """The latest revision of each period."""
    return {close.period: close for close in closes}


def period_named(name: str, closes: list[Close]) -> Period:
    """The dates that were last signed under a name, or else the calendar's."""
    close = in_force(closes).get(name)
    return close.span if close else Period.of_calendar(name)


def close_of(closes: list[Close], name: str, revision: int | None = None) -> Close:
    """One revision of a period, or the latest."""
    own = [close for close in closes if close.period == name]
    if not own:
        raise TieoutError(f"{name!r} has not been closed, so it has no revision.")
    if revision is not None and not 1 <= revision <= len(own):
        raise TieoutError(f"{name} has no revision {revision}. The latest is {len(own)}.")
    return own[(revision or len(own)) - 1]

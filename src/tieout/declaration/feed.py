"""A feed's declaration as plain, typed data, with every default filled in."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

Declared = dict[str, Any]
"""One feed as written: {name, path, settings: {...}, columns: [{name, data_type, settings}]}."""

_DECIMAL = re.compile(r"decimal\((\d+),(\d+)\)")
_QUOTED_TEXT = re.compile(r"--[^\n]*|/\*.*?\*/|'[^']*'", re.DOTALL)
_RULES = (
    *("key", "delivers", "publish", "on_absent", "updated_at", "sequence", "business_date"),
    *("totals", "reject", "exclude", "deleted_when", "lookups", "ties", "hold_after", "timezone"),
    *("mark", "currency_symbol", "negative", "replaces", "ignore"),
)
READING_RULES = 2
"""Goes up with each release that reads some file differently, so that no table mixes the two."""
NUMBERED_TIMES = ("epoch_s", "epoch_ms", "epoch_us", "epoch_days", "excel")
"""The formats that are no `strptime` pattern."""
_DURATION_UNITS = {"m": "minutes", "h": "hours", "d": "days"}


@dataclass(frozen=True)
class Column:
    """One published column."""

    name: str
    type: str
    """Lower case and without spaces, such as `bigint` or `decimal(18,2)`."""
    fold: str | None = None
    formats: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    optional: bool = False
    nullable: bool = False
    track: bool = True
    years_from: int | None = None
    position: int | None = None
    span: tuple[int, ...] | None = None
    derived: str | None = None
    """The setting `from`. Such a column is `optional` too, and no name in a file is taken for it."""

    @property
    def spellings(self) -> tuple[str, ...]:
        return () if self.derived else (self.name, *self.aliases)

    @property
    def is_exact(self) -> bool:
        return self.is_numeric and self.type != "double"

    @property
    def digits(self) -> tuple[int, int] | None:
        """Precision and scale, for a decimal."""
        found = _DECIMAL.fullmatch(self.type)
        return (int(found[1]), int(found[2])) if found else None

    @property
    def scale(self) -> int:
        return self.digits[1] if self.digits else 0

    @property
    def is_numeric(self) -> bool:
        return self.type in ("integer", "bigint", "double") or self.digits is not None


@dataclass(frozen=True)
class Sidecar:
    """A control file that travels beside each data file."""

    suffix: str
    pattern: str


@dataclass(frozen=True)
class Due:
    """When deliveries are expected, in the feed's zone."""

    cron: str
    grace: timedelta


@dataclass(frozen=True)
class Reconciliation:
    """One entry of `reconcile`. `match` and `totals` lead from our columns to theirs."""

    name: str
    model: str
    other: str
    """The setting `with`."""
    match: dict[str, str]
    totals: dict[str, str]
    tolerance: Decimal
    fingerprint: str
    """Of the entry as written. A build logs the one that it made the model from."""

    @property
    def other_names(self) -> list[str]:
        return _arguments(self.other)

    @property
    def reads_source(self) -> bool:
        return self.other.startswith("source(")

    @property
    def figures(self) -> dict[str, str]:
        """By each of the model's columns of amounts, its total."""
        sides = ("here", "there", "difference")
        return {f"{total}_{side}": total for total in self.totals for side in sides}

    @classmethod
    def of(cls, feed: str, name: str, entry: dict[str, Any]) -> "Reconciliation":
        written = json.dumps(entry, sort_keys=True).encode()
        return cls(
            name,
            f"breaks_{feed}_{name}",
            entry["with"],
            entry["match"],
            entry["totals"],
            Decimal(str(entry.get("tolerance", 0))),
            hashlib.md5(written, usedforsecurity=False).hexdigest(),
        )


@dataclass(frozen=True)
class Feed:
    """One feed. The fields are the settings of docs/declaration.md."""

    name: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    """Empty for a fact whose rows are known by their values."""
    delivers: str = "changes"
    publish: str = "fact"
    files: str | None = None
    table: str | None = None
    updated_at: tuple[str, ...] = ()
    sequence: str | None = None
    business_date: str | None = None
    totals: tuple[str, ...] = ()
    currency: str | None = None
    """As declared: a column, or `none`."""
    reject: dict[str, str] = field(default_factory=dict)
    exclude: dict[str, str] = field(default_factory=dict)
    ignore: dict[str, str] = field(default_factory=dict)
    deleted_when: str | None = None
    replaces: str | tuple[str, ...] | None = None
    balance: dict[str, str] = field(default_factory=dict)
    lookups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    reconcile: dict[str, Reconciliation] = field(default_factory=dict)
    file_date: str | None = None
    ties: str | None = None
    parts: int = 1
    on_absent: str = "keep"
    max_retired: float = 0.1
    max_rejected: float = 0.1
    hold_after: timedelta = timedelta(0)
    timezone: str = "UTC"
    encoding: str = "utf-8"
    decimal_mark: str | None = None
    currency_symbol: str | None = None
    negative: str | None = None
    null_values: tuple[str, ...] | None = None
    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None
    header: bool = True
    summary_lines: bool = True
    sheet: str | None = None
    records_at: str | None = None
    trailer: str | None = None
    sidecar: Sidecar | None = None
    due: Due | None = None
    look_back: timedelta = timedelta(days=3)
    batch_rows: int = 1_000_000
    hard_deletes: str | None = None
    created_at: str | None = None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def mark(self) -> str:
        """The decimal mark in force. `decimal_mark` says whether one was declared."""
        return self.decimal_mark or "."

    @property
    def currency_column(self) -> str | None:
        return self.currency if self.totals and self.currency != "none" else None

    @property
    def identity(self) -> tuple[str, ...]:
        """The columns by which a row is known."""
        return self.key or tuple(column.name for column in self.columns)

    @property
    def slice_columns(self) -> tuple[str, ...]:
        return self.replaces if isinstance(self.replaces, tuple) else ()

    @cached_property
    def amounts_sent(self) -> tuple[Column, ...]:
        """The totals that are in the file, and the numbers there from which the others are worked out."""
        wanted = set(self.totals)
        for column in reversed(self.columns):
            wanted.update(c.name for c in self.inputs_of(column) if column.name in wanted)
        return tuple(c for c in self.columns if c.name in wanted and c.is_exact and not c.derived)

    def inputs_of(self, column: Column) -> list[Column]:
        """At least the columns that its `from` uses: any of the file, and derived ones before it."""
        if not column.derived:
            return []
        words = set(re.findall(r"\w+", _QUOTED_TEXT.sub(" ", column.derived).lower()))
        return [c for c in self.usable_by(column) if c.name.lower() in words]

    def usable_by(self, column: Column) -> list[Column]:
        place = self.columns.index(column)
        return [c for at, c in enumerate(self.columns) if at < place or not c.derived]

    @property
    def is_fixed_width(self) -> bool:
        return any(column.span for column in self.columns)

    @property
    def is_snapshots(self) -> bool:
        return self.delivers == "snapshots"

    @property
    def has_windows(self) -> bool:
        """Whether its source can be read by `updated_at`, and need not be read whole."""
        return bool(self.updated_at) and not self.is_snapshots

    @property
    def published_table(self) -> str:
        return f"{self.table_prefix}_{self.name}"

    @property
    def table_prefix(self) -> str:
        """Of the published table."""
        return "dim" if self.publish == "history" else "fct"

    @property
    def table_names(self) -> list[str]:
        """The arguments of the `ref` or `source` that the `table` setting stands for."""
        return _arguments(self.table or "")

    @property
    def reads_source(self) -> bool:
        return (self.table or "").startswith("source") and len(self.table_names) == 2

    @property
    def rules(self) -> str:
        """A hash of the settings that decide rows. Those for reading text are in intake/changes.py."""
        columns = [
            (c.name, c.type, c.fold, c.formats, c.years_from, c.derived, c.nullable, c.track)
            for c in self.columns
        ]
        settings = [getattr(self, name) for name in _RULES]
        settings += [self.currency_column] if self.currency_column else []
        return hashlib.sha256(ascii([READING_RULES, columns, settings]).encode()).hexdigest()[:32]

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    @classmethod
    def of(cls, declared: Declared) -> "Feed":
        """Build a feed from a declaration that has been validated."""
        settings = dict(declared["settings"])
        for name in ("key", "updated_at", "totals"):
            settings[name] = _listed(settings.get(name))
        settings["lookups"] = {
            history: _listed(names) for history, names in settings.get("lookups", {}).items()
        }
        settings["reconcile"] = {
            name: Reconciliation.of(declared["name"], name, entry)
            for name, entry in settings.get("reconcile", {}).items()
        }
        for name in settings.keys() & {"hold_after", "look_back"}:
            settings[name] = _duration(settings[name])
        if isinstance(settings.get("replaces"), list):
            settings["replaces"] = tuple(settings["replaces"])
        if "null_values" in settings:
            settings["null_values"] = _listed(settings["null_values"])
        if "sidecar" in settings:
            settings["sidecar"] = Sidecar(**settings["sidecar"])
        if due := settings.get("due"):
            settings["due"] = Due(due["cron"], _duration(due.get("grace", "0h")))
        columns = tuple(_column(column) for column in declared["columns"])
        return cls(name=declared["name"], columns=columns, **settings)


def _column(declared: Declared) -> Column:
    settings = dict(declared["settings"])
    if "from" in settings:
        settings |= {"derived": settings.pop("from"), "optional": True}
    if "span" in settings:
        settings["span"] = tuple(settings["span"])
    return Column(
        name=declared["name"],
        type=declared["data_type"].lower().replace(" ", ""),
        formats=_listed(settings.pop("format", None)),
        aliases=_listed(settings.pop("aliases", None)),
        **settings,
    )


def _arguments(call: str) -> list[str]:
    return re.findall(r"['\"]([^'\"]+)['\"]", call) or [call]


def _listed(value: str | list[str] | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value or ())


def _duration(text: str) -> timedelta:
    return timedelta(**{_DURATION_UNITS[text[-1]]: int(text[:-1])})

"""What a feed should publish, worked out slowly and literally from its accepted files.

This shares no code with tieout, and takes no short cut: it keeps every record of every file, and
asks at each instant which one is in force. It knows the rules that `stories.py` declares.
"""

import hashlib
from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Context, Decimal, Inexact, InvalidOperation
from functools import cache
from itertools import product
from zoneinfo import ZoneInfo

OPEN_END = datetime(9999, 12, 31)
TICK = timedelta(microseconds=1)
EXACT = Context(traps=[Inexact, InvalidOperation])
SUFFIXES = ["", " (1)", "-v2", "_9", "_10"]
"""Of files with one start, from the first to the last."""
SPELLINGS = ["%Y-%m-%d", "%Y_%m_%d", "%d%b%Y", "%d.%m.%Y", "%Y-%m-%dT%H-00-00", "%Y-%m"]
EXPRESSIONS = {
    "amount * 0.1": ("amount", lambda amount: amount * Decimal("0.1")),
    "1000 - seq": ("seq", lambda seq: 1000 - seq),
    "doc % 2": ("doc", lambda doc: doc % 2),
}
"""Each `from`: the column that it uses, and what it does to a value."""


class Invalid(str):
    """The text of a cell that does not fit its type."""


@dataclass
class Record:
    file: str
    line: int
    start: datetime
    values: dict | None
    key: tuple | None = None
    updated_at: datetime | None = None
    rank: tuple | None = None
    is_future: bool = False
    outcome: str | None = None
    reason: str | None = None

    @property
    def is_delete(self):
        return self.values["gone"] is True

    @property
    def is_ignored(self):
        return bool(self.values) and self.values.get("op") == "before"


class Model:
    def __init__(self, feed, files, corrections):
        """`files` are in order of arrival, and `corrections` give new cells by name and line."""
        self.feed, self.zone = feed, ZoneInfo(feed["timezone"])
        copies = {}
        for name, text in files.items():
            copies.setdefault((self.bounds(name)[0], text), []).append(name)
        # Of equal files the first is loaded, and ranks under the last name.
        places = {
            names[0]: (start, max(taken_apart(name)[2] for name in names))
            for (start, _), names in copies.items()
        }
        self.names = sorted(places, key=places.get)
        self.files = {n: self.read(n, files[n], corrections.get(n, {})) for n in self.names}
        self.records = [record for name in self.names for record in self.files[name]]
        self.horizon = max((self.bounds(name)[1] for name in self.names), default=datetime.min)

    def utc(self, moment):
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, time())
        aware = moment if moment.tzinfo else moment.replace(tzinfo=self.zone)
        return aware.astimezone(UTC).replace(tzinfo=None)

    def last_instant(self, day):
        return day if isinstance(day, datetime) else self.utc(day + timedelta(days=1)) - TICK

    def bounds(self, name):
        """A delivery's first and last instant."""
        moment, spelling, _ = taken_apart(name)
        if "%H" in spelling:
            return self.utc(moment), self.utc(moment)
        day = moment.day if "%d" in spelling else monthrange(moment.year, moment.month)[1]
        return self.utc(moment), self.last_instant(moment.date().replace(day=day))

    def day_of(self, moment):
        if isinstance(moment, datetime):
            return moment.replace(tzinfo=UTC).astimezone(self.zone).date()
        return moment

    def clean(self, column, text):
        spec, text = self.feed["columns"][column], text.strip()
        parse = {
            "varchar": str.lower if spec.get("fold") else str,
            "integer": int,
            "decimal(18,2)": lambda text: Decimal(text).quantize(Decimal("0.01"), context=EXACT),
            "boolean": {"y": True, "n": False}.__getitem__,
            "date": date.fromisoformat,
            "timestamp": lambda text: self.utc(datetime.fromisoformat(text)),
        }[spec["type"]]
        try:
            return parse(text) if text else None
        except (ValueError, ArithmeticError, KeyError):
            return Invalid(text)

    def typed(self, cells):
        values = {}
        for column, spec in self.feed["columns"].items():
            text = cells.get(column, "")
            if "from" in spec:
                used, work_out = EXPRESSIONS[spec["from"]]
                text = str(work_out(values[used])) if is_known(values[used]) else ""
            values[column] = self.clean(column, text)
        return values

    def read(self, name, text, corrections):
        records = []
        for number, cells in enumerate(cells_of(text), start=2):
            record = Record(name, number, self.bounds(name)[0], None)
            if cells := cells | corrections.get(number, {}):
                record.values = self.typed(cells)
            record.reason = self.place(record, records)
            records.append(record)
        for record in records:
            record.outcome, record.reason = self.outcome(record, records)
        return records

    def place(self, record, above):
        """Give a record its key and rank, or say why it can have none."""
        feed, values = self.feed, record.values
        if values is None:
            return "MALFORMED_ROW"
        if record.is_ignored:
            return None
        for column in feed["key"] or []:
            if values[column] is None and not feed["columns"][column].get("nullable"):
                return "MISSING_KEY"
            if isinstance(values[column], Invalid):
                return f"INVALID_{column.upper()}"
        if feed["key"]:
            record.key = tuple(values[column] for column in feed["key"])
        elif feed["delivers"] == "additions":
            record.key = (record.file, record.line)
        else:
            record.key = (*values.values(), sum(other.values == values for other in above))
        for column in filter(None, [feed["updated_at"], feed["sequence"]]):
            if values[column] is None or isinstance(values[column], Invalid):
                return f"INVALID_{column.upper()}"
        if feed["updated_at"]:
            at = values[feed["updated_at"]]
            record.updated_at = at if isinstance(at, datetime) else self.utc(at)
            record.is_future = record.updated_at > self.bounds(record.file)[1]
        sequence = values.get(feed["sequence"])
        tie = record.line if feed["ties"] else digest(values)
        record.rank = (record.updated_at, sequence, self.names.index(record.file), tie)
        return None

    def outcome(self, record, delivery):
        if record.is_ignored:
            return "excluded", "BEFORE"
        if record.rank is None:
            return "rejected", record.reason
        rivals = [other for other in delivery if other.rank and other.key == record.key]
        equals = [other.line for other in rivals if other.values == record.values]
        if record.line != (max if self.feed["ties"] else min)(equals):
            return "duplicate", None
        for other in rivals:
            by_time = self.feed["publish"] == "history" or record.is_future or other.is_future
            if other.rank > record.rank and (not by_time or other.updated_at == record.updated_at):
                return "superseded", None
        if record.values["colour"] == "test":
            return "excluded", "TEST"
        if not record.is_delete:
            for column, value in record.values.items():
                if isinstance(value, Invalid):
                    return "rejected", f"INVALID_{column.upper()}"
            if (record.values["amount"] or 0) < 0:
                return "rejected", "NEGATIVE"
        return "held" if record.is_future else "loaded", None

    def counts(self, record, horizon=None):
        if record.rank is None or record.outcome in ("duplicate", "superseded"):
            return False
        if record.is_future:
            return self.feed["delivers"] != "snapshots" and record.updated_at <= (
                horizon or self.horizon
            )
        return True

    def present(self, name):
        return [record for record in self.files[name] if not record.is_ignored]

    def lacks(self, name, key):
        keys = {record.key for record in self.present(name)}
        return key not in keys and None not in keys

    def slice_of(self, record):
        """None if it lies in none."""
        feed, values = self.feed, record.values or {}
        if isinstance(feed["replaces"], str):
            return self.day_of(values["day"]) if is_known(values.get("day")) else None
        for column in feed["replaces"]:
            may_be_blank = feed["columns"][column].get("nullable") and values.get(column, 0) is None
            if not (may_be_blank or is_known(values.get(column))):
                return None
        return [values[column] for column in feed["replaces"]]

    def covers(self, name, record):
        replaces, own = self.feed["replaces"], self.slice_of(record)
        held = list(filter(None, map(self.slice_of, self.present(name))))
        if own is None or isinstance(replaces, list):
            return own in held
        if replaces == "month":
            return own.replace(day=1) in [day.replace(day=1) for day in held]
        if replaces == "dates":
            return bool(held) and min(held) <= own <= max(held)
        return 0 <= (self.day_of(self.bounds(name)[1]) - own).days < int(replaces[:-1])

    def not_replaced(self, records):
        """Those of a key's records that came after the last delivery to retire it by its slice."""
        standing, horizon = [], datetime.min
        for name in self.names:
            horizon = max(horizon, self.bounds(name)[1])
            top = top_ranked(record for record in standing if self.counts(record, horizon))
            if top and self.lacks(name, top.key) and self.covers(name, top):
                standing = []
            standing += [record for record in records if record.file == name]
        return standing

    def retirements(self, key):
        """The starts of the snapshots that lacked a key which an earlier one had."""
        starts, was_seen = [], False
        for name in self.names if self.feed["on_absent"] == "retire" else []:
            if was_seen and self.lacks(name, key):
                starts.append(self.bounds(name)[0])
            was_seen |= any(record.key == key for record in self.files[name])
        return starts

    def by_key(self):
        keys = {}
        for record in filter(self.counts, self.records):
            keys.setdefault(record.key, []).append(record)
        return keys.items()

    def held(self):
        return [r for r in self.records if r.outcome == "held" and r.updated_at > self.horizon]

    def facts(self):
        for key, records in self.by_key():
            retired = max(self.retirements(key), default=datetime.min)
            records = self.not_replaced(records) if self.feed["replaces"] else records
            top = top_ranked(record for record in records if record.start > retired)
            if top and top.outcome in ("loaded", "held") and not top.is_delete:
                yield top.values

    def version_time(self, record, clean, retirements):
        if record.updated_at is None:
            return record.start
        lacked = [start for start in retirements if start < record.start]
        if lacked and record.updated_at <= lacked[-1]:
            return record.start
        # Records from before a retirement count no further, so a return restates none of them.
        clean = [other for other in clean if not lacked or other.start > lacked[-1]]
        earlier = self.names[: self.names.index(record.file)]
        if any(other.file in earlier and other.updated_at == record.updated_at for other in clean):
            return max(record.updated_at, record.start)
        return record.updated_at

    def tracked(self, record):
        untracked = [self.feed["updated_at"], self.feed["sequence"]]
        return record and [
            record.values[column]
            for column, spec in self.feed["columns"].items()
            if spec.get("track", True) and column not in untracked
        ]

    def versions(self):
        for key, records in self.by_key():
            clean = [record for record in records if record.outcome in ("loaded", "held")]
            retirements = self.retirements(key)
            timed = [(self.version_time(record, clean, retirements), record) for record in clean]
            versions, before = [], None
            for instant in sorted({at for at, _ in timed} | set(retirements)):
                retired = max((at for at in retirements if at <= instant), default=datetime.min)
                top = top_ranked(r for at, r in timed if at <= instant and r.start > retired)
                top = None if top and top.is_delete else top
                if self.tracked(top) == self.tracked(before):
                    continue
                if before:
                    versions[-1] |= {"effective_to": instant, "is_current": False}
                if top:
                    ranges = {"effective_from": instant, "effective_to": OPEN_END}
                    number = {"version_number": len(versions) + 1, "is_current": True}
                    versions.append(top.values | ranges | number)
                before = top
            yield from versions


@cache
def taken_apart(name):
    """A name's date, its spelling, and the place of its suffix."""
    for (place, suffix), spelling in product(enumerate(SUFFIXES), SPELLINGS):
        with suppress(ValueError):
            moment = datetime.strptime(name.partition("_")[2], f"{spelling}{suffix}.csv")
            return moment, spelling, place
    raise ValueError(name)


def cells_of(text):
    """Each line's cells by column. A malformed line has none."""
    header, *lines = (line.split(",") for line in text.splitlines())
    return [dict(zip(header, c, strict=True)) if len(c) == len(header) else {} for c in lines]


def is_known(value):
    return value is not None and not isinstance(value, Invalid)


def top_ranked(records):
    return max(records, key=lambda record: record.rank, default=None)


def digest(values):
    """The last tie-breaker, as docs/models.md gives it."""

    def piece(value):
        if value is None:
            return "-"
        text = str(value).lower() if isinstance(value, bool) else str(value)
        text = f"!{text}" if isinstance(value, Invalid) else text
        return f"{len(text)}:{text}"

    return hashlib.md5("".join(map(piece, values.values())).encode()).hexdigest()


def look_up(versions, key_columns, key, instant):
    """How a fact matches a history, and when the matching version began."""
    own = [v for v in versions if tuple(v[column] for column in key_columns) == key]
    for version in own:
        if instant and version["effective_from"] <= instant < version["effective_to"]:
            return "matched", version["effective_from"]
    return "no_version" if own else "unknown_key", None

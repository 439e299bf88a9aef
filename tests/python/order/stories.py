"""Random feeds: a declaration and its files. One per seed."""

import random
from datetime import datetime, timedelta

from order.arrivals import Arrivals
from order.model import Model, cells_of

KINDS = [
    ("history", "changes", None),
    ("history", "snapshots", "keep"),
    ("history", "snapshots", "retire"),
    ("fact", "changes", None),
    ("fact", "snapshots", "keep"),
    ("fact", "snapshots", "retire"),
]
SHAPES = [
    *(("fact", "changes", None, replaces) for replaces in ("columns", "month", "dates", "days")),
    ("fact", "additions", None, None),
    ("fact", "snapshots", None, None),
]
KEYS = [
    {"id": {"type": "varchar"}},
    {"id": {"type": "integer"}},
    {"id": {"type": "varchar", "nullable": True}},
    {"id": {"type": "integer"}, "part": {"type": "varchar", "nullable": True}},
]
SPELLINGS = ["{:%Y-%m-%d}", "{0.year}_{0.month}_{0.day}", "{0.day}{0:%b%Y}", "{:%d.%m.%Y}"]
# New York's clocks go forward on the 8th.
FIRST_DAY = datetime(2026, 3, 4)


class Story:
    """A feed with a key, whose files are whole for no slice."""

    # Files differ by fewer than 20 records, so the volume guard lets all of them through.
    FEWEST, MOST = 20, 39

    def __init__(self, seed, kind, history=None):
        self.random, self.name, self.history = random.Random(seed), f"seed{seed}", history
        self.spelling = self.random.choice(SPELLINGS)
        self.feed = self.declaration(*kind)
        self.header = [c for c, spec in self.feed["columns"].items() if "from" not in spec]
        # An orderly source sends its files in date order, and stamps changes with the file's day.
        self.is_orderly = self.chance(0.35)
        self.churn = self.random.choice([0.1, 0.25, 0.6])
        self.sequence, self.table, self.absent, self.last = 0, {}, set(), []
        self.keys = self.some_keys(14 if self.feed["delivers"] == "changes" else 26)
        self.files, self.times = {}, dict(self.file_names())
        for name, at in self.times.items():
            # Equal files are made on purpose, and not by chance.
            while (text := self.text(self.records(at))) in self.files.values():
                pass
            self.files[name] = text
        self.arrivals = Arrivals(self)

    def chance(self, share):
        return self.random.random() < share

    def declaration(self, publish, delivers, on_absent):
        pick = self.random.choice
        key, has_time, has_sequence = pick(KEYS), self.chance(0.75), self.chance(0.4)
        self.key_columns = list(key)
        columns = key | {
            "colour": {"type": "varchar", "fold": "lower"},
            "note": {"type": "varchar", "track": publish == "fact" or self.chance(0.3)},
            "amount": {"type": "decimal(18,2)"},
            "gone": {"type": "boolean"},
        }
        if has_time:
            columns["changed"] = {"type": pick(["timestamp", "timestamp", "date"])}
        if has_sequence:
            columns["seq"] = {"type": "integer"}
        feed = {
            "publish": publish,
            "delivers": delivers,
            "on_absent": on_absent,
            "key": list(key),
            "updated_at": "changed" if has_time else None,
            "sequence": "seq" if has_sequence else None,
            "timezone": pick(["UTC", "UTC", "America/New_York"]),
            "totals": ["amount"],
            "reject": {"NEGATIVE": "amount < 0"},
            "exclude": {"TEST": "colour = 'test'"},
            "deleted_when": "gone",
            "file_date": "%d.%m.%Y" if self.spelling == SPELLINGS[-1] else None,
            "ties": self.random.choice([None, "last_line"]),
            "replaces": None,
            "max_rejected": 1,
            "max_retired": 1 if on_absent == "retire" else None,
            "columns": columns,
        }
        if self.chance(0.4):
            columns["op"] = {"type": "varchar"}
            feed["ignore"] = {"BEFORE": "op = 'before'"}
        if self.chance(0.4):
            columns["net"] = {"type": "decimal(18,2)", "from": "amount * 0.1"}
            feed["totals"] = pick([["net"], ["amount", "net"]])
        if has_sequence and self.chance(0.3):
            columns["place"] = {"type": "integer", "from": "1000 - seq"}
            feed["sequence"] = "place"
        if self.history:
            theirs = self.history.feed
            refs = {f"ref_{c}": {"type": theirs["columns"][c]["type"]} for c in theirs["key"]}
            columns |= refs | {"day": {"type": pick(["date", "timestamp"])}}
            feed |= {"business_date": "day", "lookups": {self.history.name: list(refs)}}
        return feed

    def some_keys(self, count):
        if "part" in self.key_columns:
            return [(str(n // 3), ["", "-", "1:a"][n % 3]) for n in range(count)]
        blank = [("",)] if self.feed["columns"]["id"].get("nullable") else []
        return [(str(n),) for n in range(count)] + blank

    def file_names(self):
        """Names in source order, each with the last whole hour that the delivery covers."""
        timed = self.random.choice([0, 0, 0.4, 1])
        for offset in sorted(self.random.sample(range(11), self.random.randint(5, 8))):
            day = FIRST_DAY + timedelta(days=offset)
            # A declared pattern has no time, so names with one are spelt the usual way.
            stem, spelt = (f"{self.name}_{s.format(day)}" for s in (SPELLINGS[0], self.spelling))
            if self.chance(timed):
                for hour in sorted(self.random.sample([6, 12, 18], self.random.randint(1, 2))):
                    yield f"{stem}T{hour:02}-00-00.csv", day + timedelta(hours=hour)
                continue
            first, second = self.random.choice([("", " (1)"), ("", "-v2"), ("_9", "_10")])
            yield f"{spelt}{first}.csv", day + timedelta(hours=18)
            if self.chance(0.3):
                is_changes = self.feed["delivers"] != "snapshots"
                name = f"{spelt}{second}" if is_changes else f"{stem}T12-00-00"
                yield f"{name}.csv", day + timedelta(hours=12)

    def moment(self, column, at):
        is_date = self.feed["columns"][column]["type"] == "date"
        return f"{at:%Y-%m-%d}" if is_date else f"{at:%Y-%m-%d %H:%M}"

    def change(self, key, now):
        """The source's next record of a key. Few values and coarse times make many ties."""
        pick, old = self.random.choice, self.table.get(key, {})
        fresh = {
            "colour": pick(["red", "RED", " red", "blue", "blue", "green", ""] * 2 + ["test"]),
            "note": pick("xyz"),
            "amount": pick(["10", "10.00", "10", "25.50", "25.5", ""] * 2 + ["-5", "lots", "0.05"]),
        }
        kept = {c: old[c] for c in fresh if old and self.chance(0.5)}
        record = dict(zip(self.key_columns, key, strict=True)) | fresh | kept
        record["gone"] = "y" if self.chance(0.1) else "n"
        if "op" in self.header:
            record["op"] = pick(["before", "after", "after", "after", "", ""])
        if self.feed["updated_at"]:
            steps = [0, 0, -1] if self.is_orderly else [0, 0, -1, -2, -3, -4, -7, -12, -20, 1, 2, 9]
            record["changed"] = self.moment("changed", now + timedelta(hours=6 * pick(steps)))
            if old and self.chance(0.05 if self.is_orderly else 0.25):
                record["changed"] = old["changed"]
        if self.feed["sequence"]:
            self.sequence += 1
            record["seq"] = str(self.sequence if self.chance(0.7) else pick([1, 2, 500]))
            if old and self.chance(0.2):
                record["seq"] = old["seq"]
        if self.history:
            theirs = pick(self.history.keys)
            theirs = ("999", *theirs[1:]) if self.chance(0.1) else theirs
            record |= dict(zip(self.feed["lookups"][self.history.name], theirs, strict=True))
            at = FIRST_DAY + timedelta(hours=6 * self.random.randint(-8, 48))
            record["day"] = "" if self.chance(0.03) else self.moment("day", at)
        return record

    def records(self, now):
        records = []
        if self.feed["delivers"] == "changes":
            for key in self.random.choices(self.keys, k=self.random.randint(0, 16)):
                if key not in self.table or self.chance(0.85):
                    self.table[key] = self.change(key, now)
                records.append(self.table[key])
        else:
            self.absent = {
                key
                for key in self.keys
                if self.chance(0.5 if key in self.absent else self.churn / 3)
            }
            for key in self.keys:
                if key not in self.table or self.chance(self.churn):
                    self.table[key] = self.change(key, now)
                if key not in self.absent:
                    records.append(self.table[key])
                    if self.chance(self.churn / 4):
                        records.append(self.change(key, now))
            # Rivals that stay for a few snapshots.
            records += [r for r in self.last if r not in records and self.chance(0.1)]
            self.last = records
        return self.spoil(records, now)

    def spoil(self, records, now):
        records = [dict(record) for record in records[: self.MOST - 4]]
        records += self.random.sample(records, min(len(records), self.random.choice([0, 0, 2])))
        for column in (column for column in ("changed", "seq") if column in self.header):
            if records and self.chance(0.25):
                self.random.choice(records)[column] = self.random.choice(["", "soon"])
        if self.chance(0.25):
            unreadable = [{"id": "", "note": "x"}, {"id": "one"}, {"extra": "cell"}]
            records.append(self.change(self.keys[0], now) | self.random.choice(unreadable))
        while len(records) < self.FEWEST:
            key = (str(100 + len(records)), "-")[: len(self.key_columns)]
            records.append(self.table.setdefault(key, self.change(key, now)))
        if self.feed["key"] and not self.feed["ties"]:
            # A delivery is quarantined if the hash alone would make a choice that matters.
            tracked = [c for c in self.header if self.feed["columns"][c].get("track", True)]
            weighty = tracked if self.feed["updated_at"] else ["amount", "gone"]
            firsts = {}
            for record in records:
                tie = tuple(record.get(c) for c in [*self.feed["key"], "changed", "seq"])
                first = firsts.setdefault(tie, record)
                record |= {column: first[column] for column in weighty}
                if "test" in (first["colour"], record["colour"]):
                    record["colour"] = first["colour"]
        return records

    def text(self, records):
        lines = [",".join((dict.fromkeys(self.header) | r).values()) + "\n" for r in records]
        self.random.shuffle(lines)
        return ",".join(self.header) + "\n" + "".join(lines)

    def first_attempt(self, name):
        """A file that the named one can re-deliver: other values, and for changes no other key."""
        if self.feed["delivers"] == "snapshots":
            # Not a later one, which could be quarantined as mostly future.
            names = list(self.files)
            name = self.random.choice(names[: names.index(name) + 1])
        text = self.files[name].replace("blue", "pink").replace(",y", ",n")
        header, *lines = text.splitlines(keepends=True)
        return header + "".join(self.random.sample(lines, max(self.FEWEST, len(lines) - 3)))


class Shape(Story):
    """A fact with slices or without a key. Its files are short, so that each leaves slices alone."""

    FEWEST = 0

    def declaration(self, publish, delivers, on_absent, replaces):
        pick = self.random.choice
        if delivers == "snapshots":
            on_absent = pick(["keep", "retire", "retire"])
        feed = super().declaration(publish, delivers, on_absent)
        columns, has_key = feed["columns"], replaces and self.chance(0.65)
        columns |= {"doc": {"type": "integer"}, "day": {"type": pick(["date", "timestamp"])}}
        if not has_key:
            columns |= {column: {"type": columns[column]["type"]} for column in feed["key"]}
            feed |= {"key": None, "ties": None}
        if replaces == "columns":
            replaces = pick([["doc"], ["doc", "gone"], ["lot"], *[self.key_columns[-1:]] * 2])
            columns |= {"lot": {"type": "integer", "from": "doc % 2"}} if "lot" in replaces else {}
            replaces = ["doc"] if replaces == ["id"] else replaces
        elif replaces == "days":
            replaces = pick(["1d", "3d", "6d"])
        if replaces:
            feed |= {"replaces": replaces, "max_retired": 1}
        return feed | {"business_date": "day"}

    def some_keys(self, count):
        return super().some_keys(8 if self.feed["key"] else 5)

    def file_names(self):
        # A file that is dated by a month comes first in source order, and may end last.
        for month, last in [(2, 28), (3, 9)]:
            if self.feed["delivers"] != "snapshots" and self.chance(0.15):
                yield f"{self.name}_2026-{month:02}.csv", datetime(2026, month, last, 18)
        yield from super().file_names()

    def change(self, key, now):
        pick, old = self.random.choice, self.table.get(key, {})
        day = now.replace(hour=pick([0, 6, 22])) - timedelta(pick([-1, 0, 0, 1, 1, 2, 3, 5, 9]))
        slices = {
            "doc": pick(["1", "2", "02", "3"] * 3 + ["", "x"]),
            "day": self.moment("day", day) if self.chance(0.9) else pick(["", "never"]),
        }
        kept = {column: old[column] for column in slices if old and self.chance(0.5)}
        return super().change(key, now) | slices | kept

    def records(self, now):
        records, fewest = [], self.feed["delivers"] == "snapshots"
        for key in self.random.choices(self.keys, k=self.random.randint(fewest, 9)):
            if key not in self.table or self.chance(0.7 if self.feed["key"] else self.churn / 2):
                self.table[key] = self.change(key, now)
            records.append(self.table[key])
        return self.spoil(records, now)

    def first_attempt(self, name):
        """It has other rows only where the named file may drop them: in its slices."""
        if self.feed["delivers"] == "snapshots":
            return self.text(self.records(self.times[name]))
        sent = [cells for cells in cells_of(self.files[name]) if cells and self.chance(0.7)]
        model = Model(self.feed, {name: self.files[name]}, {})
        for number in range(3 if self.feed["replaces"] and model.lacks(name, ()) else 0):
            other = self.change(self.keys[0], self.times[name]) | {"id": str(50 + number)}
            if model.covers(name, model.read(name, self.text([other]), {})[0]):
                sent.append(other)
        text = self.text(sent)
        return text.replace("blue", "pink") if self.feed["key"] else text


def stories(first_seed):
    """Six seeds. In turn, two such groups are of every kind, and two of every shape."""
    turn, seeds = first_seed // len(KINDS), range(first_seed, first_seed + len(KINDS))
    if turn % 4 < 2:
        histories = [Story(seed, kind) for seed, kind in zip(seeds, KINDS[:3], strict=False)]
        facts = [Story(seeds[3 + n], KINDS[3 + n], histories[(n + turn) % 3]) for n in range(3)]
        return histories + facts
    history = Story(f"{first_seed}h", KINDS[turn % 3])
    looked_up = [history if (n + turn) % 3 == 0 else None for n in range(len(SHAPES))]
    return [history, *map(Shape, seeds, SHAPES, looked_up)]

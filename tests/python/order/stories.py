"""Random feeds: a declaration, its files, and the order in which they turn up. One per seed."""

import random
from datetime import datetime, timedelta

KINDS = [
    ("history", "changes", None),
    ("history", "snapshots", "keep"),
    ("history", "snapshots", "retire"),
    ("fact", "changes", None),
    ("fact", "snapshots", "keep"),
    ("fact", "snapshots", "retire"),
]
KEYS = [
    {"id": {"type": "varchar"}},
    {"id": {"type": "integer"}},
    {"id": {"type": "varchar", "nullable": True}},
    {"id": {"type": "integer"}, "part": {"type": "varchar", "nullable": True}},
]
SPELLINGS = ["{:%Y-%m-%d}", "{0.year}_{0.month}_{0.day}", "{0.day}{0:%b%Y}", "{:%d.%m.%Y}"]
BUILDS = 4
# New York's clocks go forward on the 8th.
FIRST_DAY = datetime(2026, 3, 4)
# Files differ by fewer than 20 records, so the volume guard lets all of them through.
FEWEST, MOST = 20, 39


class Story:
    """`builds` holds, for each build, the files to drop and the names to discard before it."""

    def __init__(self, seed, history=None):
        self.random, self.name, self.history = random.Random(seed), f"seed{seed}", history
        self.spelling = self.random.choice(SPELLINGS)
        self.feed = self.declaration(*KINDS[seed % len(KINDS)])
        # An orderly source sends its files in date order, and stamps changes with the file's day.
        self.is_orderly = self.chance(0.35)
        self.churn = self.random.choice([0.1, 0.25, 0.6])
        self.sequence, self.table, self.absent, self.last = 0, {}, set(), []
        self.keys = self.some_keys(14 if self.feed["delivers"] == "changes" else 26)
        self.files = {name: self.text(self.records(at)) for name, at in self.file_names()}
        self.builds = self.arrivals()

    def chance(self, share):
        return self.random.random() < share

    def declaration(self, publish, delivers, on_absent):
        pick = self.random.choice
        key, has_time, has_sequence = pick(KEYS), self.chance(0.75), self.chance(0.4)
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
            "max_rejected": 1,
            "max_retired": 1 if on_absent == "retire" else None,
            "columns": columns,
        }
        if self.history:
            theirs = self.history.feed
            refs = {f"ref_{c}": {"type": theirs["columns"][c]["type"]} for c in theirs["key"]}
            columns |= refs | {"day": {"type": pick(["date", "timestamp"])}}
            feed |= {"business_date": "day", "lookups": {self.history.name: list(refs)}}
        return feed

    def some_keys(self, count):
        if "part" in self.feed["key"]:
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
                is_changes = self.feed["delivers"] == "changes"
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
            "amount": pick(["10", "10.00", "10", "25.50", "25.5", ""] * 2 + ["-5", "lots"]),
        }
        kept = {c: old[c] for c in fresh if old and self.chance(0.5)}
        record = dict(zip(self.feed["key"], key, strict=True)) | fresh | kept
        record["gone"] = "y" if self.chance(0.1) else "n"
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
        records = [dict(record) for record in records[: MOST - 4]]
        records += self.random.sample(records, min(len(records), self.random.choice([0, 0, 2])))
        for column in filter(None, [self.feed["updated_at"], self.feed["sequence"]]):
            if records and self.chance(0.25):
                self.random.choice(records)[column] = self.random.choice(["", "soon"])
        if self.chance(0.25):
            unreadable = [{"id": "", "note": "x"}, {"id": "one"}, {"extra": "cell"}]
            records.append(self.change(self.keys[0], now) | self.random.choice(unreadable))
        while len(records) < FEWEST:
            key = (str(100 + len(records)), "-")[: len(self.feed["key"])]
            records.append(self.table.setdefault(key, self.change(key, now)))
        if not self.feed["ties"]:
            # A delivery is quarantined if the hash alone would make a choice that matters.
            tracked = [c for c, spec in self.feed["columns"].items() if spec.get("track", True)]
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
        lines = [",".join(record.values()) + "\n" for record in records]
        self.random.shuffle(lines)
        return ",".join(self.feed["columns"]) + "\n" + "".join(lines)

    def first_attempt(self, name):
        """A file that the named one can re-deliver: other values, and for changes no other key."""
        if self.feed["delivers"] == "snapshots":
            # Not a later one, which could be quarantined as mostly future.
            names = list(self.files)
            name = self.random.choice(names[: names.index(name) + 1])
        text = self.files[name].replace("blue", "pink").replace(",y", ",n")
        header, *lines = text.splitlines(keepends=True)
        return header + "".join(self.random.sample(lines, max(FEWEST, len(lines) - 3)))

    def arrivals(self):
        builds = [({}, []) for _ in range(BUILDS)]
        turns = [self.random.randrange(BUILDS) for _ in self.files]
        for name, turn in zip(self.files, sorted(turns) if self.is_orderly else turns, strict=True):
            builds[turn][0][name] = self.files[name]
            if turn and self.chance(0.05 if self.is_orderly else 0.25):
                builds[self.random.randrange(turn)][0][name] = self.first_attempt(name)
        if self.chance(0.5):
            turn = self.random.randrange(BUILDS - 1)
            if builds[turn][0]:
                name = self.random.choice(list(builds[turn][0]))
                if sum(name in files for files, _ in builds) == 1:
                    builds[self.random.randrange(turn + 1, BUILDS)][1].append(name)
        return builds

    def accepted(self, builds=BUILDS):
        """The files in force after that many builds."""
        accepted = {}
        for files, discards in self.builds[:builds]:
            accepted = {name: text for name, text in accepted.items() if name not in discards}
            accepted |= files
        return accepted


def stories(first_seed):
    """One feed of each kind. Each fact looks up one of the histories."""
    histories = [Story(first_seed + n) for n in range(3)]
    turn = first_seed // len(KINDS)
    return histories + [Story(first_seed + 3 + n, histories[(n + turn) % 3]) for n in range(3)]

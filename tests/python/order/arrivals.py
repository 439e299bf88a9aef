"""The order in which a story's files turn up, and what people decide about them meanwhile."""

from dataclasses import dataclass, field

from order.model import SUFFIXES, Invalid, Model, cells_of, taken_apart

BUILDS = 4


@dataclass
class Turn:
    """What happens before one build."""

    corrections: list = field(default_factory=list)
    """A name, a line and its new cells. With none, the correction is withdrawn."""
    discards: list = field(default_factory=list)
    files: dict = field(default_factory=dict)


class Arrivals:
    def __init__(self, story):
        self.story, self.random, self.chance = story, story.random, story.chance
        self.turns = [Turn() for _ in range(BUILDS)]
        untouched = self.send()
        if untouched and self.chance(0.5):
            name, at = untouched.pop(self.random.randrange(len(untouched)))
            if at < BUILDS - 1:
                self.turns[self.random.randrange(at + 1, BUILDS)].discards.append(name)
        for name, _ in untouched:
            if self.chance(0.2):
                self.copy(name)
        for at in range(1, BUILDS):
            for _ in range(self.random.choice([0, 1, 2])):
                self.correct(at)

    def send(self):
        """Gives the name and turn of each file that is sent only once."""
        story, once = self.story, []
        texts = set(story.files.values())
        turns = [self.random.randrange(BUILDS) for _ in story.files]
        for name, at in zip(story.files, sorted(turns) if story.is_orderly else turns, strict=True):
            self.turns[at].files[name] = story.files[name]
            is_resent = at and self.chance(0.05 if story.is_orderly else 0.25)
            if is_resent and (text := story.first_attempt(name)) not in texts:
                self.turns[self.random.randrange(at)].files[name] = text
                texts.add(text)
            else:
                once.append((name, at))
        return once

    def copy(self, name):
        """The same bytes come under another name of that start, which may sort before or after."""
        _, spelling, place = taken_apart(name)
        other = name.removesuffix(f"{SUFFIXES[place]}.csv") + f"{self.random.choice(SUFFIXES)}.csv"
        if "%d" in spelling and not any(other in turn.files for turn in self.turns):
            self.random.choice(self.turns).files[other] = self.story.files[name]

    def correct(self, at):
        files, corrections = self.evidence(at, self.turns[at].corrections)
        standing = [(name, line) for name, lines in corrections.items() for line in lines]
        if standing and self.chance(0.4):
            self.turns[at].corrections.append((*self.random.choice(standing), {}))
            return
        model = Model(self.story.feed, files, corrections)
        rejects = [record for record in model.records if record.outcome == "rejected"]
        again = [record for record in model.records if (record.file, record.line) in standing]
        for _ in range(20 if model.records else 0):
            pool = self.random.choice([rejects, rejects, again, []]) or model.records
            record = self.random.choice(pool)
            text, made = files[record.file], corrections.get(record.file, {})
            now = cells_of(text)[record.line - 2] | made.get(record.line, {})
            wished = self.other_cells(record, text, now)
            cells = {c: v.strip() for c, v in wished.items() if v.strip() != now.get(c, "").strip()}
            made = made | {record.line: made.get(record.line, {}) | cells}
            if cells and self.is_allowed(model, record, text, made):
                self.turns[at].corrections.append((record.file, record.line, cells))
                return

    def other_cells(self, record, text, now):
        story, pick = self.story, self.random.choice
        fresh = story.change(
            pick(story.keys), story.times.get(record.file) or pick([*story.times.values()])
        )
        if text != story.files.get(record.file, text):
            # It will be sent again, and must then lose no row.
            is_keyed = story.feed["key"] and record.key
            return {column: fresh[column] for column in ("amount", "note") if is_keyed}
        if self.chance(0.2):
            return pick(cells_of(text))
        faulty = [c for c in story.header if isinstance((record.values or {}).get(c), Invalid)]
        some = [*faulty, *self.random.sample(story.header, 2)]
        return {column: fresh[column] for column in (some if now and self.chance(0.7) else fresh)}

    def is_allowed(self, model, record, text, made):
        """The record must be put right, and make no tie that only a hash could settle."""
        corrected = model.read(record.file, text, made)
        new = corrected[record.line - 2]
        if (
            any(isinstance(v, Invalid) for v in new.values.values())
            or (new.values["amount"] or 0) < 0
        ):
            return False
        if new.rank is None:
            return new.is_ignored
        return self.story.feed["ties"] or all(
            other.values == new.values
            for other in corrected + model.read(record.file, text, {})
            if other.line != new.line and other.rank and other.key == new.key
            if other.rank[:2] == new.rank[:2]
        )

    def evidence(self, builds=BUILDS, further=()):
        """The files that count after that many builds, in order of arrival, and their corrections."""
        files, corrections = {}, {}
        for turn in [*self.turns[:builds], Turn(further)]:
            for name, line, cells in turn.corrections:
                earlier = corrections.setdefault(name, {}).pop(line, {})
                corrections[name] |= {line: earlier | cells} if cells else {}
            for name in [*turn.discards, *turn.files]:
                files.pop(name, None)
                corrections.pop(name, None)
            files |= sorted(turn.files.items(), key=lambda file: taken_apart(file[0])[2])
        return files, corrections

    def model(self, builds=BUILDS):
        return Model(self.story.feed, *self.evidence(builds))

    def play(self, project, build):
        turn = self.turns[build]
        for correction in turn.corrections:
            correct(project, *correction)
        for name in turn.discards:
            project.tieout("discard", name, "--reason", "sent by mistake")
        project.drop(turn.files)


def correct(project, name, line, cells):
    words = [f"--set={column}={cell}" for column, cell in cells.items()] or ["--withdraw"]
    project.tieout("correct", f"{name}:{line}", *words, "--reason", "as the sender says")


def deliver_together(project, stories, builds=BUILDS):
    """What counts after that many builds, ready for one. Copies and corrections follow a landing."""
    for story in stories:
        files, _ = story.arrivals.evidence(builds)
        project.drop({name: files[name] for name in story.arrivals.model(builds).names})
    project.tieout("land")
    for story in stories:
        files, corrections = story.arrivals.evidence(builds)
        project.drop(files)
        for name, lines in corrections.items():
            for line, cells in lines.items():
                correct(project, name, line, cells)

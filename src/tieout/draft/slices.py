"""Ask for which slice a file is whole, where the files overlap, have no key or hold documents."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import pairwise

from tieout.archive.source_date import utc_now
from tieout.declaration.feed import Feed
from tieout.declaration.name_dates import read_name
from tieout.draft.cells import fitting
from tieout.draft.result import Draft, Setting, Value
from tieout.draft.roles import is_document
from tieout.draft.sample import Sample, SampleColumn

_FIRST_DAYS_OF_A_MONTH = 7
_OTHERWISE = "Delete this line if that is not so."


@dataclass(frozen=True)
class _File:
    day: date | None
    """In its name."""
    month: str | None
    """If its name has no more than that."""
    rows: dict[tuple[str | None, ...], date]
    """The business date of each row, by what identifies it."""

    @property
    def first(self) -> date:
        return min(self.rows.values())

    @property
    def last(self) -> date:
        return max(self.rows.values())

    def repeats(self, earlier: "_File") -> bool:
        """Most of what the earlier file has of the days that both cover."""
        first = self.first
        shared = [row in self.rows for row, day in earlier.rows.items() if day >= first]
        return bool(shared) and 2 * sum(shared) >= len(shared)


def with_slice(draft: Draft, feed: Feed, sample: Sample, columns: dict[str, SampleColumn]) -> Draft:
    """`feed` is the draft with each question's first answer."""
    files = _files(feed, sample, columns)
    forms = _by_days(files)
    is_keyless = not feed.key
    settings: dict[str, Setting] = {}
    if forms:
        question = (
            "The files overlap. For which dates is each whole, so that what it lacks is gone?"
        )
        settings["replaces"] = Setting.ask(f"{question} Delete this line if for none.", forms)
    elif files and all(f"{f.first:%Y-%m}" == f"{f.last:%Y-%m}" == f.month for f in files):
        question = f"Is each file the whole of the month in its name? {_OTHERWISE}"
        settings["replaces"] = Setting.ask(question, ["month"])
    elif is_document(list(feed.key)):
        question = f"Does a file that has one {feed.key[0]} always have all its lines? {_OTHERWISE}"
        settings["replaces"] = Setting.ask(question, [list(feed.key[:1])])
    elif is_keyless and feed.business_date:
        question = f"Without a key: is a file whole from its first date to its last? {_OTHERWISE}"
        settings["replaces"] = Setting.ask(question, ["dates"])
    if is_keyless and not forms:
        question = (
            "Does a file hold new and changed rows or a slice, the whole table, or only new rows "
            "without a key?"
        )
        settings["delivers"] = Setting.ask(question, ["changes", "snapshots", "additions"])
    return replace(draft, settings=draft.settings | settings)


def _files(feed: Feed, sample: Sample, columns: dict[str, SampleColumn]) -> list[_File]:
    """Those that were read whole, in order."""
    if not feed.business_date:
        return []
    dated = columns[feed.business_date]
    days = fitting(list(set(dated.values)), feed.column(dated.name), timezone=feed.timezone)
    names = [name for name in feed.identity if name in columns]
    rows: list[dict[tuple[str | None, ...], date]] = [{} for _ in sample.files]
    for at, origin in enumerate(sample.origins):
        if day := days.get(dated.cells[at] or ""):
            row = tuple(columns[name].cells[at] for name in names)
            rows[origin][row] = day.date() if isinstance(day, datetime) else day
    files = []
    for file, own in zip(sample.files, rows, strict=True):
        named = read_name(file.name, utc_now().date(), feed.file_date).date or ""
        if own and file.records.is_whole:
            day = date.fromisoformat(named[:10]) if named[9:] else None
            files.append(_File(day, None if day else named or None, own))
    return sorted(files, key=lambda file: (file.day or file.last, file.last))


def _by_days(files: list[_File]) -> list[Value]:
    """The forms of `replaces` that fit, the likeliest first."""
    pairs = [(a, b) for a, b in pairwise(files) if b.first <= a.last]
    if not pairs or not all(b.repeats(a) for a, b in pairs):
        return []
    is_monthly = all(
        (file.first.year, file.first.month) == (file.last.year, file.last.month)
        and file.first.day <= _FIRST_DAYS_OF_A_MONTH
        for file in files
    )
    if not any(a.first < b.first for a, b in pairs):
        # Files that all go back to the same day of another month are snapshots.
        return ["month", "dates"] if is_monthly else []
    lengths = {(file.day - file.first).days + 1 for file in files if file.day}
    is_rolling = all(file.day for file in files) and 0 < min(lengths) >= max(lengths) - 3
    if is_rolling and len(lengths) == 1:
        return [f"{max(lengths)}d", "dates"]
    return ["dates", *([f"{max(lengths)}d"] if is_rolling else []), *["month"] * is_monthly]

"""Propose the key, the totals and the columns that order and date a record."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, islice

from tieout.declaration.faults import UNANSWERED
from tieout.declaration.feed import Column
from tieout.declaration.meaning import MOST_TOTAL_SCALE
from tieout.draft.events import find_events
from tieout.draft.names import IDS, has_word
from tieout.draft.profile import Profile
from tieout.draft.result import Setting, Value
from tieout.draft.sample import SampleColumn

_CHANGED = "updated update modified changed lastmodified lastupdated commit"
_BOOKKEEPING = f"{_CHANGED} deleted loaded ingested extracted exported synced"
_SEQUENCE = "seq sequence ingest lsn scn offset"
_NOT_ADDITIVE = "avg average lat latitude lng lon longitude pct percent price rate ratio score"
_LINES = "line item position pos row n"
_MOST_CANDIDATES = 5
_MOST_PAIRED = 12

_FILE = "_file"

Cells = dict[str, Sequence[object]]
"""By column. Under `_FILE` is each record's file, since a key may come again in the next."""


def propose_roles(
    feed: str, sample: list[SampleColumn], origins: list[int], profile: Profile, summed: list[str]
) -> dict[str, Setting]:
    events = find_events(sample)
    cells: Cells = {_FILE: origins}
    for column in sample:
        is_text = profile.columns[column.name].data_type == "varchar"
        blanks = set() if is_text else column.blank_words
        cells[column.name] = [None if cell in blanks else cell for cell in column.cells]
    if events.ignored:
        cells = {
            name: [cell for at, cell in enumerate(own) if at not in events.ignored]
            for name, own in cells.items()
        }
    columns = [Column(name, drafted.data_type) for name, drafted in profile.columns.items()]
    # A blank updated_at or sequence gets its record rejected, so a sparse column will not do.
    full = [column for column in columns if None not in cells[column.name]]
    times = [column for column in columns if column.type in ("date", "timestamp")]

    changed = [c.name for c in times if c in full and has_word(c.name, _CHANGED)]
    sequences = [
        c.name
        for c in full
        if c.type == "bigint"
        and has_word(c.name, f"{_SEQUENCE} version ver" if events.column else _SEQUENCE)
        and (events.column or _is_unique(cells, c.name))
    ]
    dated = [column for column in times if not has_word(column.name, _BOOKKEEPING)]
    dates = [c.name for c in dated if c.type == "date"] or [c.name for c in dated]
    totals = [
        c.name
        for c in columns
        if _is_total(c, profile.money) or (c.name in summed and can_be_total(c))
    ]
    keyable = [
        c.name
        for c in columns
        if c.type not in ("double", "boolean")
        and c.name not in (*totals, *profile.money, *changed, *sequences, events.column)
    ]
    key: Setting | None = _key(feed, keyable, cells, has_versions=bool(changed or sequences))
    has_id = any(has_word(name, IDS) and None not in cells[name] for name in keyable)
    is_open = key and key.value == UNANSWERED and not (has_id or changed or sequences)
    if key and is_open and totals and not (key.choices[:1] and is_document(key.choices[0])):
        # In a few lines of a statement, the payee is unique by chance.
        question = f"{key.comment} If none do, as in a bank statement, delete this line."
        has_equal_rows = not _is_unique(cells, *(column.name for column in columns))
        key = None if has_equal_rows else replace(key, comment=question, is_unlikely=True)
    roles = {
        "key": key,
        "updated_at": _one_of(changed, "Which is the source's time of each version?"),
        "sequence": _one_of(sequences, "Which is the source's ever-increasing id?"),
        "business_date": _one_of(dates, "Which date is a row about?"),
        "totals": Setting(totals, "Their sums must tie out.") if totals else None,
    }
    return {name: setting for name, setting in roles.items() if setting} | events.settings


def _key(feed: str, names: list[str], cells: Cells, has_versions: bool) -> Setting:
    """A key is proposed only where its name and the sample agree: a wrong one loses rows."""
    sparse = [name for name in names if None in cells[name]]
    names = [name for name in names if name not in sparse]
    stems = {feed, feed.removesuffix("s"), feed.removesuffix("es"), feed.removesuffix("ies") + "y"}
    own = {"id", *stems, *(f"{stem}_{word}" for stem in stems for word in IDS.split())}
    named = [name for name in names if name in own]
    likeliest = sorted(names, key=lambda name: (name not in own, not has_word(name, IDS)))
    unique = [name for name in likeliest if _is_unique(cells, name)]
    if len(named) == 1 and named[0] in unique:
        return Setting(named, "Unique in the sample. Check that it always is.")

    repeating = [name for name in likeliest if name not in unique][:_MOST_PAIRED]
    pairs = [list(pair) for pair in combinations(repeating, 2) if _is_unique(cells, *pair)]
    choices: list[Value] = [[name] for name in named if has_versions and name not in unique]
    choices += islice(filter(is_document, pairs), 1)
    choices += [[name] for name in unique if has_word(name, IDS)]
    choices += islice((pair for pair in pairs if pair not in choices), 2)
    choices += [[name] for name in unique if not has_word(name, IDS)]
    question = "Which columns identify a row, across all its versions?"
    if not choices:
        question += " No column or pair is unique in the sample."
        if wider := _wider_key((repeating + sparse)[:_MOST_PAIRED], cells):
            choices = [wider]
            if blank := [name for name in wider if name in sparse]:
                question += f" These are, with `nullable: true` on {', '.join(blank)}:"
    return Setting.ask(question, choices[:_MOST_CANDIDATES])


def is_document(key: Value) -> bool:
    """Whether it is the number of an invoice or the like, and that of a line in it."""
    return isinstance(key, list) and len(key) == 2 and has_word(str(key[1]), _LINES)


def _wider_key(names: list[str], cells: Cells) -> list[str]:
    """Drop columns, from the last, while the others stay unique. Empty if all together are not."""
    key = names if names and _is_unique(cells, *names) else []
    for name in reversed(key):
        rest = [other for other in key if other != name]
        key = rest if rest and _is_unique(cells, *rest) else key
    return key


def _is_unique(cells: Cells, *names: str) -> bool:
    rows = list(zip(*(cells[name] for name in (_FILE, *names)), strict=True))
    return len(set(rows)) == len(rows)


def can_be_total(column: Column) -> bool:
    return bool(column.digits or column.type == "bigint") and column.scale <= MOST_TOTAL_SCALE


def _is_total(column: Column, money: list[str]) -> bool:
    if not can_be_total(column):
        return False
    if has_word(column.name, f"{_NOT_ADDITIVE} {IDS}") and not has_word(column.name, "total"):
        return False
    return (
        column.name in money
        or column.scale == 2
        or has_word(column.name, "qty quantity units hours")
    )


def _one_of(names: list[str], question: str) -> Setting | None:
    if len(names) > 1:
        return Setting.ask(f"{question} Delete this line if none is.", list(names))
    return Setting(names[0]) if names else None

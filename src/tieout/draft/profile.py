"""Give each column of a sample its type, and the feed the settings that read them."""

from dataclasses import dataclass, field

from tieout.declaration.feed import Column, Feed
from tieout.draft.names import alias_of, has_word
from tieout.draft.numbers import MARKS, Numbers, currency_symbol, read_numbers, suffix_of
from tieout.draft.result import DraftColumn, Setting, Value
from tieout.draft.sample import SampleColumn
from tieout.draft.times import Times, read_times
from tieout.reading.cleaning import null_words

_BOOLEAN_PAIRS = ({"t", "f"}, {"y", "n"}, {"yes", "no"})
_NEVER_TEXT = "\\N"


@dataclass
class Profile:
    columns: dict[str, DraftColumn]
    settings: dict[str, Setting] = field(default_factory=dict)
    money: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def profile_columns(sample: list[SampleColumn]) -> Profile:
    profile = Profile({column.name: DraftColumn(column.name) for column in sample})
    undecided, local = [], []
    for column in sample:
        drafted, values = profile.columns[column.name], column.values
        if not values:
            drafted.comment = "Blank throughout the sample, so check its type."
        elif _is_boolean(column.name, values):
            drafted.data_type, drafted.comment = "boolean", _misfit_comment(column.errors)
        elif times := read_times(column.name, values):
            _set_times(drafted, times, column)
            local += [column.name] * times.lacks_offset
            if times.zones:
                question = f"Which zone do the abbreviations in {column.name} belong to?"
                profile.settings["timezone"] = Setting.ask(question, list(times.zones))
        else:
            undecided.append(column)
    _set_numbers(profile, undecided)
    _set_null_values(profile, sample)
    if local and "timezone" not in profile.settings:
        profile.notes.append(
            f"Times in {', '.join(local)} have no offset. If they are not UTC, set `timezone`."
        )
    return profile


def _is_boolean(name: str, values: list[str]) -> bool:
    seen = {value.lower() for value in values}
    if has_word(name, "is has flag"):
        return seen <= {"true", "false", "1", "0"}.union(*_BOOLEAN_PAIRS)
    return seen <= {"true", "false"} or seen in _BOOLEAN_PAIRS


def _set_times(drafted: DraftColumn, times: Times, column: SampleColumn) -> None:
    drafted.data_type = times.data_type
    drafted.comment = _misfit_comment(times.misfits + column.errors)
    formats: list[Value] = [each[0] if len(each) == 1 else each for each in times.formats]
    example = column.values[0]
    if "excel" in formats and formats[1:]:
        question = f"Does {example} count days from 1970, or from 1900 as Excel does?"
        drafted.settings["format"] = Setting.ask(question, formats)
    elif formats[1:]:
        question = f"Which comes first in {example}, the day or the month?"
        if times.is_mixed and len(column.fields) > 1:
            question += " Both occur. With both listed, each file must show its own."
            formats.append(list(dict.fromkeys(f for each in times.formats for f in each)))
        drafted.settings["format"] = Setting.ask(question, formats)
    elif formats:
        drafted.settings["format"] = Setting(formats[0])
    if times.centuries:
        question = "Its years have two digits. Which is the earliest that they can mean?"
        drafted.settings["years_from"] = Setting.ask(question, list(times.centuries))


def _set_numbers(profile: Profile, columns: list[SampleColumn]) -> None:
    symbol = currency_symbol(columns)
    found = [numbers for column in columns if (numbers := read_numbers(column, symbol))]
    marks, setting = _decimal_mark(found)
    if setting:
        profile.settings["decimal_mark"] = setting
    if symbol and any(symbol in value for numbers in found for value in numbers.column.values):
        profile.settings["currency_symbol"] = Setting(symbol)
    if setting := _negative(found):
        profile.settings["negative"] = setting
    for numbers in found:
        drafted = profile.columns[numbers.column.name]
        drafted.data_type = numbers.data_type(marks)
        misfits = [] if drafted.data_type == "double" else numbers.misfits(marks)
        drafted.comment = _misfit_comment(misfits + numbers.column.errors)
        if numbers.is_money:
            profile.money.append(drafted.name)


def _decimal_mark(columns: list[Numbers]) -> tuple[tuple[str, ...], Setting | None]:
    """The marks that the sample leaves possible, and the setting unless it is the default."""
    needed = {mark for numbers in columns for mark in numbers.needs}
    ambiguous = next(filter(None, (numbers.ambiguous for numbers in columns)), None)
    if needed == {","}:
        return (",",), Setting(",")
    if needed == {"."} or not (needed or ambiguous):
        return (".",), None
    question = (
        "Numbers are written both ways, and the other kind will be rejected. Which mark is right?"
        if needed
        else f"{ambiguous} may hold decimals or thousands. Which mark starts the decimals?"
    )
    return MARKS, Setting.ask(question, list(MARKS))


def _negative(columns: list[Numbers]) -> Setting | None:
    """Beside amounts that have no suffix, a single one can only mark the negative ones."""
    used = [{suffix_of(text) for text in numbers.read} for numbers in columns]
    suffixes = {suffix for own in used if any(own) for suffix in own}
    if len(suffixes) == 2 and "" in suffixes:
        return Setting(max(suffixes))
    return Setting.ask("Which suffix marks a negative amount?", ["CR", "DR"]) if suffixes else None


def _set_null_values(profile: Profile, sample: list[SampleColumn]) -> None:
    """They hold for every column, so one that is also found among text is asked about."""
    in_text: set[str] = set()
    in_others: set[str] = set()
    for column in sample:
        is_text = profile.columns[column.name].data_type == "varchar" and column.values
        (in_text if is_text else in_others).update(column.blank_words)
    known = set(null_words(Column("any", "date"), Feed("any", (), ())))
    typed = (c for c in sample if profile.columns[c.name].data_type != "varchar")
    if _NEVER_TEXT not in in_text and all(column.blank_words <= known for column in typed):
        return
    words = sorted(in_others | (in_text & {_NEVER_TEXT}))
    if both := sorted(in_text & in_others - {_NEVER_TEXT, "NULL"}):
        question = f"These mean blank in every column. Is {both[0]} blank in text columns too?"
        others = [word for word in words if word not in both]
        profile.settings["null_values"] = Setting.ask(question, [words, others])
    else:
        profile.settings["null_values"] = Setting(words)


def _misfit_comment(misfits: list[str]) -> str | None:
    if not misfits:
        return None
    return f"Would reject {len(misfits):,} of the sample, such as {alias_of(misfits[0])[:30]!r}."

"""Give each column of a sample its type, and the feed the settings that read them."""

from dataclasses import dataclass, field

from tieout.draft.names import alias_of, has_word
from tieout.draft.numbers import MARKS, Numbers, currency_symbol, read_numbers
from tieout.draft.result import DraftColumn, Setting, Value
from tieout.draft.sample import SampleColumn
from tieout.draft.times import Times, read_times
from tieout.text import normalise

_BOOLEAN_PAIRS = ({"t", "f"}, {"y", "n"}, {"yes", "no"})


@dataclass
class Profile:
    columns: dict[str, DraftColumn]
    settings: dict[str, Setting] = field(default_factory=dict)
    money: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def profile_columns(sample: list[SampleColumn]) -> Profile:
    profile = Profile({column.name: _as_text(column) for column in sample})
    undecided, local = [], []
    for column in sample:
        drafted, values = profile.columns[column.name], column.values
        if not values:
            drafted.comment = "Blank throughout the sample, so check its type."
        elif _is_boolean(column.name, values):
            drafted.data_type = "boolean"
        elif times := read_times(column.name, values):
            _set_times(drafted, times, values)
            local += [column.name] * times.lacks_offset
        else:
            undecided.append(column)
    _set_numbers(profile, undecided)
    if local:
        profile.notes.append(
            f"Times in {', '.join(local)} have no offset. If they are not UTC, set `timezone`."
        )
    return profile


def _as_text(column: SampleColumn) -> DraftColumn:
    drafted = DraftColumn(column.name)
    if normalise(column.header) != normalise(column.name):
        drafted.settings["aliases"] = Setting([alias_of(column.header)])
    if column.optional:
        drafted.settings["optional"] = Setting(True)
    return drafted


def _is_boolean(name: str, values: list[str]) -> bool:
    seen = {value.lower() for value in values}
    if has_word(name, "is has flag"):
        return seen <= {"true", "false", "1", "0"}.union(*_BOOLEAN_PAIRS)
    return seen <= {"true", "false"} or seen in _BOOLEAN_PAIRS


def _set_times(drafted: DraftColumn, times: Times, values: list[str]) -> None:
    drafted.data_type, drafted.comment = times.data_type, _misfit_comment(times.misfits)
    formats: list[Value] = [each[0] if len(each) == 1 else each for each in times.formats]
    if len(formats) > 1:
        question = f"Which comes first in {values[0]}, the day or the month?"
        drafted.settings["format"] = Setting.ask(question, formats)
    elif formats:
        drafted.settings["format"] = Setting(formats[0])


def _set_numbers(profile: Profile, columns: list[SampleColumn]) -> None:
    symbol = currency_symbol(columns)
    found = [numbers for column in columns if (numbers := read_numbers(column, symbol))]
    marks, setting = _decimal_mark(found)
    if setting:
        profile.settings["decimal_mark"] = setting
    if symbol and any(symbol in value for numbers in found for value in numbers.column.values):
        profile.settings["currency_symbol"] = Setting(symbol)
    for numbers in found:
        drafted = profile.columns[numbers.column.name]
        drafted.data_type = numbers.data_type(marks)
        if drafted.data_type != "double":
            drafted.comment = _misfit_comment(numbers.misfits(marks))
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


def _misfit_comment(misfits: list[str]) -> str | None:
    if not misfits:
        return None
    return f"Would reject {len(misfits):,} of the sample, such as {alias_of(misfits[0])[:30]!r}."

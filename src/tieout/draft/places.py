"""Say where the records and each column are, in a way that holds for all the files."""

from dataclasses import replace

from tieout.draft.names import alias_of, spelling_of
from tieout.draft.result import Setting
from tieout.draft.sample import SampleColumn, SampleFile

_FOUND_BY_THE_READER = ("sheet", "records_at")
_FEWEST_SHARED = 3


def layout_settings(files: list[SampleFile]) -> dict[str, Setting]:
    found: dict[str, list[Setting]] = {}
    for file in files:
        for name, setting in file.shape.settings.items():
            found.setdefault(name, []).append(setting)
    settings = {}
    for name, own in found.items():
        values = [setting.likeliest for setting in own if setting.likeliest is not None]
        choices = [value for at, value in enumerate(values) if value not in values[:at]]
        if asked := [setting for setting in own if setting.choices]:
            # What one file has shown holds for those that leave it open.
            shown = [s for s in own if not s.choices and all(s.value in a.choices for a in asked)]
            settings[name] = (shown or asked)[0]
        elif not choices[1:]:
            settings[name] = own[0]
        elif name not in _FOUND_BY_THE_READER:
            settings[name] = Setting.ask("The files differ. Which is right?", choices)
    # A file that lacks a declared trailer is quarantined.
    trailer, *others = {file.records.trailer for file in files}
    return settings | ({"trailer": Setting(trailer)} if trailer and not others else {})


def with_renames_joined(columns: list[SampleColumn]) -> list[SampleColumn]:
    """Two columns that no file has both of, and that share most of their values, are one."""
    joined: list[SampleColumn] = []
    for column in columns:
        shares = {
            at: _share(other, column)
            for at, other in enumerate(joined)
            if other.fields.keys().isdisjoint(column.fields)
        }
        at = max(shares, key=shares.__getitem__, default=None)
        if at is None or shares[at] < 0.5:
            joined.append(column)
        else:
            first = joined[at]
            cells = [ours or theirs for ours, theirs in zip(first.cells, column.cells, strict=True)]
            joined[at] = replace(first, cells=cells, fields=first.fields | column.fields)
    return joined


def column_settings(column: SampleColumn, files: int, is_total: bool) -> dict[str, Setting]:
    fields, settings = list(column.fields.values()), {}
    paths = [alias_of(path) for field in fields for path in field.paths]
    headers = {spelling_of(field.header): field.header for field in fields if not field.paths}
    headers.pop(spelling_of(column.name), None)
    if aliases := list(dict.fromkeys([*paths, *map(alias_of, headers.values())])):
        is_renamed = len({spelling_of(field.header) for field in fields}) > 1
        comment = "Its values suggest that it was renamed." if is_renamed else None
        settings["aliases"] = Setting(aliases, comment)
    if position := next((field.position for field in fields if field.position), None):
        settings["position"] = Setting(position)
    if span := next((field.span for field in fields if field.span), None):
        settings["span"] = Setting(list(span))
    if any(field.is_left_out for field in fields) and is_total:
        question = "Some records leave it out. Is it then blank? If it is unchanged, have it sent."
        settings["optional"] = Setting.ask(question, [True, False])
    elif any(field.is_left_out for field in fields):
        settings["optional"] = Setting(True)
    elif len(fields) < files:
        settings["optional"] = Setting(True, f"In {len(fields):,} of the {files:,} files.")
    return settings


def _share(one: SampleColumn, other: SampleColumn) -> float:
    """Of the words in the one that has fewer. Small numbers are shared by chance."""
    ours, theirs = ({v for v in c.values if len(v) > 3 or v.isalpha()} for c in (one, other))
    shared = len(ours & theirs)
    return shared / min(len(ours), len(theirs)) if shared >= _FEWEST_SHARED else 0

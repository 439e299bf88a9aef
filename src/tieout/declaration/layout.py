"""Check the settings that say where in a file each column is."""

from collections.abc import Iterator

from tieout.declaration.faults import Fault
from tieout.declaration.feed import Column, Feed
from tieout.text import normalise, symbols_in


def layout_faults(feed: Feed) -> Iterator[Fault]:
    yield from _header_faults(feed)
    yield from _position_faults(feed)
    if feed.is_fixed_width:
        yield from _span_faults(feed)
    marks = {"quote": feed.quote or '"', "escape": feed.escape}
    for setting, mark in marks.items():
        if mark and mark != "none" and mark in (feed.delimiter or ",;|"):
            advice = "Correct one of them." if feed.delimiter else "Declare `delimiter`."
            yield Fault(setting, f"{mark!r} is in a delimiter too. {advice}", ("delimiter",))
    for column in feed.columns:
        if column.years_from and not any("%y" in f or "%-y" in f for f in column.formats):
            message = "it applies to a `format` with %y. Remove it."
            yield Fault(f"column {column.name}, years_from", message)


def _header_faults(feed: Feed) -> Iterator[Fault]:
    """Each header name must lead to one column only."""
    owners: dict[tuple[str, str], Column] = {}
    names = [(column, "name", column.name) for column in feed.columns if not column.derived]
    names += [(column, "aliases", alias) for column in feed.columns for alias in column.aliases]
    for column, setting, name in names:
        where = f"column {column.name}, {setting}"
        owner = owners.setdefault((normalise(name), symbols_in(name)), column)
        if not normalise(name) and setting == "aliases":
            yield Fault(where, f"{name!r} has nothing that a header could match. Remove it.")
        elif owner is not column and not (
            setting == "aliases" and owner.position and column.position
        ):
            yield Fault(
                where,
                f"{name!r} is the same header as column {owner.name}, since case, spaces and "
                "punctuation are ignored. Remove or rename one of them, or if the file has that "
                "name twice, give each its `position`.",
            )


def _position_faults(feed: Feed) -> Iterator[Fault]:
    owners: dict[int, Column] = {}
    for place, column in enumerate((c for c in feed.columns if not c.derived), 1):
        position = column.position or (None if feed.header else place)
        if position and (owner := owners.setdefault(position, column)) is not column:
            message = f"cell {position} is column {owner.name} too. Give each its own `position`."
            yield Fault(f"column {column.name}, position", message)


def _span_faults(feed: Feed) -> Iterator[Fault]:
    for setting in ("delimiter", "quote", "escape"):
        if getattr(feed, setting):
            yield Fault(setting, "a file whose columns have a `span` has none. Remove it.")
    for column in feed.columns:
        where = f"column {column.name}, span"
        if column.span and column.span[0] > column.span[1]:
            yield Fault(where, "it ends before it starts. Write its first and last character.")
        elif not column.span and not column.optional:
            advice = "Add one, or `optional: true` if it is not in the file."
            yield Fault(where, f"the other columns have one, and this has none. {advice}")

"""Check a feed's reconciliations against its columns, and against the other side if that is a feed."""

from collections.abc import Iterator, Mapping

from tieout.declaration.faults import Fault, not_a_column
from tieout.declaration.feed import Column, Feed, Reconciliation
from tieout.declaration.meaning import MOST_TOTAL_SCALE, RENAME
from tieout.declaration.shape import UNKNOWN_TYPE, Shaped


def reconcile_faults(feed: Feed, shaped: Mapping[str, Shaped]) -> Iterator[Fault]:
    if feed.reconcile and feed.publish != "fact":
        message = "only a fact is reconciled. Remove it, or set `publish: fact`."
        yield Fault("reconcile", message, ("publish",))
        return
    feeds = [one.feed for one in shaped.values()]
    for one in feed.reconcile.values():
        others = (f for f in feeds if one.other_names == [f.published_table])
        other = next(others, None)
        for setting, message in (
            *_name_faults(feed, one, feeds),
            *_own_faults(feed, one),
            *_currency_faults(feed, one, other),
            *(_other_faults(feed, one, other) if other else ()),
        ):
            yield Fault(f"reconcile.{one.name}{setting}", message)


def _name_faults(feed: Feed, one: Reconciliation, feeds: list[Feed]) -> Iterator[tuple[str, str]]:
    for other in feeds:
        if other.name != feed.name and one.model in (r.model for r in other.reconcile.values()):
            yield "", f"the feed {other.name} also has a model {one.model}. Rename one of the two."


def _own_faults(feed: Feed, one: Reconciliation) -> Iterator[tuple[str, str]]:
    columns = {column.name: column for column in feed.columns}
    for setting, names in ((".match", one.match), (".totals", one.totals)):
        for name in (name for name in names if columns and name not in columns):
            yield setting, not_a_column(name, columns)
    added = {name.lower() for name in ("status", *one.figures)}
    for column in (columns[name] for name in one.match if name in columns):
        if column.name.lower() in added:
            yield ".match", f"{one.model} adds a column named {column.name}. {RENAME}"
        elif column.type == "double":
            yield ".match", f"column {column.name} is double, which is not exact. Name another."
    for column in (columns[name] for name in one.totals if name in columns):
        is_too_fine = column.digits and column.digits[1] > MOST_TOTAL_SCALE
        if is_too_fine or not (column.is_exact or column.type == UNKNOWN_TYPE):
            kinds = f"an integer, bigint, or decimal with at most {MOST_TOTAL_SCALE} places"
            yield ".totals", f"column {column.name} is {column.type}. Name {kinds}."


def _currency_faults(
    feed: Feed, one: Reconciliation, other: Feed | None
) -> Iterator[tuple[str, str]]:
    """Rows are summed by the match columns, so those must keep each side's currencies apart."""
    ours, theirs = feed.currency_column, other and other.currency_column
    if (ours and ours not in one.match) or (theirs and one.match.get(ours or "") != theirs):
        if not ours and theirs in one.match.values():
            advice = "Declare this feed's `currency` too."
        else:
            pair = f"{ours or 'our_currency'}: {theirs or 'their_currency'}"
            advice = (
                f"Add `{pair}`. A side that has no such column needs one, even if it is constant."
            )
        yield ".match", f"sums by these columns could add two currencies. {advice}"


def _other_faults(feed: Feed, one: Reconciliation, other: Feed) -> Iterator[tuple[str, str]]:
    """An undeclared column is the warehouse's to judge, since a model may have been given more."""
    ours = {column.name: column for column in feed.columns}
    theirs = {column.name: column for column in other.columns}
    for our_name, name in one.match.items():
        if our_name in ours and name in theirs and not _compares(ours[our_name], theirs[name]):
            types = f"is {ours[our_name].type}, but {other.name}.{name} is {theirs[name].type}"
            yield ".match", f"column {our_name} {types}. Give them the same data_type."
    for column in (theirs[name] for name in one.totals.values() if name in theirs):
        if not column.is_numeric and column.type != UNKNOWN_TYPE:
            yield ".totals", f"{other.name}.{column.name} is {column.type}. Name a number."


def _compares(ours: Column, theirs: Column) -> bool:
    is_alike = ours.type == theirs.type or (ours.is_exact and theirs.is_exact)
    return is_alike or ours.type == "varchar" or UNKNOWN_TYPE in (ours.type, theirs.type)

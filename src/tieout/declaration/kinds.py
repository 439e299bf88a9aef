"""Check the settings that say what kind of feed it is: without a key, by slices, with a balance."""

from collections.abc import Iterator, Mapping

from tieout.declaration.faults import Fault, not_a_column, suggest
from tieout.declaration.feed import Column, Feed

_SHAPE = ("key", "delivers", "publish", "replaces")


def kind_faults(feed: Feed) -> Iterator[Fault]:
    columns = {column.name: column for column in feed.columns}
    yield from _key_faults(feed)
    yield from _slice_faults(feed, columns)
    yield from _balance_faults(feed, columns)
    for column in (column for column in feed.columns if column.derived):
        yield from _derived_faults(feed, column)
    if feed.columns and all(column.derived for column in feed.columns):
        yield Fault("columns", "every one has `from`. Declare those of the file too.")


def _key_faults(feed: Feed) -> Iterator[Fault]:
    is_additions = feed.delivers == "additions"
    if is_additions and (feed.key or feed.table or feed.publish == "history"):
        message = (
            "additions are files of a fact without a `key`, whose every record is a row. "
            "For any other feed, write changes or snapshots."
        )
        yield Fault("delivers", message, _SHAPE)
    elif not feed.key and feed.publish == "history":
        yield Fault("key", "it is missing, and history is kept by key. Name its columns.", _SHAPE)
    elif not feed.key and not (is_additions or feed.is_snapshots or feed.replaces):
        message = (
            "it is missing. Name the columns that identify a row. If none do, set `replaces` for "
            "files that overlap, or `delivers: additions` for files that never do."
        )
        yield Fault("key", message, _SHAPE)
    elif not feed.key and feed.table and feed.has_windows:
        yield Fault("key", "it is missing, and a table is read in windows by key.", _SHAPE)
    if feed.ignore and feed.table and feed.has_windows:
        message = "a table that is read in windows has no use for it. Filter the table in a view."
        yield Fault("ignore", message, _SHAPE)


def _slice_faults(feed: Feed, columns: Mapping[str, Column]) -> Iterator[Fault]:
    if not feed.replaces:
        return
    if feed.delivers != "changes" or feed.publish != "fact":
        message = "it needs `delivers: changes` and `publish: fact`. Set those, or remove it."
        yield Fault("replaces", message, _SHAPE)
    if feed.table and feed.has_windows:
        message = "a window of a table is whole for no slice. Remove it, or `updated_at`."
        yield Fault("replaces", message, _SHAPE)
    if isinstance(feed.replaces, str) and not feed.business_date:
        message = f"{feed.replaces} is a slice of the `business_date`. Set that."
        yield Fault("replaces", message, ("business_date",))
    for name in feed.slice_columns:
        if name not in columns:
            yield Fault("replaces", not_a_column(name, columns))


def _balance_faults(feed: Feed, columns: Mapping[str, Column]) -> Iterator[Fault]:
    for name, total in feed.balance.items():
        if name not in columns:
            yield Fault("balance", not_a_column(name, columns))
        elif not columns[name].is_exact or name == total:
            message = f"column {name} must be an integer, bigint or decimal beside its total."
            yield Fault("balance", message)
        if total not in feed.totals:
            advice = suggest(total, feed.totals, "Totals") if feed.totals else "Set `totals`."
            yield Fault("balance", f"{total!r} is not a total. {advice}", ("totals",))


def _derived_faults(feed: Feed, column: Column) -> Iterator[Fault]:
    where = f"column {column.name}, from"
    if column.aliases or column.position or column.span or column.formats[1:]:
        message = "such a column is not in the file, and has no aliases, position, span or list of formats."
        yield Fault(where, message)
    if (
        feed.table
        and feed.has_windows
        and column.name in (*feed.key, *feed.updated_at, feed.sequence)
    ):
        message = "a table is read in windows by its own key and times. Work it out in a view."
        yield Fault(where, message, _SHAPE)

"""Check that a feed's settings agree with its columns, with each other and with other feeds."""

import re
from collections.abc import Iterator, Mapping

from tieout.declaration.faults import Fault, not_a_column, suggest
from tieout.declaration.feed import Column, Feed
from tieout.declaration.shape import UNKNOWN_TYPE, Shaped

_TIMES = ("date", "timestamp")
_EXACT = ("integer", "bigint", "decimal")
_ROLE_TYPES = {
    "key": ("varchar", *_EXACT, "boolean", *_TIMES),
    "updated_at": _TIMES,
    "sequence": _EXACT,
    "business_date": _TIMES,
    "totals": _EXACT,
    "currency": ("varchar",),
    "created_at": _TIMES,
    "hard_deletes": ("boolean",),
}
MOST_TOTAL_SCALE = 10
HISTORY_COLUMNS = ("version_number", "effective_from", "effective_to", "is_current")
_BUILT_IN_REASONS = (
    *("MALFORMED_ROW", "MISSING_KEY", "EMPTY_FILE", "UNREADABLE", "MISSING_COLUMN", "FUTURE_FILE"),
    *("TRUNCATED", "CONTROL_MISMATCH", "SECOND_SNAPSHOT", "VOLUME", "TOO_MANY_REJECTS"),
    *("MOSTLY_FUTURE", "UNRANKED_VERSIONS", "TOO_MANY_RETIRED", "REDELIVERY_DROPS_KEYS"),
)
RENAME = "Rename the column, and put the file's own header under its `aliases`."


def meaning_faults(feed: Feed, feeds: Mapping[str, Shaped]) -> Iterator[Fault]:
    columns = {column.name: column for column in feed.columns}
    yield from _generated_name_faults(feed)
    yield from _role_faults(feed, columns)
    for column in feed.columns:
        yield from _column_faults(feed, column)
    yield from _reason_faults(feed)
    yield from _lookup_faults(feed, columns, feeds)
    yield from _hard_delete_faults(feed, columns)
    if feed.on_absent == "retire" and not feed.is_snapshots:
        message = (
            "retire needs `delivers: snapshots`, since only a whole table shows what is absent. "
            "In a feed of changes, mark deletes with `deleted_when`, or for a table `hard_deletes`."
        )
        yield Fault("on_absent", message, ("delivers",))


def _hard_delete_faults(feed: Feed, columns: Mapping[str, Column]) -> Iterator[Fault]:
    if (name := feed.hard_deletes) is None or name not in columns:
        return
    if not (feed.table and feed.has_windows) or feed.files:
        message = (
            "it needs `table` without `files`, `delivers: changes` and `updated_at`. For whole "
            "tables, use `delivers: snapshots` with `on_absent: retire`."
        )
        yield Fault("hard_deletes", message, ("table", "delivers", "updated_at"))
    if not re.search(rf"\b{re.escape(name)}\b", feed.deleted_when or "", re.IGNORECASE):
        message = f"nothing acts on it. Set `deleted_when: {name}`, or add `or {name}` to that."
        yield Fault("hard_deletes", message, ("deleted_when",))
    if not columns[name].optional:
        message = f"the table does not have {name}. Give that column `optional: true`."
        yield Fault("hard_deletes", message)


def _generated_name_faults(feed: Feed) -> Iterator[Fault]:
    is_history = feed.publish == "history"
    if is_history:
        generated = {*HISTORY_COLUMNS, f"{feed.name}_key"}
    else:
        generated = {f"{history}_{end}" for history in feed.lookups for end in ("key", "match")}
    for column in feed.columns:
        where, name = f"column {column.name}, name", column.name.lower()
        if name in generated:
            yield Fault(where, f"tieout adds a column of this name. {RENAME}", ("publish",))
        elif name in ("rowid", "file_row_number"):
            yield Fault(where, f"DuckDB numbers rows under this name. {RENAME}")
        elif is_history and name.startswith("dbt_"):
            yield Fault(where, f"names that start with dbt_ belong to the snapshot. {RENAME}")


def _role_faults(feed: Feed, columns: Mapping[str, Column]) -> Iterator[Fault]:
    """The settings that name columns must name declared ones, of a fitting type."""
    for role, types in _ROLE_TYPES.items():
        named = None if (role, feed.currency) == ("currency", "none") else getattr(feed, role)
        for name in (named,) if isinstance(named, str) else named or ():
            if name not in columns:
                yield from _no_such_column(role, name, columns)
            elif columns[name].type.partition("(")[0] not in (*types, UNKNOWN_TYPE):
                yield Fault(
                    role,
                    f"column {name} is {columns[name].type}. Name another column, or change its "
                    f"data_type to one of: {', '.join(types)}.",
                )
    for total in (columns[name] for name in feed.totals if name in columns):
        if total.name.lower() == "rows":
            yield Fault("totals", f"`rows` is the name of the row count in controls. {RENAME}")
        if total.digits and total.digits[1] > MOST_TOTAL_SCALE:
            yield Fault(
                "totals",
                f"column {total.name} is {total.type}, and a total has at most "
                f"{MOST_TOTAL_SCALE} decimal places. Lower its scale, or take it out of totals.",
            )
    if (currency := columns.get(feed.currency_column or "")) and not currency.track:
        yield Fault("currency", f"{currency.name} cannot be untracked. Remove `track: false`.")


def _no_such_column(setting: str, name: str, columns: Mapping[str, Column]) -> Iterator[Fault]:
    if columns:
        yield Fault(setting, not_a_column(name, columns))


def _column_faults(feed: Feed, column: Column) -> Iterator[Fault]:
    where = f"column {column.name}"
    in_key = column.name in feed.key
    if column.fold and column.type not in ("varchar", UNKNOWN_TYPE):
        yield Fault(f"{where}, fold", f"it applies to varchar, not {column.type}. Remove it.")
    if column.formats and column.type not in (*_TIMES, UNKNOWN_TYPE):
        message = f"it applies to date and timestamp, not {column.type}. Remove it."
        yield Fault(f"{where}, format", message)
    if column.nullable and not in_key:
        message = "it applies to key columns; any other may be blank already. Remove it."
        yield Fault(f"{where}, nullable", message, ("key",))
    if in_key and not column.track:
        yield Fault(f"{where}, track", "a key column cannot be untracked. Remove `track: false`.")
    if in_key and column.optional and not (column.nullable or column.derived):
        yield Fault(
            f"{where}, optional",
            "a file without this key column would have every record rejected. "
            "Remove `optional`, or add `nullable: true`.",
        )


def _reason_faults(feed: Feed) -> Iterator[Fault]:
    # Any text fits a varchar, so INVALID_STATUS is free for a rule about a text column.
    typed = [column for column in feed.columns if column.type not in ("varchar", UNKNOWN_TYPE)]
    taken = {*_BUILT_IN_REASONS, *(f"INVALID_{column.name.upper()}" for column in typed)}
    for setting, rules in (
        ("reject", feed.reject),
        ("exclude", feed.exclude),
        ("ignore", feed.ignore),
    ):
        for reason in (reason for reason in rules if reason in taken):
            yield Fault(f"{setting}.{reason}", "tieout gives this reason itself. Rename the rule.")


def _lookup_faults(
    feed: Feed, columns: Mapping[str, Column], feeds: Mapping[str, Shaped]
) -> Iterator[Fault]:
    if feed.lookups and feed.publish != "fact":
        yield Fault("lookups", "only a fact has lookups. Remove them, or set `publish: fact`.")
        return
    if feed.lookups and not feed.business_date:
        message = "a lookup takes the version in force at the business date. Set `business_date`."
        yield Fault("lookups", message, ("business_date",))
    histories = {
        name: other.feed
        for name, other in feeds.items()
        if other.feed.publish == "history" or "publish" in other.unsure
    }
    for history, names in feed.lookups.items():
        where = f"lookups.{history}"
        for name in (name for name in names if name not in columns):
            yield from _no_such_column(where, name, columns)
        if history in histories:
            yield from _match_faults(where, [columns.get(n) for n in names], histories[history])
        else:
            advice = suggest(history, histories, "History feeds")
            yield Fault(where, f"no feed of this name has `publish: history`. {advice}")


def _match_faults(where: str, ours: list[Column | None], history: Feed) -> Iterator[Fault]:
    if history.key and len(ours) != len(history.key):
        yield Fault(
            where,
            f"the key of {history.name} is [{', '.join(history.key)}]. "
            "List one column for each, in that order.",
        )
        return
    theirs = {column.name: column.type for column in history.columns}
    for column, name in zip(ours, history.key, strict=False):
        if column is None or name not in theirs:
            continue
        types = {column.type, theirs[name]}
        if len(types) > 1 and UNKNOWN_TYPE not in types and types != {"integer", "bigint"}:
            yield Fault(
                where,
                f"column {column.name} is {column.type}, but {history.name}.{name} is "
                f"{theirs[name]}. Give them the same data_type.",
            )

"""A few superseded records, versions and lookups, which show how a feed's rules work out."""

from dataclasses import dataclass

from tieout.closing.book import group_columns
from tieout.declaration.feed import Feed
from tieout.report.contents import Contents, label
from tieout.report.sums import Step, Sum, grouped
from tieout.sql import Row


@dataclass(frozen=True)
class Superseded:
    key: str
    file_name: str
    line: int
    winning_line: int
    changes: dict[str, tuple[object, object]]
    """By column, other than its time and number: what it was, and what it became."""
    swing: Sum


@dataclass(frozen=True)
class Version:
    key: str
    number: int
    values: str
    effective_from: str
    effective_to: str | None


@dataclass(frozen=True)
class Lookup:
    history: str
    facts: list[dict[str, object]]
    column: str | None
    groups: list[Step]


@dataclass(frozen=True)
class Examples:
    is_small: bool
    superseded: list[Superseded]
    versions: list[Version]
    lookups: list[Lookup]


def examples_of(feed: Feed, feeds: dict[str, Feed], contents: Contents) -> Examples:
    versions = sorted(
        contents.versions, key=lambda row: (-row["_versions"], label(row), row["version_number"])
    )
    return Examples(
        contents.is_small,
        [_superseded(feed, row) for row in contents.superseded],
        [_version(row) for row in versions],
        [_lookup(feed, feeds[name], contents) for name in contents.lookups],
    )


def _superseded(feed: Feed, row: Row) -> Superseded:
    was, became = (
        {column.name: row[f"_{side}_{n}"] for n, column in enumerate(feed.columns, start=1)}
        for side in ("was", "became")
    )
    stamps = (*feed.updated_at, feed.sequence)
    return Superseded(
        ", ".join(str(was[name]) for name in feed.key),
        row["_file_name"],
        row["_line"],
        row["_winning_line"],
        changes={n: (was[n], became[n]) for n in was if was[n] != became[n] and n not in stamps},
        swing=_sum(feed, became) - _sum(feed, was),
    )


def _sum(feed: Feed, record: Row) -> Sum:
    amounts = {f"_total_{n}": record[total] for n, total in enumerate(feed.totals, start=1)}
    return Sum.of_rows(feed, [amounts | {"_currency": record.get(feed.currency_column or "")}])


def _version(row: Row) -> Version:
    times = row["effective_from"], row["effective_to"]
    return Version(label(row), row["version_number"], label(row, "_group_"), *times)


def _lookup(feed: Feed, history: Feed, contents: Contents) -> Lookup:
    facts = [
        {
            "key": label(row),
            "business_date": row["_moment"],
            "member": label(row, "_member_"),
            "version": row["version_number"],
            "found": label(row, "_group_"),
            "match": row["_match"],
        }
        for row in contents.lookups[history.name]
    ]
    groups = [
        Step(label(rows[0], "_group_"), Sum.of_rows(feed, rows))
        for rows in grouped(contents.groups[history.name], "_place").values()
    ]
    return Lookup(history.name, facts, next(iter(group_columns(history)), None), groups)

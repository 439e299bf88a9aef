"""What an upgrade does to a feed's deliveries: their dates, their statuses and how they read."""

from collections.abc import Iterator
from dataclasses import dataclass

from tieout.declaration.feed import Feed
from tieout.sql import Row, quoted, render
from tieout.upgrade.before import Before, Standing, stored_records
from tieout.upgrade.figures import Move, moves_between, shared_columns
from tieout.warehouses.reader import Warehouse


@dataclass(frozen=True)
class Change:
    """A delivery whose source date or status is not what it was."""

    feed: str
    file_name: str
    before: str
    after: str


@dataclass(frozen=True)
class Reread:
    """A loaded delivery that now gives other records."""

    feed: str
    file_name: str
    delivery_id: str
    lines: int
    """Of a snapshot, those that it repeats from the one before are not counted again."""
    first_line: int | None
    moves: list[Move]


def changes(feed: Feed, then: dict[str, Standing], now: dict[str, Standing]) -> Iterator[Change]:
    """Between two attempts, a build may have loaded new ones. They are part of what moves."""
    for id, standing in now.items():
        was = then[id].state if id in then else "not there when the upgrade began"
        if was != standing.state and (id in then or standing.is_ok):
            yield Change(feed.name, standing.file_name, was, standing.state)


def rereads(
    warehouse: Warehouse, feed: Feed, before: Before, now: dict[str, Standing]
) -> Iterator[Reread]:
    then, differing = before.deliveries(feed), _differing(warehouse, feed, before)
    for id, standing in now.items():
        if standing.is_ok and id in then and then[id].is_ok:
            moves, found = moves_between(then[id].figures, standing.figures), differing.get(id, {})
            if moves or found:
                lines, first = found.get("line_count", 0), found.get("first_line")
                yield Reread(feed.name, standing.file_name, id, lines, first, moves)


def _differing(warehouse: Warehouse, feed: Feed, before: Before) -> dict[str, Row]:
    if (old := before.stored_records(feed)) is None:
        return {}
    new = stored_records(warehouse, feed)
    names = shared_columns(warehouse, old, new)
    values = [name for name in names if not name.startswith("_")]
    query = render(
        "upgrade/sql/reread.sql",
        before=f"({old})",
        after=f"({new})",
        compared=", ".join(f"{quoted(name)}::varchar" for name in [*values, "_is_bad"]),
        is_snapshots=feed.is_snapshots,
    )
    # One that had landed and was not yet published has nothing to be compared with.
    published = {row["id"] for row in warehouse.rows(f"select distinct _delivery_id as id {old}")}
    return {r["delivery_id"]: r for r in warehouse.rows(query) if r["delivery_id"] in published}

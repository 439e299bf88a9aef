"""What the warehouse has of one key or, in a feed without one, of one row's values."""

from dataclasses import dataclass

from tieout.archive.corrections import Counts
from tieout.declaration.feed import Feed
from tieout.project.layout import Project
from tieout.sql import Row, among, quoted, typed
from tieout.trace.story import Cells
from tieout.warehouses.ledgers import Ledgers, loads_in_force
from tieout.warehouses.reader import Warehouse, open_warehouse


@dataclass(frozen=True)
class Stored:
    counts: Counts
    """Of each delivery that the table holds."""
    records: list[Row]
    published: list[Cells]


def published_counts(project: Project, feed: Feed) -> Counts:
    with open_warehouse(project) as warehouse:
        return Ledgers(warehouse.engine, feed.name).published_corrections()


def look_up(project: Project, feed: Feed, relation: str, key: Cells) -> Stored:
    matches = " and ".join(
        f"{quoted(name)} is null"
        if value is None
        else f"{quoted(name)} = {typed(value, feed.column(name).type)}"
        for name, value in key.items()
    )
    where = f"_key is not null and {matches}"
    with open_warehouse(project) as warehouse:
        # An ignored record has no `_key`.
        sent = f"(_key is not null or _outcome = 'excluded') and {matches}"
        records = _records(warehouse, feed, sent if feed.key else f"{sent} and _line is not null")
        if not feed.key and (ids := sorted({row["_key"] for row in records if row["_key"]})):
            # A marker has the row's identity, but not its values.
            records += _records(warehouse, feed, f"_line is null and _key in {among(ids)}")
        order = "effective_from" if feed.publish == "history" else "_file_name, _line"
        published = warehouse.rows(
            "select cast(columns(lambda name: name[1] <> '_' "
            "or name in ('_delivery_id', '_file_name', '_line')) as varchar) "
            f"from (from {warehouse.relation(relation, where)} where {where} order by {order})",
        )
        counts = Ledgers(warehouse.engine, feed.name).published_corrections()
    return Stored(counts, records, published)


def as_texts(feed: Feed) -> str:
    """A select list of a record's columns, with the declared ones as text."""
    texts = (f"cast({quoted(c.name)} as varchar) as {quoted(c.name)}" for c in feed.columns)
    return f"* replace ({', '.join(texts)})"


def _records(warehouse: Warehouse, feed: Feed, where: str) -> list[Row]:
    return warehouse.rows(
        f"select {as_texts(feed)} from (from {warehouse.relation(f'records_{feed.name}', where)} "
        f"where {where} and _load_id in (select load_id from ({loads_in_force(feed)})))",
    )

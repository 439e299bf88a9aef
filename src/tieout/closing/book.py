"""One fact in one warehouse: its rows with their groups, and the records behind them."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from tieout.archive.manifest import Manifest
from tieout.closes.record import Basis
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.recount.stored import loads_in_force
from tieout.sql import literal, quoted
from tieout.warehouses.ledgers import Ledgers
from tieout.warehouses.reader import Warehouse

Manifests = dict[str, Manifest]


def manifests_behind(project: Project, name: str) -> Manifests:
    """A fact's manifest, and those of the feeds that it looks up."""
    manifest = project.manifest(name)
    if manifest.feed.publish != "fact":
        raise TieoutError(f"{name} publishes history, and only a fact has periods. Name a fact.")
    if not manifest.feed.business_date:
        raise TieoutError(f"{name} has no periods. Declare its business_date, and run: tieout run")
    return {name: manifest} | {other: project.manifest(other) for other in manifest.feed.lookups}


def group_columns(history: Feed) -> list[str]:
    """The tracked columns of a dimension, other than its key."""
    skipped = (*history.key, *history.updated_at, history.sequence)
    return [c.name for c in history.columns if c.track and c.name not in skipped]


@dataclass(frozen=True)
class Book:
    warehouse: Warehouse
    name: str
    manifests: Manifests

    def __post_init__(self) -> None:
        stages = self.warehouse.rows(
            "select count(distinct rules) as rules, count(*) as stages from ops._progress "
            "where list_contains(?, feed) and stage in ('landed', 'published') group by feed",
            list(self.manifests),
        )
        if stages != [{"rules": 1, "stages": 2}] * len(self.manifests):
            raise TieoutError(
                f"{self.name} has not been published under its declaration. Run: tieout run"
            )

    @cached_property
    def feed(self) -> Feed:
        return self.manifests[self.name].feed

    @cached_property
    def basis(self) -> dict[str, Basis]:
        return {
            name: Basis.of(manifest, Ledgers(self.warehouse.engine, name).published_corrections())
            for name, manifest in self.manifests.items()
        }

    @cached_property
    def groups(self) -> list[str]:
        return [
            f"{history}.{column}"
            for history in self.feed.lookups
            for column in group_columns(self.manifests[history].feed)
        ]

    def rows(self, with_sources: bool = False) -> str:
        """The published rows, each with its business day, its groups and perhaps where they came from."""
        columns = [f"fact.{quoted(column.name)}" for column in self.feed.columns]
        joins = []
        for history in self.feed.lookups:
            columns += [f"fact.{history}_key", f"fact.{history}_match"]
            if with_sources:
                source = ", ".join(
                    f"dim_{history}.{name}" for name in ("_delivery_id", "_file_name", "_line")
                )
                columns.append(f"struct_pack({source}) as _source_{history}")
            dimension = self.warehouse.relation(f"dim_{history}")
            joins.append(
                f"left join {dimension} as dim_{history} "
                f"on fact.{history}_key = dim_{history}.{history}_key"
            )
        for group in self.groups:
            history, column = group.split(".")
            columns.append(f"dim_{history}.{quoted(column)}::varchar as {quoted(group)}")
        return f"""
            select
                {", ".join(columns)}, {self._day("fact")} as _day,
                fact._delivery_id, fact._file_name, fact._line, fact._key::varchar as _key
            from {self.warehouse.relation(f"fct_{self.name}")} as fact {" ".join(joins)}
        """

    def records(self, where: str) -> str:
        """Some stored records of the published deliveries. The condition suits both engines."""
        stored = self.warehouse.relation(f"records_{self.name}", where)
        return self.dated(f"(from {stored} where {where})", by="load_id")

    def dated(self, records: str, by: str = "delivery_id") -> str:
        """Those of some records that are of a published load, each with its business day and order."""
        return f"""
            select
                records.* replace (records._key::varchar as _key), {self._day("records")} as _day,
                loads.source_order as _source_order
            from {records} as records
            inner join ({loads_in_force(self.feed)}) as loads on records._{by} = loads.{by}
        """

    def deciding(self, columns: str) -> str:
        """The record that decides each key, with a `_state` that says what it decides."""
        return f"""
            select {columns}, case
                when _is_deleted then 'deleted'
                when _outcome in ('loaded', 'held') then 'live'
                else _outcome
            end as _state
            from (
                select
                    records.* replace (
                        records._key::varchar as _key,
                        if(records._outcome = 'retired', null, records._reasons) as _reasons
                    ),
                    {self._day("records")} as _day
                from {self.warehouse.relation(f"_deciding_{self.name}")} as records
            )
        """

    def _day(self, alias: str) -> str:
        column = self.feed.column(self.feed.business_date or "")
        value = f"{alias}.{quoted(column.name)}"
        if column.type == "date":
            return value
        if self.feed.timezone == "UTC":
            return f"{value}::date"
        day = f"timezone({literal(self.feed.timezone)}, timezone('UTC', {value}))::date"
        kept = f"least(greatest({day}, date '{date.min}'), date '{date.max}')"
        return f"if({value} is null, null, {kept})"

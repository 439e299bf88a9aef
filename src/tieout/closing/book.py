"""One fact in one warehouse: its rows with their groups, and the records behind them.

Only what bears on a period is fetched from a server.
"""

from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property

from tieout.archive.manifest import Manifest
from tieout.closes.period import Period
from tieout.closes.record import Basis
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.sql import literal, quoted
from tieout.warehouses.ledgers import Ledgers, loads_in_force
from tieout.warehouses.reader import Warehouse

Manifests = dict[str, Manifest]

STATE = """case
    when _is_deleted then 'deleted' when _outcome in ('loaded', 'held') then 'live' else _outcome
end"""
"""What a record says of its key, if it decides it."""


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
    _copies: dict[tuple[str, str, str], str] = field(default_factory=dict)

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

    def rows(self, period: Period, with_sources: bool = False) -> str:
        """The period's rows, each with its business day, its groups and perhaps where they came from."""
        fact, near = f"fct_{self.name}", self.around(period)
        columns = [f"fact.{quoted(column.name)}" for column in self.feed.columns]
        joins = []
        for history in self.feed.lookups:
            key = f"{history}_key"
            columns += [f"fact.{key}", f"fact.{history}_match"]
            if with_sources:
                source = ", ".join(
                    f"dim_{history}.{name}" for name in ("_delivery_id", "_file_name", "_line")
                )
                columns.append(f"struct_pack({source}) as _source_{history}")
            used = f"{key} in (select {key} from {self.warehouse.located(fact)} where {near})"
            joins.append(
                f"left join {self.fetched(f'dim_{history}', used)} as dim_{history} "
                f"on fact.{key} = dim_{history}.{key}"
            )
        for group in self.groups:
            history, column = group.split(".")
            columns.append(f"dim_{history}.{quoted(column)}::varchar as {quoted(group)}")
        return f"""
            select
                {", ".join(columns)}, {self.day("fact")} as _day,
                fact._delivery_id, fact._file_name, fact._line, fact._key::varchar as _key
            from {self.fetched(fact, near)} as fact {" ".join(joins)}
            where {period.holds(self.day("fact"))}
        """

    def around(self, period: Period, margin: int = 1) -> str:
        """A condition for any engine: the business date is in the period, or that many days from it.

        The margin is for a time zone, and there is none without one.
        """
        column = self.feed.column(self.feed.business_date or "")
        days = timedelta(0 if column.type == "date" or self.feed.timezone == "UTC" else margin)
        value, room = quoted(column.name), timedelta(2)
        bounds = [f"{value} is not null"]
        if period.first >= date.min + room:
            bounds.append(f"{value} >= date '{min(period.first, date.max - room) - days}'")
        if period.last <= date.max - room:
            bounds.append(f"{value} < date '{period.last + timedelta(1) + days}'")
        return f"({' and '.join(bounds)})"

    def bearing_on(self, period: Period) -> str:
        """A condition for any engine on records: they are of the period, or might be but lack a date."""
        day = quoted(self.feed.business_date or "")
        undated = f"{day} is null and not _is_deleted and _outcome not in ('retired', 'absent')"
        return f"({self.around(period)} or {undated})"

    def keys_of(self, period: Period) -> str:
        """A condition for any engine: the key has a record that bears on the period."""
        records = self.warehouse.located(f"records_{self.name}")
        return f"_key in (select _key from {records} where {self.bearing_on(period)})"

    def fetched(self, name: str, where: str, columns: str = "*") -> str:
        """Part of a model or table, which the warehouse itself picks out."""
        if (choice := (self.warehouse.located(name), where, columns)) not in self._copies:
            self._copies[choice] = self.warehouse.engine.picked(*choice)
        return self._copies[choice]

    def records(self, where: str) -> str:
        """Some stored records of the published deliveries. The condition suits any engine."""
        return self.dated(self.fetched(f"records_{self.name}", where), by="load_id")

    def dated(self, records: str, by: str = "delivery_id") -> str:
        """Those of some records that are of a published load, each with its business day and order."""
        return f"""
            select
                records.* replace (records._key::varchar as _key), {self.day("records")} as _day,
                loads.source_order as _source_order
            from {records} as records
            inner join ({loads_in_force(self.feed)}) as loads on records._{by} = loads.{by}
        """

    def deciding(self, where: str) -> str:
        """The record that decides each of some keys, with a `_state` that says what it decides."""
        return self._decided(self.fetched(f"_deciding_{self.name}", where))

    def deciding_keys(self, keys: str) -> str:
        """The same for the keys that a local query gives as text, in `_key`."""
        key = [self.feed.column(name) for name in self.feed.key]
        kind = key[0].type if len(key) == 1 and not key[0].nullable else "varchar"
        fitting = f"select try_cast(_key as {kind}) from ({keys})"
        view = self.warehouse.located(f"_deciding_{self.name}")
        return self._decided(self.warehouse.engine.picked(view, among=("_key", fitting)))

    def _decided(self, records: str) -> str:
        return f"""(
            select
                records.* replace (
                    records._key::varchar as _key,
                    if(records._outcome = 'retired', null, records._reasons) as _reasons
                ),
                {self.day("records")} as _day, {STATE} as _state
            from {records} as records
        )"""

    def day(self, alias: str) -> str:
        """The business day of a row."""
        column = self.feed.column(self.feed.business_date or "")
        value = f"{alias}.{quoted(column.name)}"
        if column.type == "date":
            return value
        if self.feed.timezone == "UTC":
            return f"{value}::date"
        day = f"timezone({literal(self.feed.timezone)}, timezone('UTC', {value}))::date"
        kept = f"least(greatest({day}, date '{date.min}'), date '{date.max}')"
        return f"if({value} is null, null, {kept})"

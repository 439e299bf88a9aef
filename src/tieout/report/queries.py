"""Read a feed's contents. The warehouse does the summing, and every query's result is bounded."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import date
from functools import cached_property

from tieout.archive.source_date import utc_now
from tieout.closes.period import Period
from tieout.closing.book import group_columns
from tieout.declaration.feed import Feed
from tieout.declaration.measures import currency_of
from tieout.reconciling.breaks import Breaks, breaks_of
from tieout.report.contents import Contents, plain
from tieout.report.limits import MOST
from tieout.report.rejects import listed_rejects, rejects_sheet
from tieout.report.sheets import sheet_of
from tieout.sql import Row, among, literal, quoted, render
from tieout.warehouses.reader import Warehouse

_LABELS = 4
"""The columns by which a row is named, since without a key it is known by them all."""


class Queries:
    def __init__(self, warehouse: Warehouse, feed: Feed, feeds: dict[str, Feed]) -> None:
        self.warehouse, self.feed, self.feeds = warehouse, feed, feeds

    def contents(self, deliveries: list[str], spans: list[Period], is_quick: bool) -> Contents:
        """`deliveries` get figures of their own."""
        feed, found = self.feed, Contents(str(utc_now()), plain(self.loads))
        if not self.loads:
            return found
        found.is_small = all(map(self._is_small, [feed.name, *feed.lookups]))
        found.outcomes = self._rows("outcomes", ids=among(deliveries))
        if loads := [load for load in self.loads if load["held"]]:
            found.held = self._rows("held", ids=_ids(loads))
        if feed.publish == "fact":
            counting = self.loads[:1] if feed.is_snapshots else self.loads
            is_by_file = not is_quick or sum(load["records"] for load in counting) <= MOST.scanned
            found.periods = self._periods(spans, is_by_file)
            found.is_traced = not feed.is_snapshots and (found.is_small or not is_quick)
        if found.is_traced:
            found.overtaken = self._rows(
                "overtaken",
                table=self.warehouse.located(f"_deciding_{feed.name}"),
                ids=_ids(self.loads),
                currency_sql=currency_of(feed, "sent."),
            )
        self._add_rejects(found)
        if found.is_small or not is_quick:
            found.breaks = list(map(_shown, breaks_of(self.warehouse, feed, MOST.sheet_rows)))
        self._add_lines(found)
        if found.is_small:
            self._add_history(found)
        return found

    @cached_property
    def loads(self) -> list[Row]:
        query = render("report/sql/loads.sql", ops=self.warehouse.engine.ops, feed=self.feed)
        counts = ("records", "rejected", "held", "superseded")
        return [
            row | {name: int(row[name]) for name in counts}
            for row in self.warehouse.engine.rows(query)
        ]

    def _is_small(self, name: str) -> bool:
        head = f"select 1 as one from {self._records(name)} limit {MOST.small + 1}"
        [row] = self.warehouse.engine.rows(f"select count(*) as size from ({head}) as head")
        return bool(row["size"] <= MOST.small)

    def _periods(self, spans: list[Period], is_by_file: bool) -> list[Row]:
        """Changing zone is slow, so it is done for each quarter of an hour and not for each row."""
        feed, moment = self.feed, self._moment
        day, grain = "cast(_moment as date)", [f"cast({moment} as date)"]
        is_clock = feed.business_date and feed.column(feed.business_date).type != "date"
        if is_clock and feed.timezone != "UTC":
            # A placeholder for "never" can leave the years 1 to 9999 when it changes zone.
            local = self.warehouse.engine.local_clock("_moment", feed.timezone)
            kept = f"least(greatest(cast({local} as date), date '{date.min}'), date '{date.max}')"
            day = f"case when _moment is not null then {kept} end"
            grain = [f"date_trunc('hour', {moment})", f"floor(extract(minute from {moment}) / 15)"]
        return self._rows(
            "periods", grain=grain, local_day=day, signed=spans, is_by_file=is_by_file
        )

    def _add_rejects(self, found: Contents) -> None:
        if not (loads := [load for load in self.loads if load["rejected"]]):
            return
        evidence = self._sql("open_rejects", ids=_ids(loads))
        found.reasons = self._rows("reasons", evidence=evidence)
        rows = self.warehouse.engine.rows(self._sql("rejects", evidence=evidence))
        found.rejects = plain(listed_rejects(self.feed, rows))
        found.rejects_sheet = asdict(rejects_sheet(self.feed, rows))

    def _add_lines(self, found: Contents) -> None:
        loads, records = self.loads[:1], self.loads[0]["records"]
        for load in self.loads[1 : MOST.sampled]:
            if (records := records + load["records"]) <= MOST.scanned:
                loads.append(load)
        found.lines = self._rows("lines", ids=_ids(loads))
        beaten = [one for one in loads if one["superseded"] and one["records"] <= MOST.small]
        if beaten:
            found.superseded = self._rows("superseded", ids=_ids(beaten[:1]))

    def _add_history(self, found: Contents) -> None:
        if self.feed.publish == "history":
            found.versions = self._rows("versions", groups=group_columns(self.feed)[:_LABELS])
        for history in self.feed.lookups:
            names = {
                "history": history,
                "dimension": self.warehouse.located(f"dim_{history}"),
                "groups": group_columns(self.feeds[history])[:_LABELS],
                "moment": f"facts.{self._moment}",
                "currency_sql": currency_of(self.feed, "facts."),
            }
            found.lookups[history] = self._rows("lookups", **names)
            found.groups[history] = self._rows("groups", **names) if names["groups"] else []

    @property
    def _moment(self) -> str:
        return quoted(self.feed.business_date) if self.feed.business_date else "cast(null as date)"

    def _records(self, name: str) -> str:
        return self.warehouse.located(f"records_{name}")

    def _rows(self, file: str, **names: object) -> list[Row]:
        return [plain(row) for row in self.warehouse.engine.rows(self._sql(file, **names))]

    def _sql(self, file: str, **names: object) -> str:
        return render(f"report/sql/{file}.sql", **self._names | names)

    @cached_property
    def _names(self) -> dict[str, object]:
        feed = self.feed
        return {
            "feed": feed,
            "most": MOST,
            "ops": self.warehouse.engine.ops,
            "table": self.warehouse.located(feed.published_table),
            "records": self._records(feed.name),
            "labels": feed.identity[:_LABELS],
            "currency_sql": currency_of(feed),
            "moment": self._moment,
            "horizon": f"timestamp {literal(max(load['end_at'] for load in self.loads))}",
        }


def _shown(breaks: Breaks) -> Row:
    sheet = sheet_of([*next(iter(breaks.rows), {})], ([*row.values()] for row in breaks.rows))
    listed = asdict(replace(breaks, rows=breaks.rows[: MOST.listed]))
    return {**plain(listed), "sheet": asdict(sheet)}


def _ids(loads: Sequence[Row]) -> str:
    return f"({', '.join(str(load['load_id']) for load in loads)})"

"""Derive a close's rows, totals and groups from the sources in its pack, with the recount's code."""

import csv
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path

import duckdb

from tieout.declaration.feed import READING_RULES, Feed
from tieout.packs import layout
from tieout.packs.read import Pack, open_pack
from tieout.recount.deal import dealt, workspace
from tieout.recount.derive import Deriver
from tieout.recount.money import Money, side_by_side
from tieout.recount.piles import Entry, Piles
from tieout.recount.records import Record, read_records
from tieout.recount.result import Recount
from tieout.recount.rows import RowCheck, key_text
from tieout.recount.stored import as_text
from tieout.recount.times import last_instant, local_time
from tieout.recount.values import Value, folded
from tieout.spreadsheet import unguarded
from tieout.sql import Row, parquet, scratch_duckdb

_OTHERS = object()
"""The groups that a close lists as one."""


def recount_pack(path: Path) -> Recount:
    result = Recount(path.name, "signed", source="pack")
    with workspace() as scratch, scratch_duckdb(scratch) as local:
        if pack := open_pack(path, scratch, result):
            _Check(pack, local, scratch, result).run()
    return result


class _Check:
    def __init__(
        self, pack: Pack, local: duckdb.DuckDBPyConnection, scratch: Path, result: Recount
    ) -> None:
        self._pack, self._local, self._scratch, self._result = pack, local, scratch, result
        self._close, self._feed = pack.close, pack.feeds[pack.close.feed]
        self._signed = parquet(pack.files[layout.SIGNED])
        self._names = [column.name for column in self._feed.columns]

    def run(self) -> None:
        close, result = self._close, self._result
        result.feed = f"{close.feed} {close.period}, revision {close.revision}"
        if any(basis.reading_rules != READING_RULES for basis in close.basis.values()):
            result.notes.append("It was signed by a release that read some files differently.")
        self._rows()
        for history in self._feed.lookups:
            self._lookup(self._pack.feeds[history])
        self._figures()
        self._listing()

    def _rows(self) -> None:
        feed, result, ok = self._feed, self._result, self._pack.deliveries[self._feed.name]
        piles, width = self._piles(feed), len(feed.key) + len(self._names)
        for row in self._texts([*feed.key, *self._names], "_delivery_id, _file_name, _line"):
            values = row[len(feed.key) : width]
            piles.add("signed", [(row[: len(feed.key)] or values, values, row[width:], ())])
        orders = {delivery.id: order for order, delivery in enumerate(ok)}
        result.deliveries = len(ok)
        with self._dealt(feed, piles) as deriver:
            rows = RowCheck(feed, orders, deriver, None, result, self._is_in_period)
            for records, signed in piles.groups("records", "signed"):
                result.keys += len(records)
                for key in records.keys() | signed.keys():
                    judged = deriver.judge(list(map(Record._make, records.get(key, ()))))
                    rows.check(key, judged, signed.get(key, ()))
            rows.finish()

    def _is_in_period(self, values: tuple[Value, ...]) -> bool:
        day, period = values[self._names.index(str(self._feed.business_date))], self._close.span
        if day and len(day) > 10:
            instant = datetime.fromisoformat(day).replace(tzinfo=UTC)
            day = str(local_time(instant, self._feed.zone).date())
        return day is not None and str(period.first) <= day <= str(period.last)

    def _lookup(self, history: Feed) -> None:
        """Each signed row has the groups of the version that held on its business date."""
        feed, piles, width = self._feed, self._piles(history), len(history.key)
        groups = [name for name in self._close.groups if name.startswith(f"{history.name}.")]
        names = [column.name for column in history.columns]
        places = [names.index(group.partition(".")[2]) for group in groups]
        folds = [history.column(name).fold for name in history.key]
        columns = [*feed.lookups[history.name], str(feed.business_date), *groups, *feed.identity]
        for row in self._texts(columns):
            key = tuple(part and folded(part, fold) for part, fold in zip(row, folds, strict=False))
            piles.add("signed", [(key, *row[width:])])
        with self._dealt(history, piles) as deriver:
            for records, signed in piles.groups("records", "signed"):
                for key, rows in signed.items():
                    judged = deriver.judge(list(map(Record._make, records.get(key, ()))))
                    versions = deriver.versions(judged) if judged else []
                    for _, when, *cells in rows:
                        instant = when if len(when) > 10 else last_instant(when, feed.zone)
                        at = bisect_right(versions, instant, key=lambda version: version.start)
                        held = versions[at - 1] if at and instant < versions[at - 1].end else None
                        subject = key_text(cells[len(groups) :])
                        for group, place, cell in zip(groups, places, cells, strict=False):
                            derived = held and held.values[place]
                            self._result.compare("signed", subject, group, derived, cell)

    def _figures(self) -> None:
        """The close's own figures, against the rows that have now been checked."""
        close, feed, width = self._close, self._feed, len(self._names)
        named = {
            column: {entry["value"] for entry in entries if entry["groups"] == 1}
            for column, entries in close.groups.items()
        }
        whole, parts = Money(feed), defaultdict[tuple[str, object], Money](lambda: Money(feed))
        for row in self._texts([*self._names, *named]):
            whole.add(row[:width])
            for (column, values), value in zip(named.items(), row[width:], strict=True):
                parts[column, value if value in values else _OTHERS].add(row[:width])
        stated: list[tuple[str, Money, Row]] = [
            ("(all rows)", whole, {"rows": close.rows, "totals": close.totals})
        ]
        for column, entries in close.groups.items():
            for entry in entries:
                value = entry["value"] if entry["groups"] == 1 else _OTHERS
                subject = f"{column}: {'(others)' if value is _OTHERS else value}"
                stated.append((subject, parts.pop((column, value), Money(feed)), entry))
        stated += [
            (f"{c}: (others)", money, {"rows": 0, "totals": {}}) for (c, _), money in parts.items()
        ]
        for subject, money, entry in stated:
            self._result.compare(layout.CLOSE, subject, "rows", money.rows, entry["rows"])
            amounts = {name: Decimal(amount) for name, amount in entry["totals"].items()}
            for name, sides in side_by_side(feed, money.amounts(), amounts).items():
                self._result.compare(layout.CLOSE, subject, name, *sides)

    def _listing(self) -> None:
        """signed.csv is what a person reads, so it must say what signed.parquet does."""
        listed = layout.listed_rows(self._signed, self._local.sql(f"from {self._signed}").columns)
        head = tuple(self._local.sql(listed).columns)
        rows = self._stream(f"select columns(*)::varchar from ({listed})")
        csv.field_size_limit(2**31 - 1)
        with self._pack.files[layout.SIGNED_CSV].open(
            encoding="utf-8", errors="replace", newline=""
        ) as file:
            lines = csv.reader(file)
            self._result.compare(
                layout.SIGNED_CSV, "header", "columns", head, tuple(next(lines, ()))
            )
            for number, (row, line) in enumerate(zip_longest(rows, lines, fillvalue=()), start=1):
                sides = [cell or "" for cell in row], list(map(unguarded, line))
                self._result.compare(layout.SIGNED_CSV, f"row {number}", "cells", *sides)

    def _piles(self, feed: Feed) -> Piles:
        size = sum(delivery.figures.rows for delivery in self._pack.deliveries[feed.name])
        return Piles(self._scratch, size + self._close.rows, len(feed.columns))

    def _dealt(self, feed: Feed, piles: Piles) -> AbstractContextManager[Deriver]:
        ok = self._pack.deliveries[feed.name]

        def records(order: int) -> Iterator[Entry]:
            for file in ok[order].files:
                path = self._pack.files[layout.source_name(feed.name, file)]
                for entry in read_records(
                    path, file.name, feed, order, ok[order].corrections_to(file)
                ):
                    self._result.records += feed is self._feed
                    yield entry

        return dealt(feed, ok, records, piles, self._scratch)

    def _texts(self, columns: list[str], others: str = "") -> Iterator[Entry]:
        return self._stream(f"select {as_text(columns)}, {others} from {self._signed}")

    def _stream(self, query: str) -> Iterator[Entry]:
        found = self._local.execute(query)
        while rows := found.fetchmany(2048):
            yield from rows

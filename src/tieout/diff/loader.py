"""Whether the warehouse disagrees with a file. This is a quick check; the recount is the full one."""

from collections.abc import Iterator
from decimal import Decimal
from functools import reduce
from pathlib import Path

import duckdb

from tieout.declaration.measures import measure
from tieout.diff.bench import Bench, Sheet, alike, listed
from tieout.diff.result import FileFacts
from tieout.errors import TieoutError
from tieout.health.inspection import is_sound
from tieout.project.layout import Project
from tieout.recount.numbers import EXACT
from tieout.recount.stored import Stored
from tieout.sql import among, literal, parquet, quoted
from tieout.text import counted, exact, money
from tieout.warehouses.reader import open_warehouse


class Loader:
    """What is needed is copied out at once, so that the warehouse is soon free again."""

    def __init__(self, project: Project, bench: Bench, delivery_ids: list[str]) -> None:
        self._bench, self._feed = bench, bench.feed
        self._table = bench.feed.published_table
        self._named = bench.scratch / "named.parquet"
        self._wrong = bench.scratch / "wrong.parquet"
        self._is_sound = is_sound(project)
        self.unavailable: str | None = None
        try:
            with open_warehouse(project) as warehouse:
                warehouse.execute(f"set temp_directory = {literal(bench.scratch / 'warehouse')}")
                self._copy(Stored(warehouse, bench.feed), delivery_ids)
        except (TieoutError, duckdb.Error) as error:
            self.unavailable = str(error).splitlines()[0]

    def disagreements(self, sheet: Sheet) -> list[str]:
        facts = FileFacts.of(sheet)
        id = facts.delivery_id
        if self.unavailable or id is None:
            return []
        if (facts.status == "ok") != (id in self._rows):
            held = "still holds" if id in self._rows else "has not loaded"
            return [
                f"{facts.name} is {facts.status} in the archive, but the warehouse {held} it. Run: tieout run"
            ]
        if id not in self._rows:
            return []
        if not facts.corrected:
            return [*self._logs(id, sheet), *self._published(id, sheet)]
        corrected = self._bench.read(sheet.side, is_corrected=True)
        found = [*self._logs(id, corrected), *self._published(id, corrected)]
        self._bench.release(corrected)
        return [
            f"{sentence} It has corrections, which count from the next run." for sentence in found
        ]

    def _copy(self, stored: Stored, delivery_ids: list[str]) -> None:
        feed = self._feed
        self._rows = {
            row["delivery_id"]: sum(
                n for name, n in row.items() if name.startswith("rows_") and name != "rows_in"
            )
            for row in stored.ledger("load_log", "status = 'ok'")
        }
        self._totals = {
            (id, measure(feed, total, currency)): amount
            for id, total, currency, amount in stored.stream(
                "select delivery_id, total_name, currency, sum(amount) from ops.load_totals "
                "where feed = ? group by all",
                feed.name,
            )
        }

        def copy(names: list[str], others: str, rows: str, path: Path) -> None:
            texts = ", ".join(
                f"cast({quoted(name)} as varchar) as {quoted(name)}" for name in names
            )
            stored.warehouse.execute(
                f"copy (select {texts}, {others} from {rows}) to {literal(path)} (compression uncompressed)"
            )

        engine = stored.warehouse.engine
        named = engine.picked(stored.place, f"_delivery_id in {among(delivery_ids)}")
        copy(self._bench.names, "_delivery_id, _file_name as _file, _line", named, self._named)
        if not self._is_sound:  # This reads the whole table, and builds have gated what they wrote.
            wrong = engine.readable(f"({_wrong_keys(stored)})")
            copy(["_key", "_delivery_id", "_file"], "_line", wrong, self._wrong)

    def _logs(self, id: str, sheet: Sheet) -> Iterator[str]:
        facts = FileFacts.of(sheet)
        if self._rows[id] != facts.rows:
            yield (
                f"{facts.name} has {counted(facts.rows, 'record')}, "
                f"and ops.load_log accounts for {self._rows[id]:,}."
            )
        logged_names = (name for own, name in self._totals if own == id)
        for name, sent in (dict.fromkeys(logged_names, "0") | facts.totals).items():
            added = (Decimal(reading.corrected.get(name, 0)) for reading in sheet.readings)
            amount = reduce(EXACT.add, added, Decimal(sent))
            logged = self._totals.get((id, name)) or Decimal(0)
            if logged != amount:
                yield (
                    f"{name} is {money(amount)} in {facts.name}, "
                    f"and {money(exact(logged))} in ops.load_totals."
                )

    def _published(self, id: str, sheet: Sheet) -> Iterator[str]:
        bench, feed = self._bench, self._feed
        cells = f"_file, _line, {listed(bench.names)}"
        named = f"(from {parquet(self._named)} where _delivery_id = {literal(id)})"
        on = f"a._line = b._line and a._file = b._file and {alike(bench.names)}"

        def sent_for(rows: str) -> str:
            return bench.unpacked(f"(from {sheet.view} semi join {rows} using (_file, _line))")

        bench.keep(
            "unlike", f"select {cells} from {named} as a anti join {sent_for(named)} as b on {on}"
        )
        if self._is_sound and not bench.rows("from unlike limit 1"):
            return
        bench.keep("sent", f"select {cells} from {sent_for('unlike')}")
        sent = bench.typed("sent", bench.names)
        if self._is_sound:
            wrong = "false"
        elif feed.key:
            wrong = f"_key in (select _key from {parquet(self._wrong)})"
        else:  # Such rows are known to the warehouse by other keys than here.
            own = f"{parquet(self._wrong)} where _delivery_id = {literal(id)}"
            wrong = f"(_file, _line) in (select (_file, _line) from {own})"
        [found] = bench.rows(
            f"""select count(*) as keys, min(label) as example from (
                select concat_ws(', ', {listed(feed.identity)}) as label
                from unlike as a anti join {sent} as b on {on}
                union
                select concat_ws(', ', {listed(feed.identity)}) from {sheet.view}
                where {wrong}
            )"""
        )
        if found["keys"]:
            yield (
                f"{self._table} does not show what was sent for {counted(found['keys'], 'key')} of "
                f"{sheet.side.name}, such as {found['example']}. Run: tieout recount {feed.name}"
            )


def _wrong_keys(stored: Stored) -> str:
    """A query for any engine. A key whose deciding record is clean must show that record, once."""
    feed = stored.feed
    shown, where = [column.name for column in feed.columns], "true"
    if feed.publish == "history":
        stamps = (*feed.updated_at, feed.sequence)
        shown = [name for name in shown if feed.column(name).track and name not in stamps]
        where = "is_current"
    return f"""
        select a._key, a._delivery_id, a._file_name as _file, a._line
        from {stored.warehouse.located(f"_deciding_{feed.name}")} as a
        left join (select * from {stored.place} where {where}) as b on a._key = b._key
        where a._outcome in ('loaded', 'held') and not a._is_deleted
        group by a._key, a._delivery_id, a._file_name, a._line
        having count(b._key) <> 1 or not bool_and({alike(shown)})
    """

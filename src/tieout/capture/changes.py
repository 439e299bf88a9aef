"""Read a table in half-open windows, and deliver the rows that the archive does not have yet."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import datetime

from tieout.archive.delivery import Window, reach
from tieout.capture.columns import MARKS
from tieout.capture.delivered import Delivered
from tieout.capture.difference import Difference, Group, difference_path
from tieout.capture.source import Source, moment
from tieout.capture.windows import read_from
from tieout.errors import TieoutError

KEYS_SHOWN = 5


class Changes:
    def __init__(self, source: Source) -> None:
        self.source = source
        # One that waits for its verdict is not read twice. If it fails, the next run goes back.
        standing = [d for d in source.manifest.deliveries if d.window and d.status in ("ok", None)]
        self.delivered = Delivered(source, standing)
        self.start = reach(standing)
        self.read_from = read_from(source.feed, self.start)
        self.latest = standing[-1].end if standing else None
        source.refuse_cutoff_before(self.latest)

    def take_next(self) -> None:
        """Each batch is a window of its own, and is in the archive before the next one is read."""
        source, start, lower = self.source, self.start, self.read_from
        if source.cutoff == self.latest:
            return
        recent = [
            d for d in self.delivered.deliveries
            if lower is None or d.end > lower or (d.window and d.window.undated)
        ]  # fmt: skip
        kind = "changes" if start else "initial"
        with self._table("known", Delivered(source, recent).versions()) as known:
            for end in self._batch_ends():
                with self._table("found", self._unknown(lower, end, known)) as found:
                    if self._deliver(Window(kind, _text(start), str(end), _text(lower)), found):
                        start = end
                lower = end

    def rebase(self, is_dry_run: bool) -> None:
        """Compare every row, whatever its time, and deliver the difference."""
        source = self.source
        if source.cutoff == self.latest:
            raise TieoutError(
                f"{source.feed.name} has been read up to this cut-off. Give a later one."
            )
        unknown = self._unknown(None, source.cutoff, f"({self.delivered.versions()})")
        with self._table("found", unknown) as found:
            keys = f"select distinct _tieout_key from {found}"
            live = f"({self.delivered.live(self.delivered.among(found))}) using (_tieout_key)"
            difference = Difference(
                new=self.group(f"from ({keys}) anti join {live}"),
                updated=self.group(f"from ({keys}) semi join {live}"),
                deleted=self.group(self.delivered.absent),
            )
            if not is_dry_run:
                self._deliver(Window("rebase", None, str(source.cutoff), None), found)
        path = difference_path(source.context.state, source.feed.name)
        path.write_text(json.dumps(asdict(difference)), encoding="utf-8")

    def group(self, query: str) -> Group:
        count, keys = self.source.one(
            f"select count(*), min(_tieout_key, {KEYS_SHOWN}) from ({query})"
        )
        return Group(count, [key_text(key) for key in keys or []])

    def _batch_ends(self) -> list[datetime]:
        """Rows with one time stay together, and no batch ends before a delivery that stands."""
        source = self.source
        stamp = source.columns.stamp
        after = f"{stamp} >= {moment(self.latest)}" if self.latest else f"isfinite({stamp})"
        ends = source.session.execute(f"""
            select distinct stamp
            from (
                select {stamp} as stamp, row_number() over (order by {stamp}) as place
                from ({source.rows})
                where {after} and {stamp} < {moment(source.cutoff)}
            )
            where place > 1 and (place - 1) % {source.feed.batch_rows} = 0
            order by stamp
        """)
        return [end for (end,) in ends.fetchall() if end != self.latest] + [source.cutoff]

    def _unknown(self, lower: datetime | None, end: datetime, known: str) -> str:
        """The rows of each version that has a row which `known` lacks."""
        columns = self.source.columns
        inside = f"{columns.stamp} < {moment(end)}"
        inside += f" and {columns.stamp} >= {moment(lower)}" if lower else ""
        # No window would ever hold a row without a time, so the last batch of each run takes them.
        inside += f" or {columns.stamp} is null" if end == self.source.cutoff else ""
        return f"""
            with seen as materialized ({columns.marked(inside)})
            from seen
            semi join (
                from seen anti join {known} using (_tieout_version, _tieout_row)
            ) using (_tieout_version)
        """

    def _deliver(self, window: Window, found: str) -> bool:
        """Whether there were rows. Keys are compared once a run, with its last batch."""
        source = self.source
        rows = f"select * exclude ({MARKS}) from {found}"
        before = f"timestamp '{window.start}'" if window.start else "null"
        count, late, undated = source.one(
            f"select count(*), count(*) filter (_tieout_stamp < {before}), "
            f"count(*) filter (_tieout_stamp is null) from {found}"
        )
        window = replace(window, late=late, undated=undated)
        if source.feed.hard_deletes and window.end == str(source.cutoff):
            with self._table("absent", self.delivered.absent) as absent:
                if gone := source.one(f"select count(*) from {absent}")[0]:
                    keys = gone + source.one(f"select count(*) from ({self.delivered.kept})")[0]
                    rows += f" union all by name {self.delivered.deletes(absent)}"
                    self._archive(replace(window, gone=gone, keys=keys), rows)
                    return True
        if count:
            self._archive(window, rows)
        return bool(count)

    def _archive(self, window: Window, rows: str) -> None:
        source, manifest = self.source, self.source.manifest
        with source.exported(rows) as (path, sha256):
            # What was refused is not offered again until the table gives something else.
            if not any(
                d.window and (d.window.start, d.sha256) == (window.start, sha256)
                for d in manifest.deliveries
                if d.status in ("quarantined", "discarded")
            ):
                end = datetime.fromisoformat(window.end)
                manifest.note(source.deliver(path, "window", end), window)
                manifest.commit()

    @contextmanager
    def _table(self, name: str, query: str) -> Iterator[str]:
        table = f"tieout_{name}"
        self.source.session.execute(f"create or replace temp table {table} as {query}")
        yield table
        self.source.session.execute(f"drop table {table}")


def key_text(key: str) -> str:
    return ", ".join(part or "" for part in json.loads(key))


def _text(instant: datetime | None) -> str | None:
    return str(instant) if instant else None

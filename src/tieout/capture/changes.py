"""Deliver, in half-open windows, the rows of a table that the archive does not have yet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import datetime

from tieout.archive.delivery import Delivery, Window, reach
from tieout.caches import write_cache
from tieout.capture.columns import MARKS, key_text
from tieout.capture.comparison import Comparison
from tieout.capture.delivered import Delivered
from tieout.capture.difference import Difference, Group, difference_path
from tieout.capture.drift import drift_findings, withheld_findings
from tieout.capture.source import Source, moment
from tieout.errors import TieoutError
from tieout.sql import Row

KEYS_SHOWN = 5


class Changes:
    """The whole table is compared, so a row is found whatever its time says."""

    def __init__(self, source: Source) -> None:
        self.source = source
        # One that waits for its verdict is not read twice. If it fails, the next run goes back.
        standing = [d for d in source.manifest.deliveries if d.window and d.status in ("ok", None)]
        self.delivered = Delivered(source, standing)
        self.start = reach(standing)
        self.latest = standing[-1].end if standing else None
        self.findings: list[Row] = []
        source.refuse_cutoff_before(self.latest)

    def take_next(self) -> None:
        """Each batch is a window of its own, and is in the archive before the next one is cut."""
        source, start, lower = self.source, self.start, None
        kind = "changes" if start else "initial"
        with self._compared() as (comparison, found):
            for end in self._batch_ends(found):
                inside = f"_tieout_stamp < {moment(end)}"
                inside += f" and _tieout_stamp >= {moment(lower)}" if lower else ""
                # No window would ever hold a row without a time, so the last batch takes them.
                inside += " or _tieout_stamp is null" if end == source.cutoff else ""
                window = Window(kind, _text(start), str(end), _text(lower))
                if self._deliver(window, f"(from {found} where {inside})", comparison):
                    start = end
                lower = end

    def rebase(self) -> None:
        """Show the difference, and deliver it as one window, even if it has been discarded."""
        source = self.source
        if source.cutoff == self.latest:
            raise TieoutError(
                f"{source.feed.name} has been read up to this cut-off. Give a later one."
            )
        with self._compared() as (comparison, found):
            keys = f"select distinct _tieout_key from {found}"
            live = f"({self.delivered.live(found)}) using (_tieout_key)"
            difference = Difference(
                new=self._group(f"from ({keys}) anti join {live}"),
                updated=self._group(f"from ({keys}) semi join {live}"),
                deleted=self._group(self.delivered.live(comparison.lost)),
            )
            self._deliver(Window("rebase", None, str(source.cutoff), None), found, comparison)
        write_cache(difference_path(source.state, source.feed.name), asdict(difference))

    @contextmanager
    def _compared(self) -> Iterator[tuple[Comparison, str]]:
        """The comparison, and a table of the rows before the cut-off that are to be delivered."""
        source, columns = self.source, self.source.columns
        due = f"coalesce({columns.stamp} < {moment(source.cutoff)}, true)"
        comparison = Comparison.of(self.delivered)
        if not self.delivered.deliveries:
            with source.table("found", columns.marked(due)) as found:
                yield comparison, found
            return
        with (
            comparison.stored() as stored,
            source.table("changed", f"from {stored.changed}") as changed,
        ):
            self.findings += drift_findings(stored)
            suspects = f"{due} and coalesce({columns.among(changed)}, true)"
            rows = f"from ({columns.marked(suspects)}) semi join {changed} using (_tieout_version)"
            with source.table("found", rows) as found:
                yield stored, found

    def _group(self, query: str) -> Group:
        count, keys = self.source.one(
            f"select count(*), min(_tieout_key, {KEYS_SHOWN}) from ({query})"
        )
        return Group(count, [key_text(key) for key in keys or []])

    def _batch_ends(self, found: str) -> list[datetime]:
        """Rows with one time stay together, and no batch ends before a delivery that stands."""
        source = self.source
        after = f">= {moment(self.latest)}" if self.latest else "> '-infinity'"
        ends = source.session.execute(f"""
            select distinct stamp
            from (
                select _tieout_stamp as stamp, row_number() over (order by _tieout_stamp) as place
                from {found}
                where _tieout_stamp {after}
            )
            where place > 1 and (place - 1) % {source.feed.batch_rows} = 0
            order by stamp
        """)
        return [end for (end,) in ends.fetchall() if end != self.latest] + [source.cutoff]

    def _deliver(self, window: Window, found: str, comparison: Comparison) -> bool:
        """Whether there were rows. Lost keys go with a run's last batch."""
        source = self.source
        rows = f"select * exclude ({MARKS}) from {found}"
        before = f"timestamp '{window.start}'" if window.start else "null"
        count, late, undated = source.one(
            f"select count(*), count(*) filter (_tieout_stamp < {before}), "
            f"count(*) filter (_tieout_stamp is null) from {found}"
        )
        window = replace(window, late=late, undated=undated)
        if source.feed.hard_deletes and window.end == str(source.cutoff):
            with source.table("absent", self.delivered.live(comparison.lost)) as absent:
                if gone := source.one(f"select count(*) from {absent}")[0]:
                    keys = gone + source.one(f"select count(*) from {comparison.kept}")[0]
                    rows += f" union all by name {self.delivered.deletes(absent)}"
                    self._archive(replace(window, gone=gone, keys=keys), rows)
                    return True
        if count:
            self._archive(window, rows)
        return bool(count)

    def _archive(self, window: Window, rows: str) -> None:
        source, manifest = self.source, self.source.manifest
        rebase = f"tieout rebase {source.feed.name}"
        if source.rebase.get(source.feed.name):
            self.findings += withheld_findings(source, rows, "that was a dry run", rebase)
            return
        if source.cutoff == self.latest:
            cause = "it has been read at this cut-off before. Give a later one"
            self.findings += withheld_findings(source, rows, cause, "tieout run")
            return
        with source.exported(rows) as (path, sha256):
            # What was refused is not offered again until the table gives something else.
            if any(d.sha256 == sha256 for d in manifest.blocking(source.feed)):
                return
            if discarded := self._discarded(window, sha256):
                cause = f"they were discarded as {discarded.name}"
                self.findings += withheld_findings(source, rows, cause, rebase)
                return
            end = datetime.fromisoformat(window.end)
            manifest.note(source.deliver(path, "window", end), window)
            manifest.commit()

    def _discarded(self, window: Window, sha256: str) -> Delivery | None:
        """The discarded delivery of the same rows. A rebase asks for them all the same."""
        same = (
            d for d in reversed(self.source.manifest.deliveries)
            if d.status == "discarded" and d.sha256 == sha256 and d.window
            and d.window.start in (window.start, None)
        )  # fmt: skip
        return None if window.kind == "rebase" else next(same, None)


def _text(instant: datetime | None) -> str | None:
    return str(instant) if instant else None

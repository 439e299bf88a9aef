"""What a table's windows have delivered so far, read from the archive and from nowhere else."""

import glob
from dataclasses import dataclass
from functools import cached_property

from tieout.archive.delivery import Delivery
from tieout.capture.columns import MARKS, Columns
from tieout.capture.source import Source
from tieout.ledgers import literal
from tieout.warehouse import quoted


@dataclass(frozen=True)
class Delivered:
    source: Source
    deliveries: list[Delivery]
    """In source order."""

    @cached_property
    def columns(self) -> Columns:
        source = self.source
        paths = [source.manifest.path(d.files[0], verify=False) for d in self.deliveries]
        if not paths:
            return source.columns_of(f"select *, 0 as _tieout_order from ({source.rows}) limit 0")
        files = ", ".join(literal(glob.escape(str(path))) for path in paths)
        return source.columns_of(
            "select *, file_index as _tieout_order "
            f"from read_parquet([{files}], union_by_name = true, hive_partitioning = false)"
        )

    def versions(self, where: str = "true") -> str:
        """The marks of each version, as the last delivery that had it gave it."""
        return f"""
            select {MARKS}, {self._is_gone} as _tieout_gone, _tieout_order
            from ({self.columns.marked(where)})
            qualify _tieout_order = max(_tieout_order) over (partition by _tieout_version)
        """

    def live(self, where: str = "true") -> str:
        """The marks of each key's top-ranked row, unless that is a hard delete."""
        return f"""
            from ({self.versions(where)})
            where _tieout_key is not null and _tieout_stamp is not null
            qualify not _tieout_gone and row_number() over (
                partition by _tieout_key
                order by _tieout_stamp desc, _tieout_sequence desc, _tieout_gone, _tieout_row
            ) = 1
        """

    @property
    def absent(self) -> str:
        """Those of `live` whose key the table no longer has."""
        return self.live(self.among(f"({self._keys} except {self._present})"))

    @property
    def kept(self) -> str:
        """The delivered keys that the table still has."""
        return f"{self._keys} intersect {self._present}"

    def among(self, keys: str) -> str:
        """A condition that spares the rows of all other keys their hashing."""
        return f"{self.columns.key} in (select _tieout_key from {keys})"

    def deletes(self, absent: str) -> str:
        """Each absent key's last row again, marked. Its time stays, so it wins as the later copy."""
        feed, now = self.source.feed, self.source.columns
        cells = [
            f"{'true' if column.name == feed.hard_deletes else self.columns.value(column)} "
            f"as {quoted(name)}"
            for column in feed.columns
            for name in now.names(column)
        ]
        rows = self.columns.marked(self.among(absent))
        return (
            f"select distinct on (_tieout_key) {', '.join(cells)} from ({rows}) "
            f"semi join {absent} using (_tieout_key, _tieout_row)"
        )

    @property
    def _keys(self) -> str:
        return f"select {self.columns.key} as _tieout_key from ({self.columns.query})"

    @property
    def _present(self) -> str:
        return f"select {self.source.columns.key} from ({self.source.rows})"

    @property
    def _is_gone(self) -> str:
        feed = self.source.feed
        flag = self.columns.value(feed.column(feed.hard_deletes)) if feed.hard_deletes else "null"
        return f"coalesce({flag}::boolean, false)"

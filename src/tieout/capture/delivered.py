"""What a table has delivered so far, read from the archive and from nowhere else."""

import glob
from dataclasses import dataclass
from functools import cached_property

from tieout.archive.delivery import Delivery
from tieout.capture.columns import Columns, top_ranked
from tieout.capture.source import Source
from tieout.sql import literal, quoted


@dataclass(frozen=True)
class Delivered:
    source: Source
    deliveries: list[Delivery]
    """In source order."""

    @cached_property
    def columns(self) -> Columns:
        source = self.source
        paths = source.manifest.paths([delivery.files[0] for delivery in self.deliveries])
        if not paths:
            return source.columns_of(f"select *, 0 as _tieout_order from ({source.rows}) limit 0")
        files = ", ".join(literal(glob.escape(str(path))) for path in paths)
        return source.columns_of(
            "select *, file_index as _tieout_order "
            f"from read_parquet([{files}], union_by_name = true, hive_partitioning = false)"
        )

    def live(self, keys: str) -> str:
        """The top-ranked row of each of these keys, with its marks, unless that is a hard delete."""
        return f"from ({top_ranked(self.source.feed, self.rows_of(keys))}) where not _tieout_gone"

    def rows_of(self, keys: str) -> str:
        marked = self.columns.marked(self.columns.among(keys))
        return f"select *, {self._is_gone} as _tieout_gone from ({marked})"

    def deletes(self, absent: str) -> str:
        """Rows of `live` again, marked. Its time stays, so it wins as the later copy."""
        feed, now = self.source.feed, self.source.columns
        cells = [
            f"{'true' if column.name == feed.hard_deletes else self.columns.value(column)} "
            f"as {quoted(name)}"
            for column in feed.columns
            for name in now.names(column)
        ]
        return f"select {', '.join(cells)} from {absent}"

    @property
    def _is_gone(self) -> str:
        feed = self.source.feed
        flag = self.columns.value(feed.column(feed.hard_deletes)) if feed.hard_deletes else "null"
        return f"coalesce({flag}::boolean, false)"

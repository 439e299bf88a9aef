"""The Parquet file in which a file's records are kept as cleaned text, with `_line` and `_malformed`.

Most records of a snapshot are only compared with those of the one before, and summed. So the cells
that no sum needs are packed into one, which is quicker to write, to read and to compare.
"""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tieout.declaration.feed import Feed
from tieout.reading.cells import BETWEEN, packed_columns
from tieout.reading.records import schema_of


class Writer:
    """The file is a cache of the archive, so the settings are those that write fastest."""

    def __init__(self, path: Path, feed: Feed) -> None:
        self._packed = packed_columns(feed)
        self._file = pq.ParquetWriter(
            path,
            stored(schema_of(feed).empty_table(), self._packed).schema,
            compression="none",
            write_statistics=False,
            # A dictionary pays for a column of few values, and is soon given up for any other.
            use_dictionary=not self._packed,
            dictionary_pagesize_limit=1 << 14,
            write_batch_size=1 << 12,
        )

    def write(self, records: pa.Table) -> None:
        self._file.write_table(stored(records, self._packed))

    def close(self) -> None:
        self._file.close()


def stored(records: pa.Table, packed: list[str]) -> pa.Table:
    if not packed:
        return records
    cells = records.select(packed).columns
    joined = pc.binary_join_element_wise(*cells, BETWEEN, null_handling="replace")
    return records.drop_columns(packed).append_column("_packed", joined.cast(pa.binary()))

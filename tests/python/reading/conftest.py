import gzip
import io
from dataclasses import dataclass

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tieout.declaration.feed import Column, Feed
from tieout.reading import source
from tieout.reading.cells import unpacked
from tieout.reading.read import read_file
from tieout.reading.records import schema_of
from tieout.reading.result import Reading
from tieout.sql import parquet

PAYMENTS = (Column("id", "varchar"), Column("amt", "decimal(18,2)"))


@dataclass
class Result:
    reading: Reading
    rows: list[tuple] | None
    """(line, malformed text, *cells) of each record written."""

    @property
    def cells(self):
        return [row[2:] for row in self.rows]

    def refused(self, problem, *phrases):
        assert self.reading.problem == problem
        assert self.rows is None
        for phrase in phrases:
            assert phrase in self.reading.detail


@pytest.fixture
def read(tmp_path):
    """Read text, bytes or an Arrow table as a feed of payments, unless settings say otherwise."""

    def run(content, name="t.csv", *, pack=False, columns=PAYMENTS, **settings):
        if isinstance(content, pa.Table):
            pq.write_table(content, buffer := io.BytesIO())
            content, name = buffer.getvalue(), "t.parquet"
        data = content.encode() if isinstance(content, str) else content
        if pack:
            data, name = gzip.compress(data), f"{name}.gz"
        totals = tuple(column.name for column in columns if column.name == "amt")
        feed = Feed("t", tuple(columns), **{"key": ("id",), "totals": totals, **settings})
        (tmp_path / "copy").write_bytes(data)
        out = tmp_path / "out.parquet"
        reading = read_file(tmp_path / "copy", name, feed, out)
        if not out.exists():
            return Result(reading, None)
        table = pq.ParquetFile(out).read()
        if "_packed" in table.column_names:
            with duckdb.connect() as session:
                table = session.sql(f"from {unpacked(feed, parquet(out))}").to_arrow_table()
        table = table.select(schema_of(feed).names)
        assert table.num_rows == reading.rows
        return Result(reading, [tuple(row.values()) for row in table.to_pylist()])

    return run


@pytest.fixture
def chunk_bytes(monkeypatch):
    """Set how much is read at a time, so that a small file crosses many boundaries."""
    return lambda size: monkeypatch.setattr(source, "CHUNK_BYTES", size)

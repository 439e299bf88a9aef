"""What can be told about a file only from its typed values, once all of it has been read."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tieout.declaration.feed import Column, Feed
from tieout.reading.cells import SETTLED, landed, read_cell, rule
from tieout.reading.problems import Ambiguous
from tieout.reading.records import Notes, writer_of
from tieout.reading.times import read_formatted
from tieout.sql import literal, parquet, quoted, render

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def require_whole_rows(records: Path, feed: Feed, notes: Notes) -> None:
    """Only a delete may leave out a required column, or as a change a total."""
    if notes.missing and _first_update(records, feed, None):
        raise notes.missing
    for total, lines in {} if feed.is_snapshots else notes.left_out.items():
        if line := _first_update(records, feed, pa.chunked_array(lines)):
            raise Ambiguous(
                f"Line {line} leaves out {total}, which may be blank or unchanged. An update must "
                "carry the whole row: have the sender write every column, nulls too. If a record "
                f"without it has none, give {total} `optional: true`."
            )


def _first_update(records: Path, feed: Feed, lines: pa.ChunkedArray | None) -> int | None:
    """The first of these lines, or of all, that is a record and no delete."""
    with _session(records) as session:
        if lines is not None:
            session.register("lines_in_doubt", pa.table({"_line": lines}))
        query = render(
            "reading/sql/first_update.sql",
            texts=parquet(records),
            values={quoted(c.name): read_cell(feed, c, landed(c)) for c in feed.columns},
            is_of_all=lines is None,
            deleted_when=rule(feed.deleted_when or "false"),
        )
        line: int | None = session.execute(query).fetchall()[0][0]
        return line


def settle_formats(records: Path, feed: Feed) -> None:
    """Where a column's formats read a cell differently, note beside it what the right one reads."""
    columns = [column for column in feed.columns if column.formats[1:]]
    if not columns:
        return
    with _session(records) as session:
        settled = {c.name: found for c in columns if (found := _settled(session, records, c, feed))}
    if not settled:
        return
    with TemporaryDirectory(dir=records.parent) as scratch:
        # It is written again in place, and so keeps its permissions.
        before = shutil.copy(records, scratch)
        with pq.ParquetFile(before) as file, writer_of(records, feed) as writer:
            for batch in file.iter_batches(1 << 18):
                for name, (cells, meanings) in settled.items():
                    meant = pc.coalesce(meanings.take(pc.index_in(batch[name], cells)), batch[name])
                    batch = batch.set_column(batch.column_names.index(name), name, meant)
                writer.write_batch(batch)


def _settled(
    session: "DuckDBPyConnection", records: Path, column: Column, feed: Feed
) -> tuple[pa.Array, pa.Array] | None:
    """The cells that can be read in two ways, and each with its meaning."""
    readings = [read_formatted(feed, column, "cell", pattern) for pattern in column.formats]
    query = render(
        "reading/sql/readings.sql",
        texts=parquet(records),
        column=quoted(column.name),
        readings=readings,
        settled=literal(SETTLED),
    )
    table = session.sql(query).to_arrow_table().combine_chunks()
    doubtful = table.filter(table["is_in_doubt"])
    if not len(doubtful):
        return None
    names = {f"reading_{n}": pattern for n, pattern in enumerate(column.formats, 1)}
    rivals = [name for name in names if doubtful[name].null_count < len(doubtful)]
    read = len(pc.coalesce(*(table[name] for name in rivals)).drop_null())
    fitting = [name for name in rivals if len(table) - table[name].null_count == read]
    if len({tuple(doubtful[name].to_pylist()) for name in fitting}) != 1:
        listed = " and ".join(f'"{names[name]}"' for name in fitting or rivals)
        raise Ambiguous(
            f"On line {pc.min(doubtful['first_line'])}, {column.name} reads differently under "
            f"{listed}, and {'each fits' if fitting else 'none of them fits'} the whole column. "
            "Leave the one that the sender uses in its `format`."
        )
    cells, value = doubtful["cell"].chunk(0), doubtful[fitting[0]].chunk(0)
    zone = "Z" if column.type == "timestamp" else ""
    return cells, pc.binary_join_element_wise(cells, SETTLED, value, zone, "")


@contextmanager
def _session(records: Path) -> Iterator["DuckDBPyConnection"]:
    import duckdb

    from tieout.reading.functions import define_functions

    with (
        TemporaryDirectory(dir=records.parent) as spill,
        duckdb.connect(config={"temp_directory": spill}) as session,
    ):
        session.execute("set enable_progress_bar = false")
        define_functions(session)
        yield session

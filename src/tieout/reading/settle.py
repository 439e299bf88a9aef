"""What can be told about a file only from its typed values, once all of it has been read."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Column, Feed
from tieout.declaration.measures import currency_of
from tieout.reading.cells import SETTLED, is_unfit, landed, read_cell, rule, unpacked
from tieout.reading.problems import Ambiguous
from tieout.reading.records import Notes
from tieout.reading.times import read_formatted
from tieout.sql import literal, parquet, quoted, render, scratch_duckdb

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


Meanings = dict[str, tuple[pa.Array, pa.Array]]
"""By column, the cells that its formats read differently, and each with its settled value."""


class Session:
    """A DuckDB that is started only if a file needs one."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._stack = scratch, ExitStack()

    @cached_property
    def connection(self) -> "DuckDBPyConnection":
        from tieout.reading.functions import define_functions

        spill = self._stack.enter_context(TemporaryDirectory(dir=self._scratch))
        connection = self._stack.enter_context(scratch_duckdb(spill))
        define_functions(connection)
        return connection

    def close(self) -> None:
        self._stack.close()


def require_whole_rows(session: Session, records: Path, feed: Feed, notes: Notes) -> None:
    """Only a delete may leave out a required column, or as a change a total."""
    if notes.missing and _first_update(session, records, feed, None):
        raise notes.missing
    for total, lines in {} if feed.is_snapshots else notes.left_out.items():
        if line := _first_update(session, records, feed, pa.chunked_array(lines)):
            raise Ambiguous(
                f"Line {line} leaves out {total}, which may be blank or unchanged. An update must "
                "carry the whole row: have the sender write every column, nulls too. If a record "
                f"without it has none, give {total} `optional: true`."
            )


def _first_update(
    session: Session, records: Path, feed: Feed, lines: pa.ChunkedArray | None
) -> int | None:
    """The first of these lines, or of all, that is a record, and no delete or ignored one."""
    if lines is not None:
        session.connection.register("lines_in_doubt", pa.table({"_line": lines}))
    query = render(
        "reading/sql/first_update.sql",
        records_file=unpacked(feed, parquet(records)),
        values=_values(feed),
        is_of_all=lines is None,
        is_spared=_any_of([feed.deleted_when or "false", *feed.ignore.values()]),
    )
    line: int | None = session.connection.execute(query).fetchall()[0][0]
    return line


def balance_break(session: Session, records: Path, feed: Feed) -> str | None:
    """Where a running balance is not its neighbour's plus the amount, whichever way the file runs."""
    values = _values(feed)
    for name, total in feed.balance.items():
        amounts = [feed.column(total), *feed.inputs_of(feed.column(total))]
        unfit = (is_unfit(feed, c, landed(c), f"({values[quoted(c.name)]})") for c in amounts)
        query = render(
            "reading/sql/balance.sql",
            records_file=unpacked(feed, parquet(records)),
            values=values,
            balance=quoted(name),
            amount=quoted(total),
            currency_sql=currency_of(feed),
            is_unknown=" or ".join(unfit),
            is_ignored=_any_of(["false", *feed.ignore.values()]),
        )
        [found] = session.connection.execute(query).fetchall()
        breaks, line = min(found[:2], found[2:], key=lambda way: way[0])
        if breaks:
            return (
                f"On line {line}, {name} does not follow from the line above it and {total}"
                f"{f', nor on {breaks - 1:,} more' if breaks > 1 else ''}. A line may be missing."
            )
    return None


def _values(feed: Feed) -> dict[str, str]:
    return {quoted(c.name): read_cell(feed, c, landed(c)) for c in feed.columns}


def _any_of(conditions: list[str]) -> str:
    return " or ".join(map(rule, conditions))


def settled_formats(session: Session, records: Path, feed: Feed) -> Meanings:
    found = {c.name: _settled(session, records, c, feed) for c in feed.columns if c.formats[1:]}
    return {name: meanings for name, meanings in found.items() if meanings}


def _settled(
    session: Session, records: Path, column: Column, feed: Feed
) -> tuple[pa.Array, pa.Array] | None:
    """The cells that can be read in two ways, and each with its meaning."""
    readings = [read_formatted(feed, column, "cell", pattern) for pattern in column.formats]
    query = render(
        "reading/sql/readings.sql",
        records_file=unpacked(feed, parquet(records)),
        column=quoted(column.name),
        readings=readings,
        settled=literal(SETTLED),
    )
    table = session.connection.sql(query).to_arrow_table().combine_chunks()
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

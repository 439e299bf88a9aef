"""A feed's table in one run: how to query it, and how to archive what a query gives."""

import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from tieout.archive.delivery import Delivery, File
from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.archive.store import file_hash
from tieout.capture.columns import Columns
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.intake.arrivals import form_deliveries
from tieout.reading.functions import define_functions
from tieout.sql import literal, quoted
from tieout.text import printable
from tieout.warehouses.engine import Engine

_AS_TEXT = re.compile(r"HUGEINT$|^(INTERVAL|BLOB|BIT|TIME WITH TIME ZONE)$")
"""The types that Parquet would not give back as they are."""


@dataclass(frozen=True)
class Table:
    """What a feed's `table` stands for, and how this run reads it."""

    relation: str
    seed_file: Path | None
    cutoff: str
    state: Path
    rebase: dict[str, bool]
    """By feed to be read afresh, whether that is a dry run."""


class Source:
    def __init__(
        self,
        engine: Engine,
        table: Table,
        manifest: Manifest,
        feed: Feed,
        cutoff: datetime,
    ) -> None:
        define_functions(engine.local)
        relation, self.state, self.rebase = table.relation, table.state, table.rebase
        self.session, self.manifest = engine.local, manifest
        self.feed, self.name, self.cutoff = feed, relation, cutoff
        whole = self.columns_of(f"from {engine.readable(f'(select * from {relation} limit 0)')}")
        self._check_columns(whole)
        names = ", ".join(map(quoted, whole.declared))
        self.relation = engine.readable(f"(select {names} from {relation})")
        cells = [
            f"{quoted(name)}{'::varchar' if _AS_TEXT.search(whole.types[name]) else ''} "
            f"as {quoted(name)}"
            for name in whole.declared
        ]
        cells += [f"false as {quoted(feed.hard_deletes)}"] if feed.hard_deletes else []
        self.rows = f"select {', '.join(cells)} from {self.relation}"
        self.columns = self.columns_of(self.rows)

    def _check_columns(self, whole: Columns) -> None:
        feed = self.feed
        if feed.hard_deletes and whole.names(feed.column(feed.hard_deletes)):
            raise TieoutError(
                f"{self.name} has a column {feed.hard_deletes} of its own, and `hard_deletes` of "
                f"{feed.name} names one for tieout to fill. Give that one another name."
            )
        if missing := [c.name for c in feed.columns if not (c.optional or whole.names(c))]:
            raise TieoutError(
                f"{self.name} lacks {', '.join(missing)}, so {feed.name} was not read. It has "
                f"{printable(', '.join(whole.types))}. If the table uses another name, add it to the "
                "column's `aliases`; if the column may be left out, set `optional: true`."
            )

    def columns_of(self, query: str) -> Columns:
        return Columns(self.session, self.feed, query)

    def one(self, query: str) -> tuple[Any, ...]:
        return self.session.execute(query).fetchall()[0]

    @contextmanager
    def table(self, name: str, query: str) -> Iterator[str]:
        table = f"tieout_{name}"
        self.session.execute(f"create or replace temp table {table} as {query}")
        yield table
        self.session.execute(f"drop table {table}")

    def refuse_cutoff_before(self, latest: datetime | None) -> None:
        if latest and self.cutoff < latest:
            raise TieoutError(
                f"The cut-off {self.cutoff} UTC lies before {latest} UTC, up to which "
                f"{self.feed.name} has been read. Give a later one, or leave it out."
            )

    def has_stamps_after(self, instant: datetime) -> bool:
        """Whether the cut-off has passed a row that was in the future at that instant."""
        stamp = self.columns.stamp
        passed = f"{stamp} > {moment(instant)} and {stamp} <= {moment(self.cutoff)}"
        return bool(self.one(f"select exists (from ({self.rows}) where {passed})")[0])

    @contextmanager
    def exported(self, query: str) -> Iterator[tuple[Path, str]]:
        """A scratch Parquet file and its hash. It is sorted, so the same rows give the same bytes."""
        # DuckDB chooses the file's first mode, so the folder keeps others out until it is set.
        folder = self.state / self.feed.name / "extract"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        path = folder / "table.parquet"
        try:
            self.session.execute(f"copy (from ({query}) order by all) to {literal(path)}")
            self._narrow_mode(path)
            yield path, file_hash(path)
        finally:
            shutil.rmtree(folder)

    def _narrow_mode(self, path: Path) -> None:
        """Leave no permission that the warehouse's file lacks, or that of the table's database."""
        made = path.stat()
        mode = stat.S_IMODE(made.st_mode)
        databases = self.session.execute(
            "select database_name, path, database_name = current_database() from duckdb_databases()"
        )
        for name, file, is_warehouse in databases.fetchall():
            is_its_own = self.name.lower().startswith(f"{quoted(name.lower())}.")
            if (is_warehouse or is_its_own) and file and Path(file).is_file():
                found = Path(file).stat()
                mode &= found.st_mode | stat.S_IRWXU
                if found.st_gid != made.st_gid and not found.st_mode & stat.S_IROTH:
                    mode &= ~stat.S_IRWXG
        path.chmod(mode)

    def deliver(self, path: Path, role: str, instant: datetime) -> Delivery:
        """Archive a file as the delivery of that instant. The caller commits the manifest."""
        now, source_date = utc_now(), f"{instant.isoformat()}Z"
        name = f"{'.'.join(self.feed.table_names)}_{source_date.replace(':', '-')}.parquet"
        prefix = f"{source_date[:10]}_{now:%Y%m%dT%H%M%S.%f}Z"
        stored, sha256, size = self.manifest.store.put(path, prefix, name)
        file = File(name, role, stored, sha256, size, now.isoformat(), source_date)
        self.manifest.note_file(file)
        form_deliveries(self.manifest, self.feed)
        return next(delivery for delivery in self.manifest.deliveries if file in delivery.files)


def moment(instant: datetime) -> str:
    return f"timestamp '{instant}'"

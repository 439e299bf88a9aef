"""Parquet files in a folder that Trino's workers share, each batch as a table of a Hive catalog.

<shared folder>/<Iceberg catalog>/copy_<random>/ is the table of that name in the Hive schema
that is named after the Iceberg catalog. A name is never used again and a folder never changes once
it is a table, so no cached listing can be out of date.
"""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tieout.sql import literal, quoted
from tieout.warehouses.engine import EngineError
from tieout.warehouses.trino.client import Client


@dataclass(frozen=True)
class SharedFolder:
    client: Client
    hive_catalog: str
    root: Path

    @classmethod
    def of(
        cls, client: Client, project: Path, state: Path, given: dict[str, Any]
    ) -> "SharedFolder":
        """The defaults suit a cluster on this machine. A folder is given from the project's."""
        folder = project / (given.get("shared_folder") or state / "shared")
        return cls(client, given.get("hive_catalog") or "hive", folder.resolve())

    def new(self) -> Path:
        """The name of a batch. Its folder is not made."""
        self._folder.mkdir(parents=True, exist_ok=True)
        return self._folder / f"copy_{uuid.uuid4().hex}"

    def batches(self) -> list[Path]:
        named = re.compile("copy_[0-9a-f]{32}")
        return [path for path in self._folder.glob("*") if named.fullmatch(path.name)]

    def table(self, batch: Path) -> str:
        return f"{self._schema}.{quoted(batch.name)}"

    def offer(self, batch: Path, columns: list[str], rows: int) -> None:
        """Make a table of a batch, and check that Trino finds all of its rows."""
        table = self.table(batch)
        with self._sharing():
            self.client.run(f"create table {table} ({', '.join(columns)}) with ({_at(batch)})")
            found = self.client.run(f"select count(*) as n from {table}").rows[0]["n"]
            if found != rows:
                raise EngineError(f"It found {found:,} of {rows:,} records.")

    def receive(self, batch: Path, query: str) -> int:
        """Have Trino write the rows of a query into a batch. Gives their number."""
        with self._sharing():
            written = self.client.run(
                f"create table {self.table(batch)} with ({_at(batch)}) as {query}"
            )
        return int(written.rows[0]["rows"])

    def remove(self, batch: Path) -> None:
        self.client.run(f"drop table if exists {self.table(batch)}")
        shutil.rmtree(batch, ignore_errors=True)

    def unshared(self, detail: object) -> EngineError:
        return EngineError(
            f"Files could not be passed to or from Trino through {self.root} and the catalog "
            f"{self.hive_catalog}. {detail}\nEvery node needs that folder at that same path, and a "
            "Hive catalog that may make tables in it. Put that right, or set the variables "
            "tieout_shared_folder and tieout_hive_catalog, and run this again."
        )

    @property
    def _folder(self) -> Path:
        return self.root / self.client.catalog

    @property
    def _schema(self) -> str:
        return f"{quoted(self.hive_catalog)}.{quoted(self.client.catalog)}"

    @contextmanager
    def _sharing(self) -> Iterator[None]:
        try:
            self.client.run(f"create schema if not exists {self._schema}")
            yield
        except EngineError as error:
            raise self.unshared(error) from error


def _at(batch: Path) -> str:
    return f"format = 'PARQUET', external_location = {literal(f'file://{batch}')}"

"""Write the report while DuckDB moves a build's changes into its file, and not afterwards."""

import gc
import threading
from typing import TYPE_CHECKING, Any, Self, cast

if TYPE_CHECKING:
    from tieout.warehouses.reader import Warehouse


class LateClose:
    """Keeps dbt-duckdb from ending a build with a checkpoint. What is committed is safe without it."""

    def __enter__(self) -> Self:
        gc.disable()  # As for the build, which these imports are a part of.
        from dbt.adapters.duckdb.environments.local import LocalEnvironment

        self._kind = cast(Any, LocalEnvironment)
        self._checkpoint, self._close = self._kind.checkpoint, self._kind.close
        self._environments: set[Any] = set()
        self._threads: list[threading.Thread] = []
        self._kind.checkpoint = self._kind.close = lambda own: self._environments.add(own)
        return self

    def built(self) -> "Warehouse | None":
        """Begin the checkpoint. Gives the open warehouse, unless dbt never got as far as that."""
        from tieout.sql import quoted
        from tieout.warehouses.duck import DuckDb
        from tieout.warehouses.ops_schema import built_schema, prefix
        from tieout.warehouses.reader import Warehouse

        for environment in self._environments:
            if environment.conn:
                catalog = environment.creds.database
                cursor = environment.conn.cursor().execute(f"use {quoted(catalog)}")
                warehouse = Warehouse(
                    cursor, DuckDb(cursor, prefix(catalog, built_schema("duckdb")))
                )
                self._threads.append(threading.Thread(target=self._checkpoint, args=[environment]))
                self._threads[-1].start()
                return warehouse
        return None

    def __exit__(self, *_: object) -> None:
        self._kind.checkpoint, self._kind.close = self._checkpoint, self._close
        for thread in self._threads:
            thread.join()
        for environment in self._environments:
            environment.close()

"""A test's project on Trino."""

import os
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
from cluster import Cluster
from twins import OnServer, table_of


class Served(OnServer):
    engine = "trino"
    exact_types = frozenset({"timestamp(6)", "varchar"})

    @staticmethod
    @contextmanager
    def running():
        """The cluster that runs in the folder TIEOUT_TEST_CLUSTER, or else one for this session."""
        if folder := os.environ.get("TIEOUT_TEST_CLUSTER"):
            yield Cluster(folder)
            return
        with TemporaryDirectory(prefix="tieout-trino-") as folder:
            own = Cluster(folder).start()
            try:
                yield own
            finally:
                own.stop()

    def new_target(self):
        return self.server.catalog(self.catalog) | {"timezone": "Pacific/Chatham"}

    def table(self, sql):
        place = {"catalog": self.catalog, "schema": "main", "timezone": "America/Denver"}
        with self.server.connect(**place) as connection:
            cursor = connection.cursor().execute(sql)
            return table_of(cursor.fetchall(), cursor.description)

    def cells(self, name, texts):
        folder, table = self.root / name, f"hive.{self.catalog}.{name}"
        folder.mkdir()
        pq.write_table(pa.table({"cell": texts}), folder / "cells.parquet")
        self.server.sql(f"create schema if not exists hive.{self.catalog}")
        place = f"format = 'PARQUET', external_location = '{folder.as_uri()}'"
        self.server.sql(f"create table {table} (cell varchar) with ({place})")
        return table

    def statements(self):
        """Of the last quarter of an hour."""
        return [text for _, text in self.queries()]

    def queries(self):
        """The state and text of each."""
        found = self.server.sql("select state, query from system.runtime.queries")
        return [(state, text) for state, text in found if self.catalog in text]

"""A test's project on PostgreSQL, as a role that owns its database and is no superuser."""

import json
import re
from contextlib import closing, contextmanager
from decimal import Decimal
from functools import partial
from tempfile import TemporaryDirectory

import psycopg2
from psycopg2.extras import register_default_jsonb
from server import Server
from twins import OnServer, table_of


class Served(OnServer):
    engine = "postgres"
    exact_types = frozenset({"timestamp without time zone", "character varying", "text"})

    @staticmethod
    @contextmanager
    def running():
        """Each process of a test run has its own, so a test may crash it."""
        with TemporaryDirectory(prefix="tieout-postgres-") as folder:
            own = Server(folder)
            try:
                yield own.start(log_statement="all", log_line_prefix="%d: ", autovacuum="off")
            finally:
                own.stop()

    def new_target(self):
        target = self.server.database(self.catalog)
        self.server.sql(f"alter database {self.catalog} set timezone = 'Pacific/Chatham'")
        return target

    def connect(self, **other):
        given = {name: self.target[name] for name in ("host", "port", "dbname", "user", "password")}
        connection = psycopg2.connect(**given | other, options="-c search_path=main")
        connection.autocommit = True
        exactly = partial(json.loads, parse_float=Decimal, parse_int=Decimal)
        register_default_jsonb(connection, loads=exactly)
        return closing(connection)

    def table(self, sql, *values):
        with self.connect() as connection:
            cursor = connection.cursor()
            cursor.execute(sql, values or None)
            return table_of(cursor.fetchall() if cursor.description else [], cursor.description)

    def cells(self, name, texts):
        self.table(f"create table public.{name} as select unnest(%s) as cell", texts)
        return f"public.{name}"

    def statements(self):
        log = (self.server.folder / "log").read_text()
        return re.findall(rf"(?m)^{self.catalog}: LOG:  statement: (.*(?:\n\t.*)*)", log)

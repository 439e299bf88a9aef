"""A connection to PostgreSQL, from the settings that dbt-postgres reads."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from typing import Any

import psycopg2
from psycopg2.extensions import cursor as Cursor
from psycopg2.extras import register_default_jsonb

from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.sql import Row, quoted
from tieout.warehouses.engine import BusyError, EngineError, MissingTableError, StatementError

OLDEST_VERSION = 15
"""The first with `merge`."""

_NAMES = {"database": "dbname", "pass": "password"}
_PASSED_ON = (
    *("host", "port", "user", "password", "dbname", "connect_timeout", "keepalives_idle"),
    *("sslmode", "sslcert", "sslkey", "sslrootcert"),
)
# Values travel as text, so nothing may depend on how the server or the role is set up.
# A session may hold a lock while it is idle, and must let go soon if its machine has vanished.
_SETTINGS = """
    set idle_session_timeout = 0; set idle_in_transaction_session_timeout = 0;
    set tcp_keepalives_idle = 60; set tcp_keepalives_interval = 10; set tcp_keepalives_count = 6;
    set timezone = 'UTC'; set datestyle = 'ISO'; set extra_float_digits = 1;
    set standard_conforming_strings = on; set jit = off; set client_min_messages = warning
"""


class Session:
    def __init__(self, project: Project) -> None:
        output = project.rendered(project.output)
        given = {_NAMES.get(name, name): value for name, value in output.items()}
        if missing := [name for name in ("host", "port", "user", "dbname") if not given.get(name)]:
            raise TieoutError(
                f"The target {project.target} in {project.profiles_dir / 'profiles.yml'} lacks "
                f"{', '.join(missing)}."
            )
        self.database = str(given["dbname"])
        options: dict[str, Any] = {"connect_timeout": 10, "application_name": "tieout"}
        options |= {name: str(given[name]) for name in _PASSED_ON if given.get(name)}
        with _explained():
            self._connection = psycopg2.connect(client_encoding="UTF8", **options)
        self._connection.autocommit = True
        self._snapshot = ""
        register_default_jsonb(
            self._connection, loads=partial(json.loads, parse_float=Decimal, parse_int=Decimal)
        )
        role = f"; set role {quoted(given['role'].lower())}" if given.get("role") else ""
        encoding = self._connection.get_parameter_status("server_encoding")
        if self._connection.server_version < OLDEST_VERSION * 10_000 or encoding != "UTF8":
            raise EngineError(
                f"tieout needs PostgreSQL {OLDEST_VERSION} or later, and a database in UTF8. This is "
                f"{self._connection.get_parameter_status('server_version')}, in {encoding}."
            )
        self.execute(_SETTINGS + role)

    @contextmanager
    def cursor(self) -> Iterator[Cursor]:
        with _explained(), self._connection.cursor() as cursor:
            try:
                yield cursor
            except psycopg2.Error:
                # A command may go on after a table that is missing, and its snapshot must too.
                if self._snapshot and not self._connection.closed:
                    cursor.execute(self._snapshot)
                raise

    def execute(self, sql: str) -> None:
        with self.cursor() as cursor:
            cursor.execute(sql)

    def rows(self, sql: str) -> list[Row]:
        with self.cursor() as cursor:
            cursor.execute(sql)
            names = [column.name for column in cursor.description or []]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    @contextmanager
    def transaction(self, mode: str = "") -> Iterator[None]:
        self.execute(f"begin {mode}")
        try:
            yield
        except BaseException:
            if not self._connection.closed:
                self.execute("rollback")
            raise
        self.execute("commit")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All that is read is of one moment, whatever a plain `dbt build` does meanwhile."""
        with self.transaction("isolation level repeatable read, read only; savepoint unharmed"):
            self._snapshot = "rollback to unharmed"
            try:
                yield
            finally:
                self._snapshot = ""

    def close(self) -> None:
        self._connection.close()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except psycopg2.Error as error:
        code, said = error.pgcode or "08", error.diag.message_primary or str(error).strip()
        if code.startswith(("08", "57P")):
            raise EngineError(
                f"PostgreSQL did not answer. Check the server and the profile, and try again. {said}"
            ) from None
        kinds = {"42P01": MissingTableError, "55P03": BusyError, "40P01": BusyError}
        kind = kinds.get(code, StatementError if code[:2] in ("22", "42") else EngineError)
        raise kind(f"PostgreSQL refused a statement: {said}") from None

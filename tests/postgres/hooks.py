"""`prepare` hooks for the harness. They run in the command's own process."""

import time
from functools import partial
from pathlib import Path

from faults.mishaps import _watch


def before_commit(model, mishap):
    """When a model has written its table, and holds whatever locks that took."""
    return partial(_arrange, model, mishap)


def count_rows_fetched():
    """Adds a line to the file `fetched` for each answer of the server."""
    from tieout.warehouses.postgres.engine import PostgreSQL
    from tieout.warehouses.postgres.session import Session

    def counting(fetch, count):
        def counted(own, sql):
            found = fetch(own, sql)
            with Path("fetched").open("a") as file:
                print(count(own, found), *sql.split(), file=file)
            return found

        return counted

    Path("fetched").write_text("")
    Session.rows = counting(Session.rows, lambda _, rows: len(rows))
    PostgreSQL.readable = counting(
        PostgreSQL.readable, lambda own, copy: own.local.table(copy).shape[0]
    )


def wait_until(condition, process):
    while not condition():
        assert process.is_alive(), "The command ended first."
        time.sleep(0.02)


def _arrange(model, mishap):
    from dbt.adapters.postgres import PostgresConnectionManager

    def is_its(own):
        return own.get_thread_connection().name.endswith(f".{model}")

    _watch(PostgresConnectionManager, "commit", is_its, before=mishap)

"""The ways into a PostgreSQL warehouse: to land, and for a command."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from typing import Any

import duckdb

from tieout.project.layout import Project
from tieout.warehouses.mirror import Mirror
from tieout.warehouses.ops_schema import landing_schema, ops_schemas, output_setting, own_schema
from tieout.warehouses.postgres.engine import PostgreSQL
from tieout.warehouses.postgres.locks import Locks
from tieout.warehouses.postgres.session import Session

_HELD: dict[tuple[object, ...], Locks] = {}
"""The sessions in which this process may write. `tieout run` keeps one from landing to its end."""


def hold(project: Project) -> AbstractContextManager[Locks]:
    return _locked(project, writes=True)


@contextmanager
def connect(project: Project, variables: dict[str, Any] | None) -> Iterator[PostgreSQL]:
    with hold(project) as locks:
        session = locks.session
        ops = landing_schema(project, lambda: ops_schemas(session.rows, session.database))
        with _engine(locks, ops) as engine:
            yield engine


@contextmanager
def open_mirror(project: Project, writes: bool, ops: str | None) -> Iterator[Mirror]:
    with _locked(project, writes) as locks, nullcontext() if writes else locks.session.snapshot():
        session = locks.session
        ops = ops or own_schema(project, ops_schemas(session.rows, session.database))
        with _engine(locks, ops) as engine:
            yield Mirror(engine)


def watch_mirror(project: Project) -> AbstractContextManager[Mirror]:
    return open_mirror(project, False, None)


@contextmanager
def _locked(project: Project, writes: bool) -> Iterator[Locks]:
    target = (project.root, project.target)
    if target in _HELD:
        yield _HELD[target]
        return
    with closing(Session(project)) as session:
        locks = Locks(session, output_setting(project, "schema", "main"))
        if writes:
            locks.hold_to_write()
            _HELD[target] = locks
        else:
            locks.hold_to_read()
        try:
            yield locks
        finally:
            _HELD.pop(target, None)


@contextmanager
def _engine(locks: Locks, ops: str) -> Iterator[PostgreSQL]:
    with duckdb.connect() as local:
        yield PostgreSQL(local, locks, ops)

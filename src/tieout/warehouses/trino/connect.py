"""The three ways into a Trino warehouse: to land, for a command, and to look on."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import duckdb

from tieout.project.layout import Project
from tieout.warehouses.engine import BusyError
from tieout.warehouses.mirror import Mirror
from tieout.warehouses.ops_schema import landing_schema, ops_schemas, own_schema
from tieout.warehouses.trino.client import Client
from tieout.warehouses.trino.engine import Trino
from tieout.warehouses.trino.leftovers import end_leftovers, writer_of
from tieout.warehouses.trino.lock import build_lock, reading_lock
from tieout.warehouses.trino.shared import SharedFolder

hold = build_lock


@contextmanager
def connect(project: Project, variables: dict[str, Any] | None) -> Iterator[Trino]:
    with _writing(project, project.sharing(variables)) as shared:
        client = shared.client
        ops = landing_schema(project, lambda: ops_schemas(client.rows, client.catalog))
        with _engine(shared, ops) as engine:
            yield engine


@contextmanager
def open_mirror(project: Project, writes: bool, ops: str | None) -> Iterator[Mirror]:
    with (
        (_writing if writes else _reading)(project, project.trino_settings) as shared,
        _mirror(project, shared, ops) as mirror,
    ):
        yield mirror


@contextmanager
def watch_mirror(project: Project) -> Iterator[Mirror]:
    """Read without the lock. What was read counts if no build ran meanwhile, and each logs its start."""
    with _reading(project, project.trino_settings) as shared:
        pass
    with _mirror(project, shared, None) as mirror:
        events = f"select count(*) as events from {mirror.engine.ops}_events"
        before = mirror.engine.rows(events)
        try:
            yield mirror
        finally:
            with reading_lock(project):
                pass
            if mirror.engine.rows(events) != before:
                raise BusyError("A build has written meanwhile.")


@contextmanager
def _reading(project: Project, sharing: dict[str, Any]) -> Iterator[SharedFolder]:
    with reading_lock(project):
        yield SharedFolder.of(Client.of(project), project.root, project.state, sharing)


@contextmanager
def _writing(project: Project, sharing: dict[str, Any]) -> Iterator[SharedFolder]:
    with build_lock(project):
        writer = writer_of(project)
        shared = SharedFolder.of(Client.of(project, writer), project.root, project.state, sharing)
        end_leftovers(Client.of(project), writer)
        for batch in shared.batches():
            shared.remove(batch)
        yield shared


@contextmanager
def _mirror(project: Project, shared: SharedFolder, ops: str | None) -> Iterator[Mirror]:
    ops = ops or own_schema(project, ops_schemas(shared.client.rows, shared.client.catalog))
    with _engine(shared, ops) as engine:
        yield Mirror(engine)


@contextmanager
def _engine(shared: SharedFolder, ops: str) -> Iterator[Trino]:
    with duckdb.connect() as local, closing(Trino(local, shared, ops)) as engine:
        yield engine

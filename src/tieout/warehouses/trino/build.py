"""What `tieout run` adds to dbt-trino for the length of a build: Python steps, and orderly writes."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import Any

import duckdb
from dbt.adapters.factory import FACTORY
from dbt.adapters.trino.connections import ConnectionWrapper
from dbt.adapters.trino.impl import TrinoAdapter
from dbt_common.exceptions import DbtDatabaseError

from tieout.landing.context import Context
from tieout.project.layout import Project
from tieout.sql import literal
from tieout.warehouses.engine import EngineError
from tieout.warehouses.ops_schema import built_schema
from tieout.warehouses.trino.client import Client
from tieout.warehouses.trino.engine import Trino
from tieout.warehouses.trino.mirror import mirror_of
from tieout.warehouses.trino.shared import SharedFolder

_WRITE = re.compile(
    r'\b(?:insert\s+into|delete\s+from|update|merge\s+into|replace\s+table)\s+(?:(?:"[^"]*"|\w+)\.)+"?(\w+)'
)
_SETTLING_SECONDS = 2


@contextmanager
def python_steps(project: Project) -> Iterator[None]:
    """macros/land/step.sql calls `tieout_step`, and macros/ledger/close_run.sql `tieout_locally`."""
    client = Client.of(project)
    mark = f"/* tieout builds {client.catalog.encode().hex()} */"
    _end_leftovers(client, mark)
    # No command is reading now, so any copy is one that a killed process left.
    shared = SharedFolder.of(client, project.root, project.state, project.trino_settings)
    for batch in shared.batches("copy"):
        shared.remove(batch)

    def locally(adapter: Any, sql: str) -> None:
        try:
            project.state.mkdir(parents=True, exist_ok=True)
            with mirror_of(project, _own_client(), built_schema("trino")) as mirror:
                mirror.execute(sql)
        except EngineError as error:
            raise DbtDatabaseError(str(error)) from error

    with ExitStack() as stack:
        methods = {"tieout_step": _run_step, "tieout_locally": locally}
        for name, value in (
            methods | {"_available_": TrinoAdapter._available_.union(methods)}
        ).items():
            stack.enter_context(_attribute(TrinoAdapter, name, value))
        stack.enter_context(_attribute(ConnectionWrapper, "execute", _in_turn(mark)))
        yield


def step_engine(session: duckdb.DuckDBPyConnection, context: Context) -> Trino:
    shared = SharedFolder.of(_own_client(), context.project, context.state, context.trino or {})
    return Trino(session, shared, built_schema("trino"))


def _own_client() -> Client:
    """On the connection of the node that this thread is running."""
    connection = FACTORY.lookup_adapter("trino").connections.get_thread_connection()
    return Client(connection.handle, connection.credentials.database.lower())


def _run_step(adapter: Any, code: str, context: str, question: str) -> tuple[Any, ...]:
    """As dbt-duckdb runs a Python model, but in a session that is not the warehouse."""
    module: dict[str, Any] = {"__name__": "tieout_step"}
    exec(code.lstrip(), module)
    with duckdb.connect() as session:
        session.execute("set variable tieout_context = ?", [context])
        module["model"](module["dbtObj"](None), session)
        return session.execute(question).fetchall()[0]


def _in_turn(mark: str) -> Any:
    """Marks each statement, and lets threads write a table one at a time: Iceberg would fail one."""
    execute: Any = ConnectionWrapper.execute
    turns: dict[str, threading.Lock] = {}

    def in_turn(connection: Any, sql: str, bindings: Any = None) -> Any:
        write = _WRITE.search(sql)
        with turns.setdefault(write[1], threading.Lock()) if write else nullcontext():
            return execute(connection, f"{mark} {sql}", bindings)

    return in_turn


def _end_leftovers(client: Client, mark: str) -> None:
    """A killed build's last statements run on in Trino, and could commit in the middle of this one."""
    leftovers = client.run(
        "select query_id from system.runtime.queries "
        f"where state not in ('FINISHED', 'FAILED') and starts_with(query, {literal(mark)})"
    ).rows
    for row in leftovers:
        # It fails for one that has ended since.
        with suppress(EngineError):
            client.run(
                f"call system.runtime.kill_query({literal(row['query_id'])}, 'Its build was killed.')"
            )
    if leftovers:
        time.sleep(_SETTLING_SECONDS)


@contextmanager
def _attribute(owner: type, name: str, value: object) -> Iterator[None]:
    before = vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        delattr(owner, name) if before is None else setattr(owner, name, before)

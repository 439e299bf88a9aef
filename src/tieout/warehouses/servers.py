"""The ways into a warehouse that is a server. Each engine's `connect` module offers them."""

from contextlib import AbstractContextManager
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Protocol, cast

from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.warehouses.engine import Engine

if TYPE_CHECKING:
    from tieout.warehouses.reader import Warehouse

_CLIENTS = {"postgres": "psycopg2", "trino": "trino"}


class Server(Protocol):
    def hold(self, project: Project) -> AbstractContextManager[object]:
        """Keep other runs and commands out, across several connections and dbt's."""

    def connect(
        self, project: Project, variables: dict[str, Any] | None
    ) -> AbstractContextManager[Engine]: ...

    def open_mirror(
        self, project: Project, writes: bool, ops: str | None
    ) -> AbstractContextManager["Warehouse"]: ...

    def watch_mirror(self, project: Project) -> AbstractContextManager["Warehouse"]: ...


def server_of(project: Project) -> Server:
    engine = project.engine
    if engine not in _CLIENTS:
        raise TieoutError(
            f"Feeds run on DuckDB, PostgreSQL and Trino, and the target {project.target} is of "
            f"the type {engine}."
        )
    if find_spec(_CLIENTS[engine]) is None:
        raise TieoutError(
            f"The target {project.target} needs dbt-{engine}, which is not installed. Install tieout "
            f"with its `{engine}` extra, or run: pip install dbt-{engine}"
        )
    return cast(Server, import_module(f"tieout.warehouses.{engine}.connect"))

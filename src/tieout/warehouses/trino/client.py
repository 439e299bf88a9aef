"""Statements to Trino, over a connection of dbt-trino's, so that a profile means what it does to dbt."""

import os
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import trino
from dbt.adapters.trino.connections import TrinoConnectionManager, TrinoCredentialsFactory
from dbt.config.renderer import ProfileRenderer
from dbt_common.context import set_invocation_context
from dbt_common.dataclass_schema import ValidationError
from dbt_common.exceptions import DbtRuntimeError

from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.sql import literal
from tieout.warehouses.engine import EngineError, Row


@dataclass(frozen=True)
class Result:
    types: dict[str, str]
    """By column."""
    rows: list[Row]


@dataclass(frozen=True)
class Client:
    handle: Any
    catalog: str

    @classmethod
    def of(cls, project: Project) -> "Client":
        """For use outside a build."""
        set_invocation_context(os.environ)
        factory: Any = TrinoCredentialsFactory
        try:
            output = factory.translate_aliases(ProfileRenderer({}).render_data(project.output))
            factory.validate(output)
            credentials = factory.from_dict(output)
        except (DbtRuntimeError, ValidationError) as error:
            raise TieoutError(
                f"The target {project.target} in {project.profiles_dir / 'profiles.yml'} cannot "
                f"be used: {getattr(error, 'message', error)}"
            ) from error
        if credentials.cert is None:
            credentials.cert = True
        manager: Any = TrinoConnectionManager
        connection = manager.open(SimpleNamespace(state="init", credentials=credentials))
        return cls(connection.handle, credentials.database.lower())

    def has_table(self, name: str, schema: str = "ops") -> bool:
        found = self.run(
            "select 1 from information_schema.tables "
            f"where table_schema = {literal(schema.lower())} and table_name = {literal(name)}"
        )
        return bool(found.rows)

    def run(self, sql: str) -> Result:
        try:
            self.handle.cursor().execute(sql)
        except trino.exceptions.TrinoQueryError as error:
            raise EngineError(f"Trino's query {error.query_id} failed: {error.message}") from error
        except (trino.exceptions.Error, trino.exceptions.HttpError, OSError) as error:
            raise EngineError(
                f"Trino did not answer. Check the cluster and the profile, and try again. {error}"
            ) from error
        types = {column[0]: column[1] for column in self.handle.description or []}
        found = self.handle.fetchall() or []
        return Result(types, [dict(zip(types, row, strict=True)) for row in found])

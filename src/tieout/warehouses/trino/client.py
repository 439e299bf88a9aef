"""Statements to Trino. dbt-trino reads the profile, so that it means what it does to dbt."""

from dataclasses import dataclass
from typing import Any

import trino
from dbt.adapters.trino.connections import TrinoCredentialsFactory
from dbt_common.dataclass_schema import ValidationError
from dbt_common.exceptions import DbtRuntimeError
from trino.types import NamedRowTuple

from tieout.errors import TieoutError
from tieout.project.layout import Project
from tieout.sql import Row
from tieout.warehouses.engine import EngineError, MissingTableError, StatementError


@dataclass(frozen=True)
class Result:
    types: dict[str, str]
    """By column."""
    rows: list[Row]


@dataclass(frozen=True)
class Client:
    connection: Any
    catalog: str

    @classmethod
    def of(cls, project: Project, source: str = "tieout") -> "Client":
        """Trino lists each statement under its `source`."""
        profile = _credentials(project)
        connect: Any = trino.dbapi.connect
        connection = connect(
            host=profile.host,
            port=profile.port,
            user=getattr(profile, "impersonation_user", None) or profile.user,
            auth=profile.trino_auth(),
            roles=profile.roles,
            catalog=profile.database,
            schema=profile.schema,
            http_scheme=profile.http_scheme.value,
            http_headers=profile.http_headers,
            verify=True if profile.cert is None else profile.cert,
            max_attempts=profile.retries,
            session_properties=profile.session_properties,
            client_tags=profile.client_tags,
            timezone=profile.timezone,
            source=source,
        )
        return cls(connection, profile.database.lower())

    def rows(self, sql: str) -> list[Row]:
        return self.run(sql).rows

    def run(self, sql: str) -> Result:
        cursor = self.connection.cursor()
        try:
            found = cursor.execute(sql).fetchall()
        except trino.exceptions.TrinoQueryError as error:
            kind = StatementError if error.error_type == "USER_ERROR" else EngineError
            kind = MissingTableError if error.error_name == "TABLE_NOT_FOUND" else kind
            raise kind(f"Trino's query {error.query_id} failed: {error.message}") from error
        except (trino.exceptions.Error, trino.exceptions.HttpError, OSError) as error:
            raise EngineError(
                f"Trino did not answer. Check the cluster and the profile, and try again. {error}"
            ) from error
        types = {column[0]: column[1] for column in cursor.description or []}
        if any("row(" in kind for kind in types.values()):
            found = _with_dicts(found)
        return Result(types, [dict(zip(types, row, strict=True)) for row in found])


def _with_dicts(value: Any) -> Any:
    """A value of the type `row` is a dict, as DuckDB's structs are."""
    if isinstance(value, NamedRowTuple):
        value = dict(zip(value._names, value, strict=True))
    if isinstance(value, dict):
        return {key: _with_dicts(item) for key, item in value.items()}
    return [_with_dicts(item) for item in value] if isinstance(value, list) else value


def _credentials(project: Project) -> Any:
    factory: Any = TrinoCredentialsFactory
    output = project.rendered(project.output)
    try:
        output |= {name: int(output[name]) for name in ("port", "retries") if name in output}
        output = factory.translate_aliases(output)
        factory.validate(output)
        return factory.from_dict(output)
    except (DbtRuntimeError, ValidationError, TypeError, ValueError) as error:
        raise TieoutError(
            f"The target {project.target} in {project.profiles_dir / 'profiles.yml'} cannot "
            f"be used: {getattr(error, 'message', error)}"
        ) from error

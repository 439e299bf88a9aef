"""Types, and the text in which values cross between PostgreSQL and this process."""

import json
from decimal import Decimal

from psycopg2.extensions import Column

from tieout.sql import literal
from tieout.warehouses.engine import MAPS

DOMAINS = {f"map_of_{kind}": kind for kind in MAPS}
"""A map is jsonb. Its column's domain says which of the `MAPS` it is."""

WIDEST = "decimal(38, 10)"
"""For a `numeric` that names no digits."""

_NUMERIC = 1700
_IN_DUCKDB = {
    "boolean": "boolean",
    "smallint": "smallint",
    "integer": "integer",
    "bigint": "bigint",
    "real": "float",
    "double precision": "double",
    "date": "date",
    "timestamp without time zone": "timestamp",
    "timestamp with time zone": "timestamptz",
    "uuid": "uuid",
    "character varying[]": "varchar[]",
    "text[]": "varchar[]",
}


def duckdb_type(column: Column, name: str) -> str:
    """What DuckDB lacks, or could not hold exactly, stays text."""
    if column.type_code == _NUMERIC:
        precision, scale = column.precision or 0, column.scale or 0
        return (
            f"decimal({precision}, {scale})" if scale <= precision <= 38 and precision else WIDEST
        )
    kind = DOMAINS.get(name.rpartition(".")[2])
    return MAPS[kind] if kind else _IN_DUCKDB.get(name, "varchar")


def postgres_type(column: str, duckdb_name: str) -> str:
    """A key sorts as on the other engines, and the user's own text as the database has it."""
    name = duckdb_name.lower()
    if name == "varchar" and column == "_key":
        return 'varchar collate "C"'
    return {"double": "double precision", "tinyint": "smallint", "hugeint": "numeric"}.get(
        name, name
    )


def array(texts: list[str], kind: str) -> str:
    items = ",".join('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' for text in texts)
    return f"cast({literal('{' + items + '}')} as {kind}[])"


def ledger_value(value: object, name: str) -> object:
    """PostgreSQL's text has no NUL, and a message may quote one."""
    if isinstance(value, dict) and DOMAINS[name.rpartition(".")[2]] == "amounts":
        entries = (
            f"{json.dumps(key)}: {'null' if amount is None else f'{Decimal(amount):.10f}'}"
            for key, amount in value.items()
        )
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, dict):
        return json.dumps({key: ledger_value(text, "") for key, text in value.items()})
    if isinstance(value, tuple):
        return list(value)
    return value.replace("\0", "\N{REPLACEMENT CHARACTER}") if isinstance(value, str) else value

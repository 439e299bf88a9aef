"""Values cross between Trino and this process as text, and are cast on arrival.

No digit is lost that way, and no type depends on how a catalog is set up. Maps, arrays and rows
are JSON.
"""

import json
import re
from datetime import datetime
from decimal import Decimal

_NESTED = ("map(", "array(", "row(")
_DUCKDB_NAMES = {"varbinary": "blob", "real": "float", "timestamp with time zone": "timestamptz"}
_SAME_NAMES = re.compile(
    r"boolean|(tiny|small|big)int|integer|double|decimal.*|date|timestamp|time|uuid"
)


def text_of(value: object, kind: str) -> str | None:
    """The same text for a value that Trino returned as for one that Python gives in its place."""
    if value is None:
        return None
    if kind.startswith(_NESTED):
        return json.dumps(_plain(value, "decimal" in kind), ensure_ascii=False, default=str)
    if kind.startswith("decimal"):
        return _amount(value)
    if kind.startswith("timestamp"):
        return str(datetime.fromisoformat(str(value)))
    if isinstance(value, bytes):
        return value.hex()
    return str(value)


def text_in_trino(column: str, kind: str) -> str:
    if kind.startswith(_NESTED):
        texts = re.sub(r"(decimal|timestamp|time)\([\d, ]+\)( with time zone)?", "varchar", kind)
        return f"json_format(cast(cast({column} as {texts}) as json))"
    if kind.startswith("timestamp") and kind.endswith("zone"):
        return f"to_iso8601({column})"
    function = {"varbinary": "to_hex", "json": "json_format"}.get(kind)
    return f"{function}({column})" if function else f"cast({column} as varchar)"


def value_in_trino(text: str, kind: str) -> str:
    return f"cast({f'json_parse({text})' if kind.startswith(_NESTED) else text} as {kind})"


def value_in_duckdb(text: str, kind: str) -> str:
    """A type that DuckDB lacks stays text, and so does a nested one that no ledger has."""
    kind = re.sub(r"varchar\(\d+\)", "varchar", kind)
    if kind.startswith(("map(varchar, ", "array(varchar)")) and not re.search(
        r".array\(|time", kind
    ):
        nested = kind.replace("array(varchar)", "varchar[]")
        return f"cast(cast({text} as json) as {nested})"
    name = re.sub(r"^(time\w*)\(\d+\)", r"\1", kind)
    if name == "varbinary":
        return f"unhex({text})"
    if name in _DUCKDB_NAMES or _SAME_NAMES.fullmatch(name):
        return f"cast({text} as {_DUCKDB_NAMES.get(name, name)})"
    return text


def trino_type(duckdb_type: str) -> str:
    """For the types that a feed's columns can have."""
    name = duckdb_type.lower()
    return (
        "timestamp(6)"
        if name == "timestamp"
        else name
        if _SAME_NAMES.fullmatch(name)
        else "varchar"
    )


def _plain(value: object, has_amounts: bool) -> object:
    if isinstance(value, dict):
        return {str(key): _plain(item, has_amounts) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, has_amounts) for item in value]
    is_amount = has_amounts and re.fullmatch(r"-?\d+(\.\d+)?(E-\d+)?", str(value))
    return _amount(value) if is_amount else value


def _amount(value: object) -> str:
    digits = format(Decimal(str(value)), "f")
    return digits.rstrip("0").rstrip(".") if "." in digits else digits

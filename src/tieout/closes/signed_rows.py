"""The rows of all closes as one query, in which no value differs from the one that was signed."""

from duckdb import DuckDBPyConnection
from duckdb.sqltypes import DuckDBPyType

from tieout.archive.store import Store
from tieout.closes.record import Close, in_force
from tieout.sql import literal, parquet, quoted

_WHOLE_DIGITS = {"integer": 10, "bigint": 19}
_MOST_DIGITS = 38


class SignedRows:
    """Left to unite two types of a column, DuckDB would round, or turn true into 1."""

    def __init__(self, local: DuckDBPyConnection, store: Store, closes: list[Close]) -> None:
        self._closes = closes
        self._files = [
            parquet(close.path(store, "signed", verify=False).resolve()) for close in closes
        ]
        self._schemas = [
            {column[0]: column[1] for column in local.execute(f"from {file} limit 0").description}
            for file in self._files
        ]
        by_column: dict[str, dict[str, DuckDBPyType]] = {}
        for file, schema in zip(self._files, self._schemas, strict=True):
            for name, kind in schema.items():
                by_column.setdefault(name.lower(), {})[file] = kind
        self._types = {name: _common_type(local, name, own) for name, own in by_column.items()}

    def types_of(self, close: Close) -> dict[str, str]:
        """By lower-case name, the columns that a close has, with their types in the query."""
        names = map(str.lower, self._schemas[self._closes.index(close)])
        return {name: self._types[name].lower().replace(" ", "") for name in names}

    def query(self) -> str:
        latest, branches = in_force(self._closes), []
        for close, file, schema in zip(self._closes, self._files, self._schemas, strict=True):
            cells = ", ".join(
                f"{quoted(n)}::{self._types[n.lower()]} as {quoted(n)}" for n in schema
            )
            branches.append(
                f"select {cells}, {literal(close.period)} as _period, {close.revision} as _revision, "
                f"{latest[close.period] is close} as _is_latest from {file}"
            )
        return " union all by name ".join(branches)


def _common_type(local: DuckDBPyConnection, name: str, types: dict[str, DuckDBPyType]) -> str:
    """Given a column's type in each file: that type, or a number that holds them all, or text."""
    kinds = {str(kind) for kind in types.values()}
    if len(kinds) == 1:
        return kinds.pop()
    if kinds == {"INTEGER", "BIGINT"}:
        return "bigint"
    if not all(kind.id in ("decimal", *_WHOLE_DIGITS) for kind in types.values()):
        return "varchar"
    whole, places = map(max, zip(*map(_digits, types.values()), strict=True))
    wide = f"decimal({min(whole + places, _MOST_DIGITS)}, {places})"
    column = quoted(name)
    overflows = whole + places > _MOST_DIGITS and any(
        local.execute(
            f"select 1 from {file} "
            f"where {column} is not null and try_cast({column} as {wide}) is null limit 1"
        ).fetchall()
        for file in types
    )
    return "varchar" if overflows else wide


def _digits(kind: DuckDBPyType) -> tuple[int, int]:
    """Before and after the point."""
    if kind.id != "decimal":
        return _WHOLE_DIGITS[kind.id], 0
    precision, scale = (int(str(value)) for _, value in kind.children)
    return precision - scale, scale

"""Questions put to a private, empty DuckDB. No rule is ever executed here."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Node = dict[str, Any]


def serialise(stage: Literal["sql", "plan"], query: str) -> Node:
    """A query's parse tree or bound plan, or else {error: True, error_message}."""
    import duckdb

    try:
        return dict(json.loads(_value(f"json_serialize_{stage}({_literal(query)})")))
    except (duckdb.Error, RecursionError) as error:
        return {"error": True, "error_message": gist(str(error))}


def nodes(tree: Any, marker: str) -> Iterator[Node]:
    """Every node of a serialised query that has the field `marker`, outermost first."""
    waiting = [tree]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict):
            if marker in item:
                yield item
            waiting += item.values()
        elif isinstance(item, list):
            waiting += item


def result_type(query: str) -> str:
    """The type of the first column of a query that is known to bind."""
    return str(_connection().cursor().sql(query).types[0])


def fits(text: str, sql_type: str) -> bool:
    target = "DOUBLE" if sql_type == "DECIMAL" else sql_type
    return bool(_value(f"try_cast({_literal(text)} as {target}) is not null"))


def strptime_error(pattern: str) -> str | None:
    import duckdb

    try:
        _value(f"try_strptime('', {_literal(pattern)}) is null")
    except duckdb.Error as error:
        return gist(str(error))
    return None


def gist(message: str) -> str:
    """DuckDB's message without its category, candidates and echo of the query."""
    message = re.split(r"\n\s*(?:\n|Candidate|LINE)", message)[0]
    return " ".join(re.sub(r"^[\w ]+ Error: ", "", message).split()).rstrip(".!?")


@cache
def catalog() -> dict[str, list[Node]]:
    """The forms of each built-in function: kind, number of arguments, stability, macro body."""
    rows = (
        _connection()
        .cursor()
        .execute(
            """select function_name, function_type, len(parameters), stability, macro_definition
        from duckdb_functions() where function_type in ('scalar', 'macro', 'aggregate')"""
        )
    )
    functions: dict[str, list[Node]] = {}
    for name, kind, arguments, stability, body in rows.fetchall():
        form = {"kind": kind, "arguments": arguments, "stability": stability, "body": body}
        functions.setdefault(name.lower(), []).append(form)
    return functions


def _value(expression: str) -> Any:
    return _connection().cursor().execute(f"select {expression}").fetchall()[0][0]


def _literal(text: str) -> str:
    return "'" + text.encode(errors="replace").decode().replace("'", "''") + "'"


@cache
def _connection() -> "DuckDBPyConnection":
    import duckdb

    closed = ("enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions")
    return duckdb.connect(config={"threads": 1, **dict.fromkeys(closed, False)})

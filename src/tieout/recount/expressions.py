"""A feed's own SQL: its rules and each `from`. An empty DuckDB runs it on the recount's values."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import duckdb

from tieout.declaration.feed import Column, Feed
from tieout.recount.cells import Moment, Number
from tieout.recount.values import INVALID, Value, column_reader
from tieout.sql import render

Values = dict[str, list[Value]]
"""A batch of records, by column."""


class Rulings(NamedTuple):
    """By place in the batch, the first rule of each kind that holds."""

    rejected: dict[int, str]
    """Or the first of any kind that raises an error."""
    excluded: dict[int, str]
    ignored: dict[int, str]
    deleted: dict[int, str]


def derived_values(column: Column, values: Values, feed: Feed) -> list[Value]:
    inputs = feed.inputs_of(column)
    errors, results, types = _evaluated([str(column.derived)], inputs, values)
    kind = types[0].as_py()
    cells = [_cell(text, kind, column) if text else "" for text in results.to_pylist()]
    found = column_reader(column, feed, tuple)(cells)
    for at in _places(errors):
        found[at] = f"{INVALID}(its `from` raised an error)\ufdd0"
    for used in inputs:
        for at in invalid_places(values[used.name]):
            found[at] = None
    return found


def rulings(values: Values, feed: Feed) -> Rulings:
    found = Rulings({}, {}, {}, {})
    deletes = {"DELETED_WHEN": feed.deleted_when} if feed.deleted_when else {}
    kinds = zip((feed.reject, feed.exclude, feed.ignore, deletes), found, strict=True)
    rules = [(name, rule, caught) for of_kind, caught in kinds for name, rule in of_kind.items()]
    if not rules:
        return found
    conditions = [rule for _, rule, _ in rules]
    text = " ".join(conditions).lower()
    used = [column for column in feed.columns if column.name.lower() in text]
    answers = iter(_evaluated(conditions, used, values))
    for name, _, caught in rules:
        for at in _places(next(answers)):
            found.rejected.setdefault(at, f"ERROR_IN_{name}")
        for at in _places(next(answers).cast("bool")):
            caught.setdefault(at, name)
    return found


def invalid_places(values: Sequence[Value]) -> list[int]:
    if INVALID not in "".join(filter(None, values)):
        return []
    return [at for at, value in enumerate(values) if value and value[0] == INVALID]


def _cell(text: str, kind: str, column: Column) -> str:
    """A result as the cell that a typed file would have for it."""
    if re.fullmatch(r"U?[A-Z]*INT(EGER)?|DECIMAL.*|DOUBLE|FLOAT", kind):
        return Number(text)
    if re.fullmatch("DATE|TIMESTAMP(_.*)?", kind):
        is_instant = kind != "DATE" and column.type == "timestamp"
        return Moment(text.replace(" ", "T") + "Z" * is_instant)
    return text


def _places(flags: Any) -> Iterator[int]:
    return (at for at, flag in enumerate(flags.to_pylist() if flags.true_count else ()) if flag)


def _evaluated(expressions: list[str], columns: list[Column], values: Values) -> list[Any]:
    """The columns of evaluate.sql, as Arrow arrays. An invalid value is null to an expression."""
    import pyarrow

    texts = {"place": pyarrow.array(range(len(next(iter(values.values())))))}
    for number, column in enumerate(columns):
        valid = list(values[column.name])
        for at in invalid_places(valid):
            valid[at] = None
        texts[f"c{number}"] = pyarrow.array(valid, pyarrow.string())
    with _connection().cursor() as session:
        session.register("texts", pyarrow.table(texts))
        found = session.sql(_query(tuple(expressions), tuple(columns))).to_arrow_table()
        return [array.combine_chunks() for array in found.columns]


@lru_cache(maxsize=1024)
def _query(expressions: tuple[str, ...], columns: tuple[Column, ...]) -> str:
    return render("recount/sql/evaluate.sql", expressions=expressions, inputs=columns)


@cache
def _connection() -> duckdb.DuckDBPyConnection:
    closed = ("enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions")
    return duckdb.connect(config={"threads": 1, **dict.fromkeys(closed, False)})

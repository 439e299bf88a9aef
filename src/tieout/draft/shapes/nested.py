"""Find the records of JSON, and the paths to the fields of JSON and Parquet."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from tieout.draft.names import IDS, has_word, snake_case
from tieout.draft.result import Setting
from tieout.draft.shapes.shape import Field, Options, Shape, first_lines, no_records
from tieout.reading.formats.json_document import Document, open_json
from tieout.reading.formats.json_values import DECODER, Pairs
from tieout.reading.formats.parquet import open_parquet
from tieout.reading.problems import MissingColumn, Unreadable
from tieout.reading.records import Notes
from tieout.reading.source import Source

_DEEPEST = 5
_MOST_INNER_KEYS = 100
"""An object with more, over all records, is a map. It stays JSON text."""


def _json_lines_shape(lines: list[bytes]) -> Shape:
    records = []
    for line in lines:
        with suppress(ValueError, RecursionError):
            records.append(DECODER.decode(line.decode()))
    if not (objects := _objects(records)):
        raise Unreadable(
            "No line is a JSON object. JSON Lines has one whole object on each line. "
            "For a document, end the file's name in `.json`."
        )
    return _json_shape(objects, {})


def json_shape(source: Source, options: Options, most: int) -> Shape:
    claims_lines = source.extension != ".json"
    blocks, are_lines = open_json(source.chunks(), options.encoding, Notes(), claims_lines)
    if are_lines:
        return _json_lines_shape(first_lines(blocks, most))
    document = Document(blocks)
    try:
        arrays = {
            path: _objects([item[0] for item in islice(items, most)])
            for path, items in document.arrays()
        }
        if not (options.records_at or any(arrays.values())):
            return _json_shape(_objects([DECODER.decode(document.text)]), {})
    except (json.JSONDecodeError, RecursionError) as error:
        raise Unreadable(f"It cannot be read as JSON: {error}.") from error
    paths = sorted(filter(arrays.get, arrays), key=lambda p: -sum(map(len, arrays[p])))
    path = options.records_at or paths[0]
    if path not in arrays:
        raise MissingColumn(f"It has no array at {path!r}, only at: {', '.join(arrays)}.")
    keys = {other: {key for pairs in arrays[other] for key, _ in pairs} for other in arrays}
    others = [other for other in paths if other != path and not options.records_at]
    if rivals := [other for other in others if keys[other] >= keys[path]]:
        setting = Setting.ask("Which array holds the records?", [path, *rivals])
    else:
        comment = f"To draft another, use --records-at: {', '.join(others)}" if others else None
        setting = Setting(path, comment)
    return _json_shape(arrays[path], {"records_at": setting} if path else {})


def parquet_shape(source: Source) -> Shape:
    with source.seekable() as content:
        try:
            with open_parquet(content) as file:
                schema = file.schema_arrow
        except (pa.ArrowException, OSError) as error:
            raise Unreadable("It cannot be read as Parquet. Check its extension.") from error
    return _keyed(list(_parquet_fields(list(schema), ())), {})


def _parquet_fields(columns: list[pa.Field], above: tuple[str, ...]) -> Iterator[Field]:
    for column in columns:
        kind, path, stored = column.type, (*above, column.name), None
        if pa.types.is_struct(kind) and _can_lead_to(path, kind.names):
            yield from _parquet_fields(list(kind), path)
            continue
        if pa.types.is_decimal(kind) and 0 <= kind.scale <= kind.precision <= 38:
            stored = f"decimal({max(kind.precision, 18)},{kind.scale})"
        elif pa.types.is_floating(kind):
            stored = "double"
        elif pa.types.is_integer(kind):
            stored = "number"
        yield _field(path, stored)


def _objects(values: list[Any]) -> list[Pairs]:
    return [value for value in values if type(value) is tuple]


def _json_shape(objects: list[Pairs], settings: dict[str, Setting]) -> Shape:
    if not any(objects):
        raise no_records()
    return _keyed(list(_json_fields(objects, (), False)), settings)


def _json_fields(objects: list[Pairs], above: tuple[str, ...], is_rare: bool) -> Iterator[Field]:
    """`is_rare` if some records lack the object itself."""
    values: dict[str, list[Any]] = defaultdict(list)
    for key, value in chain.from_iterable(objects):
        values[key].append(value)
    for key, own in values.items():
        path, inner, kinds = (*above, key), _objects(own), set(map(type, own)) - {type(None)}
        names = list({name for pairs in inner for name, _ in pairs})
        if kinds == {tuple} and _can_lead_to(path, names):
            # A change event that is a delete has no `after`, and needs none.
            is_missed = len(inner) < len(objects) and path != ("after",)
            yield from _json_fields(inner, path, is_rare or is_missed)
        else:
            field = _field(path, "number" if kinds == {bytes} else None)
            yield replace(field, is_left_out=is_rare or len(own) < len(objects))


def _can_lead_to(path: tuple[str, ...], names: list[str]) -> bool:
    are_steps = all(name.strip() and "." not in name for name in (*path, *names))
    return are_steps and len(path) < _DEEPEST and 0 < len(names) <= _MOST_INNER_KEYS


def _field(path: tuple[str, ...], stored: str | None) -> Field:
    dotted = ".".join(path)
    return Field(dotted, stored, paths=(dotted,) if path[1:] else ())


def _keyed(fields: list[Field], settings: dict[str, Setting]) -> Shape:
    """Of a change event, the row is `after`. Only its id is sought in `before` too, for a delete."""
    headers = [field.header for field in fields]
    if not {"op", "before", "after"} <= {header.partition(".")[0] for header in headers}:
        return Shape(fields, settings, is_keyed=True)
    row = [h.removeprefix("after.") for h in headers if h.startswith("after.")]
    ids = sorted((n for n in row if has_word(snake_case(n), IDS)), key=lambda n: n.lower() != "id")
    kept = []
    for field in fields:
        top, _, name = field.header.partition(".")
        if top == "after" and name:
            paths = (field.header, *[f"before.{name}"] * (name in ids[:1]))
            kept.append(
                replace(field, header=field.header if name in headers else name, paths=paths)
            )
        elif top != "before":
            kept.append(field)
    note = "These are change events. Each key column needs its path in `before` too, for deletes."
    return Shape(kept, settings | {"deleted_when": Setting("op = 'd'")}, [note], is_keyed=True)

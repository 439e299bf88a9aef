"""Find the feeds in a project's YAML files, without starting dbt."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from tieout.declaration.feed import Declared
from tieout.declaration.shape import schema
from tieout.errors import TieoutError

_HOME = ("config", "meta", "tieout")
_WRONG_HOMES = (("tieout",), ("config", "tieout"), ("meta", "tieout"))


class _Mapping(dict[Any, Any]):
    """A YAML mapping that remembers where it starts, and which keys it gave twice."""

    line: int
    repeats: list[tuple[int, str]]


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        # Noted before `<<` merges are flattened, since overriding a merged key is no repeat.
        node = super().compose_mapping_node(anchor)
        seen, repeats = set(), []
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    repeats.append((key.start_mark.line + 1, key.value))
                seen.add(key.value)
        vars(node)["repeats"] = repeats
        return node

    def construct_located(self, node: yaml.MappingNode) -> Iterator[_Mapping]:
        mapping = _Mapping()
        mapping.line, mapping.repeats = node.start_mark.line + 1, vars(node).get("repeats", [])
        yield mapping
        mapping.update(self.construct_mapping(node))


_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.construct_located)


def read_declarations(project: Path) -> list[Declared]:
    """Every feed under the project's model paths, in file order. Jinja is not rendered."""
    declared: list[Declared] = []
    faults: list[str] = []
    for file in _yaml_files(project):
        path = (file.relative_to(project) if file.is_relative_to(project) else file).as_posix()
        content = _read(file, path)
        # Other files are dbt's business, and a large project has thousands of them.
        if b"sources" not in content and b"tieout" not in content:
            continue
        # Nor do the long files that `tieout init` writes declare anything, until someone adds to one.
        if b"tieout.start_landing" in content and not re.search(rb"meta|tieout\W*:", content):
            continue
        document = _parse(content, path)
        found = set(_repeat_faults(document) if b"tieout" in content else ())
        declared += _feeds(document, path, found)
        faults += [f"{path}, line {line}: {message}" for line, message in sorted(found)]
    if faults:
        raise TieoutError("\n".join(faults))
    return declared


def _yaml_files(project: Path) -> list[Path]:
    settings = project / "dbt_project.yml"
    content = _read(settings, settings.name) if settings.is_file() else b""
    written = _at(_parse(content, settings.name), "model-paths")
    folders = [
        folder if isinstance(folder, str) and "{" not in folder else "models"
        for folder in (written if isinstance(written, list) else ["models"])
    ]
    files = {
        file
        for folder in folders
        for file in (project / folder).rglob("*")
        # Like dbt, pass over the lock and backup files of editors.
        if file.suffix in (".yml", ".yaml") and file.name[0] not in ".#~" and file.is_file()
    }
    return sorted(files)


def _read(file: Path, path: str) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise TieoutError(f"{path}: it cannot be read: {error.strerror}.") from error


def _parse(content: bytes, path: str) -> Any:
    try:
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = ", ".join(filter(None, [error.context, error.problem]))
        raise TieoutError(
            f"{path}{line}: this is not valid YAML: {problem}. Check the indentation, and quote "
            "a value that starts with a symbol or holds `: `."
        ) from error
    except yaml.YAMLError as error:
        raise TieoutError(f"{path}: this is not readable text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise TieoutError(f"{path}: a value cannot be read: {error}. Put it in quotes.") from error


def _feeds(document: Any, path: str, faults: set[tuple[int, str]]) -> Iterator[Declared]:
    if any(_has(document, *home) for home in (_HOME, *_WRONG_HOMES, ("reconcile",))):
        message = "has settings at its top level. Indent them into config.meta.tieout of a table."
        faults.add((document.line, f"the file {message}"))
    for source in _entries(document, "sources"):
        if any(_has(source, *home) for home in (_HOME, *_WRONG_HOMES)):
            message = (
                "has `tieout` settings of its own. Move them to config.meta.tieout of a table."
            )
            faults.add((source.line, f"source {source.get('name')} {message}"))
        for table in _entries(source, "tables"):
            label = f"table {table.get('name')}"
            columns = _entries(table, "columns")
            misplaced = set(_misplaced(table, label))
            faults |= misplaced
            for column in columns:
                faults.update(_misplaced(column, f"column {column.get('name')} of {label}"))
            if _has(table, *_HOME):
                if table.get("columns") and table["columns"] != columns:
                    message = "each column must be written as `- {name: ..., data_type: ...}`."
                    faults.add((table.line, f"in {label}, {message}"))
                faults.update(_beside(table, label, "feed_settings"))
                for column in columns:
                    named = f"column {column.get('name')} of {label}"
                    faults.update(_beside(column, named, "column_settings"))
                yield _declared(table, columns, path)
            elif not misplaced and any(_has(column, *_HOME) for column in columns):
                message = "has `tieout` settings on a column only. Add config.meta.tieout to it."
                faults.add((table.line, f"{label} {message}"))


def _declared(table: _Mapping, columns: list[_Mapping], path: str) -> Declared:
    return {
        "name": table.get("name"),
        "path": path,
        "settings": _at(table, *_HOME),
        "columns": [
            {
                "name": column.get("name"),
                "data_type": column.get("data_type"),
                "settings": {} if _at(column, *_HOME) is None else _at(column, *_HOME),
            }
            for column in columns
        ],
    }


def _misplaced(entry: _Mapping, label: str) -> Iterator[tuple[int, str]]:
    for home in _WRONG_HOMES:
        if _has(entry, *home):
            message = f"{label} has its settings at {'.'.join(home)}, where they would be ignored."
            yield entry.line, f"{message} Move them to config.meta.tieout."
    meta = _at(entry, "config", "meta")
    if isinstance(meta, _Mapping) and "tieout" not in meta:
        for key in meta:
            if difflib.get_close_matches(str(key).lower(), ["tieout"], cutoff=0.8) and (
                isinstance(meta[key], dict) and str(key).lower() != "timeout"
            ):
                yield meta.line, f"{label} has config.meta.{key}. Did you mean tieout?"


def _beside(entry: _Mapping, label: str, kind: str) -> Iterator[tuple[int, str]]:
    for name in entry.keys() & schema()["definitions"][kind]["properties"].keys():
        right = f"config: {{meta: {{tieout: {{{name}: ...}}}}}}"
        yield entry.line, f"{label} has `{name}` where it would be ignored. Write it as {right}"


def _repeat_faults(document: Any) -> Iterator[tuple[int, str]]:
    """YAML keeps the last of a repeated key, which would drop a rule or a whole feed unseen."""
    waiting, seen = [document], set()
    while waiting:
        item = waiting.pop()
        if isinstance(item, list | _Mapping) and id(item) not in seen:
            seen.add(id(item))
            waiting += item if isinstance(item, list) else item.values()
            for line, key in getattr(item, "repeats", ()):
                yield line, f"`{key}` is given twice, and only the last would count. Keep one."


def _entries(parent: Any, key: str) -> list[_Mapping]:
    listed = _at(parent, key)
    return [e for e in listed if isinstance(e, _Mapping)] if isinstance(listed, list) else []


def _has(entry: Any, *keys: str) -> bool:
    parent = _at(entry, *keys[:-1])
    return isinstance(parent, dict) and keys[-1] in parent


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value

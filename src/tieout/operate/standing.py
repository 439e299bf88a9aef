"""Which of tieout's own nodes a plain run can leave out, since they would change nothing.

Those are the Python models whose landing is done, and the views that stand as this same project
last made them. A node that the user has given a hook or grants always runs, as do all tests.
"""

import hashlib
import json
import re
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from tieout.caches import read_cache, write_cache
from tieout.errors import TieoutError
from tieout.health.state import State
from tieout.operate.build import Build, dbt_build
from tieout.project.layout import Project
from tieout.project.nodes import has_other_hooks, is_packaged


def build_what_moves(
    project: Project, await_landing: Callable[[], tuple[list[str], dict[str, str]]]
) -> Build:
    """`await_landing` gives the feeds that have landed, and the warehouse's `view_hashes`."""
    standing = None

    def options(manifest: Any) -> list[str]:
        nonlocal standing
        standing = Standing(project, manifest)
        import_module("tieout.report.write")  # While there may be time to spare.
        return standing.options(*await_landing())

    build = dbt_build(project, [], options)
    if standing and build.succeeded and not build.has_other_hooks:
        standing.note()
    return build


class Standing:
    """Make it before the build, which alters the manifest."""

    def __init__(self, project: Project, manifest: Any) -> None:
        self._project, self._note = project, project.state / "views.json"
        self._models = [
            node
            for node in manifest.nodes.values()
            if node.resource_type == "model"
            and not has_other_hooks(node)
            and not node.config.grants
        ]
        self._views = [node for node in self._models if _is_fixed(node)]
        self._fingerprint = _fingerprint(project, manifest, self._views)
        self._has_default = any(found.get("default") for found in manifest.selectors.values())
        self._stands = False

    def options(self, landed: list[str], hashes: dict[str, str]) -> list[str]:
        # --exclude would override a default selector, and a failed node is mended only by running.
        items = State(self._project.state).rows("open_items", None)
        if self._has_default or any(item["kind"] == "RUN_FAILED" for item in items):
            return []
        names = {f"landed_{feed}" for feed in landed}
        self._stands = bool(hashes) and read_cache(self._note) == self._record(hashes)
        selectors = [
            f"package:{node.package_name},resource_type:model,file:{Path(node.path).name}"
            for node in [node for node in self._models if node.name in names]
            + (self._views if self._stands else [])
        ]
        return ["--indirect-selection", "empty", "--exclude", *selectors] if selectors else []

    def note(self) -> None:
        """After a successful build, in which nobody's hook can have altered a view."""
        from tieout.warehouses.reader import open_warehouse

        if not self._stands and (self._project.is_served or self._project.has_warehouse_file):
            with suppress(TieoutError), open_warehouse(self._project) as warehouse:
                write_cache(self._note, self._record(warehouse.engine.view_hashes()))

    def _record(self, hashes: dict[str, str]) -> dict[str, object]:
        """Of every schema, since another target's `_target` may lay claim to the same tables."""
        names = {node.alias.lower() for node in self._views}
        views = {place: md5 for place, md5 in hashes.items() if place.split(".")[-1] in names}
        return {"project": self._fingerprint, "views": views}


def _is_fixed(node: Any) -> bool:
    """`tieout_ledgers` makes only what every landing does."""
    is_call = re.fullmatch(r"{{ tieout\.(rejected|held|audit)\([\w', =]+\) }}", node.raw_code)
    is_view = node.config.materialized == "view" or node.name == "tieout_ledgers"
    return is_view and (is_packaged(node) or bool(is_call))


def _fingerprint(project: Project, manifest: Any, views: list[Any]) -> str:
    """All that the views' SQL is made from. The commands in ops.open_items name a chosen target."""
    parts = {
        "target": [project.chosen_target, project.target],
        "dbt": manifest.metadata.dbt_version,
        "places": {id: node.relation_name for id, node in manifest.nodes.items()},
        "macros": {id: macro.macro_sql for id, macro in manifest.macros.items()},
        "sources": {id: _described(source) for id, source in manifest.sources.items()},
        "views": {node.unique_id: [node.raw_code, _described(node)] for node in views},
    }
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _described(node: Any) -> str:
    columns = [column.to_dict() for column in node.columns.values()]
    return str([node.relation_name, node.description, node.config.to_dict(), columns])

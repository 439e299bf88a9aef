"""A real build on scratch copies, which writes nothing outside its own folder.

The scratch warehouse is a DuckDB file, also for a target on Trino.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from tieout.declaration.feed import Feed
from tieout.operate.build import Build, dbt_build, is_our_hook
from tieout.operate.parsed import apart, parse_project
from tieout.project.layout import Project
from tieout.project.models import model_files, snapshot_files
from tieout.warehouses.reader import DuckFile

_LIMITS = ("memory_limit", "max_memory", "threads", "max_temp_directory_size")
"""The settings of DuckDB that a scratch profile keeps. Others name files and servers."""
_IN_WAREHOUSE = ("tieout_step", "tieout_view", "tieout_table", "view", "incremental", "ephemeral")
"""With `table`, the materializations that are known to write nowhere else."""


@dataclass(frozen=True)
class Trial:
    project: Project
    folder: Path

    @property
    def warehouse(self) -> Path:
        """It gives the database the name of the real one, which views refer to."""
        project = self.project
        name = "warehouse" if project.is_on_trino else DuckFile.of(project).catalog
        return self.folder / f"{name}.duckdb"

    @property
    def state(self) -> Path:
        return self.folder / "state"

    def build(self, feeds: list[Feed], files: dict[str, dict[str, str]]) -> Build:
        """Build these feeds' own models, taking `files` in place of the inbox."""
        project = self.project
        profile = {"target": project.target, "outputs": {project.target: self._output()}}
        (self.folder / "profiles.yml").write_text(yaml.safe_dump({project.profile_name: profile}))
        names = [name for feed in feeds for name in model_files(feed) | snapshot_files(feed)]
        models = [name.partition(".")[0] for name in names]
        selection = ["--select", "+tieout_open_items", *models, "--indirect-selection", "cautious"]
        selection += ["--exclude-resource-type", "unit_test"]
        with apart(
            project,
            self.folder,
            TIEOUT_ARCHIVE=str(self.folder / "archive"),
            TIEOUT_STATE=str(self.state),
            TIEOUT_TRIAL=json.dumps(files),
        ) as options:
            manifest = parse_project(project, options, self.folder)
            _confine(manifest, self.warehouse.stem)
            return dbt_build(project, selection + options, self.folder, manifest)

    def _output(self) -> dict[str, Any]:
        """Nothing that the real profile attaches or plugs in is there to be written to."""
        real = self.project.output
        output = {name: real[name] for name in ("schema", "threads") if name in real}
        for group in ("settings", "config_options"):
            given = real.get(group) or {}
            output[group] = {name: given[name] for name in _LIMITS if name in given}
        return output | {
            "type": "duckdb",
            "path": str(self.warehouse),
            "database": self.warehouse.stem,
            "plugins": [{"module": "tieout.operate.fence", "config": {"folder": str(self.folder)}}],
        }


def _confine(manifest: Any, database: str) -> None:
    """Leave out the project's own hooks, and have every model made in the scratch warehouse."""
    for id, node in list(manifest.nodes.items()):
        if node.resource_type == "operation" and not is_our_hook(node.raw_code):
            del manifest.nodes[id]
        node.database = database
        if node.resource_type in ("model", "snapshot"):
            config = node.config
            config.pre_hook = [hook for hook in config.pre_hook if is_our_hook(hook.sql)]
            config.post_hook = [hook for hook in config.post_hook if is_our_hook(hook.sql)]
            config.extra.pop("sql_header", None)
            if node.resource_type == "model" and config.materialized not in _IN_WAREHOUSE:
                config.materialized = "table"
    manifest.build_flat_graph()


@contextmanager
def trial(project: Project) -> Iterator[Trial]:
    """The scratch archive has a copy of each journal, and links to the files.

    Only its maker can enter the folder.
    """
    archive = project.archive
    with TemporaryDirectory(prefix="tieout-") as scratch:
        folder = Path(scratch)
        for pattern in ("format.json", "*/journal/[!.]*", "*/files/[!.]*"):
            for path in archive.glob(pattern):
                copy = folder / "archive" / path.relative_to(archive)
                copy.parent.mkdir(parents=True, exist_ok=True)
                (os.symlink if "/files/" in pattern else shutil.copyfile)(path, copy)
        yield Trial(project, folder)

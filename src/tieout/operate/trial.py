"""A real build on scratch copies, which leaves the project, its archive and its warehouse alone.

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

import yaml

from tieout.declaration.feed import Feed
from tieout.operate.build import Build, dbt_build
from tieout.project.layout import Project
from tieout.project.models import model_files, snapshot_files


@dataclass(frozen=True)
class Trial:
    project: Project
    folder: Path

    @property
    def warehouse(self) -> Path:
        """It has the name of the real one, which its views refer to."""
        project = self.project
        return self.folder / ("warehouse.duckdb" if project.is_on_trino else project.warehouse.name)

    @property
    def state(self) -> Path:
        return self.folder / "state"

    def build(self, feeds: list[Feed], files: dict[str, dict[str, str]]) -> Build:
        """Build these feeds' own models, taking `files` in place of the inbox."""
        project = self.project
        output = project.output
        if project.is_on_trino:
            output = {
                "type": "duckdb",
                "schema": output.get("schema"),
                "threads": output.get("threads", 1),
            }
        output |= {"path": str(self.warehouse)}
        profile = {"target": project.target, "outputs": {project.target: output}}
        (self.folder / "profiles.yml").write_text(
            yaml.safe_dump({project.settings["profile"]: profile})
        )
        os.environ.update(
            TIEOUT_ARCHIVE=str(self.folder / "archive"),
            TIEOUT_STATE=str(self.state),
            TIEOUT_TRIAL=json.dumps(files),
        )
        names = [name for feed in feeds for name in model_files(feed) | snapshot_files(feed)]
        models = [name.partition(".")[0] for name in names]
        options = ["--select", "+tieout_open_items", *models, "--indirect-selection", "cautious"]
        options += ["--exclude-resource-type", "unit_test", "--no-partial-parse"]
        options += [
            "--target-path",
            str(self.folder / "target"),
            "--log-path",
            str(self.folder / "logs"),
        ]
        return dbt_build(project, options, self.folder)


@contextmanager
def trial(project: Project) -> Iterator[Trial]:
    """The scratch archive has a copy of each journal, and links to the files."""
    archive = project.archive
    with TemporaryDirectory(prefix="tieout-") as scratch:
        folder = Path(scratch)
        for path in [*archive.glob("format.json"), *archive.glob("*/*/[!.]*")]:
            copy = folder / "archive" / path.relative_to(archive)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path.parent.name == "files":
                copy.symlink_to(path)
            else:
                shutil.copyfile(path, copy)
        yield Trial(project, folder)

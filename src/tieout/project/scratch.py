"""A real build from the archive alone, in a project of its own that writes nothing outside its folder.

It has the feeds' declarations, the models that decide their published rows, and the project's
macros. Its warehouse is a DuckDB file, also for a target on Trino.
"""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from tieout.archive.linked import link_archive
from tieout.archive.ownership import Owner, claim
from tieout.declaration.feed import Declared, Feed
from tieout.declaration.files import read_declarations
from tieout.project.dbt import apart, invoke_dbt, release_warehouse, with_advice
from tieout.project.layout import Project, read_yaml
from tieout.project.models import model_files
from tieout.project.package import installed_path, package_folder
from tieout.project.properties import Source
from tieout.project.scaffold import add_feed_files, code_files, feeds_of

_PROFILE = "scratch"
_LIMITS = ("memory_limit", "max_memory", "threads", "max_temp_directory_size")
"""The settings of DuckDB that a scratch profile keeps. Others name files and servers."""
_DECIDING = ("stg", "snap", "fct", "dim")
"""The models that are taken as the project has them. The others are generated."""

_OVERRIDES = """\
{% macro generate_database_name(custom_database_name, node) %}{{ return(target.database) }}{% endmacro %}

{% macro run_hooks(hooks, inside_transaction=true) %}
    {% for hook in hooks if hook.sql.startswith('{{ tieout.') %}
        {{ dbt.run_hooks([hook], inside_transaction) }}
    {% endfor %}
{% endmacro %}
"""
_OVERRIDDEN = re.compile(rb"(?<=macro)\s+(?=(generate_database_name|run_hooks)\b)")


@dataclass(frozen=True)
class Scratch:
    real: Project
    folder: Path

    @property
    def warehouse(self) -> Path:
        return self.folder / "scratch.duckdb"

    @property
    def archive(self) -> Path:
        return self.folder / "archive"

    def build(self, names: list[str]) -> list[str]:
        """Build these feeds, and give the errors. A delivery in quarantine is none."""
        self._write_settings()
        self._copy_macros()
        self._write_feeds([d for d in read_declarations(self.real.root) if d["name"] in names])
        project = Project(self.folder, self.real.target, self.folder, _PROFILE)
        add_feed_files(project, feeds_of(self.folder))
        told = {"TIEOUT_ARCHIVE": str(self.archive), "TIEOUT_TAKES_NOTHING": "1"}
        with apart(project, self.folder, **told) as options:
            outcome = invoke_dbt(project, ["build", *options])
            release_warehouse()
        errors = [str(outcome.exception)] if outcome.exception else []
        for result in getattr(outcome.result, "results", []):
            if result.status in ("error", "fail") and result.node.resource_type != "operation":
                errors.append(f"{result.node.name}: {result.message}")
        return [with_advice(error) for error in errors]

    def _write_settings(self) -> None:
        """Nothing that the real profile attaches or plugs in is there to be written to."""
        real, settings = self.real.output, self.real.settings
        output = {name: real[name] for name in ("schema", "threads") if name in real}
        for group in ("settings", "config_options"):
            given = real.get(group) or {}
            output[group] = {name: given[name] for name in _LIMITS if name in given}
        fence = {"module": "tieout.project.fence", "config": {"folder": str(self.folder)}}
        output |= {"type": "duckdb", "path": str(self.warehouse), "plugins": [fence]}
        self._write("profiles.yml", {_PROFILE: {"outputs": {self.real.target: output}}})
        kept = {name: settings[name] for name in ("name", "dispatch", "vars") if name in settings}
        kept |= {"name": "example"} if self.real.is_package else {}
        self._write("dbt_project.yml", kept | {"profile": _PROFILE})

    def _copy_macros(self) -> None:
        """Of another package only the macros come along, and none of its models or hooks."""
        self._write("macros/scratch.sql", _OVERRIDES.encode())
        own = [] if self.real.is_package else self.real.folders("macro")
        for number, path in enumerate(path for folder in own for path in folder.rglob("*.sql")):
            text = _OVERRIDDEN.sub(b" unused_", path.read_bytes())
            self._write(f"macros/{number}/{path.name}", text)
        for path in installed_path(self.real).parent.glob("*/dbt_project.yml"):
            if not (package := Project(path.parent)).is_package:
                place = f"dbt_packages/{package.root.name}"
                self._write(f"{place}/dbt_project.yml", {"name": package.settings["name"]})
                for folder in filter(Path.exists, package.folders("macro")):
                    shutil.copytree(folder, self.folder / place / "macros", dirs_exist_ok=True)
        (self.folder / "dbt_packages").mkdir(exist_ok=True)
        (self.folder / "dbt_packages/tieout").symlink_to(package_folder())

    def _write_feeds(self, declarations: list[Declared]) -> None:
        """Landing takes nothing, so it needs no table that a feed reads."""
        code = code_files(self.real)
        for declared in declarations:
            name, landed = declared["name"], f"landed_{declared['name']}.py"
            source = Source.of(read_yaml(self.real.root / declared["path"]), name).name
            columns = [
                {"name": column["name"], "data_type": column["data_type"]} | _meta(column)
                for column in declared["columns"]
            ]
            table = {"name": name, "columns": columns} | _meta(declared)
            self._write(f"models/{name}.yml", {"sources": [{"name": source, "tables": [table]}]})
            generated = model_files(replace(Feed.of(declared), table=None))
            self._write(f"models/{landed}", generated[landed].encode())
            for prefix in _DECIDING:
                if path := code.get(f"{prefix}_{name}"):
                    folder = "snapshots" if prefix == "snap" else "models"
                    self._write(f"{folder}/{path.name}", path.read_bytes())

    def _write(self, name: str, content: bytes | dict[str, Any]) -> None:
        if not isinstance(content, bytes):
            plain = json.loads(json.dumps(content, default=str))
            content = yaml.safe_dump(plain, sort_keys=False).encode()
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content)


def _meta(entry: Any) -> dict[str, Any]:
    """The other side of a reconciliation is not there, and decides no row."""
    settings = {name: value for name, value in entry["settings"].items() if name != "reconcile"}
    return {"config": {"meta": {"tieout": settings}}}


@contextmanager
def scratch_of(project: Project) -> Iterator[Scratch]:
    """Its archive has a copy of each journal, and borrows the files. Only its maker can enter it."""
    archive = project.archive
    with TemporaryDirectory(prefix="tieout-") as folder:
        scratch = Scratch(project, Path(folder).resolve())
        claim(scratch.archive, Owner(_PROFILE, project.target))
        link_archive(archive, scratch.archive)
        yield scratch

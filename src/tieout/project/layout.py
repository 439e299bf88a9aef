"""Where a project keeps things, found without starting dbt."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from tieout.archive.access import Access, needs_upgrade
from tieout.archive.manifest import Manifest
from tieout.archive.ownership import Owner
from tieout.archive.places import Place, place_of
from tieout.archive.store import FORMAT, feeds_in, format_of
from tieout.caches import read_cache
from tieout.declaration.feed import Declared
from tieout.errors import TieoutError
from tieout.urls import is_url, url_fault

ARCHIVES = "archive"
"""The folder that holds each target's archive, unless a setting says otherwise."""


@dataclass(frozen=True)
class Project:
    root: Path
    chosen_target: str | None = None
    chosen_profiles_dir: Path | None = None
    chosen_profile: str | None = None

    @classmethod
    def find(
        cls, start: Path | None, target: str | None = None, profiles_dir: Path | None = None
    ) -> "Project":
        """The nearest project at or above a folder, as dbt finds it."""
        folder = (start or Path(dbt_setting("PROJECT_DIR") or ".")).resolve()
        for root in (folder, *folder.parents):
            if (root / "dbt_project.yml").exists():
                return cls(root, target, profiles_dir and profiles_dir.resolve())
        raise TieoutError(
            f"There is no dbt project in or above {folder}. To make one, run: tieout init"
        )

    @cached_property
    def settings(self) -> dict[str, Any]:
        return read_yaml(self.root / "dbt_project.yml")

    @property
    def is_package(self) -> bool:
        """Whether this is tieout's own project, with the example."""
        return self.settings.get("name") == "tieout"

    @property
    def profiles_dir(self) -> Path:
        if chosen := self.chosen_profiles_dir or dbt_setting("PROFILES_DIR"):
            return Path(chosen).resolve()
        return self.root if (self.root / "profiles.yml").exists() else Path.home() / ".dbt"

    @cached_property
    def profile(self) -> dict[str, Any]:
        """Empty if the project's profile is not there."""
        return read_yaml(self.profiles_dir / "profiles.yml").get(self.profile_name) or {}

    @property
    def profile_name(self) -> str:
        return (
            self.chosen_profile
            or dbt_setting("PROFILE")
            or self.render(self.settings.get("profile", ""))
        )

    @property
    def target(self) -> str:
        return (
            self.chosen_target
            or dbt_setting("TARGET")
            or self.render(self.profile.get("target", "default"))
        )

    @property
    def state(self) -> Path:
        """The target's caches, and the state that its last build left."""
        return self.root / ".tieout" / self.target

    @property
    def _last_build(self) -> dict[str, Any]:
        return dict(read_cache(self.state / "target.json", {}))

    @property
    def built_declarations(self) -> list[Declared]:
        """Those of the last build that got past validation."""
        return list(self._last_build.get("declarations", []))

    def written_var(self, name: str) -> Any:
        """A var that is one for the whole project, in whichever scope it is set.

        dbt itself would show a scoped one to the package's models or to the feeds', and not to both.
        """
        written = self.settings.get("vars") or {}
        scopes = [written.get(scope) or {} for scope in ("tieout", self.settings.get("name"))]
        scoped = [scope[name] for scope in scopes if name in scope]
        if scoped[1:] and scoped[0] != scoped[1]:
            raise TieoutError(f"dbt_project.yml gives the var {name} two values. Keep one.")
        return scoped[0] if scoped else written.get(name)

    def var(self, name: str, given: dict[str, Any] | None = None) -> Any:
        """Its value for this target. What was `given` to dbt with --vars comes first."""
        value = (given or {}).get(name, self.written_var(name))
        value = value.get(self.target) if isinstance(value, dict) else value
        if not isinstance(value, str) or "{{" not in value:
            return value
        return self.render(value, target=self._target_for(value))

    def archive_setting(self, given: dict[str, Any] | None = None) -> str | None:
        chosen = os.environ.get("TIEOUT_ARCHIVE") or self.var("tieout_archive", given)
        if is_url(str(chosen)) and (fault := url_fault(str(chosen))):
            raise TieoutError(f"The setting for the archive cannot be used: {fault}")
        return str(chosen) if chosen else None

    def access_to(self, setting: str | None) -> Access:
        root = place_of(setting or f"{ARCHIVES}/{self.target}", self.root)
        if not (root / "format.json").exists() and format_of(self.root / ARCHIVES) < FORMAT:
            raise needs_upgrade(self.root / ARCHIVES)
        return Access(root, Owner(self.profile_name, self.target), self.state, setting is None)

    @property
    def chosen_archive(self) -> str | None:
        """The environment decides, then what the last build alone was told, then the project."""
        told = None if os.environ.get("TIEOUT_ARCHIVE") else self._last_build.get("told_archive")
        return told or self.archive_setting()

    @cached_property
    def access(self) -> Access:
        return self.access_to(self.chosen_archive)

    @property
    def archive(self) -> Place:
        """The archive, or this target's copy of the journals if it only reads another's."""
        return self.access.folder

    def archive_behind(self) -> bool:
        return self.access.is_behind()

    @property
    def output(self) -> dict[str, Any]:
        """The target's settings in the profile, as written."""
        output = self.profile.get("outputs", {}).get(self.target)
        if output is None:
            raise TieoutError(
                f"{self.profiles_dir / 'profiles.yml'} has no target {self.target} for this project. "
                "To make a profile, run: tieout init"
            )
        return dict(output)

    @property
    def engine(self) -> str:
        output = self.profile.get("outputs", {}).get(self.target) or {}
        return self.render(output.get("type", "duckdb"))

    @property
    def is_served(self) -> bool:
        """Whether the warehouse is a server. There dbt runs no Python, and so cannot land."""
        return self.engine != "duckdb"

    @property
    def has_warehouse_file(self) -> bool:
        return not self.is_served and ":" not in str(self.warehouse).removeprefix(str(self.root))

    @property
    def names_schemas(self) -> bool:
        """Whether anything but dbt's own rule may name the schema `ops`."""
        macros = (path for folder in self.folders("macro") for path in folder.rglob("*.sql"))
        return (
            any(b"generate_schema_name" in path.read_bytes() for path in macros)
            or "dispatch" in self.settings
            or "schema'" in str(self.settings.get("models"))
        )

    def folders(self, kind: str) -> list[Path]:
        """Those of the project's models, macros, seeds or snapshots."""
        names = [name for name in self.settings.get(f"{kind}-paths", []) if "{{" not in name]
        if self.is_package and kind == "model":
            names = ["models/field_service"]
        return [self.root / name for name in names or [f"{kind}s"]]

    @cached_property
    def warehouse(self) -> Path:
        """The DuckDB file that holds the target's database, which may be an attached one."""
        output = self.output
        database = self.render(output.get("database", ""))
        for attached in output.get("attach") or []:
            path = self.render(attached.get("path", ""))
            unaliased = Path(path).name.lstrip(".").partition(".")[0]
            if database == (self.render(attached.get("alias") or "") or unaliased):
                return self.root / path
        return self.root / self.render(output.get("path", ":memory:"))

    @property
    def trino_settings(self) -> dict[str, Any]:
        """How files are shared: as the last build was told, or else as the project says."""
        return self._last_build.get("trino") or self.sharing()

    def sharing(self, given: dict[str, Any] | None = None) -> dict[str, Any]:
        return {
            name: self.var(f"tieout_{name}", given) for name in ("hive_catalog", "shared_folder")
        }

    def feed_names(self) -> list[str]:
        """The feeds that the archive knows."""
        return feeds_in(self.archive)

    def manifest(self, feed: str) -> Manifest:
        if not feeds_in(self.archive, only=feed):
            names = self.feed_names()
            raise TieoutError(
                f"The archive {self.archive} has no feed named {feed}. It has: {', '.join(names) or 'none'}."
            )
        return Manifest(self.archive, feed)

    def rendered(self, value: Any, given: dict[str, Any] | None = None) -> Any:
        """Some YAML with the Jinja of its texts worked out, as far as that needs no dbt."""
        if isinstance(value, dict):
            return {name: self.rendered(item, given) for name, item in value.items()}
        if isinstance(value, list):
            return [self.rendered(item, given) for item in value]
        if not isinstance(value, str) or "{{" not in value:
            return value

        def var(name: str, *default: Any) -> Any:
            if (found := self.var(name, given)) is None and not default:
                raise TieoutError(f"The project needs the var {name}. Set it.")
            return default[0] if found is None else found

        text = self.render(value, var=var, target=self._target_for(value))
        is_native = re.search(r"\| *as_(number|bool|native) *}}$", value)
        return yaml.safe_load(text) if is_native else text

    def _target_for(self, text: str) -> dict[str, str]:
        output = self.profile.get("outputs", {}).get(self.target) or {}
        target = {key: self.render(str(output[key])) for key in output if f"target.{key}" in text}
        return target | {"name": self.target, "profile_name": self.profile_name}

    def render(self, text: str, **names: object) -> str:
        if "{{" not in text:
            return text
        import jinja2

        def env_var(name: str, default: str | None = None) -> str:
            if (value := os.environ.get(name, default)) is None:
                raise TieoutError(f"The project needs the environment variable {name}. Set it.")
            return value

        jinja = jinja2.Environment(undefined=jinja2.StrictUndefined)
        jinja.filters.update(as_text=str, as_native=str, as_number=str, as_bool=str)
        flags = {"PROFILES_DIR": self.profiles_dir}
        try:
            return jinja.from_string(text).render(env_var=env_var, flags=flags, **names)
        except jinja2.TemplateError as error:
            raise TieoutError(
                f"The setting {text} cannot be worked out without dbt: {error}. "
                "Use plain text or env_var() in it."
            ) from error


def dbt_setting(name: str) -> str | None:
    """One of dbt's flags from the environment, under either of the names that dbt reads."""
    return os.environ.get(f"DBT_ENGINE_{name}") or os.environ.get(f"DBT_{name}")


def read_yaml(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        content = (yaml.safe_load(path.read_bytes()) or {}) if path.exists() else {}
    except yaml.YAMLError as error:
        raise TieoutError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise TieoutError(f"{path} should hold `name: value` settings at its top level.")
    return content

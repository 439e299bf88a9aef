"""Where a project keeps things, found without starting dbt."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from tieout.archive.manifest import Manifest
from tieout.caches import read_cache
from tieout.declaration.feed import Declared
from tieout.errors import TieoutError


@dataclass(frozen=True)
class Project:
    root: Path
    chosen_target: str | None = None
    chosen_profiles_dir: Path | None = None

    @classmethod
    def find(
        cls, start: Path | None, target: str | None = None, profiles_dir: Path | None = None
    ) -> "Project":
        """The nearest project at or above a folder, as dbt finds it."""
        folder = (start or Path(os.environ.get("DBT_PROJECT_DIR", "."))).resolve()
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
    def profiles_dir(self) -> Path:
        if chosen := self.chosen_profiles_dir or os.environ.get("DBT_PROFILES_DIR"):
            return Path(chosen).resolve()
        return self.root if (self.root / "profiles.yml").exists() else Path.home() / ".dbt"

    @cached_property
    def profile(self) -> dict[str, Any]:
        """Empty if the project's profile is not there."""
        return read_yaml(self.profiles_dir / "profiles.yml").get(self.profile_name) or {}

    @property
    def profile_name(self) -> str:
        return os.environ.get("DBT_PROFILE") or self._render(self.settings.get("profile", ""))

    @property
    def target(self) -> str:
        return (
            self.chosen_target
            or os.environ.get("DBT_TARGET")
            or self._render(self.profile.get("target", "default"))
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

    @cached_property
    def archive(self) -> Path:
        """The environment decides, then the last build, which may have had --vars, then the project."""
        built = None if os.environ.get("TIEOUT_ARCHIVE") else self._last_build.get("archive")
        return self.root / built if built else self.set_archive

    @property
    def set_archive(self) -> Path:
        """The one that a build without --vars would use."""
        if chosen := os.environ.get("TIEOUT_ARCHIVE"):
            return self.root / chosen
        setting = (self.settings.get("vars") or {}).get("tieout_archive", {})
        return self.root / self._render(
            setting
            if isinstance(setting, str)
            else setting.get(self.target, f"archive/{self.target}")
        )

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
    def is_on_trino(self) -> bool:
        output = self.profile.get("outputs", {}).get(self.target) or {}
        return self._render(output.get("type", "")) == "trino"

    @property
    def warehouse(self) -> Path:
        """The DuckDB file."""
        return self.root / self._render(self.output.get("path", ":memory:"))

    @property
    def trino_settings(self) -> dict[str, Any]:
        """How files are shared: as the last build was told, or else as the project says."""
        given = self.settings.get("vars") or {}
        return self._last_build.get("trino") or {
            name: self._render(given.get(f"tieout_{name}", ""))
            for name in ("hive_catalog", "shared_folder")
        }

    def feed_names(self) -> list[str]:
        """The feeds that the archive knows."""
        return sorted(path.parent.name for path in self.archive.glob("*/journal"))

    def manifest(self, feed: str) -> Manifest:
        if feed not in (names := self.feed_names()):
            raise TieoutError(
                f"The archive {self.archive} has no feed named {feed}. It has: {', '.join(names) or 'none'}."
            )
        return Manifest(self.archive, feed)

    def _render(self, text: str) -> str:
        if "{{" not in text:
            return text
        import jinja2

        def env_var(name: str, default: str | None = None) -> str:
            if (value := os.environ.get(name, default)) is None:
                raise TieoutError(f"The project needs the environment variable {name}. Set it.")
            return value

        jinja = jinja2.Environment()
        jinja.filters.update(as_text=str, as_native=str)
        flags = {"PROFILES_DIR": self.profiles_dir}
        try:
            return jinja.from_string(text).render(env_var=env_var, flags=flags)
        except jinja2.TemplateError as error:
            raise TieoutError(
                f"The setting {text} cannot be worked out without dbt: {error}. "
                "Use plain text or env_var() in it."
            ) from error


def read_yaml(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        content = (yaml.safe_load(path.read_bytes()) or {}) if path.exists() else {}
    except yaml.YAMLError as error:
        raise TieoutError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise TieoutError(f"{path} should hold `name: value` settings at its top level.")
    return content

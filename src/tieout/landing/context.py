"""What dbt tells a Python step about the build. macros/land/step.sql puts it together."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tieout.archive.access import Access
from tieout.declaration.feed import Declared
from tieout.project.layout import Project


@dataclass(frozen=True)
class Context:
    version: str
    run_id: str
    this: str
    """The relation that the step must make."""
    ops: str
    """What to put before the name of a table of the `ops` schema."""
    warehouse: str
    trino: dict[str, Any] | None
    """The variables that say how files are shared with the cluster. None on DuckDB."""
    project: Path
    access: Access
    told_archive: str | None
    """The archive's setting, if this build was told another than the project's files give."""
    state: Path
    """The target's folder of caches."""
    trial: dict[str, dict[str, str]] | None
    """In a build on scratch copies: by feed and name, the files to take in place of the inbox."""
    is_empty: bool
    takes_nothing: bool
    """Whether to work from the archive alone."""
    is_full_refresh: bool
    reload: list[str]
    declarations: list[Declared]
    models: list[str]
    cutoff: str = ""
    """The instant up to which every table of the run is read."""
    rebase: dict[str, bool] = field(default_factory=dict)
    """By feed to be read afresh, whether that is a dry run."""
    skips_tables: bool = False
    rules: str = ""
    rules_changed: str = ""
    outcomes: str = ""
    functions: str = ""
    """SQL that makes tieout's functions in a DuckDB that is not the warehouse."""
    has_records: bool = False
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, text: str) -> "Context":
        """Paths are given from where dbt was started. Commands find the archive by the same code."""
        given = json.loads(text)
        paths = {name: Path(given[name]).resolve() for name in ("project", "state")}
        target, options = given.pop("target"), given.pop("options")
        profiles = Path(options["profiles_dir"]).resolve()
        project = Project(paths["project"], target["name"], profiles, target["profile"])
        setting = project.archive_setting(options["vars"])
        return cls(
            **given | paths,
            trino=project.sharing(options["vars"]) if target["type"] == "trino" else None,
            access=project.access_to(setting),
            told_archive=None if setting == project.var("tieout_archive") else setting,
        )

    @property
    def archive(self) -> Path:
        """A trial's scratch archive has no owner."""
        return self.access.folder if self.trial is None else self.access.root

    @property
    def only_reads(self) -> bool:
        return self.archive != self.access.root

    def declared(self, name: str) -> Declared:
        return next(declared for declared in self.declarations if declared["name"] == name)

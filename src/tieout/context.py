"""What dbt tells a Python step about the build. macros/land/step.sql puts it together."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tieout.declaration.feed import Declared


@dataclass(frozen=True)
class Context:
    version: str
    run_id: str
    this: str
    """The relation that the step must make."""
    ops: str
    """What to put before the name of a table of the `ops` schema."""
    schema: str
    warehouse: str
    trino: dict[str, Any] | None
    """The variables that say how files are shared with the cluster. None on DuckDB."""
    project: Path
    archive: Path
    state: Path
    """The target's folder of caches."""
    trial: dict[str, dict[str, str]] | None
    """In a build on scratch copies: by feed and name, the files to take in place of the inbox."""
    is_empty: bool
    is_full_refresh: bool
    reload: list[str]
    declarations: list[Declared]
    models: list[str]
    cutoff: str = ""
    """The instant up to which every table of the run is read."""
    rebase: dict[str, bool] = field(default_factory=dict)
    """By feed to be read afresh, whether that is a dry run."""
    compare_rows: int = 0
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
        """The archive is given from the project, and the other paths from where dbt was started."""
        given = json.loads(text)
        paths = {name: Path(given[name]).resolve() for name in ("project", "state")}
        return cls(**given | paths | {"archive": paths["project"] / given["archive"]})

    def declared(self, name: str) -> Declared:
        return next(declared for declared in self.declarations if declared["name"] == name)

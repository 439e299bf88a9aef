"""What one landing was asked to do, by `tieout land` or by dbt."""

import json
import os
import uuid
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from tieout.archive.access import Access
from tieout.archive.source_date import utc_now
from tieout.declaration.feed import Declared
from tieout.project.layout import Project


@dataclass(frozen=True)
class Context:
    project: Project
    declarations: list[Declared]
    target_schema: str
    run_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    started_at: datetime = field(default_factory=utc_now)
    variables: dict[str, Any] = field(default_factory=dict)
    """Those given with --vars."""
    is_full_refresh: bool = False
    is_empty: bool = False
    """Under dbt's --empty and --sample: make the tables, and take nothing."""
    names_target: bool = False
    """Whether the target was chosen, so that a next command must name it."""

    @cached_property
    def access(self) -> Access:
        return self.project.access_to(self.project.archive_setting(self.variables))

    @property
    def state(self) -> Path:
        return self.project.state

    @property
    def threads(self) -> int:
        """How many feeds may land at once, as under dbt."""
        return int(self.project.render(str(self.project.output.get("threads") or 1)))

    @property
    def cutoff(self) -> str:
        """The instant up to which every table of the run is read."""
        return str(os.environ.get("TIEOUT_CUTOFF") or self.var("tieout_cutoff") or self.started_at)

    @property
    def skips_tables(self) -> bool:
        return str(self.var("tieout_skip_tables")).lower() == "true"

    @property
    def takes_nothing(self) -> bool:
        """Whether to work from the archive alone."""
        return "TIEOUT_TAKES_NOTHING" in os.environ

    @property
    def reload(self) -> list[str]:
        named = self.var("tieout_reload") or []
        asked = json.loads(os.environ.get("TIEOUT_RELOAD", "[]"))
        return [*([named] if isinstance(named, str) else named), *asked]

    @property
    def rebase(self) -> dict[str, bool]:
        """By feed to be read afresh, whether that is a dry run."""
        return dict(json.loads(os.environ.get("TIEOUT_REBASE", "{}")))

    def var(self, name: str) -> Any:
        return self.project.var(name, self.variables)

    def declared(self, name: str) -> Declared:
        return next(declared for declared in self.declarations if declared["name"] == name)

    def refresh_command(self, *feeds: str) -> str:
        is_named = self.project.is_served or self.names_target
        target = f" --target {self.project.target}" if is_named else ""
        selection = " ".join(f"landed_{feed}+" for feed in feeds)
        return f"tieout run{target} --full-refresh --select {selection}"

"""Tell, without starting dbt, that a build would find nothing to do.

That holds when the last run was a whole, successful build of tieout's own models alone, and
nothing that it read or wrote has changed since. Any other model might read the clock or another
database, so a project that has one is always built.
"""

import hashlib
import os
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

from tieout import __version__
from tieout.archive.manifest import Manifest
from tieout.archive.places import Place, signature
from tieout.archive.source_date import utc_now
from tieout.archive.url import Url
from tieout.caches import read_cache, write_cache
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.health.failures import last_errors
from tieout.health.inspection import only_logging, warehouse_signature
from tieout.health.state import State
from tieout.intake.arrivals import unlanded_files
from tieout.intake.inbox import look_into_inbox, stray_files
from tieout.operate.build import Build
from tieout.project.layout import Project
from tieout.project.models import model_files, snapshot_files

_FOLDERS = {
    "model": "models", "macro": "macros", "seed": "seeds", "snapshot": "snapshots", "test": "tests",
    "analysis": "analyses", "function": "functions", "docs": "models",
}  # fmt: skip
_IN_PACKAGES = ("dbt_project.yml", "macros", "models", "seeds", "snapshots", "tests/generic")
_SHELL_NOISE = (
    "_",
    "PWD",
    "OLDPWD",
    "SHLVL",
    "INVOCATION_ID",
    "JOURNAL_STREAM",
    "SYSTEMD_EXEC_PID",
)


class Idleness:
    """Make it before a build, so that an edit during the build is seen afterwards."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._marker = project.state / "idle.json"
        self._sources = self._source_signatures()
        self._inputs: list[object] = []

    def holds(self) -> bool:
        noted = read_cache(self._marker)
        if not noted or last_errors(self.project, State(self.project.state)):
            return False
        self._inputs = self._input_signatures()
        return bool(noted == self._fingerprint(self._inputs))

    def note(self, build: Build) -> None:
        """Remember the state after a build, if the same state would make the next one pointless."""
        state = State(self.project.state)
        feeds = state.feeds
        own = {
            Path(name).stem for feed in feeds for name in model_files(feed) | snapshot_files(feed)
        }
        # Any other side may change by itself, though it is a source or ephemeral and was not built.
        steady = [[name] for name in own | build.seeds]
        own |= {r.model for f in feeds for r in f.reconcile.values() if r.other_names in steady}
        tables = {feed.table_names[-1] for feed in feeds if feed.table}
        is_closed = build.models <= own and tables <= build.seeds
        if build.succeeded and feeds and is_closed:
            # Taken first, so that a file or a decision that comes in between is not covered by it.
            fingerprint = self._fingerprint(self._input_signatures())
            manifests = (Manifest(self.project.archive, feed.name, feed.zone) for feed in feeds)
            if not self._has_arrivals(feeds) and not any(map(state.unbuilt, manifests)):
                write_cache(self._marker, fingerprint)

    def forget(self) -> None:
        self._marker.unlink(missing_ok=True)

    def log(self) -> bool:
        """Put the run into `ops.load_log`. False if the warehouse cannot be opened."""
        import duckdb

        from tieout.warehouses.ledgers import Ledgers
        from tieout.warehouses.reader import open_warehouse

        run_id = str(uuid.uuid4())
        try:
            with only_logging(self.project), open_warehouse(self.project, writes=True) as warehouse:
                warehouse.engine.execute("set max_vacuum_tasks = 0")  # See early.py.
                ledgers = Ledgers(warehouse.engine, "", run_id)
                ledgers.log([
                    {"feed": feed.name, "event": event, "happened_at": utc_now()}
                    for feed in State(self.project.state).feeds
                    for event in ("begun", "published")
                ])  # fmt: skip
        except (TieoutError, duckdb.Error):
            return False
        write_cache(self._marker, self._fingerprint(self._inputs))
        return True

    def _has_arrivals(self, feeds: list[Feed]) -> bool:
        """Or may have: an inbox that cannot be read is not an empty one."""
        root, access = self.project.root, self.project.access
        if access.other_owner:
            return self.project.archive_behind()
        for feed in feeds:
            offered, faults = look_into_inbox(root, feed, feeds)
            if faults or unlanded_files(offered, access.notes, feed):
                return True
        return False

    def _source_signatures(self) -> list[object]:
        project = self.project
        packages = project.root / project.settings.get("packages-install-path", "dbt_packages")
        folders = [
            project.root / name
            for kind, default in _FOLDERS.items()
            for name in project.settings.get(f"{kind}-paths", [default])
        ] + [package / part for package in sorted(packages.glob("*")) for part in _IN_PACKAGES]
        settings = [*sorted(project.root.glob("*.yml")), project.profiles_dir / "profiles.yml"]
        settings += [project.root / ".dbtignore", project.root / ".env"]
        environment = sorted(item for item in os.environ.items() if item[0] not in _SHELL_NOISE)
        return [__version__, environment, *_signatures(settings + folders)]

    def _input_signatures(self) -> list[object]:
        project = self.project
        feeds = State(project.state).feeds
        return [
            self._has_arrivals(feeds),
            stray_files(project.root, feeds),
            *_signatures(
                [project.archive, project.state / "state.json", project.state / "target.json"]
            ),
        ]

    def _fingerprint(self, inputs: list[object]) -> str:
        found = [self._sources, inputs, warehouse_signature(self.project)]
        return hashlib.sha256(ascii(found).encode()).hexdigest()


def _signatures(paths: Sequence[Place], above: frozenset[Path] = frozenset()) -> Iterator[object]:
    """Of every file at or below some paths. Links are followed, but not into a folder `above`."""
    for path in dict.fromkeys(paths):
        try:
            if isinstance(path, Url):
                yield from ((str(url), signature(url)) for url in path.objects(is_deep=True))
            elif not path.is_dir():
                yield str(path), signature(path)
            elif (folder := path.resolve()) not in above:
                yield from _signatures(sorted(path.iterdir()), above | {folder})
        except OSError as error:
            yield str(path), error.errno

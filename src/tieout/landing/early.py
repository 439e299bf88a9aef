"""Land files in a process of its own while dbt starts, which leaves a core idle for seconds.

This is the landing step's own code. That step waits for it, and then finds the work done.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.declaration.feed import Feed
from tieout.declaration.files import read_declarations
from tieout.errors import TieoutError
from tieout.intake.arrivals import form_deliveries, landing_lock, take_files
from tieout.intake.cache import Cache
from tieout.intake.inbox import offered_files
from tieout.project.layout import Project


@contextmanager
def landing_early(project: Project) -> Iterator[None]:
    command = [sys.executable, "-P", "-m", __name__, str(project.root), project.target]
    with subprocess.Popen(command):
        yield


def land(project: Project) -> None:
    """Only what the last build validated is landed, and only into the archive that it used."""
    declared = project.built_declarations
    by_name = {entry["name"]: entry for entry in read_declarations(project.root)}
    if (
        by_name != {entry["name"]: entry for entry in declared}
        or project.chosen_archive != project.archive_setting()
        or project.access.other_owner
    ):
        return
    feeds = [Feed.of(entry) for entry in declared]
    for feed in feeds:
        with landing_lock(project.state, feed.name):
            manifest = Manifest(project.archive, feed.name, feed.zone)
            if manifest.declared != by_name[feed.name]:
                continue
            archived = set(manifest.files)
            take_files(
                manifest, feed, offered_files(project.root, feed, feeds), project.state, utc_now()
            )
            form_deliveries(manifest, feed)
            manifest.commit()
            cache = Cache(project.state, manifest, feed)
            for file in manifest.files.values():
                if file.stored not in archived and file.role == "data":
                    cache.reading(file, is_verified=True)


if __name__ == "__main__":
    os.nice(10)  # dbt starts on one core and must not lose it. The landing can use both afterwards.
    # The build meets any fault again, and reports it.
    with suppress(TieoutError, OSError, KeyboardInterrupt):
        land(Project(Path(sys.argv[1]), sys.argv[2]))

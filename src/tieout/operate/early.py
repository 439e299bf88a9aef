"""Land in a process of its own while dbt starts, which leaves a core idle for seconds.

The Python models then find their work done, and only report its faults. See tieout.steps.
"""

import json
import os
import subprocess
import sys
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tieout.errors import TieoutError
from tieout.project.environment import environment
from tieout.project.layout import Project


@contextmanager
def landing_early(project: Project) -> Iterator[Callable[[], None]]:
    """Gives a function that waits until the warehouse is free."""
    command = [sys.executable, "-P", "-m", __name__, str(project.root), str(project.profiles_dir)]
    command += [project.chosen_target or ""]
    with (
        environment(TIEOUT_LANDING=str(uuid.uuid4())),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
    ):

        def wait() -> None:
            told = process.stdout.read() if process.stdout else b""
            if process.wait() == 0 and told:
                os.environ["TIEOUT_LANDED"] = told.decode()

        yield wait
        # dbt stopped before it came to the warehouse. That failure is reported, and is not the landing's.
        if process.returncode is None:
            wait()
            _end_alone(project)


def _end_alone(project: Project) -> None:
    from tieout.warehouses.connect import connect
    from tieout.warehouses.ledgers import Ledgers

    faults = json.loads(os.environ.get("TIEOUT_LANDED", "{}"))
    if landed := [name for name, fault in faults.items() if name and not fault]:
        with suppress(TieoutError), connect(project) as engine:
            for name in landed:
                Ledgers(engine, name, os.environ["TIEOUT_LANDING"]).log([{"event": "landed"}])


def can_land_early(project: Project) -> bool:
    """A hook may fetch the files, and a first build has yet to show that the project is sound."""
    hooks = project.settings.get("on-run-start")
    return bool(project.has_warehouse_file and project.built_declarations and not hooks)


def _land(project: Project) -> dict[str, str]:
    """Only under the declarations of the last build. A feed that reads a model waits for dbt.

    Gives each feed's fault or a blank, and a blank under no name for the check of them all.
    """
    from tieout.declaration.feed import Feed
    from tieout.landing.inputs import seed_of
    from tieout.landing.run import land
    from tieout.operate.land import context_of
    from tieout.warehouses.connect import connect

    context = replace(context_of(project), run_id=os.environ["TIEOUT_LANDING"])
    built = {declared["name"]: declared for declared in project.built_declarations}
    if built != {declared["name"]: declared for declared in context.declarations}:
        return {}
    feeds = map(Feed.of, context.declarations)
    names = [feed.name for feed in feeds if not feed.table or seed_of(project, feed)]
    with connect(project) as engine:
        faults = {feed.feed: feed.error or "" for feed in land(engine, context, names, False)}
    return faults | {"": ""}


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    root, profiles_dir, target = sys.argv[1:]
    os.chdir(root)
    # The build meets any such fault again, and reports it.
    with suppress(TieoutError, OSError, KeyboardInterrupt):
        print(
            json.dumps(_land(Project(Path(root), target or None, Path(profiles_dir)))), flush=True
        )
    os._exit(0)

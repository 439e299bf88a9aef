"""Land in a process of its own while dbt starts, which leaves a core idle for seconds.

A Python model that still runs then finds its work done, and only reports the fault. See tieout.steps.
"""

import json
import os
import subprocess
import sys
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from tieout.archive.copies import remove_copies
from tieout.errors import TieoutError
from tieout.health.inspection import inspect, is_sound
from tieout.health.state import State
from tieout.project.environment import environment
from tieout.project.fetching import may_fetch
from tieout.project.layout import Project
from tieout.warehouses.engine import Engine


@dataclass
class Outcome:
    """Empty if dbt is to do all of the landing."""

    faults: dict[str, str] = field(default_factory=dict)
    """Each feed's fault or a blank, and a blank under no name for the check of them all."""
    views: dict[str, str] = field(default_factory=dict)
    was_sound: bool = False

    @property
    def landed(self) -> list[str]:
        return [name for name, fault in self.faults.items() if name and not fault]


@dataclass
class EarlyLanding:
    project: Project
    process: subprocess.Popen[bytes] | None = None

    @cached_property
    def outcome(self) -> Outcome:
        """It waits until the warehouse is free."""
        if not self.process or not self.process.stdout:
            return Outcome()
        told = self.process.stdout.readline()
        if told.endswith(b"\n"):  # It has let go of the warehouse, though it may not have ended.
            outcome = Outcome(**json.loads(told))
        else:
            outcome = Outcome()
            self.process.wait()
        os.environ["TIEOUT_LANDED"] = json.dumps(outcome.faults)
        return outcome

    def end_alone(self) -> None:
        """When dbt stopped before it came to the warehouse. That failure is not the landing's."""
        from tieout.landing.run import log_ending
        from tieout.warehouses.connect import connect

        if self.outcome.landed:
            with suppress(TieoutError), connect(self.project) as engine:
                for name in self.outcome.landed:
                    log_ending(engine, name, os.environ["TIEOUT_LANDING"])


@contextmanager
def landing_early(project: Project) -> Iterator[EarlyLanding]:
    """A first build has yet to show that the project is sound, so it lands nothing early."""
    if not project.has_warehouse_file or not project.built_declarations or may_fetch(project):
        yield EarlyLanding(project)
        return
    command = [sys.executable, "-P", "-m", __name__, str(project.root), str(project.profiles_dir)]
    command += [project.chosen_target or ""]
    with (
        environment(TIEOUT_LANDING=str(uuid.uuid4())),
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
    ):
        yield EarlyLanding(project, process)


def _land(project: Project) -> Outcome:
    """Only under the declarations of the last build. A feed that reads a model waits for dbt."""
    from tieout.declaration.feed import Feed
    from tieout.landing.inputs import seed_of
    from tieout.landing.run import explained, land
    from tieout.operate.land import context_of
    from tieout.warehouses.connect import connect

    context = replace(context_of(project), run_id=os.environ["TIEOUT_LANDING"])
    built = {declared["name"]: declared for declared in project.built_declarations}
    if built != {declared["name"]: declared for declared in context.declarations}:
        return Outcome()
    feeds = map(Feed.of, context.declarations)
    names = [feed.name for feed in feeds if not feed.table or seed_of(project, feed)]
    was_sound = is_sound(project) or _proves_sound(project)
    with explained(), connect(project) as engine:
        _merge_row_groups(engine)
        faults = {feed.feed: feed.error or "" for feed in land(engine, context, names, False)}
        return Outcome(faults | {"": ""}, engine.view_hashes(), was_sound)


def _merge_row_groups(engine: Engine) -> None:
    """A checkpoint does that on one core. So each run does it for the one before, beside dbt's start."""
    if "_warehouse" in engine.tables():
        # It passes over a file that nothing has written to.
        engine.execute(f"comment on table {engine.ops}_warehouse is null; force checkpoint")
    engine.execute("set max_vacuum_tasks = 0")


def _proves_sound(project: Project) -> bool:
    """Small tables that something else has written, or restored, are compared now and not after dbt."""
    state = State(project.state)
    publishes = (row for feed in state.feeds for row in state.rows("publishes", feed.name))
    if all(row["controls_checked"] == "whole table" for row in publishes):
        inspect(project, is_quick=True)
    return is_sound(project)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    root, profiles_dir, target = sys.argv[1:]
    os.chdir(root)
    # The build meets any such fault again, and reports it.
    with suppress(TieoutError, OSError, KeyboardInterrupt):
        done = _land(Project(Path(root), target or None, Path(profiles_dir)))
        print(json.dumps(asdict(done)), flush=True)
    remove_copies()
    os._exit(0)

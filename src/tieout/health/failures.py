"""Failures that the warehouse cannot know of, because the run never reached it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tieout.archive.source_date import utc_now
from tieout.caches import read_cache, write_cache
from tieout.health.state import State
from tieout.project.dbt import with_advice
from tieout.project.layout import Project, dbt_setting

_BUILDS = {"build", "run", "retry"}
_RUNS = _BUILDS | {"seed", "snapshot", "test"}
_PARSE = b"`cli parse`"
"""How `tieout run` starts. On the command line dbt's name is `dbt`."""
_END = re.compile(rb"\]: Command `\S+ ([\w -]+)` (?:failed|succeeded) at ")
_STOP = re.compile(r"\]: Encountered an error:\n(.*?)\n\S*\d\d:\d\d:\d\d\.\d+ \[", re.DOTALL)
_TARGET = re.compile(r'"target_name": "([^"]+)"')
_CHOSEN_TARGET = re.compile(r"'invocation_command': .*? (?:--target[ =]|-t ?)([\w.-]+)")


def keep_errors(project: Project, errors: Sequence[str]) -> None:
    """Those of `tieout run`, which stand until a build ends."""
    kept = {"after": State(project.state).run_id, "errors": without_notice(errors)}
    write_cache(project.state / "errors.json", kept | {"at": str(utc_now())})


@contextmanager
def errors_outlasting(project: Project, ended_at: str) -> Iterator[None]:
    """Around a late copy of the state. Errors stand if they came after the last build had ended."""
    kept = read_cache(project.state / "errors.json", {})
    stands = kept and kept["after"] == State(project.state).run_id
    yield
    if stands and kept.get("at", "") > ended_at:
        write_cache(project.state / "errors.json", kept | {"after": State(project.state).run_id})


def without_notice(errors: Sequence[str]) -> list[str]:
    """A build ends by listing its blocking items, which are shown as such."""
    return [error for error in errors if "Open items block the build." not in error]


def last_errors(project: Project, state: State) -> list[str]:
    kept = read_cache(project.state / "errors.json", {})
    told = kept["errors"] if kept and kept["after"] == state.run_id else []
    return told or _logged_errors(project)


def _logged_errors(project: Project) -> list[str]:
    """When plain dbt cannot parse the project or open the warehouse, its log is the only trace."""
    unchosen = replace(project, chosen_target=None).target
    mended = set()
    for command, text in _logged_runs(project):
        named = _TARGET.search(text) or _CHOSEN_TARGET.search(text)
        if (named[1] if named else unchosen) != project.target or command in mended:
            continue
        if stop := _STOP.search(text):
            return [with_advice(f"dbt {command} stopped: {stop[1]}")]
        if command in _BUILDS:
            break
        mended.add(command)
    return []


def _logged_runs(project: Project) -> Iterator[tuple[str, str]]:
    """The command and the lines of each run that ended, the last first."""
    folder = dbt_setting("LOG_PATH") or project.settings.get("log-path", "logs")
    try:
        log = (project.root / folder / "dbt.log").read_bytes()
    except OSError:
        return
    ends = list(_END.finditer(log))
    starts = [0, *(end.end() for end in ends)]
    for start, end in reversed(list(zip(starts, ends, strict=False))):
        if (command := end[1].decode()) in _RUNS or _PARSE in end[0]:
            text = log[start : end.end()].decode(errors="replace")
            yield command, text.rpartition("]: Running with dbt=")[2]

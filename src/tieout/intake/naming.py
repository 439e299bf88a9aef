"""The name under which a feed would take a file that may lie anywhere."""

import os
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from tieout.declaration.feed import Feed
from tieout.intake.inbox import folder_of
from tieout.reading.folders import is_partition


def name_in_feed(project: Path, feed: Feed, path: Path) -> str:
    """With the folders that `files` has a place for, since they may hold its date or a column."""
    whole = Path(os.path.normpath(path.absolute()))
    folder = Path(os.path.normpath(folder_of(project.absolute(), feed.files or "")))
    steps = _steps(feed)
    if whole.is_relative_to(folder) and fits_files(feed, name := str(whole.relative_to(folder))):
        return name
    above = whole.parts[:0:-1][1:]
    if "**" in steps:
        folders = list(takewhile(is_partition, above))
    else:
        pairs = takewhile(lambda pair: fnmatchcase(*pair), zip(above, steps[-2::-1], strict=False))
        folders = [step for step, _ in pairs]
    return "/".join([*reversed(folders), whole.name])


def fits_files(feed: Feed, name: str) -> bool:
    parts, steps = name.split("/"), _steps(feed)
    if "**" in steps:
        return fnmatchcase(parts[-1], steps[-1])
    return len(parts) == len(steps) and all(map(fnmatchcase, parts, steps))


def _steps(feed: Feed) -> tuple[str, ...]:
    """Those of the pattern below its fixed folder."""
    pattern = feed.files or ""
    return Path(pattern).parts[len(folder_of(Path(), pattern).parts) :] or ("",)

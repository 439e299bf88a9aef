"""What the files' paths say: the feed's name, its glob, and how a name gives its date."""

import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from tieout.archive.source_date import utc_now
from tieout.declaration.name_dates import NO_DATES, read_name, replace_dates
from tieout.draft.names import LONGEST, snake_case
from tieout.draft.result import Setting
from tieout.reading.folders import is_partition

_EXTENSION = re.compile(r"(?:\.[a-z][a-z0-9]{0,6})?(?:\.gz)?$", re.IGNORECASE)
_NUMBERED_PART = re.compile(r"(?:part|data)[-_]\d.*|[\W\d_]*", re.IGNORECASE)
_UNDATED = (
    "The file's name has no date like 2026-03-02, so each file is dated by its arrival, and one "
    "that is sent again does not replace the first. To load old files, put their dates in their names."
)


def inbox_names(files: list[Path]) -> list[str]:
    """The path that each would have in the inbox: the folders that tell them apart, or hold values."""
    paths = [Path(os.path.normpath(file.absolute())).parts for file in files]
    start = len(_shared_start([path[:-1] for path in paths]))
    shared = paths[0][:start]
    if "inbox" in shared:
        start -= shared[::-1].index("inbox")
    else:
        while start > 1 and is_partition(shared[start - 1]):
            start -= 1
        # The folder above the partitions is the only name that the table has.
        start -= start > 1 and is_partition(paths[0][start]) and bool(paths[0][start + 1 :])
    return ["/".join(path[start:]) for path in paths]


def feed_name(names: list[str]) -> str:
    *folders, last = files_glob(names).split("/")[1:]
    steps = [_EXTENSION.sub("", last, count=1), *reversed(folders)]
    words = (snake_case(step).lstrip("0123456789_") for step in steps if not is_partition(step))
    return next(filter(None, words), "feed")[:LONGEST].rstrip("_")


def files_glob(names: list[str]) -> str:
    """A glob for these files and their siblings: any date, and any extension if the name says enough."""
    paths = [re.sub(r"[\[\]{}*]", "?", name).split("/") for name in names]
    folders = [
        _covering(list(map(_any_folder, s))) for s in zip(*(p[:-1] for p in paths), strict=False)
    ]
    if len(set(map(len, paths))) > 1:
        folders = [*(step for step in folders[:1] if "*" not in step), "**"]
    stems = [_without_dates(_EXTENSION.sub("", path[-1], count=1)) for path in paths]
    stem = _covering(["*" if _NUMBERED_PART.fullmatch(stem) else stem for stem in stems])
    if any(map(str.isalpha, stem)):
        return "/".join(["inbox", *folders, f"{stem.rstrip('*')}*"])
    extensions = {found[0] for path in paths if (found := _EXTENSION.search(path[-1]))}
    return "/".join(["inbox", *folders, "*" + (extensions.pop() if len(extensions) == 1 else "")])


def file_date(names: list[str]) -> tuple[Setting | None, list[str]]:
    """The setting, unless the names need none, and notes."""
    today = utc_now().date()
    dates = {name: read_name(name, today) for name in names}
    doubts = {name: dated for name, dated in dates.items() if dated.doubt}
    if not doubts:
        return None, [_UNDATED] * (not all(dated.date for dated in dates.values()))
    patterns = list(dict.fromkeys(p for dated in doubts.values() for p in dated.patterns))
    fitting = [p for p in patterns if all(read_name(name, today, p).date for name in doubts)]
    doubt = str(next(iter(doubts.values())).doubt)
    # Six digits that read as a date in one way only may still be a number.
    if len(fitting) == 1 and (doubts.keys() - {names[0]} or not re.fullmatch(r"\d{6}", doubt)):
        return Setting(fitting[0]), []
    question = f"How is {doubt} in the file's name to be read?"
    return Setting.ask(question, [*(fitting or patterns), NO_DATES]), []


def _any_folder(step: str) -> str:
    return f"{step.partition('=')[0]}=*" if is_partition(step) else _without_dates(step)


def _covering(patterns: list[str]) -> str:
    """What they all start and end with, in whole words, around a `*`."""
    if len(set(patterns)) == 1:
        return patterns[0]
    words = [re.findall(r"[^\W\d_]+|\d+|.", pattern, re.DOTALL) for pattern in patterns]
    start = _shared_start(words)
    end = _shared_start([each[len(start) :][::-1] for each in words])[::-1]
    return re.sub(r"\*[\W_]*\*", "*", f"{''.join(start)}*{''.join(end)}").replace("**", "*")


def _without_dates(name: str) -> str:
    """Four digits after a date are not read as its time, but are not in tomorrow's name either."""
    marked = replace_dates(name, utc_now().date(), "\0")
    return re.sub(r"(?:\0(?:[T_ -]?\d\d[-:.]?\d\d(?!\d))?)+", "*", marked)


def _shared_start(lists: Sequence[Sequence[str]]) -> list[str]:
    steps = takewhile(lambda step: len(set(step)) == 1, zip(*lists, strict=False))
    return [step[0] for step in steps]

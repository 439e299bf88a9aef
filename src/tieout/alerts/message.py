"""What an alert says. Details, errors, amounts and next commands may quote records, so it has none."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, field

from tieout.errors import TieoutError
from tieout.health.items import MOST_SHOWN, Item
from tieout.project.layout import Project
from tieout.text import counted

_MOST_LINES = 30
_LONGEST_NAME = 100


@dataclass
class Ending:
    """Of a command. It has failed until it says otherwise."""

    command: str
    project: Project | None = None
    has_failed: bool = True
    items: list[tuple[str | None, Item]] = field(default_factory=list)
    """Each with its feed."""
    files: dict[str, str] = field(default_factory=dict)
    """By delivery id."""

    @property
    def needs_attention(self) -> bool:
        return self.has_failed or any(item.is_blocking for _, item in self.items)


def title_of(ending: Ending) -> str:
    name = "a project"
    if project := ending.project:
        name = project.root.name
        with suppress(TieoutError, OSError):  # Its settings may be what failed.
            name = f"{project.settings.get('name')} ({project.target})"
    return f"tieout: {name} {'needs attention' if ending.needs_attention else 'is ok'}"


def body_of(ending: Ending) -> str:
    kinds: dict[tuple[bool, str, str], list[Item]] = {}
    for feed, item in ending.items:
        kinds.setdefault((not item.is_blocking, feed or "", item.kind), []).append(item)
    lines = [_line(feed, alike, ending.files) for (_, feed, _), alike in sorted(kinds.items())]
    if hidden := lines[_MOST_LINES:]:
        lines[_MOST_LINES:] = [f"and {len(hidden):,} more"]

    if blocking := sum(item.is_blocking for _, item in ending.items):
        verdict = f"found {counted(blocking, 'blocking item')}"
    else:
        verdict = "failed" if ending.has_failed else "found nothing that blocks"
    if lines or ending.has_failed:
        target = ending.project and ending.project.chosen_target
        option = f" --target {shlex.quote(target)}" if target else ""
        lines.append(f"For the details, read the job's log or run: tieout status{option}")
    return "\n".join([f"tieout {ending.command} {verdict}.", *lines])


def _line(feed: str, alike: list[Item], files: dict[str, str]) -> str:
    first = alike[0]
    line = f"{'BLOCKING' if first.is_blocking else 'note'} {first.kind}"
    line += f" in {feed}" if feed else ""
    line += f", {len(alike):,} times" if alike[1:] else ""
    names = [
        _plain(files[i.delivery_id]) for i in alike if i.delivery_id and i.delivery_id in files
    ]
    more = " and more" if names[MOST_SHOWN:] else ""
    return f"{line}: {', '.join(names[:MOST_SHOWN])}{more}" if names else line


def _plain(name: str) -> str:
    """A sender's name for a file must not be markup, or call a channel."""
    return re.sub(r"[^\w .-]", "?", name[:_LONGEST_NAME])

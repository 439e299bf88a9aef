"""How a full extract differs from what was delivered. The build writes it for `tieout rebase`."""

from dataclasses import dataclass
from pathlib import Path

from tieout.caches import read_cache
from tieout.declaration.feed import Feed
from tieout.text import printable, table


@dataclass(frozen=True)
class Group:
    keys: int
    examples: list[str]


@dataclass(frozen=True)
class Difference:
    new: Group
    updated: Group
    deleted: Group


def difference_path(state: Path, feed: str) -> Path:
    return state / feed / "rebase.json"


def read_difference(path: Path) -> Difference | None:
    groups = read_cache(path)
    return Difference(**{name: Group(**g) for name, g in groups.items()}) if groups else None


def difference_lines(feed: Feed, difference: Difference) -> list[str]:
    groups: dict[str, Group] = vars(difference)
    counts = table([(name, f"{group.keys:,}") for name, group in groups.items()])
    lines = [f"{feed.name}: keys of the full extract against those delivered"]
    for line, group in zip(counts, groups.values(), strict=True):
        more = " ..." if group.keys > len(group.examples) else ""
        lines.append(f"{line}  {printable('; '.join(group.examples))}{more}".rstrip())
    if difference.deleted.keys and not feed.hard_deletes:
        lines.append("  The deleted keys are kept. To remove them, declare `hard_deletes`.")
    return lines

"""Turn declarations as written into feeds, or report everything that is wrong with them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from tieout.declaration.faults import Fault, suggest
from tieout.declaration.feed import Declared, Feed
from tieout.declaration.files import read_declarations
from tieout.declaration.kinds import kind_faults
from tieout.declaration.layout import layout_faults
from tieout.declaration.meaning import meaning_faults
from tieout.declaration.reconcile import reconcile_faults
from tieout.declaration.rules import format_faults, rule_faults
from tieout.declaration.shape import Shaped, check_shape
from tieout.declaration.values import value_faults
from tieout.errors import TieoutError
from tieout.text import counted


def validate(declared: list[Declared]) -> list[Feed]:
    """The feeds, in the order given. Raises one TieoutError that lists every fault."""
    shaped = [check_shape(one) for one in declared]
    by_name = {one.feed.name: one for one in reversed(shaped)}
    first_paths: dict[str, str] = {}
    lines = []
    for written, one in zip(declared, shaped, strict=True):
        name, faults = one.feed.name, list(dict.fromkeys(_faults(one, by_name)))
        if name in first_paths:
            message = f"{first_paths[name]} already declares a feed of this name. Rename one."
            faults.insert(0, Fault("name", message))
        first_paths.setdefault(name, written["path"])
        lines += [f"{written['path']}: feed {name}, {f.setting}: {f.message}" for f in faults]
    if lines:
        count = counted(len(lines), "fault")
        raise TieoutError("\n  ".join([f"The feed declarations have {count}:", *lines]))
    return [one.feed for one in shaped]


def declared_feed(root: Path, name: str) -> Feed:
    """One feed of the project in that folder."""
    feeds = {feed.name: feed for feed in validate(read_declarations(root))}
    if name not in feeds:
        raise TieoutError(f"No feed is named {name}. {suggest(name, feeds, 'Feeds')}")
    return feeds[name]


def _faults(shaped: Shaped, feeds: Mapping[str, Shaped]) -> Iterator[Fault]:
    feed = shaped.feed
    yield from shaped.faults
    checks = (
        kind_faults(feed),
        layout_faults(feed),
        meaning_faults(feed, feeds),
        reconcile_faults(feed, feeds),
        value_faults(feed),
        format_faults(feed),
        rule_faults(feed),
    )
    for check in checks:
        yield from (fault for fault in check if shaped.unsure.isdisjoint(fault.assumes))

"""How a target uses the archive that it is pointed at: as its owner, or only to read it.

A reader judges and counts under its own declarations, and must note that somewhere. So it keeps a
copy of each journal among its caches, with a link to the owner's files, and adds its notes to that.
"""

import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tieout.archive.ownership import Owner, owner_of
from tieout.archive.store import FORMAT, Event, Store, feeds_in, format_of
from tieout.declaration.feed import Declared
from tieout.errors import TieoutError


@dataclass(frozen=True)
class Access:
    root: Path
    target: Owner
    state: Path
    is_default: bool = False
    """Whether no setting pointed the target there."""

    @cached_property
    def other_owner(self) -> Owner | None:
        """None if the archive is this target's own, or has yet to be begun."""
        if format_of(self.root) < FORMAT:
            raise needs_upgrade(self.root)
        owner = owner_of(self.root)
        if owner is None and feeds_in(self.root):
            raise TieoutError(
                f"The archive {self.root} does not say which target owns it. Restore its "
                f"owner_*.json files, or if it is this one's, run: {self.adoption}"
            )
        if owner and owner != self.target and self.is_default:
            raise TieoutError(
                f"The archive {self.root} belongs to {owner}, and this is {self.target}. Give this "
                f"one another with tieout_archive, or if it was only renamed, run: {self.adoption}"
            )
        return None if owner == self.target else owner

    @property
    def folder(self) -> Path:
        """Where this target reads and writes journals."""
        return self.state / "archive" if self.other_owner else self.root

    @property
    def adoption(self) -> str:
        return f"tieout adopt --target {self.target.target} --reason '<why>'"

    def insist_on_owning(self) -> None:
        if owner := self.other_owner:
            raise TieoutError(
                f"Nothing was recorded: the archive {self.root} belongs to {owner}, and "
                f"{self.target.target} only reads it. Run this with that target."
            )

    def is_behind(self) -> bool:
        """Whether a reader's copy of some journal differs from the owner's."""
        return self.other_owner is not None and any(
            _copied(Store(self.folder, feed)) != [p.name for p in Store(self.root, feed).entries()]
            for feed in feeds_in(self.folder)
        )

    def catch_up(self, declared: Declared) -> None:
        """Bring a reader's copy of one feed's journal up to date."""
        theirs, ours = Store(self.root, declared["name"]), Store(self.folder, declared["name"])
        entries, copied = list(theirs.entries_with_events()), set(_copied(ours))
        if not copied <= {path.name for path, _ in entries}:
            shutil.rmtree(ours.journal)
            copied = set()
        ours.files.parent.mkdir(parents=True, exist_ok=True)
        if not ours.files.is_symlink() or ours.files.readlink() != theirs.files:
            ours.files.unlink(missing_ok=True)
            ours.files.symlink_to(theirs.files)
        is_alike = False
        for path, events in entries:
            kept: list[Event] = [{"event": "copy", "of": path.name}]
            for event in events:
                if event["event"] == "declaration":
                    is_alike = _rules(event["declared"]) == _rules(declared)
                else:
                    is_borrowed = event["event"] == "figures" and not is_alike
                    kept.append(event | {"is_borrowed": True} if is_borrowed else event)
            if path.name not in copied:
                ours.append(kept)


def needs_upgrade(root: Path) -> TieoutError:
    return TieoutError(
        f"The archive {root} was written by an earlier tieout. Nothing was changed. "
        "Run: tieout upgrade"
    )


def _copied(store: Store) -> list[str]:
    return sorted(event["of"] for event in store.events() if event["event"] == "copy")


def _rules(declared: Declared) -> str:
    return json.dumps([declared["settings"], declared["columns"]])

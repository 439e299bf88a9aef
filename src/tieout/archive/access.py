"""How a target uses the archive that it is pointed at: as its owner, or only to read it.

A reader judges and counts under its own declarations, and must note that somewhere. So it keeps a
copy of each journal among its caches, borrows the owner's files, and adds its notes to that.
"""

import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tieout.archive.journal import Journal
from tieout.archive.ownership import Owner, owner_of
from tieout.archive.places import Place, notes_for
from tieout.archive.store import FORMAT, Event, Store, feeds_in, format_of
from tieout.declaration.feed import Declared
from tieout.errors import TieoutError


@dataclass(frozen=True)
class Access:
    root: Place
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
    def folder(self) -> Place:
        """Where this target reads and writes journals."""
        return self.state / "archive" if self.other_owner else self.root

    @property
    def notes(self) -> Place:
        return notes_for(self.folder, self.state)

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
            _copied(Store(self.folder, feed)) != [p.name for p in Journal(self.root, feed).places()]
            for feed in feeds_in(self.folder)
        )

    def catch_up(self, declared: Declared) -> None:
        """Bring a reader's copy of one feed's journal up to date."""
        theirs, ours = Store(self.root, declared["name"]), Store(self.folder, declared["name"])
        entries, copied = list(theirs.entries_with_events()), set(_copied(ours))
        if not copied <= {path.name for path, _ in entries}:
            shutil.rmtree(str(ours.journal.folder))
            ours, copied = Store(self.folder, ours.feed), set()
        ours.borrow_files(theirs)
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


def needs_upgrade(root: Place) -> TieoutError:
    run = (
        "Run"
        if isinstance(root, Path)
        else "Copy it to a folder, point tieout_archive there, and run"
    )
    return TieoutError(
        f"The archive {root} was written by an earlier tieout. Nothing was changed. "
        f"{run}: tieout upgrade"
    )


def _copied(store: Store) -> list[str]:
    return sorted(event["of"] for event in store.events() if event["event"] == "copy")


def _rules(declared: Declared) -> str:
    return json.dumps([declared["settings"], declared["columns"]])

"""An archive belongs to one target. Each `owner_<number>.json` names one, and the last counts."""

import json
import re
from dataclasses import asdict, dataclass

from tieout.archive.places import Place, listing, write_once
from tieout.archive.source_date import utc_now
from tieout.archive.store import RESTORE, insist_on_refusals, mark_format
from tieout.errors import TieoutError


@dataclass(frozen=True)
class Owner:
    profile: str
    target: str

    def __str__(self) -> str:
        return f"the target {self.target} of the profile {self.profile}"


def owner_of(root: Place) -> Owner | None:
    records = _records(root)
    if not records:
        return None
    try:
        record = json.loads(records[-1].read_bytes())
        return Owner(record["profile"], record["target"])
    except (ValueError, LookupError, TypeError) as error:
        raise TieoutError(f"The archive file {records[-1]} is damaged. {RESTORE}") from error


def claim(root: Place, owner: Owner) -> None:
    """Begin an archive. Of two targets that try at once, one is told that it came second."""
    mark_format(root)
    if (found := owner_of(root)) is None:
        insist_on_refusals(root)
        _record(root, 1, owner, {})
        found = owner_of(root)
    if found != owner:
        raise TieoutError(f"The archive {root} has just been taken by {found}. Run this again.")


def hand_over(root: Place, owner: Owner, by: str, reason: str) -> None:
    last = max((int(place.name[6:10]) for place in _records(root)), default=0)
    if not _record(root, last + 1, owner, {"by": by, "reason": reason}):
        raise TieoutError(f"The archive {root} has just gone to {owner_of(root)}.")


def _record(root: Place, number: int, owner: Owner, remarks: dict[str, str]) -> bool:
    content = json.dumps(asdict(owner) | {"at": utc_now().isoformat()} | remarks, indent=1)
    return write_once(root / f"owner_{number:04}.json", content.encode())


def _records(root: Place) -> list[Place]:
    return [place for place in listing(root) if re.fullmatch(r"owner_[0-9]{4}\.json", place.name)]

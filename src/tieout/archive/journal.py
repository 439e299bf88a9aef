"""A feed's journal: numbered entries, each of which can be written only once."""

import hashlib
import json
import re
import zlib
from datetime import datetime
from functools import cached_property
from typing import Any

from tieout.archive.copies import at_once
from tieout.archive.places import NOTES, Place, listing, write_once
from tieout.archive.url import Url
from tieout.errors import TieoutError

RESTORE = "Restore it from a backup of the archive."

_NAME = re.compile(r"([0-9]{8})(?:_([0-9a-f]{16,}))?\.json")
"""Format 1 has an entry's hash in its name, which let two writers take one number."""
_SEALED = re.compile(rb'(?s){"sha256": "([0-9a-f]{64})", "events": (.*)}\n')
_OF_PEOPLE = {"decision", "correction"}
"""These may be recorded while a landing runs, and the next one acts on them."""

Event = dict[str, Any]
Entry = tuple[Place, bytes]
"""An entry's place, and its events as JSON."""


class Journal:
    """It is read once, so whoever adds to it learns if another has done so since."""

    def __init__(self, root: Place, feed: str) -> None:
        self.folder = root / feed / "journal"
        self._pack = root / NOTES / feed / "journal.zlib"

    def places(self) -> list[Place]:
        return [place for place in listing(self.folder) if _NAME.fullmatch(place.name)]

    @cached_property
    def entries(self) -> list[Entry]:
        """From the start, checked for damage and for gaps."""
        places, entries = self.places(), []
        previous = 0
        for place, content in zip(places, self._read(places)[0], strict=True):
            entries.append((place, _opened(place, content)))
            if _number(place) > previous + 1:
                missing = self.folder / f"{previous + 1:08}*.json"
                raise TieoutError(f"The archive's journal entry {missing} is missing. {RESTORE}")
            previous = _number(place)
        return entries

    def append(self, events: list[Event]) -> None:
        """Add events as one entry. Of two runs that worked from the same journal, one is refused."""
        text = json.dumps(events, indent=1).encode()
        while True:
            number = _number(self.entries[-1][0]) + 1 if self.entries else 1
            place = self.folder / f"{number:08}.json"
            if write_once(place, sealed(text)):
                return self.entries.append((place, text))
            theirs = _opened(place, place.read_bytes())
            if not (_are_of_people(events) or _are_of_people(json.loads(theirs))):
                raise TieoutError(
                    f"Another run wrote the journal entry {place} first, so this one stopped. "
                    "Nothing was lost. Run it again when that one has ended."
                )
            self.entries.append((place, theirs))

    def pack(self) -> None:
        """Keep a copy of a store's entries in one object, so that a new reader needs one request."""
        if isinstance(self._pack, Url):
            places = self.places()
            contents, is_packed = self._read(places)
            if not is_packed:
                texts = (content.decode("latin-1") for content in contents)
                packed = dict(zip(map(_version, places), texts, strict=True))
                self._pack.write(zlib.compress(json.dumps(packed).encode()))

    def _read(self, places: list[Place]) -> tuple[list[bytes], bool]:
        """And whether a pack had them all. An entry is taken from it only as it is listed now."""
        if not isinstance(self._pack, Url) or not places:
            return [place.read_bytes() for place in places], True
        try:
            packed = json.loads(zlib.decompress(self._pack.read_bytes()))
        except (FileNotFoundError, zlib.error, ValueError):
            packed = {}
        others = [place for place in places if _version(place) not in packed]
        read = dict(zip(others, at_once(lambda place: place.read_bytes(), others), strict=True))
        contents = [read[p] if p in read else packed[_version(p)].encode("latin-1") for p in places]
        return contents, not others


def sealed(text: bytes) -> bytes:
    return b'{"sha256": "%b", "events": %b}\n' % (_hash(text).encode(), text)


def _opened(place: Place, content: bytes) -> bytes:
    digest = place.name.removesuffix(".json").partition("_")[2]
    if not digest and (parts := _SEALED.fullmatch(content)):
        digest, content = parts[1].decode(), parts[2]
    if not digest or not _hash(content).startswith(digest):
        raise TieoutError(f"The archive's journal entry {place} is damaged. {RESTORE}")
    return content


def _are_of_people(events: list[Event]) -> bool:
    return all(event["event"] in _OF_PEOPLE for event in events)


def _number(place: Place) -> int:
    return int(place.name[:8])


def _version(place: Place) -> str:
    assert isinstance(place, Url)
    return f"{place.name} {place.size} {place.tag}"


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def happened_at(event: Event) -> datetime | None:
    """When a file arrived or a decision was taken, about a file or a record. Others have no time."""
    field = {"file": "arrived_at", "decision": "at", "correction": "at"}.get(event["event"])
    return datetime.fromisoformat(event[field]) if field else None

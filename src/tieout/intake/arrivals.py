"""Copy what is new into the archive, and group it into deliveries."""

import fcntl
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from tieout.archive.client import StoreError, TakenError
from tieout.archive.copies import copy_of, drop_copy
from tieout.archive.delivery import File
from tieout.archive.manifest import Manifest
from tieout.archive.name_order import name_order
from tieout.archive.places import Place, notes_for, signature
from tieout.archive.store import file_hash
from tieout.caches import read_cache, write_cache
from tieout.declaration.feed import Feed
from tieout.intake.dates import name_date
from tieout.intake.inbox import finished_files
from tieout.reading.folders import folder_values


@contextmanager
def landing_lock(state: Path, feed: str) -> Iterator[None]:
    """Keeps two landings of one feed apart, since they share its caches."""
    (state / feed).mkdir(parents=True, exist_ok=True)
    with (state / feed / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def take_files(
    manifest: Manifest, feed: Feed, offered: Mapping[str, Place], state: Path, now: datetime
) -> list[str]:
    """Archive the offered files that are new. Gives the names of those still being written."""
    memory, known = _memory(notes_for(manifest.store.root, state), feed)
    seen = {
        name: known[name]
        for name, place in offered.items()
        if name in manifest.latest
        and known.get(name) == [manifest.latest[name].sha256, *signature(place)]
    }
    unseen = {name: place for name, place in offered.items() if name not in seen}
    finished = finished_files(list(unseen.values()))
    manifest.store.sweep()
    try:
        for name in (name for name, place in unseen.items() if place in finished):
            if file := _take(manifest, feed, name, unseen[name], finished[unseen[name]], now):
                seen[name] = [file.sha256, *finished[unseen[name]]]
    except StoreError:
        # So that the next run need not copy all of them again.
        with suppress(StoreError):
            manifest.commit()
            write_cache(memory, seen)
        raise
    if seen != known:
        write_cache(memory, seen)
    return [name for name in unseen if name not in seen]


def _take(
    manifest: Manifest, feed: Feed, name: str, place: Place, before: list[int | str], now: datetime
) -> File | None:
    """None if it no longer has the signature that it had `before`."""
    is_sidecar = feed.sidecar is not None and name.endswith(feed.sidecar.suffix)
    with fetched(place) as path:
        if path is None:
            return None
        file = copy_in(manifest, feed, path, name, "sidecar" if is_sidecar else "data", now)
    if signature(place) != before:
        return None
    if file is not manifest.latest.get(name):
        manifest.note_file(file)
    return file


@contextmanager
def fetched(place: Place) -> Iterator[Path | None]:
    """An offered file on a disk. None for an object that has been replaced since it was listed."""
    if isinstance(place, Path):
        yield place
        return
    try:
        path = copy_of(place)
    except TakenError:
        path = None
    try:
        yield path
    finally:
        drop_copy(place)


def unlanded_files(offered: Mapping[str, Place], notes: Place, feed: Feed) -> list[str]:
    """The offered files that no build has looked at as they are now."""
    known = _memory(notes, feed)[1] if offered else {}
    return [name for name, place in offered.items() if known.get(name, [])[1:] != signature(place)]


def _memory(notes: Place, feed: Feed) -> tuple[Place, dict[str, list[str | int]]]:
    """Each inbox file's hash and signature when last seen, which spares reading it again."""
    place = notes / feed.name / "inbox.json"
    return place, read_cache(place, {})


def copy_in(
    manifest: Manifest, feed: Feed, path: Path, name: str, role: str, now: datetime
) -> File:
    """The archived file with this content: the latest of its name, or else a new copy."""
    latest = manifest.latest.get(name)
    if latest and latest.size == path.stat().st_size and latest.sha256 == file_hash(path):
        return latest
    source_date = name_date(feed, name, now).date if role == "data" else None
    prefix = f"{(source_date or now.isoformat())[:10]}_{now:%Y%m%dT%H%M%S.%f}Z"
    stored, sha256, size = manifest.store.put(path, prefix, name)
    return File(name, role, stored, sha256, size, now.isoformat(), source_date)


def form_deliveries(manifest: Manifest, feed: Feed) -> list[list[File]]:
    """Make deliveries of the files that are in none. Gives the parts that wait for their fellows."""
    used = {file for delivery in manifest.deliveries for file in delivery.files}
    sets: dict[str | None, dict[str, File]] = defaultdict(dict)
    for file in manifest.files.values():
        if file.role == "data" and feed.parts > 1:
            if file.source_date or file not in used:
                sets[file.source_date][file.name] = file
        elif file.role != "sidecar" and file not in used:
            _deliver(manifest, [file])

    waiting = []
    refused = {file for d in manifest.deliveries if d.status == "quarantined" for file in d.files}
    settled = used - refused
    for parts in (parts for parts in sets.values() if not settled.issuperset(parts.values())):
        members = _members(manifest, feed, list(parts.values()))[: feed.parts]
        # Parts that came before `parts` was declared are put together if one was refused alone.
        if not used.issuperset(members) or (
            len(members) == feed.parts and _are_apart(manifest, members)
        ):
            if len(members) < feed.parts:
                waiting.append(members)
                continue
            _deliver(manifest, sorted(members, key=lambda file: name_order(file.name)))
        # A copy of a part, or a part too many, is judged alone.
        for file in parts.values():
            if file not in members and file not in used:
                _deliver(manifest, [file])
    return waiting


def _are_apart(manifest: Manifest, members: list[File]) -> bool:
    holders = [d for d in manifest.deliveries if set(d.files) <= set(members)]
    is_refused = any(d.status == "quarantined" for d in holders)
    return is_refused and all(len(d.files) < len(members) for d in holders)


def content_of(file: File, feed: Feed) -> tuple[str, ...]:
    """What a file and its copies share. The same bytes under `region=south` are other records."""
    return file.sha256, *map(repr, sorted(folder_values(file.name, feed).items()))


def _members(manifest: Manifest, feed: Feed, parts: list[File]) -> list[File]:
    """The parts in order of arrival, without copies. Parts that are a bare header may be alike."""
    members: list[File] = []
    seen = set()
    for file in parts:
        if content_of(file, feed) not in seen or _is_one_line(manifest, file):
            seen.add(content_of(file, feed))
            members.append(file)
    return members


def _is_one_line(manifest: Manifest, file: File) -> bool:
    with manifest.path(file, verify=False).open("rb") as content:
        return len(content.read(1 << 20).splitlines()) <= 1


def _deliver(manifest: Manifest, files: list[File]) -> None:
    """The id follows from the feed, the names and the bytes, so every load of them agrees on it."""
    identity = json.dumps([manifest.store.feed, [(file.name, file.sha256) for file in files]])
    while (identity := hashlib.sha256(identity.encode()).hexdigest()[:12]) in manifest:
        pass
    manifest.note_delivery(identity, files)

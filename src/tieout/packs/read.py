"""Open a pack that may have come from anyone, and check that its files are the signed ones."""

import hashlib
import json
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from tieout.archive.delivery import Delivery
from tieout.closes.record import Close
from tieout.declaration.feed import Feed
from tieout.declaration.validate import validate
from tieout.errors import TieoutError
from tieout.packs import layout
from tieout.recount.result import Recount

_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
_MISSING = "missing"


@dataclass(frozen=True)
class Pack:
    close: Close
    feeds: dict[str, Feed]
    deliveries: dict[str, list[Delivery]]
    """By feed, in source order."""
    files: dict[str, Path]
    """By name in the pack, its copy."""


def open_pack(path: Path, scratch: Path, result: Recount) -> Pack | None:
    """None if a file is not as it was packed or signed. `result` then says which."""
    try:
        files, hashes = _unpacked(path, scratch)
        listed = files[layout.CHECKSUMS].read_text(encoding="utf-8").splitlines()
        stated = {name: digest for digest, name in (line.split("  ", 1) for line in listed)}
        for name in sorted((stated.keys() | hashes.keys()) - {layout.CHECKSUMS}):
            sides = hashes.get(name, _MISSING), stated.get(name, "not listed")
            result.compare(layout.CHECKSUMS, name, "SHA-256", *sides)
        pack = _described(files) if result.agrees else None
        if pack:
            _check_against_close(pack, hashes, result)
    except (*_UNREADABLE, ValueError, LookupError, TypeError, AttributeError) as error:
        raise TieoutError(
            f"{path} is no evidence pack, or is damaged: {type(error).__name__} {error}. "
            "`tieout close --pack` writes one."
        ) from error
    return pack if result.agrees else None


def _unpacked(path: Path, scratch: Path) -> tuple[dict[str, Path], dict[str, str]]:
    """Copies are numbered, so that no name in the pack chooses a place on this machine."""
    files, hashes = {}, {}
    with zipfile.ZipFile(path) as pack:
        members = [member for member in pack.infolist() if not member.is_dir()]
        for name, count in Counter(member.filename for member in members).items():
            if count > 1:
                raise ValueError(f"{name!r} is in it twice")
        for number, member in enumerate(members):
            copy, digest = scratch / f"member_{number}", hashlib.sha256()
            with pack.open(member) as source, copy.open("wb") as out:
                while block := source.read(1 << 20):
                    digest.update(block)
                    out.write(block)
            files[member.filename], hashes[member.filename] = copy, digest.hexdigest()
    return files, hashes


def _described(files: dict[str, Path]) -> Pack:
    listed = json.loads(files[layout.DELIVERIES].read_bytes())
    if listed["format"] > layout.FORMAT:
        raise TieoutError(
            f"The pack has format {listed['format']}, which is newer. Upgrade tieout."
        )
    close = Close.of(json.loads(files[layout.CLOSE].read_bytes()))
    # Its rules are about to be run, so they are held to what a rule may do.
    feeds = {feed.name: feed for feed in validate([b.declared for b in close.basis.values()])}
    deliveries = {name: [*map(layout.delivery_of, listed["feeds"][name])] for name in feeds}
    if not (feeds[close.feed].business_date and close.span):
        raise ValueError("its feed has no business date")
    return Pack(close, feeds, deliveries, files)


def _check_against_close(pack: Pack, hashes: dict[str, str], result: Recount) -> None:
    """New checksums are easily made. These were taken at signing."""
    close = pack.close
    signed = hashes.get(layout.SIGNED, _MISSING), close.files["signed"]["sha256"]
    result.compare(layout.CLOSE, layout.SIGNED, "SHA-256", *signed)
    if layout.SIGNED_CSV not in hashes:
        result.compare(layout.CLOSE, layout.SIGNED_CSV, "file", _MISSING, "present")
    for name, deliveries in pack.deliveries.items():
        basis = close.basis[name]
        ids = [delivery.id for delivery in deliveries]
        result.compare(layout.CLOSE, name, "deliveries", " ".join(ids), " ".join(basis.ids))
        for delivery, stated in zip(deliveries, basis.deliveries, strict=False):
            subject = layout.CLOSE, delivery.name
            result.compare(*subject, "name", delivery.name, stated["file_name"])
            result.compare(*subject, "SHA-256", delivery.sha256, stated["sha256"])
            made = len(delivery.corrections), basis.corrections[stated["id"]]
            result.compare(*subject, "corrections", *made)
            for file in delivery.files:
                found = hashes.get(layout.source_name(name, file), _MISSING)
                result.compare(layout.DELIVERIES, file.name, "SHA-256", found, file.sha256)

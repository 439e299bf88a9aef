"""Write a close's pack. It needs the archive alone."""

import hashlib
import io
import json
import os
import shlex
import zipfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import yaml

from tieout.archive.disk import draft_in
from tieout.archive.places import Place
from tieout.archive.store import file_hash
from tieout.closes.record import Close
from tieout.declaration.measures import money_columns
from tieout.errors import TieoutError
from tieout.intake.plan import sidecar_of
from tieout.packs import layout, summary
from tieout.packs.behind import Behind, behind
from tieout.spreadsheet import csv_line, write_csv
from tieout.sql import parquet, quoted, scratch_duckdb
from tieout.text import printable
from tieout.warehouses.reader import Warehouse

Member = tuple[str, Path | str]
"""A name in the pack, and its file or its text."""


@dataclass(frozen=True)
class Packed:
    path: Path
    revision: int
    sha256: str
    files: int


def check_destination(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise TieoutError(f"--pack {path}: that exists, and a pack replaces nothing. Name another.")
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise TieoutError(f"--pack {path}: there is no folder {path.parent} that you may write to.")


def write_pack(archive: Place, close: Close, path: Path) -> Packed:
    """It appears whole or not at all, and is no more readable than the files in it."""
    feeds = behind(archive, close)
    places = [
        f.manifest.place(file) for f in feeds.values() for d in f.deliveries for file in d.files
    ]
    like = [place for place in places if isinstance(place, Path)]
    sums = []
    with (
        TemporaryDirectory(prefix="tieout-") as scratch,
        draft_in(path.parent, like) as (draft, out),
    ):
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as pack:
            for name, content in _members(close, feeds, Path(scratch)):
                sums.append(f"{_add(pack, name, content)}  {name}\n")
            _add(pack, layout.CHECKSUMS, "".join(sums))
        out.flush()
        os.fsync(out.fileno())
        draft.replace(path)
    return Packed(path, close.revision, file_hash(path), len(sums) + 1)


def pack_signed(archive: Place, close: Close, path: Path) -> Packed:
    """For a close that has just been made, which a failure here must not seem to undo."""
    try:
        return write_pack(archive, close, path)
    except (TieoutError, OSError, duckdb.IOException) as error:
        raise TieoutError(
            f"Revision {close.revision} was signed, but its pack was not written. {error}\nTo write "
            f"it, run: tieout close {close.feed} {close.span.word} --pack {shlex.quote(str(path))}"
        ) from error


def packed_lines(packed: Packed) -> list[str]:
    return [
        f"Packed revision {packed.revision}, in {packed.files:,} files. Its SHA-256:",
        f"{packed.sha256}  {printable(packed.path)}",
    ]


def _add(pack: zipfile.ZipFile, name: str, content: Path | str) -> str:
    """Gives its SHA-256."""
    digest = hashlib.sha256()
    is_large = isinstance(content, Path) and content.stat().st_size > 2**30
    source = (
        content.open("rb")
        if isinstance(content, Path)
        else io.BytesIO(content.encode(errors="replace"))
    )
    with source, pack.open(name, "w", force_zip64=is_large) as member:
        while block := source.read(1 << 20):
            digest.update(block)
            member.write(block)
    return digest.hexdigest()


def _members(close: Close, feeds: dict[str, Behind], scratch: Path) -> Iterator[Member]:
    yield "summary.txt", "\n".join(summary.summary_lines(close)) + "\n"
    yield from _row_members(close, feeds[close.feed], scratch)
    for name, rows in (
        ("deliveries.csv", summary.delivery_rows(feeds)),
        ("decisions.csv", summary.decision_rows(feeds)),
        ("corrections.csv", summary.correction_rows(feeds)),
    ):
        yield name, "".join(map(csv_line, rows))
    for breaks in close.breaks.get("reconciliations", []):
        if listed_breaks := breaks["rows"]:
            lines = [list(listed_breaks[0]), *(list(row.values()) for row in listed_breaks)]
            yield f"breaks_{breaks['name']}.csv", "".join(map(csv_line, lines))
    yield layout.CLOSE, json.dumps(asdict(close), indent=1)
    listed = {name: [*map(layout.delivery_entry, one.deliveries)] for name, one in feeds.items()}
    yield layout.DELIVERIES, json.dumps({"format": layout.FORMAT, "feeds": listed}, indent=1)
    for name, one in feeds.items():
        manifest, feed = one.manifest, one.manifest.feed
        declared = yaml.safe_dump(manifest.declared, sort_keys=False, allow_unicode=True)
        yield f"declarations/{name}.yml", declared
        files = [file for delivery in one.deliveries for file in delivery.files]
        files += filter(None, [sidecar_of(manifest, feed, file) for file in files])
        for file in dict.fromkeys(files):
            yield layout.source_name(name, file), manifest.path(file)
            manifest.store.release(file.stored)


def _row_members(close: Close, own: Behind, scratch: Path) -> Iterator[Member]:
    signed, others = (close.path(own.manifest.store, part) for part in ("signed", "others"))
    with scratch_duckdb(scratch / "spill") as connection:
        local = Warehouse(connection)
        columns, kept = (
            connection.sql(f"from {parquet(path)}").columns for path in (signed, others)
        )
        amounts = "".join(
            f"{quoted(n)}, "
            for n in money_columns(close.declaration)
            if n.lower() in map(str.lower, kept)
        )
        left_out = f"""
            select
                _file_name, _line, replace(_state, 'elsewhere', 'undated') as _outcome,
                _reasons, _day, {amounts} _delivery_id
            from {parquet(others)}
            where _state in ('rejected', 'excluded') and {close.span.holds("_day")}
                or _state <> 'deleted' and _day is null
            order by _file_name, _delivery_id, _line
        """
        for name, query in (
            (layout.SIGNED_CSV, layout.listed_rows(parquet(signed), columns)),
            ("left_out.csv", left_out),
        ):
            write_csv(local, query, scratch / name)
            yield name, scratch / name
    yield layout.SIGNED, signed

"""Records that are named by their file and line, and read from the archive."""

import re
from collections.abc import Mapping
from pathlib import PurePath

import duckdb

from tieout.archive.corrections import Counts, Place, in_force
from tieout.archive.manifest import Manifest
from tieout.errors import TieoutError
from tieout.judging.trial import typed_records
from tieout.sql import Row, rows_of
from tieout.text import printable
from tieout.trace.stored import as_texts


def place_named(manifest: Manifest, texts: list[str]) -> Place | None:
    """None unless this is FILE:LINE with a file of the feed, since a key may have a colon too.

    Of several deliveries under one name, the one that counts is meant, or else the last.
    """
    found = re.fullmatch(r"(.+):([0-9]{1,18})", texts[0], re.DOTALL)
    if not found or texts[1:]:
        return None
    path = f"/{PurePath(found[1]).as_posix()}"
    named = [
        (delivery, file)
        for delivery in manifest.deliveries
        for file in delivery.files
        if delivery.id == found[1] or path.endswith(f"/{file.name}")
    ]
    if not named:
        return None
    delivery, file = max(named, key=lambda pair: (pair[0].status == "ok", pair[0].arrived_at))
    if delivery.id == found[1] and named[1:]:
        raise TieoutError(f"{printable(delivery.name)} has parts. Name the one that has the line.")
    return delivery.id, file.name, int(found[2])


def record_at(manifest: Manifest, place: Place, counts: Counts) -> Row:
    """As the table has it or, if that lacks its delivery, as the next build would read it."""
    delivery_id, name, line = place
    count = counts.get(delivery_id, len(manifest[delivery_id].corrections))
    correction = in_force(manifest, {delivery_id: count}).get(place)
    for record in records_at(manifest, {place: correction.after if correction else {}}):
        return record
    raise TieoutError(f"No record starts on {printable(name)}:{line}.")


def records_at(manifest: Manifest, places: Mapping[Place, Mapping[str, str]]) -> list[Row]:
    """Each is read with the cells given. Their values are text."""
    records = []
    for table in typed_records(manifest, places):
        with duckdb.connect() as session:
            session.register("records", table)
            records += rows_of(session.execute(f"select {as_texts(manifest.feed)} from records"))
    return records

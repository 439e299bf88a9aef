"""Keep each archived file's source date what its name says under the present declaration."""

from dataclasses import replace
from datetime import datetime

from tieout.archive.delivery import File
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.declaration.name_dates import NameDate, read_name
from tieout.intake.plan import by_start


def name_date(feed: Feed, name: str, arrived_at: datetime) -> NameDate:
    return read_name(name, arrived_at.date(), feed.file_date, feed.parts > 1)


def doubt_about(feed: Feed, file: File) -> NameDate | None:
    """For a file that is dated by its arrival only because its name cannot be read."""
    if file.role != "data" or file.source_date:
        return None
    found = name_date(feed, file.name, datetime.fromisoformat(file.arrived_at))
    return found if found.doubt else None


def date_again(manifest: Manifest, feed: Feed) -> None:
    """A name in doubt keeps the date that it has."""
    starts = {delivery: delivery.start for delivery in manifest.deliveries}
    dates = {}
    for file in manifest.files.values():
        if file.role == "data":
            found = name_date(feed, file.name, datetime.fromisoformat(file.arrived_at))
            if not found.doubt and found.date != file.source_date:
                dates[file.stored] = found.date
    if not dates:
        return
    manifest.note_dates(dates)
    if feed.on_absent != "retire":
        return
    # Snapshots that now share a start would count together, and bring back what the last retired.
    for group in by_start(manifest.ok).values():
        last = max(group, key=starts.__getitem__)
        if last.verdict and (earlier := [d.id for d in group if starts[d] < starts[last]]):
            manifest.note(last, replace(last.verdict, replaces=last.verdict.replaces + earlier))

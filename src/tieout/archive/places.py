"""What an archive or an inbox needs of its place, be that on a disk or in an object store."""

from pathlib import Path

from tieout.archive import disk
from tieout.archive.url import Url
from tieout.urls import is_url

Place = Path | Url

NOTES = ".cache"
"""The one folder of an archive in a store whose objects are overwritten. It holds no evidence."""


def place_of(setting: str, base: Path) -> Place:
    return Url.of(setting) if is_url(setting) else base / setting


def listing(folder: Place) -> list[Place]:
    """By name. Empty if there is no such folder."""
    if isinstance(folder, Url):
        return [*folder.objects()]
    return [*sorted(folder.glob("*"))]


def write_once(place: Place, content: bytes) -> bool:
    """False, and nothing is written, if other content has the name."""
    is_made = place.create(content) if isinstance(place, Url) else disk.create(place, content)
    # A request that is sent again, because its answer was lost, finds its own work.
    return is_made or place.read_bytes() == content


def signature(place: Place) -> list[int | str]:
    """What changes whenever a file's content does. An object's is that of its listing."""
    if isinstance(place, Url):
        return [place.size, place.tag, int(place.written_at)]
    status = place.stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def notes_for(archive: Place, state: Path) -> Place:
    """Where to keep the caches that spare a run its downloads. With a store, no disk need last."""
    return archive / NOTES if isinstance(archive, Url) else state

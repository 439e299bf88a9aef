"""A scratch archive that can be written to, and costs no copy of the files."""

from pathlib import Path

from tieout.archive.journal import sealed
from tieout.archive.places import Place
from tieout.archive.store import Store, feeds_in


def link_archive(archive: Place, scratch: Path, feed: str | None = None) -> None:
    """Journals are copied, and files borrowed."""
    for name in feeds_in(archive, feed):
        real, folder = Store(archive, name), scratch / name / "journal"
        folder.mkdir(parents=True)
        for number, (_, text) in enumerate(real.journal.entries, 1):
            (folder / f"{number:08}.json").write_bytes(sealed(text))
        Store(scratch, name).borrow_files(real)

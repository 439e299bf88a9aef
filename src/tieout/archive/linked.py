"""A scratch archive that can be written to, and costs no copy of the files."""

import os
import shutil
from pathlib import Path


def link_archive(archive: Path, scratch: Path, feed: str = "*") -> None:
    """Journals are copied, and files linked."""
    for pattern in (f"{feed}/journal/[!.]*", f"{feed}/files/[!.]*"):
        for path in archive.glob(pattern):
            copy = scratch / path.relative_to(archive)
            copy.parent.mkdir(parents=True, exist_ok=True)
            (os.symlink if "/files/" in pattern else shutil.copyfile)(path, copy)

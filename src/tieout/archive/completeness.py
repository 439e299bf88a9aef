"""An archive must hold all that a warehouse was built from. A restored one may not."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from tieout.archive.manifest import Manifest
from tieout.errors import TieoutError


def check_deliveries(manifest: Manifest, held: Iterable[Mapping[str, Any]]) -> None:
    """`held` are the feed's rows of `ops.deliveries`. Each file must be there too, at its size."""
    for row in held:
        id = row["delivery_id"]
        if id not in manifest or manifest[id].sha256 != row["sha256"]:
            raise manifest.store.lacks(row["file_name"], id)
        # Numbering shows a gap in the journal, but not that its end is lost.
        decision, decided_at = manifest[id].decision, row["decided_at"]
        if decided_at and (not decision or _time(decision.at) < _time(decided_at)):
            raise TieoutError(
                f"The warehouse holds a decision on {row['file_name']} that the archive "
                f"{manifest.store.root} lacks. Restore the newest entries of its journal from a backup."
            )
    for file in manifest.files.values():
        manifest.place(file)


def check_corrections(manifest: Manifest, held: Iterable[Mapping[str, Any]]) -> None:
    """`held` are the feed's rows of `ops.corrections`."""
    for row in held:
        made = (_time(c.at) for c in manifest[row["delivery_id"]].corrections)
        if max(made, default=datetime.min) < _time(row["corrected_at"]):
            raise lost_correction(manifest, row["file_name"])


def lost_correction(manifest: Manifest, file_name: str) -> TieoutError:
    return TieoutError(
        f"The warehouse holds a correction to {file_name} that the archive "
        f"{manifest.store.root} lacks. Restore the newest entries of its journal from a backup."
    )


def _time(given: datetime | str) -> datetime:
    return datetime.fromisoformat(str(given))

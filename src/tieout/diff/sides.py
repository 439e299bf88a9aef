"""Which files to compare: archived deliveries, or files anywhere."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tieout.archive.delivery import Delivery
from tieout.archive.manifest import Manifest
from tieout.archive.source_date import span, utc_now
from tieout.archive.store import file_hash
from tieout.errors import TieoutError
from tieout.intake.dates import name_date
from tieout.intake.naming import name_in_feed

RECENT_DELIVERIES = 7


@dataclass(frozen=True, eq=False)
class Side:
    paths: dict[str, Path]
    """By the name under which each file was delivered."""
    sha256: str
    span: tuple[datetime, datetime] | None
    """The first and last instant that it covers, if its name has a date."""
    delivery: Delivery | None

    @property
    def name(self) -> str:
        return " + ".join(self.paths)

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.paths.values())

    @property
    def corrections(self) -> dict[str, dict[int, dict[str, str]]]:
        """By file name and line, the cells that are read in place of those sent."""
        if not (delivery := self.delivery):
            return {}
        return {f.name: cells for f in delivery.files if (cells := delivery.corrected_cells(f))}

    @classmethod
    def of(cls, manifest: Manifest, delivery: Delivery) -> "Side":
        paths = {file.name: manifest.path(file) for file in delivery.files}
        dated = (delivery.start, delivery.end) if delivery.files[0].source_date else None
        return cls(paths, delivery.sha256, dated, delivery)


def recent_sides(manifest: Manifest) -> list[Side]:
    return [Side.of(manifest, delivery) for delivery in manifest.deliveries[-RECENT_DELIVERIES:]]


def named_sides(root: Path, manifest: Manifest, first: str, second: str) -> list[Side]:
    """A name that was delivered several times means the latest. Given twice, it means the last two."""
    if first == second and len(versions := _named(manifest, first)) > 1:
        return [Side.of(manifest, delivery) for delivery in versions[-2:]]
    return [_side(root, manifest, first), _side(root, manifest, second)]


def _named(manifest: Manifest, handle: str) -> list[Delivery]:
    return [
        delivery
        for delivery in manifest.deliveries
        if handle in (delivery.id, delivery.name)
        or any(handle in (file.name, file.stored) for file in delivery.files)
    ]


def _side(root: Path, manifest: Manifest, handle: str) -> Side:
    if named := _named(manifest, handle):
        return Side.of(manifest, named[-1])
    path = Path(handle)
    if not path.is_file():
        recent = "".join(f"\n  {d.id}  {d.name}" for d in manifest.deliveries[-RECENT_DELIVERIES:])
        raise TieoutError(
            f"{handle} is not a file, nor the name or id of a delivery of {manifest.store.feed}. "
            f"The latest deliveries are:{recent or ' none'}"
        )
    sha256, name = file_hash(path), name_in_feed(root, manifest.feed, path)
    if same := [delivery for delivery in _named(manifest, name) if delivery.sha256 == sha256]:
        return Side.of(manifest, same[-1])
    source_date = name_date(manifest.feed, name, utc_now()).date
    dated = span(source_date, datetime.min, manifest.feed.zone) if source_date else None
    return Side({name: path}, sha256, dated, None)

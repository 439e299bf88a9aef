"""What a pack holds. docs/month-end.md describes it."""

from dataclasses import asdict
from datetime import date, datetime

from tieout.archive.delivery import Correction, Delivery, Figures, File
from tieout.sql import Row, quoted

FORMAT = 1
CHECKSUMS = "SHA256SUMS"
CLOSE = "close.json"
DELIVERIES = "deliveries.json"
SIGNED = "signed.parquet"
SIGNED_CSV = "signed.csv"


def source_name(feed: str, file: File) -> str:
    return f"sources/{feed}/{file.stored}"


def listed_rows(signed: str, columns: list[str]) -> str:
    """A query for signed.csv, given the signed rows and their columns."""
    shown = ["_file_name", "_line", *(name for name in columns if not name.startswith("_"))]
    return (
        f"select {', '.join(map(quoted, shown))}, _delivery_id from {signed} "
        "order by _file_name, _delivery_id, _line"
    )


def delivery_entry(delivery: Delivery) -> Row:
    """All that a recount needs of it."""
    return {
        "id": delivery.id,
        "files": [asdict(file) for file in delivery.files],
        "start": delivery.start.isoformat(),
        "end": delivery.end.isoformat(),
        "day": delivery.day.isoformat(),
        "rows": delivery.figures.rows,
        "corrections": [asdict(correction) for correction in delivery.corrections],
    }


def delivery_of(entry: Row) -> Delivery:
    return Delivery(
        entry["id"],
        [File(**file) for file in entry["files"]],
        datetime.fromisoformat(entry["start"]),
        datetime.fromisoformat(entry["end"]),
        date.fromisoformat(entry["day"]),
        Figures(rows=int(entry["rows"])),
        corrections=[Correction(**correction) for correction in entry["corrections"]],
    )

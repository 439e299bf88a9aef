"""Signs, in a file itself, that its transfer stopped short."""

import re
import zipfile
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from tieout.declaration.feed import Feed
from tieout.diff.bench import Sheet
from tieout.diff.sides import Side
from tieout.reading.problems import Problem
from tieout.reading.source import Source

_CHUNK_BYTES = 1 << 20
_LAST_BYTES = 1000


def signs_of_a_cut(sheet: Sheet, other: Sheet, feed: Feed) -> Iterator[str]:
    if is_start_of(sheet.side, other.side) and not (
        sheet.is_readable and _ends_a_line(sheet, other)
    ):
        yield (
            f"{sheet.side.name} is the first {sheet.side.size:,} bytes of the other file, "
            "and stops partway."
        )
    delivery = sheet.side.delivery
    # The guards have seen the other signs. If they passed the file, a sidecar vouched for it.
    if (
        delivery
        and delivery.verdict
        and delivery.verdict.status == "ok"
        and not delivery.is_released
    ):
        return
    for name, reading in zip(sheet.side.paths, sheet.readings, strict=True):
        claimed = re.sub(r"\D", "", (reading.trailer or {}).get("rows", ""))[:20]
        if reading.problem == "EMPTY_FILE":
            yield f"{name} has 0 bytes."
        elif reading.problem == "UNREADABLE" and (lack := _lacking(sheet.side.paths[name], name)):
            yield f"{name} {lack}."
        elif reading.looks_cut:
            yield f"{name} has no final line end, and {reading.looks_cut}."
        elif feed.trailer and reading.lines and reading.trailer is None:
            yield f"{name} stops before its trailer."
        elif claimed and int(claimed) > reading.rows:
            yield f"The trailer of {name} counts {int(claimed):,} records, and it has {reading.rows:,}."
    if delivery and delivery.verdict and delivery.verdict.reason == "CONTROL_MISMATCH":
        counts = re.search(
            r"sidecar.* For rows it says ([\d,]+), and the file has (\d+)",
            delivery.verdict.detail or "",
        )
        if counts and int("0" + counts[1].replace(",", "")) > int(counts[2]):
            yield f"The sidecar of {sheet.side.name} counts {counts[1]} records, and it has {counts[2]}."


def lacks_its_line_end(sheet: Sheet, other: Sheet) -> bool:
    """Weak on its own: some senders never write one."""
    return any(
        r.ends_with_line_end is False and r.trailer is None and not r.ends_in_summary
        for r in sheet.readings
    ) and all(r.ends_with_line_end for r in other.readings)


def is_start_of(side: Side, other: Side) -> bool:
    """Whether one file is the beginning of a longer one, byte for byte."""
    if len(side.paths) != 1 or len(other.paths) != 1 or not 0 < side.size < other.size:
        return False
    [path], [longer] = side.paths.values(), other.paths.values()
    with path.open("rb") as first, longer.open("rb") as second:
        while chunk := first.read(_CHUNK_BYTES):
            if chunk != second.read(len(chunk)):
                return False
    return True


def _ends_a_line(sheet: Sheet, other: Sheet) -> bool:
    """Whether the longer file has a line end where the shorter one stops."""
    [longer] = other.side.paths.values()
    with longer.open("rb") as file:
        file.seek(sheet.side.size - 1)
        around = file.read(2)
    return bool(sheet.readings[0].ends_with_line_end) or b"\n" in around or b"\r" in around


def _lacking(path: Path, name: str) -> str | None:
    """For a file that cannot be read: the ending that its format has, and it does not."""
    with path.open("rb") as file:
        start = file.read(4)
        file.seek(max(0, path.stat().st_size - _LAST_BYTES))
        end = file.read()
    if start == b"PAR1" and not end[4:].endswith(b"PAR1"):
        return "begins as Parquet and lacks the footer that ends it"
    if start == b"PK\x03\x04" and not zipfile.is_zipfile(path):
        return "begins as a zip or a workbook and lacks the directory that ends it"
    if start.startswith(b"\x1f\x8b") and _stops_in_gzip(path, name):
        return "stops before the end of its gzip stream"
    closing = {b"[": b"]", b"{": b"}"}.get(start.removeprefix(BOM_UTF8).lstrip()[:1])
    if (
        name.lower().endswith(".json")
        and closing
        and not end.rstrip(b" \t\r\n\0").endswith(closing)
    ):
        return "stops before the end of its JSON document"
    return None


def _stops_in_gzip(path: Path, name: str) -> bool:
    try:
        for _ in Source(path, name, path.parent).chunks():
            pass
    except Problem as error:
        return isinstance(error.__cause__, EOFError)
    return False

"""What a file's last record says: that it is a trailer, or that the file was cut short."""

import re
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from tieout.declaration.feed import Feed
from tieout.declaration.measures import claimed_by
from tieout.reading.records import Batch, Notes
from tieout.reading.text import count_line_ends


def match_trailer(text: str, feed: Feed) -> dict[str, str] | None:
    """What the line asserts, if it is the feed's declared trailer."""
    found = feed.trailer and (
        re.search(feed.trailer, text) or re.search(feed.trailer, text.strip())
    )
    if not found:
        return None
    return {
        name: value.strip()
        for name, value in found.groupdict().items()
        if value is not None and (name == "rows" or claimed_by(feed, name))
    }


def find_trailer(last: Batch, feed: Feed) -> dict[str, str] | None:
    """What the last record asserts, if it is the declared trailer."""
    text = last.written(last.table["_line"][-1].as_py()).text if feed.trailer else None
    return None if text is None else match_trailer(text, feed)


def find_cut(last: Batch, feed: Feed, notes: Notes, out: Path) -> str | None:
    """What suggests that the file stops in the middle of its last record."""
    if notes.ends_with_line_end is not False:
        return None
    [record] = last.table[-1:].to_pylist()
    line = record["_line"]
    written = last.written(line)
    if line + count_line_ends((written.text or "").encode()) < notes.lines:
        return None
    if written.is_short:
        return f"the last record, on line {line}, is incomplete"
    name = written.last_column
    if name is None or name not in feed.totals or record["_malformed"] is not None:
        return None
    if _has_fewest_places(record[name], name, line, feed, out):
        return f"the last cell, on line {line}, has fewer decimal places than every other {name}"
    return None


def _has_fewest_places(cell: str | None, name: str, line: int, feed: Feed, written: Path) -> bool:
    mark = re.escape(feed.mark)
    fraction = re.search(rf"\d*{mark}(\d+)", (cell or "")[:100])
    more_places = rf"{mark}\d{{{len(fraction[1]) + 1 if fraction else 1}}}"
    others = 0
    with pq.ParquetFile(written, pre_buffer=False) as file:
        for batch in file.iter_batches(columns=["_line", "_malformed", name]):
            is_other = pc.and_(pc.less(batch["_line"], line), batch["_malformed"].is_null())
            cells = batch[name].filter(is_other)
            if cell is None and cells.null_count:
                return False  # This sender leaves amounts blank.
            numbers = cells.filter(pc.match_substring_regex(cells, r"\d"))
            if pc.match_substring_regex(numbers, more_places).false_count:
                return False
            others += len(numbers)
    return others > 0

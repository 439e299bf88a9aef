"""Read the first records of one file as text, with the reader that will later load it."""

import re
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from tieout.declaration.feed import Feed
from tieout.draft.shapes.shape import no_records
from tieout.reading.labels import has_total_word, is_plain_label
from tieout.reading.read import batches_of
from tieout.reading.records import Batch, Notes
from tieout.reading.source import Source

Record = dict[str, Any]

_TRAILER_WORD = re.compile(
    r"\W*(?:t|trl|tlr|trailer|footer|end|eof|count|(?:total\W*)?(?:row|record)s?)(?![a-z])", re.I
)
_RULE = re.compile(r"[-=_ ]{2,}")
_NUMBER = re.compile(r"(?<![\d.])(\d+)(?!\.?\d)")


@dataclass
class Records:
    rows: list[Record]
    """Each with its `_line`. The odd ones and a trailer are not among them."""
    is_whole: bool
    """Whether the file has no more."""
    odd: set[int]
    """The lines of malformed records, rules and footers."""
    summaries: set[int]
    """The lines of the rows that are taken for summary lines."""
    trailer: str | None
    """An expression for the last line, if that counts the records."""

    @property
    def kept(self) -> list[Record]:
        return [row for row in self.rows if row["_line"] not in self.summaries]


def read_records(source: Source, feed: Feed, most: int, reads_to_end: bool) -> Records:
    rows: list[Record] = []
    count, last = 0, None
    with closing(batches_of(source, feed, Notes())) as batches:
        for last in batches:
            rows += last.table.slice(0, most - len(rows)).to_pylist()
            count += len(last.table)
            if count > most and not reads_to_end:
                last = None
                break
    names, is_whole = [column.name for column in feed.columns], count <= most
    trailer = _trailer(last, count - 1, names) if last and count > 1 else None
    odd: list[int] = []
    if is_whole:
        rows = rows[:-1] if trailer else rows
        while rows[1:] and (_is_footer(rows[-1], names) or _is_odd(rows[-1], names)):
            odd.append(rows.pop()["_line"])
    odd += [row["_line"] for row in rows if _is_odd(row, names)]
    rows = [row for row in rows if not _is_odd(row, names)]
    summaries = {row["_line"] for row in rows if _may_be_summary(row, names)}
    if is_whole and rows[1:] and [row for row in rows if not row[names[0]]] == rows[-1:]:
        summaries.add(rows[-1]["_line"])
    if not rows:
        raise no_records()
    summaries = summaries if len(summaries) < len(rows) else set()
    return Records(rows, is_whole, set(odd), summaries, trailer)


def _is_odd(row: Record, names: list[str]) -> bool:
    return row["_malformed"] is not None or all(_RULE.fullmatch(row[name] or "") for name in names)


def _is_footer(row: Record, names: list[str]) -> bool:
    first, *others = (row[name] for name in names)
    return bool(others) and not any(others) and len((first or "").split()) > 1


def _may_be_summary(row: Record, names: list[str]) -> bool:
    """A first guess, since the reader can tell only once the totals and the key are known."""
    cells = [row[name] for name in names if row[name]]
    labels = [cell for cell in cells if has_total_word(cell)]
    texts = [cell for cell in cells if re.search(r"[^\W\d_]{4}", cell)]
    return any(map(is_plain_label, labels)) or (bool(labels) and len(texts) <= 1)


def _trailer(batch: Batch, records: int, names: list[str]) -> str | None:
    [row] = batch.table[-1:].to_pylist()
    text = batch.written(row["_line"]).text or ""
    above = [batch.written(line).text or "" for line in batch.table["_line"][-3:-1].to_pylist()]
    is_odd = row["_malformed"] is not None or _is_footer(row, names)
    if not _TRAILER_WORD.match(text) or (not is_odd and any(map(_TRAILER_WORD.match, above))):
        return None
    for found in _NUMBER.finditer(text[:200]):
        if int(found[1]) == records:
            parts = re.split(r"(\d+| +)", text[: found.start()])
            lead = (r"\d+" if p.isdigit() else " +" if p.isspace() else re.escape(p) for p in parts)
            return rf"^{''.join(lead)}(?P<rows>\d+)"
    return None

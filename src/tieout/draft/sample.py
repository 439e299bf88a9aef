"""Read the first records of a file as text, with the readers that will later load it."""

import re
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tieout.declaration.feed import Column, Feed
from tieout.draft.headers import Headers, delimited_headers, json_headers, parquet_headers
from tieout.draft.names import name_columns
from tieout.errors import TieoutError
from tieout.reading.formats.parquet import read_parquet
from tieout.reading.problems import Problem, Unreadable
from tieout.reading.read import batches_of
from tieout.reading.records import Batches, Notes
from tieout.reading.source import Source
from tieout.text import normalise

MOST_RECORDS = 20_000
_MOST_CELLS = 400_000


@dataclass(frozen=True)
class SampleColumn:
    name: str
    header: str
    cells: list[str | None]
    stored: str | None
    """As in `Headers.stored`."""
    optional: bool

    @property
    def values(self) -> list[str]:
        return [cell for cell in self.cells if cell is not None]


@dataclass(frozen=True)
class Sample:
    columns: list[SampleColumn]
    notes: list[str]


def read_sample(file: Path, feed_name: str, encoding: str) -> Sample:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return _read(file, feed_name, encoding, Path(scratch))
    except Problem as error:
        advice = re.sub(r"[Ss]et `encoding(?:: ([\w-]+))?`", _as_option, str(error))
        raise TieoutError(f"{file}: {advice}") from error
    except OSError as error:
        raise TieoutError(f"{file}: {error.strerror}. Give the path of one file.") from error


def _as_option(setting: re.Match[str]) -> str:
    return f"{setting[0][:3]} `{' '.join(filter(None, ['--encoding', setting[1]]))}`"


def _read(file: Path, feed_name: str, encoding: str, scratch: Path) -> Sample:
    source = Source(file, file.name, scratch)
    extension = source.extension
    is_json = extension in (".jsonl", ".ndjson")
    if extension == ".parquet":
        file = _unpacked(file, scratch)
        headers = parquet_headers(file)
    elif is_json:
        headers = json_headers(file, encoding, MOST_RECORDS)
    else:
        headers = delimited_headers(file, encoding)

    named, left_out = name_columns(headers.names, feed_name)
    if not named:
        raise Unreadable("No column has a name of its own. Draft from a file with a header.")
    columns = tuple(
        Column(name, "varchar", aliases=(header,), optional=is_json)
        for name, header in named.items()
    )
    feed = Feed(feed_name, columns, key=(), encoding=encoding)
    if extension == ".parquet":
        batches = read_parquet(source, feed, Notes())
    else:
        reader = batches_of
        batches = reader(source, feed, Notes())
    records, notes = _records(batches, list(named))
    return Sample(_columns(named, records, headers), [*headers.notes, *left_out, *notes])


def _unpacked(file: Path, scratch: Path) -> Path:
    chunks = Source(file, file.name, scratch).chunks()
    if not file.name.lower().endswith(".gz"):
        next(chunks)  # Refuses an empty file or a workbook.
        return file
    unpacked = scratch / "sample.parquet"
    with unpacked.open("wb") as out:
        out.writelines(chunks)
    return unpacked


def _records(batches: Batches, names: list[str]) -> tuple[list[dict[str, Any]], list[str]]:
    """The well-formed records to profile, and notes on the others."""
    most = min(MOST_RECORDS, _MOST_CELLS // len(names))
    records: list[dict[str, Any]] = []
    notes = []
    with closing(batches):
        for batch in batches:
            records += batch.table.slice(0, most + 1 - len(records)).to_pylist()
            if len(records) > most:
                break
    if len(records) > most:
        records.pop()
        notes.append("The file is longer. Its later records may not fit these types or this key.")
    elif len(records) > 1 and records[-1]["_malformed"] is not None:
        line = records.pop()["_line"]
        notes.append(f"Line {line} is not a record. If it holds control totals, set `trailer`.")
    elif len(records) > 1 and _is_total_row(records, names):
        notes.append(
            f"Line {records.pop()['_line']} looks like a total: it is checked, not loaded."
        )
    if malformed := [record["_line"] for record in records if record["_malformed"] is not None]:
        notes.append(f"Malformed records: {len(malformed):,}, the first on line {malformed[0]}.")
    if len(malformed) == len(records):
        raise Unreadable("There are no records to learn from. Draft from a file that has some.")
    return [record for record in records if record["_malformed"] is None], notes


def _is_total_row(records: list[dict[str, Any]], names: list[str]) -> bool:
    cells = [cell for name in names if (cell := records[-1][name])]
    words = [normalise(cell) for cell in cells if not any(map(str.isdigit, cell))]
    if words:
        return words in (["total"], ["grandtotal"]) and len(cells) > 1
    blank = [name for name in names if records[-1][name] is None]
    return names[0] in blank and all(record[names[0]] for record in records[:-1])


def _columns(
    named: dict[str, str], records: list[dict[str, Any]], headers: Headers
) -> list[SampleColumn]:
    return [
        SampleColumn(
            name,
            header,
            [record[name] for record in records],
            headers.stored.get(header),
            header in headers.optional,
        )
        for name, header in named.items()
    ]

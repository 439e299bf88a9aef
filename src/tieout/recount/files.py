"""The records of an archived file, whatever its format."""

import csv
import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO, cast
from urllib.parse import unquote

from tieout.declaration.feed import Column, Feed
from tieout.errors import TieoutError
from tieout.recount.cells import Row, cleaned, null_texts
from tieout.recount.names import NO_CELL, places_in
from tieout.recount.objects import json_rows
from tieout.recount.parquet import parquet_rows
from tieout.recount.summaries import Summaries, without_trailer
from tieout.recount.text import delimited_rows, fixed_rows
from tieout.recount.workbooks import workbook_rows

_NOT_DATA = re.compile(
    r"(^|/)(\.[^./]|__macosx/|(thumbs\.db|desktop\.ini|_success)$)"
    r"|(^|/)(read[-_ ]?me|licen[cs]e|(md5|sha\d+|check)sums?)(\.txt)?$"
    r"|\.(pdf|docx?|md|html?|xsd|md5|sha\d*|crc)$|/$",
    re.IGNORECASE,
)


def read_rows(path: Path, name: str, feed: Feed) -> Iterator[Row]:
    """The records of a file that was delivered as `name`."""
    supplied = _from_folders(name, feed)
    columns = [
        _left_to_a_folder(c, feed) if n in supplied else c for n, c in enumerate(feed.columns)
    ]
    in_file = replace(feed, columns=tuple(columns))

    def lines() -> Iterator[Row]:
        rows = _rows(path, name.lower(), in_file)
        return without_trailer(rows, feed) if feed.trailer else rows

    rows = (
        Summaries(lines, in_file, supplied).records()
        if feed.summary_lines and feed.amounts_sent
        else lines()
    )
    try:
        yield from _filled_in(rows, supplied, feed) if supplied else rows
    except (csv.Error, zipfile.BadZipFile, ValueError, EOFError) as error:
        raise TieoutError(
            f"The recount cannot read {name}: {error}. If the declaration has changed, run: tieout rebuild"
        ) from error


def _from_folders(name: str, feed: Feed) -> dict[int, str]:
    """By a column's place in the declaration, what a folder named `column=value` gives it."""
    fixed = re.split(r"[*?\[]", feed.files or "")[0]
    anywhere = replace(feed, columns=tuple(replace(c, position=None) for c in feed.columns))
    supplied = {}
    for folder in (*fixed.split("/")[:-1], *name.split("/")[:-1]):
        column, equals, value = map(unquote, folder.partition("="))
        if equals and 0 in (places := places_in([column], anywhere)):
            supplied[places.index(0)] = "" if value == "__HIVE_DEFAULT_PARTITION__" else value
    return supplied


def _left_to_a_folder(column: Column, feed: Feed) -> Column:
    unnumbered = None if feed.header else NO_CELL
    return replace(column, optional=True, position=column.position or unnumbered)


def _filled_in(rows: Iterator[Row], supplied: dict[int, str], feed: Feed) -> Iterator[Row]:
    nulls = {at: null_texts(feed.columns[at], feed) for at in supplied}
    for line, cells, whole, places, text in rows:
        if cells:
            cells = [
                supplied[n] if cleaned(c) in nulls.get(n, ()) else c for n, c in enumerate(cells)
            ]
        yield line, cells, whole, places, text


def _rows(path: Path, name: str, feed: Feed) -> Iterator[Row]:
    with ExitStack() as opened:
        raw, extension = _unpacked(path, name, opened)

        def lines() -> Iterator[str]:
            text = io.TextIOWrapper(_unpacked(path, name, opened)[0], feed.encoding, newline="")
            yield opened.enter_context(text).readline().removeprefix("\ufeff")
            yield from text

        if not raw.read(1):
            return
        raw.seek(0)
        if extension == "parquet":
            yield from parquet_rows(raw, feed)
        elif extension in ("xlsx", "xlsm", "xls", "ods"):
            yield from workbook_rows(raw, feed)
        elif extension in ("json", "jsonl", "ndjson"):
            yield from json_rows(lines, extension != "json", feed)
        else:
            yield from (fixed_rows if feed.is_fixed_width else delimited_rows)(lines(), feed)


def _unpacked(path: Path, name: str, opened: ExitStack) -> tuple[IO[bytes], str]:
    """The data, and the extension that names its format."""
    raw: IO[bytes] = opened.enter_context(path.open("rb"))
    while name.endswith((".gz", ".zip")):
        if name.endswith(".gz"):
            raw, name = cast("IO[bytes]", gzip.GzipFile(fileobj=raw)), name.removesuffix(".gz")
        else:
            packed = opened.enter_context(zipfile.ZipFile(raw))
            members = [member for member in packed.namelist() if not _NOT_DATA.search(member)]
            if len(members) != 1:
                raise ValueError(f"it holds {len(members)} data files")
            raw, name = packed.open(members[0]), members[0].lower()
        opened.enter_context(raw)
    return raw, name.rpartition(".")[2]

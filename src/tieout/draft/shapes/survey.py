"""Find the shape of each file. Where one cannot settle it, the others may."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tieout.draft.shapes.delimited import LINES_SEEN, delimited_shape, find_split, last_split
from tieout.draft.shapes.fixed_width import fixed_shape
from tieout.draft.shapes.nested import json_shape, parquet_shape
from tieout.draft.shapes.shape import Options, Shape, first_lines, no_records
from tieout.draft.shapes.workbook import workbook_shape
from tieout.errors import TieoutError
from tieout.reading.header import HEADER_WITHIN
from tieout.reading.problems import Problem, Unreadable
from tieout.reading.records import Notes
from tieout.reading.source import WORKBOOKS, Source
from tieout.reading.text import read_blocks
from tieout.text import normalise

_NOT_A_TABLE = re.compile(rb'\s*(?:\[\s*\{|\{\s*"|<[?!]|<html)', re.IGNORECASE)


class Survey:
    """The files that can be learnt from, each with its shape, and why the others cannot."""

    def __init__(self, files: list[Path], options: Options, most: int, scratch: Path) -> None:
        self.shapes: dict[Path, Shape] = {}
        self.faults: dict[Path, str] = {}
        self._most, self._scratch = most, scratch
        self._fixed: dict[Path, list[bytes]] = {}
        self._look_at(files, options)
        if options.header is None and self._first_lines_differ():
            self._look_at(list(self.shapes), replace(options, header=False))
        if self._fixed and (shape := fixed_shape(list(self._fixed.values()), options.header)):
            self.shapes |= dict.fromkeys(self._fixed, shape)
        self._lend_names()

    def source(self, file: Path) -> Source:
        return Source(file, file.name, self._scratch)

    @contextmanager
    def trying(self, file: Path) -> Iterator[None]:
        try:
            yield
        except Problem as error:
            self.shapes.pop(file, None)
            self.faults[file] = re.sub(r"[Ss]et `encoding(?:: ([\w-]+))?`", _as_option, str(error))
        except OSError as error:
            raise TieoutError(f"{file}: {error.strerror}. Give the path of each file.") from error

    def _look_at(self, files: list[Path], options: Options) -> None:
        for file in files:
            with self.trying(file):
                self.shapes[file] = self._shape(file, options)

    def _shape(self, file: Path, options: Options) -> Shape:
        source = self.source(file)
        if source.extension == ".parquet":
            return parquet_shape(source)
        if source.extension in WORKBOOKS:
            return workbook_shape(source, options)
        if source.extension in (".json", ".jsonl", ".ndjson"):
            return json_shape(source, options, self._most)
        blocks = read_blocks(source.chunks(), options.encoding, Notes())
        return self._text_shape(file, first_lines(blocks, LINES_SEEN), options)

    def _text_shape(self, file: Path, lines: list[bytes], options: Options) -> Shape:
        if not any(line.strip() for line in lines):
            raise no_records()
        if _NOT_A_TABLE.match(b"".join(lines[:3])):
            raise Unreadable(
                "This is JSON or markup, not a table. JSON is read from a file whose name ends in "
                "`.json` or `.jsonl`."
            )
        split = find_split(lines, options.header)
        # The commas of amounts and names can make fixed-width text look delimited.
        is_in_doubt = not split or (split.dialect.delimiter == "," and not split.has_names)
        if is_in_doubt and (shape := fixed_shape([lines], options.header)):
            self._fixed[file] = lines
            return shape
        if not (split := split or last_split(lines, options.header)):
            raise Unreadable(
                f"No line of the first {HEADER_WITHIN} is a header with records below it. "
                "Draft from a file that has both, or use --no-header."
            )
        return delimited_shape(split, lines, options.header)

    def _first_lines_differ(self) -> bool:
        """Files of one width whose supposed headers share no name have none."""
        shapes = [s for s in self.shapes.values() if s.has_header and not s.is_keyed]
        rows = [[normalise(field.header) for field in shape.fields] for shape in shapes]
        if self._fixed or not rows[1:] or len(set(map(len, rows))) > 1:
            return False
        return set(rows[0]).isdisjoint(name for row in rows[1:] for name in row)

    def _lend_names(self) -> None:
        """A file without a header takes the names of one that has."""
        headed = {len(s.fields): s for s in self.shapes.values() if s.has_header and not s.is_keyed}
        for file, shape in self.shapes.items():
            if not shape.has_header and (other := headed.get(len(shape.fields))):
                pairs = zip(shape.fields, other.fields, strict=True)
                fields = [replace(field, header=named.header) for field, named in pairs]
                self.shapes[file] = replace(shape, fields=fields, notes=[])


def _as_option(setting: re.Match[str]) -> str:
    return f"{setting[0][:3]} `{' '.join(filter(None, ['--encoding', setting[1]]))}`"

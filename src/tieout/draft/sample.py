"""Put the first records of all the files side by side, as columns of text."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tieout.declaration.feed import Column, Feed
from tieout.draft.names import alias_of, name_columns, spelling_of
from tieout.draft.records import Records, read_records
from tieout.draft.result import likeliest
from tieout.draft.shapes.shape import Field, Options, Shape
from tieout.draft.shapes.survey import Survey
from tieout.errors import TieoutError
from tieout.labelling.hints import LIKE_AN_ERROR, LIKE_BLANK
from tieout.reading.cells import SETTLED
from tieout.reading.folders import partitions_in
from tieout.reading.problems import Unreadable
from tieout.text import normalise

MOST_RECORDS = 20_000
MOST_BYTES_READ_WHOLE = 64 << 20
_MOST_CELLS = 400_000
_MOST_FULL_SHARES = 5
_FEWEST_RECORDS = 100

_Identity = tuple[str, str, int]
"""A header's spelling, and how often the file has had it before."""


@dataclass(frozen=True)
class SampleFile:
    path: Path
    name: str
    shape: Shape
    fields: dict[str, Field]
    """By column, those that folders supply among them."""
    supplied: dict[str, str]
    records: Records

    @property
    def is_small(self) -> bool:
        return self.path.stat().st_size <= MOST_BYTES_READ_WHOLE


@dataclass(frozen=True)
class SampleColumn:
    name: str
    cells: list[str | None]
    fields: dict[int, Field]
    """By the number of each file that has it."""

    @cached_property
    def values(self) -> list[str]:
        """Without the cells that say that they have none."""
        return [cell for cell in self.cells if cell and not _is_no_value(cell)]

    @property
    def errors(self) -> list[str]:
        cells = (cell for cell in self.cells if cell and _is_no_value(cell))
        return [cell.removesuffix(SETTLED) for cell in cells if not LIKE_BLANK.fullmatch(cell)]

    @property
    def blank_words(self) -> set[str]:
        return set(filter(LIKE_BLANK.fullmatch, filter(None, set(self.cells))))

    @property
    def stored(self) -> str | None:
        """As in `Field`, if every file stores numbers."""
        kinds = {field.stored for field in self.fields.values()}
        return None if None in kinds else kinds.pop() if len(kinds) == 1 else "number"


@dataclass(frozen=True)
class Sample:
    files: list[SampleFile]
    notes: list[str]

    @property
    def origins(self) -> list[int]:
        """The number of each record's file."""
        return [number for number, file in enumerate(self.files) for _ in file.records.kept]

    def columns(self) -> list[SampleColumn]:
        kept = [(file, file.records.kept) for file in self.files]
        columns = []
        for name in dict.fromkeys(name for file in self.files for name in file.fields):
            cells = [r.get(name) or f.supplied.get(name) or None for f, rows in kept for r in rows]
            fields = {n: f.fields[name] for n, f in enumerate(self.files) if name in f.fields}
            columns.append(SampleColumn(name, cells, fields))
        return columns


def read_sample(names: dict[Path, str], feed: str, options: Options, scratch: Path) -> Sample:
    """`names` has each file's path in the inbox."""
    share = min(1, _MOST_FULL_SHARES / len(names))
    survey = Survey(list(names), options, MOST_RECORDS, scratch)
    notes = [note for shape in survey.shapes.values() for note in shape.notes]
    fields = {file: _identified(shape, notes) for file, shape in survey.shapes.items()}
    folders = {
        file: {(*spelling_of(c), 0): (c, value) for c, value in partitions_in(names[file]) if c}
        for file in fields
    }
    headers: dict[_Identity, str] = {}
    for file, own in fields.items():
        headers = headers | {key: f.header for key, f in own.items()} | headers
        headers = headers | {key: column for key, (column, _) in folders[file].items()} | headers
    named = dict(zip(headers, name_columns(list(headers.values()), feed), strict=True))

    files = []
    for file, shape in list(survey.shapes.items()):
        found = {named[key]: field for key, field in fields[file].items()}
        supplied = {named[key]: value for key, (_, value) in folders[file].items()}
        with survey.trying(file):
            if not found:
                raise Unreadable("No column has a name. If it has no header, use --no-header.")
            most = max(_FEWEST_RECORDS, int(share * _MOST_CELLS) // len(found))
            records = read_records(
                survey.source(file),
                _as_text(feed, found, shape, options),
                min(most, round(share * MOST_RECORDS) + _FEWEST_RECORDS * (share < 1)),
                reads_to_end=file.stat().st_size <= MOST_BYTES_READ_WHOLE,
            )
            found = found | {named[k]: Field(c) for k, (c, _) in folders[file].items()} | found
            files.append(SampleFile(file, names[file], shape, found, supplied, records))
    if not files:
        raise TieoutError("\n".join(f"{file}: {fault}" for file, fault in survey.faults.items()))
    notes += [f"{names[file]} is passed over. {fault}" for file, fault in survey.faults.items()]
    return Sample(files, list(dict.fromkeys(notes)))


def _identified(shape: Shape, notes: list[str]) -> dict[_Identity, Field]:
    """Those that can be declared. Only a name that is there twice keeps its position."""
    counts = Counter(spelling_of(field.header) for field in shape.fields)
    plain = Counter(spelling_of(field.header) for field in shape.fields if not field.paths)
    seen: Counter[tuple[str, str]] = Counter()
    found = {}
    for number, own in enumerate(shape.fields, 1):
        spelling, alias = spelling_of(own.header), alias_of(own.header)
        if not spelling[0] or normalise(alias) != spelling[0]:
            notes.append(f"Column {own.position or number} is left out: it has no name.")
        elif not own.position and (counts if own.paths else plain)[spelling] > 1:
            notes.append(
                f"{alias!r} is left out: another has the same name once case and punctuation are "
                "ignored. Ask the sender to rename one."
            )
        else:
            position = own.position if counts[spelling] > 1 else None
            found[(*spelling, seen[spelling])] = replace(own, position=position)
            seen[spelling] += 1
    return found


def _as_text(name: str, fields: dict[str, Field], shape: Shape, options: Options) -> Feed:
    """A feed that reads every cell as it is, and refuses as little as it can."""
    columns = tuple(
        Column(
            name,
            "varchar",
            aliases=own.paths or (own.header,),
            optional=shape.is_keyed or own.is_left_out,
            position=own.position,
            span=own.span,
        )
        for name, own in fields.items()
    )
    settings = {"quote": '"', "encoding": options.encoding} | likeliest(shape.settings)
    settings.pop("deleted_when", None)
    return Feed(name, columns, key=(), delivers="snapshots", **settings)


def _is_no_value(cell: str) -> bool:
    return bool(
        cell.endswith(SETTLED) or LIKE_BLANK.fullmatch(cell) or LIKE_AN_ERROR.fullmatch(cell)
    )

"""Read JSON Lines."""

from collections.abc import Iterable, Iterator
from functools import partial

from tieout.declaration.feed import Feed
from tieout.reading.ending import match_trailer
from tieout.reading.formats.objects import DECODER, Objects, Pairs, is_record
from tieout.reading.header import BLANKS
from tieout.reading.problems import Unreadable
from tieout.reading.records import Batch, Batches, Notes, Written, with_malformed
from tieout.reading.text import Block


def read_json_lines(blocks: Iterable[Block], feed: Feed, notes: Notes) -> Batches:
    objects = Objects(feed, notes)
    first_malformed = None
    for block in blocks:
        texts = list(map(bytes.decode, block.data.splitlines()))
        records: dict[int, Pairs] = {}
        malformed: dict[int, str] = {}
        for line, text, record in _decoded(texts, block.first_line):
            is_trailer = feed.trailer and match_trailer(text, feed) is not None
            if record is not None and not is_trailer:
                records[line] = record
                continue
            malformed[line] = text
            is_cut = notes.lines == line and not notes.ends_with_line_end and text[0] == "{"
            if not (is_trailer or is_cut):
                first_malformed = first_malformed or line
        if records or malformed:
            table = objects.table(list(records.values()), list(records))
            written = partial(_written, texts, block.first_line, malformed)
            yield Batch(with_malformed(table, malformed, feed), written)
    if first_malformed and not objects.any_seen:
        raise Unreadable(
            f"Line {first_malformed} is not a JSON object, and neither is any other. JSON Lines "
            "has one whole object on each line. For a document, end the file's name in `.json`."
        )
    objects.finish()


def _decoded(texts: list[str], first_line: int) -> Iterator[tuple[int, str, Pairs | None]]:
    decode = DECODER.raw_decode
    for line, text in enumerate(texts, first_line):
        if not (bare := text.strip(BLANKS)):
            continue
        try:
            value, end = decode(bare)
        except (ValueError, RecursionError):
            value, end = None, 0
        yield line, text, value if end == len(bare) and is_record(value, bare) else None


def _written(texts: list[str], first_line: int, malformed: dict[int, str], line: int) -> Written:
    return Written(texts[line - first_line], is_short=line in malformed)

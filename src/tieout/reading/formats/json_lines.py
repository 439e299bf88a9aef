"""Read JSON Lines."""

from collections.abc import Iterable
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from tieout.declaration.feed import Feed
from tieout.reading.ending import match_trailer
from tieout.reading.formats.json_forms import sorted_by_form
from tieout.reading.formats.objects import Objects
from tieout.reading.header import BLANKS
from tieout.reading.problems import Unreadable
from tieout.reading.records import Batch, Batches, Notes, Written, with_malformed
from tieout.reading.text import Block


def read_json_lines(blocks: Iterable[Block], feed: Feed, notes: Notes) -> Batches:
    objects = Objects(feed, notes)
    first_malformed = None
    for block in blocks:
        whole = pa.array(block.data.splitlines(), pa.string())
        texts = pc.utf8_trim(whole, BLANKS)
        lines = pa.arange(block.first_line, block.first_line + len(texts))
        written = partial(_written, whole, block.first_line, malformed := dict[int, str]())
        is_kept = pc.not_equal(texts, "")
        if feed.trailer:
            listed = enumerate(texts.to_pylist(), block.first_line)
            malformed |= {
                n: text for n, text in listed if text and match_trailer(text, feed) is not None
            }
            is_kept = pc.and_not(is_kept, pc.is_in(lines, pa.array(list(malformed), pa.int64())))
        texts, lines = texts.filter(is_kept), lines.filter(is_kept)
        found = sorted_by_form(texts)
        for at in found.failures:
            line, text = lines[at].as_py(), texts[at].as_py()
            malformed[line] = text
            if not (notes.lines == line and not notes.ends_with_line_end and text[0] == "{"):
                first_malformed = first_malformed or line
        if len(texts) or malformed:
            yield Batch(
                with_malformed(objects.table_of_sorted(found, lines), malformed, feed), written
            )
    if first_malformed and not objects.any_seen:
        raise Unreadable(
            f"Line {first_malformed} is not a JSON object, and neither is any other. JSON Lines "
            "has one whole object on each line. For a document, end the file's name in `.json`."
        )
    objects.finish()


def _written(texts: pa.Array, first_line: int, malformed: dict[int, str], line: int) -> Written:
    return Written(texts[line - first_line].as_py(), is_short=line in malformed)

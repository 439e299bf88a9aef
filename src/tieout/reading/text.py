"""Turn a file's bytes into blocks of whole UTF-8 lines that know their line numbers."""

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from tieout.reading import problems
from tieout.reading.problems import Unreadable
from tieout.reading.records import Notes

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@dataclass(frozen=True)
class Block:
    """Whole lines. Only a file's last block can lack its final line end."""

    data: bytes
    first_line: int
    lines: int

    def __add__(self, following: "Block") -> "Block":
        return Block(self.data + following.data, self.first_line, self.lines + following.lines)

    def after(self, size: int) -> "Block":
        """What follows the first `size` bytes, which must be whole lines."""
        skipped = count_lines(self.data[:size])
        return Block(self.data[size:], self.first_line + skipped, self.lines - skipped)


class _NotText(Exception):
    """Raised once all the text before the fault has been handed over."""


def count_line_ends(data: bytes) -> int:
    count = len(data) - len(data.replace(b"\n", b""))  # Quicker than `count`.
    return count + data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else count


def count_lines(data: bytes) -> int:
    return count_line_ends(data) + (data[-1:] not in b"\r\n")


def read_blocks(
    chunks: Iterable[bytes], encoding: str, notes: Notes, is_read_whole: bool = False
) -> Iterator[Block]:
    """A file that `is_read_whole` may be one long line."""
    rest = bytearray()
    try:
        for chunk in _decoded(chunks, encoding):
            # A carriage return at the very end may be half of a CRLF, so it waits.
            end = chunk.rfind(b"\n") + 1
            end = max(end, chunk.rfind(b"\r", end, -1) + 1)
            if end:
                yield _block(b"".join([rest, memoryview(chunk)[:end]]), notes)
                rest.clear()
            rest += chunk[end:]
            if is_read_whole:
                problems.check_whole(len(rest), "a JSON document", "JSON Lines")
            elif len(rest) > problems.MAX_RECORD_BYTES:
                raise Unreadable(
                    f"Line {notes.lines + 1} is longer than {problems.record_limit()}. "
                    "Check that the file has one record on each line."
                )
    except _NotText as error:
        line = notes.lines + count_line_ends(bytes(rest)) + 1
        raise Unreadable(f"Line {line} {error}") from error
    if rest:
        yield _block(bytes(rest), notes)


def _block(data: bytes, notes: Notes) -> Block:
    # Files that were joined end to end have a mark at the start of each.
    data = data.removeprefix(codecs.BOM_UTF8)
    if codecs.BOM_UTF8[:1] in data:
        data = data.replace(b"\n" + codecs.BOM_UTF8, b"\n").replace(b"\r" + codecs.BOM_UTF8, b"\r")
    block = Block(data, notes.lines + 1, count_lines(data))
    if b"\0" in data:
        line = block.first_line + count_line_ends(data[: data.index(b"\0")])
        raise Unreadable(
            f"Line {line} holds a NUL byte, so the file is damaged, binary or UTF-16. "
            "For UTF-16 without a byte order mark, set `encoding: utf-16-le` or `utf-16-be`."
        )
    notes.lines += block.lines
    notes.ends_with_line_end = data.endswith((b"\n", b"\r"))
    return block


def _decoded(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    codec = codecs.lookup(encoding).name.removesuffix("-sig")
    decoder = codecs.getincrementaldecoder(codec)()
    for index, chunk in enumerate(chain(chunks, [b""])):
        if index == 0:
            _check_byte_order_mark(chunk, codec)
        state = decoder.getstate()
        if codec == "utf-8" and not state[0] and chunk.isascii():
            yield chunk
            continue
        try:
            yield decoder.decode(chunk, final=not chunk).encode()
        except UnicodeError as error:
            cause = str(error)
            if isinstance(error, UnicodeDecodeError):
                cause = f"byte 0x{error.object[error.start]:02X}"
                decoder.setstate(state)
                yield _text_before(error, chunk, decoder)
            raise _NotText(
                f"is not {encoding} ({cause}). Set `encoding` to the one the sender uses, "
                "such as `cp1252` for Excel on Windows."
            ) from error


def _text_before(
    error: UnicodeDecodeError, chunk: bytes, decoder: codecs.IncrementalDecoder
) -> bytes:
    try:
        return decoder.decode(chunk[: error.start - len(error.object)]).encode()
    except UnicodeError:
        return b""


def _check_byte_order_mark(start: bytes, codec: str) -> None:
    marked = next((name for mark, name in _BYTE_ORDER_MARKS.items() if start.startswith(mark)), "")
    if not codec.startswith(marked):
        raise Unreadable(
            f"Line 1 starts with the byte order mark of {marked}, but the feed is read as "
            f"{codec}. Set `encoding: {marked}`."
        )

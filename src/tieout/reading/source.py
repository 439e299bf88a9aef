"""A file's bytes, unpacked, once it is clear that they are not some other kind of file."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from tieout.reading import problems
from tieout.reading.problems import EmptyFile, Unreadable

CHUNK_BYTES = 4 << 20

_WORKBOOK_EXTENSIONS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def extension_of(name: str) -> str:
    """The extension that names the format, in lower case and without `.gz`."""
    return "." + name.lower().removesuffix(".gz").rpartition(".")[2]


def is_gzip(name: str) -> bool:
    return name.lower().endswith(".gz")


def read_chunks(source: Path, name: str) -> Iterator[bytes]:
    chunks = _unpacked(source) if is_gzip(name) else _plain(source)
    first = next(chunks, b"")
    _check_kind(first, name)
    yield first
    yield from chunks


def _check_kind(start: bytes, name: str) -> None:
    if not start:
        unpacked = " once unpacked" if is_gzip(name) else ""
        raise EmptyFile(f"The file has 0 bytes{unpacked}. Ask for it again, or discard it.")
    if extension_of(name) in _WORKBOOK_EXTENSIONS or start.startswith(_WORKBOOK_STARTS):
        raise Unreadable(
            "This is a workbook or a zip archive. Save the sheet as CSV, or unpack the archive."
        )
    if start.startswith(b"\x1f\x8b"):
        raise Unreadable("The content is gzip. Compress a file once, and end its name in `.gz`.")
    if start.startswith(b"PAR1\x15") and extension_of(name) != ".parquet":
        raise Unreadable("The content is Parquet. End the file's name in `.parquet`.")


def _plain(source: Path) -> Iterator[bytes]:
    with source.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def _unpacked(source: Path) -> Iterator[bytes]:
    limit = max(problems.FREE_GZIP_BYTES, problems.MAX_GZIP_RATIO * source.stat().st_size)
    try:
        with gzip.open(source) as file:
            while chunk := file.read(CHUNK_BYTES):
                if file.tell() > limit:
                    raise Unreadable(
                        f"The file unpacks to more than {problems.MAX_GZIP_RATIO} times its size. "
                        "If that is right, deliver it unpacked."
                    )
                yield chunk
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Unreadable(
            "The name ends in `.gz`, but this is not a whole gzip file. Ask for it again."
        ) from error

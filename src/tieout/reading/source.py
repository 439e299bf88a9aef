"""A file's bytes, unpacked, once it is clear that they are not some other kind of file."""

import gzip
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from tieout.reading import problems
from tieout.reading.problems import Ambiguous, EmptyFile, Unreadable

CHUNK_BYTES = 4 << 20
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

DAMAGED_PACKING = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError),
    *(NotImplementedError, RuntimeError, ValueError, OverflowError),
)
"""What unpacking raises for bad content. See `is_the_machines`."""

_NO_DATA = re.compile(
    r"(^|/)(\.[^./]|\.\.[^/]|__MACOSX/|(thumbs\.db|desktop\.ini|_SUCCESS)$"
    r"|(read[-_ ]?me|licen[cs]e|(check|md5|sha\d+)sums?)(\.(txt|md))?$)|/$"
    r"|\.(pdf|docx?|md|html?|md5|sha\d+|crc|xsd)$",
    re.IGNORECASE,
)


def is_the_machines(error: BaseException) -> bool:
    """Libraries report damaged content as an OSError too, but without an error number.

    The exception is a seek to before the file's start, which a damaged offset asks for.
    """
    return isinstance(error, MemoryError) or getattr(error, "errno", None) not in (None, 22)


class Source:
    """The file at `path`, which was delivered as `name`. `scratch` is a folder for an unpacked copy."""

    def __init__(self, path: Path, name: str, scratch: Path) -> None:
        self._path, self._scratch, self._member = path, scratch, None
        self._is_inner_gzip = False
        self._is_gzip, name = name.lower().endswith(".gz"), name.lower().removesuffix(".gz")
        self._is_zip = name.endswith(".zip") and path.stat().st_size > 0
        if self._is_zip:
            with self._unpacking(), ExitStack() as stack:
                self._member = _data_file(self._archive(stack))
            name = self._member.lower()
            self._is_inner_gzip = name.endswith(".gz")
        self.extension = "." + name.removesuffix(".gz").rpartition(".")[2]
        """The one that names the format, in lower case."""

    def chunks(self) -> Iterator[bytes]:
        chunks = self._unpacked()
        first = next(chunks, b"")
        self._check_kind(first)
        yield first
        yield from chunks

    @contextmanager
    def seekable(self) -> Iterator[Path | IO[bytes]]:
        """For a format that is read from its end."""
        chunks = self.chunks()
        if self._is_gzip or self._is_zip:
            with tempfile.TemporaryFile(dir=self._scratch) as unpacked:
                unpacked.writelines(chunks)
                unpacked.seek(0)
                yield unpacked
        else:
            next(chunks)
            yield self._path

    def _archive(self, stack: ExitStack) -> zipfile.ZipFile:
        if self._is_gzip:
            raise Unreadable("It is a zip inside gzip. Ask for it packed once.")
        return stack.enter_context(zipfile.ZipFile(self._path))

    def _unpacked(self) -> Iterator[bytes]:
        size = self._path.stat().st_size
        limit = max(problems.MAX_WHOLE_BYTES, problems.MAX_PACKING * size)
        too_large = Unreadable(
            f"The file unpacks to more than {problems.MAX_PACKING} times its size. "
            "If that is right, deliver it unpacked."
        )
        with self._unpacking(), ExitStack() as stack:
            file: IO[bytes] | gzip.GzipFile
            if self._member:
                archive = self._archive(stack)
                if archive.getinfo(self._member).file_size > limit:
                    raise too_large
                file = stack.enter_context(archive.open(self._member))
            else:
                file = stack.enter_context(self._path.open("rb"))
            if self._is_gzip or self._is_inner_gzip:
                file = stack.enter_context(gzip.open(file))
            while chunk := file.read(CHUNK_BYTES):
                if file.tell() > limit:
                    raise too_large
                yield chunk

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except DAMAGED_PACKING as error:
            if is_the_machines(error):
                raise
            if isinstance(error, NotImplementedError):
                raise Unreadable("The zip uses a rare method. Ask for it deflated.") from error
            ending, kind = (".zip", "zip") if self._is_zip else (".gz", "gzip")
            raise Unreadable(
                f"The name ends in `{ending}`, but this is not a whole {kind} file. Ask for it again."
            ) from error

    def _check_kind(self, start: bytes) -> None:
        if not start:
            unpacked = " once unpacked" if self._is_gzip or self._is_zip else ""
            raise EmptyFile(f"The file has 0 bytes{unpacked}. Ask for it again, or discard it.")
        is_packed = start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
        if is_packed and self.extension not in WORKBOOKS:
            raise Unreadable(
                "The content is a workbook or a zip. Have it packed once at most, and its name end "
                "in `.xlsx`, `.xls`, `.ods` or `.zip`."
            )
        if start.startswith(b"\x1f\x8b"):
            raise Unreadable(
                "The content is gzip. Compress a file once, and end its name in `.gz`."
            )
        if start.startswith(b"PAR1\x15") and self.extension != ".parquet":
            raise Unreadable("The content is Parquet. End the file's name in `.parquet`.")
        if self.extension in WORKBOOKS and not is_packed:
            raise Unreadable(
                f"The name ends in `{self.extension}`, but this is no workbook. If it is delimited "
                "text, end its name in `.csv`. If it is a web page or XML, save it as a workbook."
            )


def _data_file(archive: zipfile.ZipFile) -> str:
    names = archive.namelist()
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise Unreadable("The content is a workbook. End the file's name in `.xlsx` or `.ods`.")
    found = [name for name in names if not _NO_DATA.search(name.replace("\\", "/"))]
    if not found:
        raise Unreadable("The zip holds no data file. Ask for it again.")
    if found[1:]:
        raise Ambiguous(
            f"The zip holds {len(found):,} files that could be the data, such as {found[0][:80]!r} "
            f"and {found[1][:80]!r}. Unpack it into the inbox, or ask for one file in each zip."
        )
    if archive.getinfo(found[0]).flag_bits & 1:
        raise Unreadable("The zip is protected by a password. Unpack it into the inbox.")
    return found[0]

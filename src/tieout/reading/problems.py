"""Why a whole file is refused, and the limits past which it is."""

MAX_RECORD_BYTES = 16 << 20
MAX_COLUMNS = 20_000
MAX_NESTING = 100
MAX_PACKING = 200
"""How many times its own size a file may unpack to, once past `MAX_WHOLE_BYTES`."""
MAX_WHOLE_BYTES = 1 << 30
"""For a file that cannot be streamed."""
MAX_SHEET_CELLS = 30_000_000


class Problem(Exception):
    """The file cannot be loaded. The message says where, why and what to do."""

    reason: str


class EmptyFile(Problem):
    reason = "EMPTY_FILE"


class Unreadable(Problem):
    reason = "UNREADABLE"


class MissingColumn(Problem):
    reason = "MISSING_COLUMN"


class Ambiguous(Problem):
    reason = "AMBIGUOUS"


def check_width(columns: int, place: str) -> None:
    if columns > MAX_COLUMNS:
        raise Unreadable(
            f"{place} has more than {MAX_COLUMNS:,} columns. Ask for an export with fewer."
        )


def check_whole(size: int, kind: str, instead: str) -> None:
    if size > MAX_WHOLE_BYTES:
        raise Unreadable(
            f"Unpacked, it is over the limit of {MAX_WHOLE_BYTES >> 20:,} MiB for {kind}. "
            f"Ask for it as {instead}, which has none."
        )


def record_limit() -> str:
    return f"the limit of {MAX_RECORD_BYTES >> 20} MiB for one record"

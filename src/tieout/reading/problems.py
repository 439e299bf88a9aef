"""Why a whole file is refused, and the limits past which it is."""

MAX_RECORD_BYTES = 16 << 20
MAX_COLUMNS = 20_000
MAX_GZIP_RATIO = 200
"""How many times its own size a gzip file may unpack to, once past `FREE_GZIP_BYTES`."""
FREE_GZIP_BYTES = 1 << 30


class Problem(Exception):
    """The file cannot be loaded. The message says where, why and what to do."""

    reason: str


class EmptyFile(Problem):
    reason = "EMPTY_FILE"


class Unreadable(Problem):
    reason = "UNREADABLE"


class MissingColumn(Problem):
    reason = "MISSING_COLUMN"


def check_width(columns: int, place: str) -> None:
    if columns > MAX_COLUMNS:
        raise Unreadable(
            f"{place} has more than {MAX_COLUMNS:,} columns. Ask for an export with fewer."
        )


def record_limit() -> str:
    return f"the limit of {MAX_RECORD_BYTES >> 20} MiB for one record"

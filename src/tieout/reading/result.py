"""What reading a file finds out. Plain data that survives a trip through JSON."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reading:
    """The figures of one file, taken without any of the SQL that later loads it."""

    problem: str | None = None
    """EMPTY_FILE (0 bytes), UNREADABLE, MISSING_COLUMN or AMBIGUOUS. Then no records are written."""
    detail: str | None = None
    """For a problem: what is wrong, on which line, and the fix."""
    lines: int = 0
    rows: int = 0
    """Records, malformed ones included. A trailer or summary line is not a record."""
    totals: dict[str, str] = field(default_factory=dict)
    """Each measure's exact sum over the cells that fit its type, as plain decimal text."""
    extra_columns: list[str] = field(default_factory=list)
    ends_with_line_end: bool | None = None
    """None where the format has no lines."""
    looks_cut: str | None = None
    """Without a final line end: what in the last record suggests that it was cut short."""
    trailer: dict[str, str] | None = None
    """What the declared trailer asserts, as written, by `rows` or total name. None if there is none."""
    corrected: dict[str, str] = field(default_factory=dict)
    """By measure, what corrections add to the sum of the file as it was sent."""
    balance_break: str | None = None
    summary_lines: int = 0
    summary_mismatch: str | None = None
    """How the first summary line that does not tie differs from the records."""
    ends_in_summary: bool = False
    """Whether a summary line that ties stands below the last record."""

"""What bounds the page's size and cost, for each feed. The page says where one applies."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    small: int = 200_000
    """The stored records up to which a run joins a feed's tables."""
    scanned: int = 2_000_000
    """The records up to which a run tells a period's files apart, which triples the cost of its sum."""
    bridges: int = 3
    """In a run. `tieout report` makes one for each signed period that is shown."""
    months: int = 36
    closes: int = 48
    detailed_periods: int = 3
    files: int = 35
    """Of each of the newest `detailed_periods`."""
    few_files: int = 5
    deliveries: int = 62
    blocked: int = 200
    """Deliveries that wait for a decision, which are shown however old they are."""
    items: int = 10
    """Of one kind."""
    reasons: int = 20
    listed: int = 25
    """Rejects of one reason, or breaks of one reconciliation."""
    sampled: int = 31
    """The deliveries of which lines are shown, as far as they hold no more than `scanned` records."""
    head: int = 5_000
    """The lines of a file that are looked at for those."""
    lines: int = 3
    examples: int = 8
    log: int = 15
    currencies: int = 12
    sheet_rows: int = 1_000
    sheet_length: int = 200_000
    record_length: int = 10_000
    text_length: int = 300
    lines_in_a_file: int = 10**12


MOST = Limits()

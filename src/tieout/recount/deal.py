"""Read a feed's deliveries, and deal their records into piles by key."""

import gc
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from decimal import localcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.archive.delivery import Delivery
from tieout.declaration.feed import Feed
from tieout.recount.derive import Deriver, Judged, without_key
from tieout.recount.numbers import EXACT
from tieout.recount.piles import Entry, Piles
from tieout.recount.records import Record
from tieout.recount.slices import Slices


@contextmanager
def workspace() -> Iterator[Path]:
    """A scratch folder, and sums that are exact."""
    # Millions of tuples come and go, none in a cycle. Searching them would double the time.
    gc.disable()
    try:
        with TemporaryDirectory(prefix="tieout-") as scratch, localcontext(EXACT):
            yield Path(scratch)
    finally:
        gc.enable()


@contextmanager
def dealt(
    feed: Feed,
    ok: Sequence[Delivery],
    records: Callable[[int], Iterable[Entry]],
    piles: Piles,
    scratch: Path,
    count: Callable[[Judged], None] = lambda _: None,
) -> Iterator[Deriver]:
    """The `records` of each place in `ok` go to the source `records`, or without a key to `count`."""
    with_unreadable_keys: set[int] = set()

    def keyed_records(order: int) -> Iterator[Entry]:
        for entry in records(order):
            if entry[0] is not None:
                yield entry
            else:
                record = Record(*entry)
                count(without_key(record))
                if record.unranked:
                    with_unreadable_keys.add(order)

    with closing(sqlite3.connect(scratch / f"slices_{feed.name}")) as database:
        slices = Slices(feed, ok, database) if feed.replaces else None
        for order in range(len(ok)):
            keyed = keyed_records(order)
            piles.add("records", slices.noted(order, keyed) if slices else keyed)
        yield Deriver(feed, ok, with_unreadable_keys, slices)

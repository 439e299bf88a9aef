"""Land feeds without dbt: `tieout land`, and the first half of `tieout run`."""

import errno
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import duckdb

from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.landing.context import Context
from tieout.landing.feed import land_feed
from tieout.landing.inputs import find_input
from tieout.landing.prepare import prepare
from tieout.sql import Row
from tieout.warehouses.engine import Engine
from tieout.warehouses.ledgers import Ledgers


@dataclass
class Landed:
    feed: str
    deliveries: list[Row] = field(default_factory=list)
    """Those that were judged or loaded: each one's status, and its records by outcome."""
    blocking: list[Row] = field(default_factory=list)
    error: str | None = None


def land(
    engine: Engine,
    context: Context,
    names: list[str] | None,
    is_alone: bool = True,
    running: dict[str, str] | None = None,
) -> list[Landed]:
    """One feed's failure stops no other.

    Unless it `is_alone`, a build follows at once, and both have failed until that logs their ending.
    `running` is kept saying what is being done.
    """
    running = {} if running is None else running
    with explained():
        feeds = prepare(engine, context)
    feeds = [feed for feed in feeds if names is None or feed.name in names]
    threads = min(len(feeds), context.threads) if engine.has_threads else 1
    if threads < 2:
        return [_land(engine, context, feed, is_alone, running) for feed in feeds]

    def land_beside(feed: Feed) -> Landed:
        with engine.beside() as own:
            return _land(own, context, feed, is_alone, running)

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(land_beside, feeds))


def log_ending(engine: Engine, feed: str, run_id: str, error: str | None = None) -> None:
    """Of a landing that no build will end. A failure blocks builds until the feed lands again."""
    ledgers = Ledgers(engine, feed, run_id)
    with explained(), engine.transaction():
        if error:
            failure = {"stage": "landed", "kind": "LOAD_FAILED", "detail": error}
            ledgers.replace("_findings", [failure | {"is_blocking": True}], "kind = 'LOAD_FAILED'")
        ledgers.log([{"event": "failed" if error else "landed", "message": error}])


@contextmanager
def explained() -> Iterator[None]:
    """Turn a fault of the machine into a message."""
    try:
        yield
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        is_full = getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or any(
            words in str(error) for words in ("No space left", "File too large", "quota exceeded")
        )
        advice = "Free some disk space" if is_full else "Put that right"
        raise TieoutError(
            f"{error}. Nothing was lost. {advice} and run the build again."
        ) from error


def _land(
    engine: Engine, context: Context, feed: Feed, is_alone: bool, running: dict[str, str]
) -> Landed:
    landed, ledgers = Landed(feed.name), Ledgers(engine, feed.name, context.run_id)

    def say(doing: str) -> None:
        running[feed.name] = f"{feed.name}: {doing}"

    try:
        with explained():
            input = find_input(engine, context, feed)
            attempts = land_feed(engine, context, feed, input, say)
    except TieoutError as error:
        landed.error, attempts = str(error), []
    running.pop(feed.name, None)
    if landed.error or is_alone:
        log_ending(engine, feed.name, context.run_id, landed.error)
    landed.deliveries = [
        {"file_name": d.name, "delivery_id": d.id, "status": d.status, "rows": d.figures.outcomes}
        for d in attempts
    ]
    if blocking := ledgers.select("_findings", "is_blocking and kind <> 'LOAD_FAILED'"):
        names = {row["delivery_id"]: row["file_name"] for row in ledgers.select("_deliveries")}
        landed.blocking = [
            row | {"detail": f"{names.get(row['delivery_id'], '')} {row['detail']}".strip()}
            for row in blocking
        ]
    return landed

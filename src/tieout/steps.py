"""What the Python models of a project call."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

from tieout.context import Context
from tieout.errors import TieoutError
from tieout.judging.step import judge_feed
from tieout.landing.feeds import declare_feeds
from tieout.landing.step import land_feed


def declare(session: DuckDBPyConnection) -> None:
    with _step(session) as context:
        declare_feeds(session, context)


def land(session: DuckDBPyConnection, feed: str) -> None:
    with _step(session) as context:
        land_feed(session, context, feed)


def judge(session: DuckDBPyConnection, feed: str) -> None:
    with _step(session) as context:
        judge_feed(session, context, feed)


@contextmanager
def _step(session: DuckDBPyConnection) -> Iterator[Context]:
    """Give the step its context, and hand a fault to dbt as a message."""
    try:
        yield Context.of(session.execute("select getvariable('tieout_context')").fetchall()[0][0])
    except TieoutError as error:
        session.execute("set variable tieout_fault = ?", [str(error)])
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = "Free some disk space" if is_full else "Put that right"
        fault = f"{error}. Nothing was lost. {advice} and run the build again."
        session.execute("set variable tieout_fault = ?", [fault])

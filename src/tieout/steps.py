"""What the Python models of a project call."""

import errno
from collections.abc import Callable
from contextlib import closing
from functools import partial

from duckdb import DuckDBPyConnection

from tieout.errors import TieoutError
from tieout.judging.step import judge_feed
from tieout.landing.context import Context
from tieout.landing.feeds import declare_feeds
from tieout.landing.step import land_feed
from tieout.warehouses.duck import DuckDb
from tieout.warehouses.engine import Engine


def declare(session: DuckDBPyConnection) -> None:
    _step(session, declare_feeds)


def land(session: DuckDBPyConnection, feed: str) -> None:
    _step(session, partial(land_feed, name=feed))


def judge(session: DuckDBPyConnection, feed: str) -> None:
    _step(session, partial(judge_feed, name=feed))


def _engine(session: DuckDBPyConnection, context: Context) -> Engine:
    if context.trino is None:
        return DuckDb(session, context.ops)
    from tieout.warehouses.trino.build import step_engine

    return step_engine(session, context)


def _step(session: DuckDBPyConnection, work: Callable[[Engine, Context], None]) -> None:
    """Give the step its engine and its context, and hand a fault to dbt as a message."""
    try:
        context = Context.of(session.sql("select getvariable('tieout_context')").fetchall()[0][0])
        with closing(_engine(session, context)) as engine:
            work(engine, context)
    except TieoutError as error:
        session.execute("set variable tieout_fault = ?", [str(error)])
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = "Free some disk space" if is_full else "Put that right"
        fault = f"{error}. Nothing was lost. {advice} and run the build again."
        session.execute("set variable tieout_fault = ?", [fault])

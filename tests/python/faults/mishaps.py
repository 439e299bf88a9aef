"""Make something happen to a build at a chosen point. This runs in the build's own process."""

import os
import resource
import signal
import time
from functools import partial
from pathlib import Path


def at(point, feed, mishap):
    """A `prepare` hook for the harness."""
    return partial(_arrange, point, feed, mishap)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk():
    """No file can grow past the size that the warehouse's write-ahead log has now."""
    limit_files(Path("warehouse.duckdb.wal").stat().st_size)


def limit_files(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def pause():
    """Wait for as long as the file `paused` exists."""
    Path("paused").touch()
    while Path("paused").exists():
        time.sleep(0.05)


def _arrange(point, feed, mishap):
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.task.base import BaseRunner

    from tieout.archive import disk, store
    from tieout.warehouses.ledgers import Ledgers

    def is_entry(own, events, kind):
        return own.feed == feed and any(event["event"] == kind for event in events)

    def is_node(name):
        return name.endswith(f".{point.split()[-1]}_{feed}")

    match point.split():
        case ["during", "copy"]:
            _watch(disk, "seal", lambda *a: a[0].parent.match(f"{feed}/files"), before=mishap)
        case [when, "journal", kind]:
            _watch(store.Store, "append", partial(is_entry, kind=kind), **{when: mishap})
        case [when, "watermark", _]:
            _watch(Ledgers, "mark_landed", lambda own, _: own.feed == feed, **{when: mishap})
        case ["between"]:
            _watch(DuckDBConnectionManager, "open", lambda *_: True, before=mishap)
        case ["inside", _]:
            _watch(
                DuckDBConnectionManager,
                "commit",
                lambda own: is_node(own.get_thread_connection().name),
                before=mishap,
            )
        case [when, _]:
            _watch(
                BaseRunner,
                "safe_run",
                lambda own, *_: is_node(own.node.unique_id),
                **{when: mishap},
            )


def _watch(owner, name, applies, before=None, after=None):
    """Call `before` or `after` around the first call of a function for which `applies` holds."""
    original = getattr(owner, name)

    def watched(*arguments):
        if not applies(*arguments):
            return original(*arguments)
        setattr(owner, name, original)
        if before:
            before()
        result = original(*arguments)
        if after:
            after()
        return result

    setattr(owner, name, watched)

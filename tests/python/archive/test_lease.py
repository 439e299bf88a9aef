"""The lock of a Trino warehouse whose archive is in a store."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta

import pytest

from tieout.archive.url import Url
from tieout.project.layout import Project
from tieout.warehouses.engine import BusyError
from tieout.warehouses.trino import lease as leases
from tieout.warehouses.trino.lock import build_lock, reading_lock


@pytest.fixture
def folder(bucket):
    return Url.of(f"{bucket.url}/archive/.cache/dev.lock")


def age(bucket):
    """As if its holder had not been heard of for a while."""
    [key] = bucket.keys("archive/.cache/")
    bucket.server.backend.get_object(bucket.name, key).last_modified -= timedelta(minutes=3)


def test_a_build_keeps_others_out_but_not_itself(landing, bucket, folder, monkeypatch):
    monkeypatch.setenv("TIEOUT_ARCHIVE", f"{bucket.url}/archive")
    project = Project(landing.root)
    with build_lock(project), build_lock(project), reading_lock(project):
        for other in (leases.lease, leases.unleased):
            with pytest.raises(BusyError, match="holds the warehouse"), other(folder):
                pass
    with leases.lease(folder), pytest.raises(BusyError), reading_lock(project):
        pass
    assert bucket.keys() == ["archive/.cache/dev.lock/000000000002"]


def test_of_builds_that_start_at_once_one_gets_it(folder):
    start = threading.Barrier(5)

    def try_to_hold(stack):
        start.wait()
        try:
            stack.enter_context(leases.lease(folder))
        except BusyError:
            return False
        return True

    with ExitStack() as stack, ThreadPoolExecutor(5) as pool:
        assert sum(pool.map(try_to_hold, [stack] * 5)) == 1


def test_it_lapses_and_a_holder_that_was_only_stalled_is_told(bucket, folder):
    with pytest.raises(BusyError, match="lapsed"), leases.lease(folder):
        age(bucket)
        with leases.lease(folder):
            pass


def test_a_holder_renews_it(bucket, folder, monkeypatch):
    monkeypatch.setattr(leases, "RENEWAL_SECONDS", 0.02)
    with leases.lease(folder):
        age(bucket)
        bucket.server.requests.clear()
        while len(bucket.server.requests) < 2:
            time.sleep(0.02)
        with pytest.raises(BusyError, match="holds"), leases.lease(folder):
            pass


def test_a_reader_learns_of_a_build_that_came_in_between(folder):
    with pytest.raises(BusyError, match="meanwhile"), leases.unleased(folder), leases.lease(folder):
        pass

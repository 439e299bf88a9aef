"""A lock in an object store. No system lets go of one, so it lapses unless its holder renews it.

Each holder creates the next number in a folder, and empties that object when it has done.
"""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tieout.archive.client import StoreError
from tieout.archive.places import write_once
from tieout.archive.url import Url
from tieout.warehouses.engine import BusyError

RENEWAL_SECONDS = 15.0
LAPSE_SECONDS = 120.0


@contextmanager
def lease(folder: Url) -> Iterator[None]:
    earlier, holder = _when_free(folder, "Another build or command"), uuid.uuid4().hex.encode()
    own = folder / f"{int(earlier[-1].name) + 1 if earlier else 1:012}"
    # A number is free again once a later holder has removed it.
    if not write_once(own, holder) or _leases(folder)[-1:] != [own]:
        raise _busy(folder, "Another build or command")
    for old in earlier:
        with suppress(StoreError):
            old.remove()
    done = threading.Event()
    renewer = threading.Thread(target=_renew, args=(own, holder, done), daemon=True)
    renewer.start()
    try:
        yield
    finally:
        done.set()
        renewer.join()
        with suppress(StoreError):
            own.write(b"")
    if _leases(folder)[-1:] != [own]:
        raise BusyError(
            f"The lock in {folder} lapsed, and another build or command began before this one had "
            "ended. When that ends, run: tieout rebuild --verify"
        )


@contextmanager
def unleased(folder: Url) -> Iterator[None]:
    """For a reader, who may not be allowed to write. So it keeps no build out, but learns of one."""
    before = _when_free(folder, "A build")
    yield
    if _leases(folder)[-1:] != before[-1:]:
        raise _busy(folder, "A build that began meanwhile")


def _when_free(folder: Url, holder: str) -> list[Url]:
    leases = _leases(folder)
    if leases and leases[-1].size and time.time() - leases[-1].written_at < LAPSE_SECONDS:
        raise _busy(folder, holder)
    return leases


def _leases(folder: Url) -> list[Url]:
    return [url for url in folder.objects() if url.name.isdecimal()]


def _renew(own: Url, holder: bytes, done: threading.Event) -> None:
    while not done.wait(RENEWAL_SECONDS):
        with suppress(StoreError):
            own.write(holder)


def _busy(folder: Url, holder: str) -> BusyError:
    return BusyError(
        f"{holder} holds the warehouse, with a lock in {folder}. Nothing was changed. Try again "
        f"when that ends. The lock of one that was killed lapses after {LAPSE_SECONDS:.0f} seconds."
    )

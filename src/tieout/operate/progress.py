"""Say what is going on every few seconds, so that a long load is never silent."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

PROGRESS_SECONDS = 5
ON_TERMINAL_SECONDS = 0.25


@contextmanager
def progress(otherwise: str) -> Iterator[dict[str, str]]:
    """Gives what is running, by any key, for the caller to keep true. A terminal gets one live line."""
    running: dict[str, str] = {}
    started, finished, is_live = time.monotonic(), threading.Event(), sys.stderr.isatty()

    def report() -> None:
        while not finished.wait(ON_TERMINAL_SECONDS if is_live else PROGRESS_SECONDS):
            words = "; ".join(sorted(set(running.copy().values()))) or otherwise
            line = f"{time.monotonic() - started:4.0f}s  {words}"
            sys.stderr.write(f"\r\x1b[K{line[:79]}" if is_live else f"{line}\n")
            sys.stderr.flush()
        sys.stderr.write("\r\x1b[K" if is_live else "")

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield running
    finally:
        finished.set()
        reporter.join()

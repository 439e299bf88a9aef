"""Send an alert through Apprise. Its URLs hold secrets, so nothing that might quote one is shown."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tieout.alerts.message import Ending, body_of, title_of

VARIABLE = "TIEOUT_ALERT_URLS"
_SECONDS = 60


def send(ending: Ending, always: bool) -> list[str]:
    """Gives what went wrong. The URLs are checked even when there is nothing to tell."""
    if not (urls := os.environ.get(VARIABLE, "").split()):
        return [f"{VARIABLE} is not set. Set it to one or more Apprise URLs, with spaces between."]
    with _unlogged():
        try:
            import apprise
        except ImportError:
            return ["Apprise is not installed. Install tieout with its extra `alerts`."]
        kind = apprise.NotifyType.FAILURE if ending.needs_attention else apprise.NotifyType.SUCCESS
        faults = []
        for number, url in enumerate(urls, 1):
            place, sender = f"URL {number} of {VARIABLE}", apprise.Apprise()
            if not sender.add(url):
                faults.append(f"{place} is not one that Apprise can use.")
            elif always or ending.needs_attention:
                title, body, is_sent = title_of(ending), body_of(ending), False
                with suppress(Exception):
                    is_sent = bool(sender.notify(body, title, kind, "text", timeout=_SECONDS))
                if not is_sent:
                    faults.append(f"The service at {place} refused it, or could not be reached.")
    return faults


@contextmanager
def _unlogged() -> Iterator[None]:
    """Apprise and its HTTP client log URLs, and dbt's imports turn logging on."""
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
